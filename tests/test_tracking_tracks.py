"""The Kalman filter, association, the life cycle of tracks, following and photometry."""

from itertools import compress

import numpy as np
import pytest
from scipy import stats
from synthetic_frames import GREEN, RED, SHAPE, STEP_S, WHITE, create_homography, render_frame

from buoylight.tracking.association import associate_detections, compute_priorities
from buoylight.tracking.config import FollowingConfig, TrackerConfig
from buoylight.tracking.following import follow_lights, reset_background
from buoylight.tracking.images import PATCH_SHAPE, get_xy
from buoylight.tracking.motion import CameraTransform
from buoylight.tracking.photometry import measure_lights
from buoylight.tracking.sample import SAMPLE_DTYPE
from buoylight.tracking.sources import DETECTION_DTYPE
from buoylight.tracking.tracker import LightTracker

CONFIG = TrackerConfig()
STILL = CameraTransform(np.eye(3))
NO_BIRTHS = np.empty(0, DETECTION_DTYPE)
CROP_SHAPE = (48, 64)


def create_detections(*sources):
    """`sources` holds the x, y, RGB and strength of rising detections."""
    rows = [
        (x, y, x, y, 1.5, strength, 1, 12, *rgb, np.divide(rgb, np.linalg.norm(rgb)), 0, 2, True)
        for x, y, rgb, strength in sources
    ]
    return np.array(rows, DETECTION_DTYPE)


def create_tracker(*sources):
    tracker = LightTracker(CONFIG)
    tracker.update(create_detections(*sources))
    return tracker


def get_aperture_xy(tracks):
    return np.c_[tracks["aperture_x"], tracks["aperture_y"]]


def run_tracker(list_sources, duration_s, config=CONFIG):
    """`list_sources(time_s)` gives the lit sources. They are detected, and followed without error."""
    tracker = LightTracker(config)
    for time_s in np.arange(0, duration_s, STEP_S):
        tracker.predict(time_s, STILL, SHAPE)
        lit_indices = tracker.update(create_detections(*list_sources(time_s))).risen
        tracker.tracks["is_lit"] = np.isin(np.arange(len(tracker.tracks)), lit_indices)
        tracker.correct()
        tracker.prune()
    return tracker


def follow_lamp(lamp, scenes):
    """Follow the track of `lamp`, whose background is the first of `scenes`. Returns the track after each other one."""
    x, y, rgb = lamp
    change = render_frame([lamp], CROP_SHAPE)[round(y), round(x)] - render_frame([], CROP_SHAPE)[0, 0].astype(float)
    tracks = create_tracker((x, y, change, change.max())).tracks
    reset_background(tracks[0], render_frame(scenes[0], CROP_SHAPE), np.eye(3))
    states = []
    for spots in scenes[1:]:
        follow_lights(tracks, render_frame(spots, CROP_SHAPE), 0.04, 1.0, FollowingConfig())
        states.append(tracks.copy())
    return np.concatenate(states)


def measure_light(frame, gain=1.0, step=1, xy=(30, 24)):
    """Return the sample and the patch of a track at `xy` in the reduced frame."""
    samples = np.empty(1, SAMPLE_DTYPE)
    patches = np.empty((1, *PATCH_SHAPE), np.uint8)
    measure_lights(create_tracker((*xy, GREEN, 200)).tracks, frame, step, np.eye(3), 2.5, gain, samples, patches)
    return samples[0], patches[0]


def test_the_filter_matches_a_matrix_kalman_filter():
    tracker = create_tracker((50, 60, RED, 200))
    (track,) = tracker.tracks
    state = np.array([[50.0, 60.0], [0.0, 0.0]])  # position and velocity along both axes
    covariance = np.diag([1.0, CONFIG.initial_speed_std_px_s**2])
    transition = np.array([[1, STEP_S], [0, 1]])
    noise = STEP_S * np.diag([CONFIG.position_diffusion_px2_s, CONFIG.velocity_diffusion_px2_s3])
    for index, xy in enumerate(state[0] + np.random.default_rng(0).random((20, 2)).cumsum(0), 1):
        tracker.predict(index * STEP_S, STILL, SHAPE)
        track["aperture_x"], track["aperture_y"] = xy
        track["is_lit"] = index % 7 < 4
        tracker.correct()
        state = transition @ state
        covariance = transition @ covariance @ transition.T + noise
        if track["is_lit"]:
            gain = covariance[:, 0] / (covariance[0, 0] + CONFIG.measurement_std_px**2)
            state = state + np.outer(gain, xy - state[0])
            covariance = covariance - np.outer(gain, covariance[0])
    np.testing.assert_allclose(track[["x", "y", "velocity_x", "velocity_y"]].item(), state.ravel())
    actual = track[["position_variance", "covariance", "velocity_variance"]].item()
    np.testing.assert_allclose(actual, covariance[np.triu_indices(2)])


def test_a_track_leaves_the_view_and_returns_with_the_camera():
    tracker = create_tracker((50, 60, RED, 200))
    for index, (dx, is_in_view) in enumerate([(-45, True), (-10, False), (30, True)], 1):
        tracker.predict(index * STEP_S, CameraTransform(create_homography(dx)), SHAPE)
        assert tracker.tracks["is_in_view"].tolist() == [is_in_view]
    np.testing.assert_allclose([get_xy(tracker.tracks), get_aperture_xy(tracker.tracks)], [[[25, 60]]] * 2)


def test_priorities_are_proportional_to_a_mixture_of_student_densities():
    tracks = create_tracker((50, 60, RED, 200)).tracks
    tracks["x"] = 56
    tracks["position_variance"] = 9
    detections = create_detections(*((x, 61, RED, 200) for x in (49, 51, 54, 58)))
    variance = CONFIG.measurement_std_px**2 + 1.5**2 / 4
    moored = stats.multivariate_t([50, 60], 1 + variance, df=4).pdf(get_xy(detections))
    passing = stats.multivariate_t([56, 60], 9 + variance, df=4).pdf(get_xy(detections))
    ratios = compute_priorities(tracks, detections, NO_BIRTHS, CONFIG)[0] / (moored + passing)
    assert ratios[0] > 0
    np.testing.assert_allclose(ratios, ratios[0])


@pytest.mark.parametrize(("x", "expected"), [(50, {0: 0}), (110, {0: 0}), (80, {})])
def test_a_light_returns_at_its_aperture_if_moored_and_at_the_prediction_if_passing(x, expected):
    tracks = create_tracker((50, 60, RED, 200)).tracks
    tracks["x"] = 110
    assert associate_detections(tracks, create_detections((x, 60, RED, 200)), NO_BIRTHS, CONFIG) == expected


@pytest.mark.parametrize(("clutter_x", "offset_px", "expected"), [(200, 9, {0: 0}), (60, 9, {}), (60, 1, {0: 0})])
def test_among_clutter_a_track_accepts_only_a_close_match(clutter_x, offset_px, expected):
    tracks = create_tracker((50, 60, RED, 200)).tracks
    births = create_detections(*[(clutter_x, 60, RED, 200)] * 20)
    assert associate_detections(tracks, create_detections((50 + offset_px, 60, RED, 200)), births, CONFIG) == expected


def test_clutter_that_looks_different_does_not_narrow_the_gate():
    tracks = create_tracker((50, 60, RED, 200)).tracks
    births = create_detections(*[(60, 60, WHITE, 30)] * 20)
    assert associate_detections(tracks, create_detections((59, 60, RED, 200)), births, CONFIG) == {0: 0}


@pytest.mark.parametrize(("speed_px_s", "is_passing"), [(0, False), (4, True)])
def test_a_track_learns_whether_its_light_is_passing(speed_px_s, is_passing):
    tracker = run_tracker(lambda time_s: [(50 + speed_px_s * time_s, 60, RED, 200)] * int(time_s % 3 < 0.5), 13)
    assert (tracker.tracks["passing_probability"] > 0.5).tolist() == [is_passing]


@pytest.mark.parametrize(("x", "is_lit", "expected"), [(0.5, True, True), (0.5, False, False), (2, False, True)])
def test_a_light_that_goes_dark_at_the_border_is_out_of_view(x, is_lit, expected):
    tracker = create_tracker((x, 60, RED, 200))
    tracker.tracks["is_lit"] = is_lit
    tracker.predict(STEP_S, STILL, SHAPE)
    assert tracker.tracks["is_in_view"].tolist() == [expected]


def test_colour_outweighs_distance_and_a_track_takes_one_detection():
    tracks = create_tracker((50, 60, RED, 200), (53, 60, GREEN, 200)).tracks
    detections = create_detections((51, 60, GREEN, 200), (52, 60, RED, 200), (53, 61, RED, 200))
    assert associate_detections(tracks, detections, NO_BIRTHS, CONFIG) == {0: 1, 1: 0}


def test_a_drifting_buoy_keeps_one_track_through_its_eclipses():
    tracker = run_tracker(lambda time_s: [(12 * time_s, 60, RED, 200)] if time_s % 5 < 0.5 else [], 16)
    assert tracker.tracks["id"].tolist() == [1]
    assert tracker.tracks[["velocity_x", "velocity_y"]].item() == pytest.approx((12, 0), abs=0.5)


@pytest.mark.parametrize(("colour", "strength", "distance_px"), [(GREEN, 200, 10), (RED, 40, 10), (RED, 200, 25)])
def test_neighbours_that_flash_in_turn_get_a_track_each(colour, strength, distance_px):
    def list_sources(time_s):
        sources = [(50, 60, RED, 200), (50 + distance_px, 60, colour, strength)]
        return [source for source, delay_s in zip(sources, (0, 1.5), strict=True) if (time_s - delay_s) % 3 < 0.5]

    actual_xy = get_xy(run_tracker(list_sources, 9).tracks)
    np.testing.assert_allclose(actual_xy, [[50, 60], [50 + distance_px, 60]], atol=0.5)


def test_pruning_by_timeout_and_by_capacity():
    assert len(run_tracker(lambda time_s: [(50, 60, RED, 200)] if time_s == 0 else [], 1).tracks) == 0
    sources = [(30 * index, 60, RED, 20 * index) for index in range(1, 6)]
    tracker = run_tracker(lambda time_s: sources if time_s < 0.1 else [], 1, TrackerConfig(max_track_count=2))
    assert tracker.tracks["strength"].tolist() == [80, 100]
    assert tracker.evicted_count == 3
    tracker.retain({4})
    tracker.predict(100, STILL, SHAPE)
    tracker.prune()
    assert tracker.tracks["strength"].tolist() == [80]


def test_the_weaker_of_two_tracks_on_one_light_is_pruned():
    tracker = create_tracker((50, 60, RED, 50), (51, 60, RED, 200), (70, 60, RED, 50))
    tracker.prune()
    assert tracker.tracks["id"].tolist() == [2, 3]


def test_following_moves_the_aperture_with_a_lit_lamp():
    path_xy = [20, 24] + np.arange(30)[:, None] * [0.6, -0.3]
    states = follow_lamp((20, 24, GREEN), [[], *([(x, y, GREEN)] for x, y in path_xy), []])
    assert states["is_lit"].tolist() == [True] * 30 + [False]
    np.testing.assert_allclose(get_aperture_xy(states)[:30], path_xy, atol=0.3)


@pytest.mark.parametrize(("is_neighbour_steady", "neighbour_x"), [(True, 36), (False, 40)])
def test_a_faint_lamp_is_followed_beside_a_bright_one(is_neighbour_steady, neighbour_x):
    """A neighbour that flashes is not in the background, so its light must stay outside the search radius."""
    lamp = (30.4, 23.5, np.multiply(GREEN, 0.1))
    neighbour = (neighbour_x, 24, WHITE)
    is_lit = np.arange(40) % 10 >= 6
    has_neighbour = is_neighbour_steady | (np.arange(40) % 8 >= 4)
    scenes = [list(compress([lamp, neighbour], flags)) for flags in zip(is_lit, has_neighbour, strict=True)]
    states = follow_lamp(lamp, scenes)
    assert np.array_equal(states["is_lit"], is_lit[1:])
    assert np.abs(get_aperture_xy(states) - lamp[:2]).max() < 1


def test_a_flash_of_another_hue_does_not_light_the_track():
    assert not follow_lamp((30, 24, (0, 0.5, 0.1)), [[], [(30, 24, RED)]])["is_lit"].any()


@pytest.mark.parametrize("xy", [(0, 24), (63, 47), (30, 0)])
def test_the_aperture_of_a_lamp_on_the_border_stays_in_the_frame(xy):
    lamp = (*xy, GREEN)
    states = follow_lamp(lamp, [[]] + [[lamp]] * 20)
    assert states["is_lit"].all()
    assert np.abs(get_aperture_xy(states) - xy).max() < 1
    assert np.clip(get_aperture_xy(states), 0, (63, 47)) == pytest.approx(get_aperture_xy(states))


def test_the_aperture_follows_the_background_while_the_lamp_is_dark():
    """The buoy's body drifts against the camera transform, as parallax makes it."""
    scenes = [[(20 + 0.2 * index, 26, np.multiply(WHITE, 0.1))] for index in range(51)]
    states = follow_lamp((20, 24, GREEN), [*scenes, [*scenes[-1], (30, 24, GREEN)]])
    assert states["is_lit"].tolist() == [False] * 50 + [True]
    np.testing.assert_allclose(get_aperture_xy(states)[-2], [30, 24], atol=1.5)


@pytest.mark.parametrize(("power", "background", "gain"), [(0.1, 0.005, 1), (0.8, 0.005, 1), (0.4, 0.1, 1.5)])
def test_photometry_is_linear_and_independent_of_background_and_gain(power, background, gain):
    """A Gaussian aperture of variance 1 takes the fraction v / (v + 1) of the peak of a source of variance v."""
    frame = render_frame([(30, 24, np.multiply(GREEN, power))], CROP_SHAPE, background, gain, std_px=1.3)
    sample, patch = measure_light(frame, gain)
    np.testing.assert_allclose(sample["rgb"], np.multiply(GREEN, power) * 1.3**2 / (1.3**2 + 1), atol=0.003)
    assert np.array_equal(patch, frame[16:32, 22:38])


def test_a_uniform_frame_gives_zero_with_a_variance_that_grows_with_the_level():
    dim, bright = (measure_light(render_frame([], CROP_SHAPE, background))[0] for background in (0.01, 0.3))
    np.testing.assert_allclose([dim["rgb"], bright["rgb"]], 0, atol=1e-5)
    assert 0 < dim["variance"] < bright["variance"]


@pytest.mark.parametrize("offset", [(7, 0), (-5, 5), (2, -6.5)])
def test_a_neighbour_in_the_annulus_does_not_enter_the_background(offset):
    lamp = (30, 24, np.multiply(GREEN, 0.1))
    alone, _ = measure_light(render_frame([lamp], CROP_SHAPE))
    beside, _ = measure_light(render_frame([lamp, (30 + offset[0], 24 + offset[1], WHITE)], CROP_SHAPE))
    np.testing.assert_allclose(beside["rgb"], alone["rgb"], atol=0.001)


def test_a_sample_is_measured_and_located_in_the_full_frame():
    sample, patch = measure_light(render_frame([(61, 49, GREEN)], std_px=2.6), step=2, xy=(30.25, 24.25))
    assert sample[["time_s", "x", "y", "visible"]].item() == (2.5, 61, 49, True)
    assert np.unravel_index(patch[..., 1].argmax(), patch.shape[:2]) == (8, 8)

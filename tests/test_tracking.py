"""The steps of tracking together, from frames to samples, and the sources that do not flash."""

import numpy as np
import pytest
from synthetic_frames import GREEN, RED, create_homography, render_frame, render_shore

from buoylight.scene.scanner import Scanner
from buoylight.tracking.camera_path import CameraPath
from buoylight.tracking.config import CROP_TRACKING, SteadyConfig, TrackingConfig
from buoylight.tracking.illumination import FrameAction, IlluminationFilter
from buoylight.tracking.images import get_xy, is_grey, reduce_frame
from buoylight.tracking.pipeline import TrackingPipeline
from buoylight.tracking.steady import SteadySourceTracker
from lightning_modules.lights.tracks import measure_tracks


def is_lit_at(times_s):
    return times_s % 1 > 0.58


def generate_frames(times_s, shape=(32, 32), std_px=1.3):
    """A quick green light at the centre."""
    lamp = ((shape[1] - 1) / 2, (shape[0] - 1) / 2, GREEN)
    frames = {False: render_frame([], shape), True: render_frame([lamp], shape, std_px=std_px)}
    return ((time_s, frames[is_lit_at(time_s)]) for time_s in times_s)


def scan_frames(*segments):
    scanner = Scanner()
    for segment in segments:
        for time_s, frame in segment:
            scanner.feed(time_s, frame)
    return scanner.finish()


@pytest.mark.parametrize(("side_px", "std_px"), [(32, 1.3), (96, 1.3), (200, 4)])
def test_a_crop_gives_one_sample_for_each_frame_from_before_the_first_flash(side_px, std_px):
    times_s = np.arange(75) / 25
    frames = (
        (
            time_s,
            render_frame([(12 + 2 * time_s, 15, GREEN)] if is_lit_at(time_s) else [], (side_px,) * 2, std_px=std_px),
        )
        for time_s in times_s
    )
    ((samples, _),) = measure_tracks(frames, CROP_TRACKING)
    assert samples["time_s"][0] < 0.5
    assert np.array_equal(samples["time_s"], times_s[-len(samples) :])
    assert np.array_equal(samples["rgb"][:, 1] > 0.1, is_lit_at(samples["time_s"]))


@pytest.mark.parametrize("fps", [8, 10, 20, 30])
def test_one_transition_confirms_a_track_at_any_frame_rate(fps):
    pipeline = TrackingPipeline(TrackingConfig())
    for index in range(fps):
        pipeline.update(index / fps, render_frame([(15, 15, GREEN)] if index / fps > 0.4 else [], (32, 32)))
    assert pipeline.tracker.is_confirmed.tolist() == [True]


def test_a_pan_over_steady_lights_gives_one_lasting_track_on_the_flashing_one():
    frames = (
        (time_s, render_shore(create_homography(10 * time_s), spots=[(60, 10, RED)] if is_lit_at(time_s) else []))
        for time_s in np.arange(36) / 12
    )
    tracks = measure_tracks(frames, TrackingConfig())
    (samples,) = [each.samples for each in tracks if len(each.samples) > 6]  # a light at the border has a brief track
    np.testing.assert_allclose(get_xy(samples), [60, 10] + samples["time_s"][:, None] * [10, 0], atol=0.5)
    assert np.array_equal(samples["rgb"][:, 0] > 0.1, is_lit_at(samples["time_s"]))


def test_fast_video_is_thinned():
    ((samples, _),) = measure_tracks(generate_frames(np.arange(500) / 500), TrackingConfig())
    assert np.diff(samples["time_s"]).min() >= TrackingConfig().min_frame_interval_s


@pytest.mark.parametrize(("mask", "track_count"), [([[False, True, False]], 0), ([[True, False, True]], 1)])
def test_nothing_is_tracked_under_the_mask(mask, track_count):
    pipeline = TrackingPipeline(TrackingConfig(), np.array(mask))
    for time_s, frame in generate_frames(np.arange(20) / 20):
        pipeline.update(time_s, frame)
    assert len(pipeline.tracker.tracks) == track_count


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (15, 60), (60, 15), (25, 300), (2, 600_000)])
@pytest.mark.parametrize("config", [TrackingConfig(), CROP_TRACKING], ids=["scene", "crop"])
def test_a_lamp_is_tracked_in_frames_of_any_shape(shape, config):
    ((samples, _),) = measure_tracks(generate_frames(np.arange(4, 10) / 10, shape), config)
    np.testing.assert_allclose(get_xy(samples)[-1], (np.array(shape[::-1]) - 1) / 2, atol=0.6)


def test_a_light_keeps_its_id_through_a_change_of_resolution():
    times_s = np.arange(400) / 20
    (light,) = scan_frames(generate_frames(times_s[:200]), generate_frames(times_s[200:], (64, 64), std_px=2.6))
    assert (light.id, light.reading.character.label, light.state) == (1, "Q.G", "active")
    np.testing.assert_allclose(light.trace.xy[[0, -1]], [[15.5, 15.5], [31.5, 31.5]], atol=0.6)


@pytest.mark.parametrize("frame_count", [1, 2, 3])
def test_breaks_may_come_before_any_detection_pass(frame_count):
    segments = [generate_frames(start_s + np.arange(frame_count) / 25) for start_s in (0, 2.7, 5)]
    (light,) = scan_frames(*segments, generate_frames(7 + np.arange(200) / 20))
    assert light.reading.character.label == "Q.G"


def test_two_dimensional_frames_give_a_light_without_a_colour():
    (light,) = scan_frames((time_s, frame[..., 1]) for time_s, frame in generate_frames(np.arange(200) / 20))
    assert light.reading.character.label == "Q"


def test_a_frame_is_grey_only_if_all_channels_are_equal():
    assert is_grey(render_frame([(10, 10, (1, 1, 1))]))
    assert not any(is_grey(render_frame([(10, 10, rgb)])) for rgb in np.eye(3))


def test_a_strobe_is_skipped_and_lasting_illumination_is_a_break():
    illumination = IlluminationFilter()
    backgrounds = [0.005, 0.005, 0.1, 0.005] + [0.1] * 5
    frames = (render_frame([], background=background) for background in backgrounds)
    use, skip, restart = FrameAction
    actions = [illumination.update(0.3 * index, frame) for index, frame in enumerate(frames)]
    assert actions == [restart, use, skip, use, skip, skip, skip, restart, use]


def test_steady_sources_keep_their_keys_while_the_camera_moves():
    tracker = SteadySourceTracker(SteadyConfig())
    path = CameraPath()
    for second in range(5):
        path.append(second, create_homography(10))
        spots = [(50 + 10 * second, 60, RED)] + ([(150 + 10 * second, 90, GREEN)] if second != 2 else [])
        sources = tracker.update(reduce_frame(second, render_frame(spots), 760), path)
    (source,) = sources
    assert source.since_s == 0
    assert source.xy == pytest.approx([90, 60], abs=0.5)

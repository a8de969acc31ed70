"""Resampling, landmarks and the camera's motion, against OpenCV, NumPy and known transforms."""

import cv2
import numpy as np
import pytest
from synthetic_frames import GREEN, RED, SHAPE, SHORE_XY, STEP_S, WHITE, create_homography, render_frame, render_shore

from buoylight.tracking.camera_path import CameraPath
from buoylight.tracking.config import MotionConfig
from buoylight.tracking.homography import fit_homography
from buoylight.tracking.images import (
    PATCH_SHAPE,
    get_xy,
    reduce_frame,
    sample_patch,
    transform_point,
    transform_points,
)
from buoylight.tracking.landmarks import LANDMARK_DTYPE, find_landmarks, match_landmarks
from buoylight.tracking.motion import MotionEstimator

CONFIG = MotionConfig()
EVERY_FRAME = MotionConfig(max_extrapolation_s=0)
CROP_SHAPE = (64, 64)
KEY_XY = SHORE_XY.round()


def convert_to_grey(frame):
    return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)


def get_key_xy(landmarks):
    return np.c_[landmarks["key_x"], landmarks["key_y"]]


def create_landmarks(key_xy, xy):
    """Matches of clear corners."""
    landmarks = np.zeros(len(key_xy), LANDMARK_DTYPE)
    landmarks["key_x"], landmarks["key_y"] = np.transpose(key_xy)
    landmarks["x"], landmarks["y"] = np.transpose(xy)
    landmarks["reliability"] = landmarks["information_xx"] = landmarks["information_yy"] = 1
    return landmarks


def fit_landmarks(landmarks, config=CONFIG):
    homography = np.eye(3)
    supports = fit_homography(landmarks, homography, SHAPE[1], SHAPE[0], config)
    return homography, supports


def estimate_transforms(frames, mask=None, config=EVERY_FRAME):
    estimator = MotionEstimator(config, mask)
    return [estimator.estimate_motion(index * STEP_S, frame) for index, frame in enumerate(frames)]


def compose_transforms(transforms):
    return np.linalg.multi_dot([transform.homography for transform in reversed(transforms)])


@pytest.mark.parametrize(("shape", "step"), [((360, 640), 1), ((720, 1280), 2), ((1080, 1920), 2), ((1, 600_000), 1)])
def test_reduction_step_and_coordinate_round_trip(shape, step):
    frame = reduce_frame(0, np.zeros((*shape, 3), np.uint8), 760)
    assert frame.rgb.shape[:2] == (shape[0] // step, shape[1] // step)
    np.testing.assert_allclose(frame.to_reduced_pixels(frame.to_full_pixels(SHORE_XY)), SHORE_XY)


def test_reduction_averages_blocks():
    image = np.random.default_rng(0).integers(256, size=(31, 47, 3), dtype=np.uint8)
    expected = image[:30, :45].reshape(10, 3, 15, 3, 3).mean((1, 3))
    np.testing.assert_allclose(reduce_frame(0, image, 15).rgb, expected, atol=0.51)


def test_point_transforms_match_opencv():
    homography = create_homography(3, -2, 5, 1.1) + [[0, 0, 0], [0, 0, 0], [1e-4, -2e-4, 0]]
    expected = cv2.perspectiveTransform(SHORE_XY[None], homography)[0]
    np.testing.assert_allclose(transform_points(homography, SHORE_XY), expected)
    np.testing.assert_allclose([transform_point(homography, x, y) for x, y in SHORE_XY], expected)


@pytest.mark.parametrize("pitch_px", [1, 3])
@pytest.mark.parametrize("centre", [(60.25, 50.75), (3.5, 95.25), (-20.5, 130.0)])
def test_patches_match_opencv(centre, pitch_px):
    image = np.random.default_rng(0).integers(256, size=(100, 120, 3), dtype=np.uint8)
    patch = np.empty(PATCH_SHAPE, np.float32)
    sample_patch(image, *centre, pitch_px, patch)
    columns, rows = np.meshgrid(*(np.float32(at + pitch_px * np.arange(-8, 8)) for at in centre))
    expected = cv2.remap(image.astype(np.float32), columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(patch, expected, atol=0.01)


def test_each_lamp_gives_one_landmark_and_a_blank_frame_gives_none():
    lamps_xy = np.array([[26, 28], [120, 72], [200, 111]])  # the first lies on the corner of four cells
    grey = convert_to_grey(render_frame([(x, y, WHITE) for x, y in lamps_xy]))
    key_xy = get_key_xy(find_landmarks(grey, CONFIG.min_corner_strength))
    np.testing.assert_allclose(key_xy[key_xy[:, 0].argsort()], lamps_xy, atol=2)
    assert len(find_landmarks(convert_to_grey(render_frame([])), CONFIG.min_corner_strength)) == 0


@pytest.mark.parametrize("gain", [1, 0.5])
@pytest.mark.parametrize("shift", [(0.3, -0.4), (-1.6, 0.8), (2.25, 1.5)])
def test_landmarks_match_at_a_known_subpixel_shift(shift, gain):
    keyframe = convert_to_grey(render_shore(np.eye(3)))
    landmarks = find_landmarks(keyframe, CONFIG.min_corner_strength)
    grey = convert_to_grey(render_shore(create_homography(*shift), gain))
    match_landmarks(keyframe, grey, landmarks, np.eye(3), CONFIG)
    errors_px = np.linalg.norm(get_xy(landmarks) - get_key_xy(landmarks) - shift, axis=1)
    assert len(landmarks) > 20
    assert np.quantile(errors_px, 0.9) < 0.1
    assert np.median(landmarks["information_xx"]) > 0.9
    assert np.median(landmarks["contrast_ratio"]) == pytest.approx(gain ** (1 / 2.2), rel=0.1)


def test_a_straight_edge_informs_one_axis_and_a_lost_landmark_none():
    rows = np.arange(64)[:, None].repeat(64, 1)
    keyframe, grey = ((100 + 80 * np.tanh((rows - edge_y) / 2)).astype(np.uint8) for edge_y in (32, 32.6))
    landmarks = create_landmarks([[32, 32]], [[0, 0]])
    match_landmarks(keyframe, grey, landmarks, np.eye(3), CONFIG)
    assert landmarks["y"] == pytest.approx([32.6], abs=0.1)
    assert landmarks["information_xx"] < 0.15
    assert landmarks["information_yy"] > 0.85
    for image, expected in [(np.full_like(grey, 100), np.eye(3)), (grey, create_homography(30))]:
        match_landmarks(keyframe, image, landmarks, expected, CONFIG)
        assert landmarks["information_yy"] == 0


def test_homography_fit_matches_weighted_least_squares():
    """With a wide robust loss and wide priors, it is the direct linear transform with each landmark's information."""
    rng = np.random.default_rng(0)
    truth = create_homography(3, -2, 0.5, 1.01) + [[0.004, 0.002, 0], [0, 0, 0], [2e-5, -3e-5, 0]]
    xy = transform_points(truth, KEY_XY) + rng.normal(0, 1, KEY_XY.shape)
    landmarks = create_landmarks(KEY_XY, xy)
    roots = np.triu(rng.uniform(0.1, 1, (len(xy), 2, 2)))
    information = roots.mT @ roots
    landmarks["information_xx"], landmarks["information_xy"], _, landmarks["information_yy"] = information.reshape(
        -1, 4
    ).T
    landmarks["reliability"] = rng.uniform(100, 1000, len(xy))  # which outweighs the prior on the translation
    homography, supports = fit_landmarks(
        landmarks, MotionConfig(residual_scale_px=1e3, rotation_std=1e6, distortion_std=1e6)
    )

    centre = np.array(SHAPE[::-1]) / 2
    design = [
        [[x, y, 1, 0, 0, 0, -x * new_x, -y * new_x, new_x], [0, 0, 0, x, y, 1, -x * new_y, -y * new_y, new_y]]
        for x, y, new_x, new_y in np.c_[KEY_XY - centre, xy - centre]
    ]
    system = (np.sqrt(landmarks["reliability"])[:, None, None] * roots @ design).reshape(-1, 9)
    solution = np.append(np.linalg.lstsq(system[:, :8], system[:, 8])[0], 1).reshape(3, 3)
    expected_xy = transform_points(solution, KEY_XY - centre) + centre
    np.testing.assert_allclose(transform_points(homography, KEY_XY), expected_xy, atol=1e-3)
    np.testing.assert_allclose(landmarks["residual_px"], np.linalg.norm(xy - expected_xy, axis=1), atol=1e-3)
    eigenvalues = np.linalg.eigvalsh(information.sum(0))
    assert supports == pytest.approx((eigenvalues.mean(), eigenvalues.min()), rel=1e-3)


def test_homography_fit_ignores_outliers():
    expected_xy = transform_points(create_homography(3, -2, 0.5, 1.01), KEY_XY)
    landmarks = create_landmarks(KEY_XY, expected_xy)
    landmarks["x"][:10] += 8
    homography, _ = fit_landmarks(landmarks)
    np.testing.assert_allclose(transform_points(homography, KEY_XY), expected_xy, atol=0.1)
    assert landmarks["weight"][:10].max() < 0.01
    assert landmarks["weight"][10:].min() > 0.9


def test_one_central_landmark_gives_a_translation():
    homography, supports = fit_landmarks(create_landmarks([[128, 72]], [[130, 71]]))
    np.testing.assert_allclose(transform_points(homography, KEY_XY) - KEY_XY, [[2, -1]] * len(KEY_XY), atol=0.05)
    assert supports == pytest.approx((1, 1), abs=0.05)


def test_motion_follows_shift_roll_zoom_and_gain():
    homographies = [create_homography(index, -index / 3, index / 10, 1 + index / 200) for index in range(16)]
    transforms = estimate_transforms(render_shore(each, 0.97**index) for index, each in enumerate(homographies))
    actual_xy = transform_points(compose_transforms(transforms), SHORE_XY)
    np.testing.assert_allclose(actual_xy, transform_points(homographies[-1], SHORE_XY), atol=0.7)
    latest = transforms[-1]
    assert latest.gain == pytest.approx(0.97**15, rel=0.15)
    assert latest.speed_px_s == pytest.approx(np.hypot(1, 1 / 3) / STEP_S, rel=0.1)
    assert not latest.is_lost


@pytest.mark.parametrize("jolt_index", range(12, 16))
def test_extrapolated_motion_is_corrected_after_a_jolt(jolt_index):
    homographies = [create_homography(index / 5 + (20 if index >= jolt_index else 0)) for index in range(20)]
    transforms = estimate_transforms(map(render_shore, homographies), config=CONFIG)
    for count in (jolt_index, len(homographies)):
        actual_xy = transform_points(compose_transforms(transforms[:count]), SHORE_XY)
        np.testing.assert_allclose(actual_xy, transform_points(homographies[count - 1], SHORE_XY), atol=0.5)


def test_motion_relocates_after_a_jolt():
    frames = [render_shore(np.eye(3))] * 8 + [render_shore(create_homography(24, -10))]
    jolted = estimate_transforms(frames)[-1]
    assert not jolted.is_lost
    np.testing.assert_allclose(transform_points(jolted.homography, SHORE_XY), SHORE_XY + [24, -10], atol=0.5)


@pytest.mark.parametrize("lamp_count", [1, 2, 5])
def test_motion_in_a_crop_follows_few_landmarks(lamp_count):
    lamps_xy = np.array([[30, 34], [14, 18], [44, 16], [42, 50], [13, 49]])[:lamp_count]
    shifts = np.arange(16)[:, None] * [0.4, -0.2]
    transforms = estimate_transforms(
        render_frame([(x, y, WHITE) for x, y in lamps_xy + shift], CROP_SHAPE) for shift in shifts
    )
    actual_xy = transform_points(compose_transforms(transforms), lamps_xy)
    np.testing.assert_allclose(actual_xy, lamps_xy + shifts[-1], atol=0.5)
    assert transforms[-1].is_lost == (lamp_count < CONFIG.reliable_support)


def test_the_camera_is_still_and_lost_without_landmarks():
    for transform in estimate_transforms([render_frame([], CROP_SHAPE)] * 16)[1:]:
        assert np.array_equal(transform.homography, np.eye(3))
        assert (transform.is_lost, transform.uncertainty, transform.gain) == (True, 1, 1)


def test_the_camera_is_lost_when_the_landmarks_vanish():
    transforms = estimate_transforms([render_shore(np.eye(3))] * 2 + [render_frame([])])
    assert [transform.is_lost for transform in transforms] == [False, False, True]


def test_a_landmark_that_jumps_to_another_lamp_is_no_camera_motion():
    frames = [render_frame([(30, 32, GREEN)], CROP_SHAPE), render_frame([(33.5, 32, RED)], CROP_SHAPE)]
    assert np.array_equal(estimate_transforms(frames)[-1].homography, np.eye(3))


def test_masked_landmarks_give_no_motion():
    frames = [render_shore(create_homography(dx)) for dx in (0, 1)]
    assert np.array_equal(estimate_transforms(frames, np.ones((2, 2), bool))[-1].homography, np.eye(3))


def test_camera_path_composes_in_order_and_keeps_a_minute():
    path = CameraPath()
    for second in range(100):
        path.append(second, create_homography(2), is_lost=second == 50)
    assert (path.start_s, path.measure_lost_fraction(50), path.measure_lost_fraction(51)) == (39, 1 / 50, 0)
    displacements = path.compute_displacements(np.array([10.0, 10.0]), np.array([60, 70.5]))
    np.testing.assert_allclose(np.diff(displacements, axis=0), [[21, 0]], atol=1e-9)
    path.append(100, create_homography(roll_deg=30))
    np.testing.assert_allclose(path.compose_since(98), create_homography(roll_deg=30) @ create_homography(2))

"""From two frames to detections, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import ndimage
from skimage.measure import block_reduce
from synthetic_frames import GREEN, RED, SHAPE, STEP_S, create_homography, encode_frame, render_frame, render_linear

from buoylight.tracking.config import DetectionConfig
from buoylight.tracking.detection import LightDetector, _find_cell_maxima, align_reference
from buoylight.tracking.images import get_xy, transform_points
from buoylight.tracking.sources import CELL_PX

DARK = render_frame([])


def detect_lights(frame, reference, pass_count=2):
    detector = LightDetector(DetectionConfig(), frame.shape)
    return [detector.detect_lights(frame, reference, STEP_S, np.eye(3)) for _ in range(pass_count)][-1]


def test_block_alignment_is_within_a_pixel_of_the_homography():
    coordinates = np.dstack([*np.indices(SHAPE)[::-1], np.zeros(SHAPE)]).astype(np.uint8)
    homography = create_homography(2.3, -1.2, 1.0, 1.01)
    aligned_xy = align_reference(coordinates, coordinates, homography, 1)[10:-10, 10:-10, :2].reshape(-1, 2)
    expected_xy = transform_points(homography, coordinates[10:-10, 10:-10, :2].reshape(-1, 2))
    assert np.abs(aligned_xy - expected_xy).max() < 1.2


@pytest.mark.parametrize("shift", [(5, -3), (-70, 20), (500, 0)])
def test_alignment_scales_the_reference_and_fills_the_rest_from_the_frame(shift):
    reference = 2 * np.random.default_rng(0).integers(128, size=(45, 150, 3), dtype=np.uint8)
    expected = ndimage.shift(reference // 2, (-shift[1], -shift[0], 0), order=0, cval=200)
    actual = align_reference(reference, np.full_like(reference, 200), create_homography(*shift), 0.5)
    assert np.array_equal(actual, expected)


@pytest.mark.parametrize("shape", [(1, 1), (16, 24), (21, 43)])
def test_cell_maxima_match_a_block_reduction(shape):
    change = np.random.default_rng(0).exponential(20, (*shape, 3)).astype(np.uint8)
    expected = block_reduce(change.max(-1), CELL_PX, np.max)
    maxima = np.zeros(expected.shape)
    mean_maxima = np.full(expected.shape, 8.0)
    assert _find_cell_maxima(change.reshape(shape[0], -1), 0.25, maxima, mean_maxima) == change.max()
    assert np.array_equal(maxima, expected)
    np.testing.assert_allclose(mean_maxima, 6 + expected / 4)


def test_sources_match_connected_components():
    frame = render_frame([(40.3, 30.6, RED), (127.5, 71.5, GREEN), (200, 110.2, (0.1, 0.1, 0.3))], std_px=2)
    change = frame.astype(float) - DARK
    levels = change.max(-1)
    labels, count = ndimage.label(levels > np.maximum(ndimage.maximum_filter(levels, 25) / 2, 9), np.ones((3, 3)))
    indices = range(1, count + 1)
    detections = np.sort(detect_lights(frame, DARK), order="y")
    np.testing.assert_allclose(get_xy(detections), np.fliplr(ndimage.center_of_mass(levels, labels, indices)))
    np.testing.assert_allclose(detections["strength"], ndimage.maximum(levels, labels, indices))
    for channel, name in enumerate(["red", "green", "blue"]):
        np.testing.assert_allclose(detections[name], ndimage.mean(change[..., channel], labels, indices))
    expected_radii_px = [np.sqrt(labels[box].size) / 2 for box in ndimage.find_objects(labels)]
    np.testing.assert_allclose(detections["radius_px"], expected_radii_px)


@pytest.mark.parametrize("is_rising", [True, False])
@pytest.mark.parametrize("std_px", [0.7, 2, 8])
def test_a_switching_source_is_detected_once_at_any_size(std_px, is_rising):
    images = render_frame([(100.3, 70.6, RED)], std_px=std_px), DARK
    (detection,) = detect_lights(*(images if is_rising else images[::-1]))
    assert (detection["x"], detection["y"]) == pytest.approx((100.3, 70.6), abs=0.5)
    assert detection["is_rising"] == is_rising
    assert detection["red"] > 2 * detection["green"] > 0


@pytest.mark.parametrize("noise_level", [0, 2])
@pytest.mark.parametrize("halo_std_px", [15, 30])
def test_a_large_lamp_with_a_wide_faint_halo_is_one_detection_at_its_centre(halo_std_px, noise_level):
    core = render_linear([(120.4, 70.7, np.multiply(GREEN, 3))], std_px=4)
    halo = render_linear([(120.4, 70.7, np.multiply(GREEN, 0.08))], std_px=halo_std_px)
    noise = np.random.default_rng(0).normal(0, noise_level, core.shape)
    frame = (encode_frame(core + halo) + noise).clip(0, 255).astype(np.uint8)
    np.testing.assert_allclose(get_xy(detect_lights(frame, DARK)), [[120.4, 70.7]], atol=0.5)


def test_a_change_of_colour_is_detected():
    assert len(detect_lights(render_frame([(100, 70, RED)]), render_frame([(100, 70, GREEN)]))) == 1


def test_motion_scintillation_streaks_and_single_passes_are_not_detected():
    lamp = render_frame([(100, 70, GREEN)])
    assert len(detect_lights(render_frame([(103, 70, GREEN)]), lamp)) == 0
    assert len(detect_lights(render_frame([(100, 70, GREEN)], gain=0.8), lamp)) == 0
    assert len(detect_lights(render_frame([(x, 70, GREEN) for x in range(90, 130)]), DARK)) == 0
    assert len(detect_lights(lamp, DARK, pass_count=1)) == 0


@pytest.mark.parametrize(("camera_shift_px", "expected_count"), [(0, 0), (10, 1)])
def test_a_source_must_persist_at_one_position_in_the_scene(camera_shift_px, expected_count):
    detector = LightDetector(DetectionConfig(), DARK.shape)
    detector.detect_lights(render_frame([(100, 70, RED)]), DARK, STEP_S, np.eye(3))
    frame = render_frame([(110, 70, RED)])
    assert len(detector.detect_lights(frame, DARK, STEP_S, create_homography(camera_shift_px))) == expected_count


def test_clutter_raises_the_threshold_only_nearby():
    glints = [(x, y, (0.5,) * 3) for x in range(20, 90, 9) for y in range(30, 100, 9)]
    xy = get_xy(detect_lights(render_frame([*glints, (200, 70, (0.05,) * 3)]), DARK))
    assert not (np.abs(xy - (52, 62)) < 15).all(1).any()
    assert np.abs(xy - (200, 70)).sum(1).min() < 1

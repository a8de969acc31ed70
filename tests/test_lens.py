"""Calibration files, checked against OpenCV's projections."""

import cv2
import numpy as np
import pytest
import yaml

from buoylight.chart.lens import load_lens, pinhole
from buoylight.errors import InputError

MATRIX = np.array([[1000.0, 0, 950], [0, 1000, 545], [0, 0, 1]])
DISTORTION = np.array([-0.3, 0.08, 0.001, 0, 0])
FISHEYE_DISTORTION = np.array([-0.03, 0.005, 0, 0])
AZIMUTHS_DEG = np.array([-42.0, 0, 30])
RAYS = np.c_[np.tan(np.radians(AZIMUTHS_DEG)), [0.2, -0.1, 0.1], np.ones(3)][:, None]
PIXELS = cv2.projectPoints(RAYS, np.zeros(3), np.zeros(3), MATRIX, DISTORTION)[0]
FISHEYE_PIXELS = cv2.fisheye.projectPoints(RAYS, np.zeros(3), np.zeros(3), MATRIX, FISHEYE_DISTORTION)[0]


def write_storage(path, **values):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for key, value in values.items():
        if isinstance(value, list):  # as C++ writes a cv::Size
            storage.startWriteStruct(key, cv2.FILE_NODE_SEQ | cv2.FILE_NODE_FLOW)
            for number in value:
                storage.write("", number)
            storage.endWriteStruct()
        else:
            storage.write(key, value)
    storage.release()
    return path


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
@pytest.mark.parametrize(
    "size",
    [
        {"image_width": 1920},
        {"image_width": 1920, "image_height": 1080},
        {"cameraResolution": [1920, 1080]},
        {"imageSize": np.array([1920, 1080], np.int32)},
    ],
)
def test_calibration_inverts_opencv_projection_at_another_resolution(tmp_path, suffix, size):
    path = write_storage(tmp_path / f"a.{suffix}", cameraMatrix=MATRIX, dist_coeffs=DISTORTION, **size)
    assert load_lens(path).angles_deg(PIXELS / 2, (960, 540)) == pytest.approx(AZIMUTHS_DEG, abs=0.001)


@pytest.mark.parametrize("flow_style", [None, False])
@pytest.mark.parametrize(
    ("model", "distortion", "pixels"),
    [
        ("plumb_bob", DISTORTION, PIXELS),
        ("plumb_bob", DISTORTION[:4], PIXELS),
        ("equidistant", FISHEYE_DISTORTION, FISHEYE_PIXELS),
    ],
)
def test_ros_camera_info(tmp_path, flow_style, model, distortion, pixels):
    document = {
        "image_width": 1920,
        "image_height": 1080,
        "camera_matrix": {"rows": 3, "cols": 3, "data": MATRIX.ravel().tolist()},
        "distortion_model": model,
        "distortion_coefficients": {"rows": 1, "cols": len(distortion), "data": distortion.tolist()},
    }
    (tmp_path / "a.yaml").write_text(yaml.safe_dump(document, default_flow_style=flow_style) + "---\n")
    assert load_lens(tmp_path / "a.yaml").angles_deg(pixels, (1920, 1080)) == pytest.approx(AZIMUTHS_DEG, abs=0.001)


def test_fisheye_flag_of_opencv_tutorial(tmp_path):
    path = write_storage(tmp_path / "a.xml", K=MATRIX, D=FISHEYE_DISTORTION, fisheye_model=1)
    assert load_lens(path).angles_deg(FISHEYE_PIXELS, (1920, 1080)) == pytest.approx(AZIMUTHS_DEG, abs=0.001)


@pytest.mark.parametrize(
    ("size", "frame_size", "cause"),
    [
        ({"cameraResolution": [1920, 1080]}, (1440, 1080), "another aspect ratio"),
        ({"image_width": 1920}, (1440, 1080), "principal point"),
        ({}, (1280, 720), "principal point"),
    ],
)
def test_frames_of_another_shape_are_refused(tmp_path, size, frame_size, cause):
    lens = load_lens(write_storage(tmp_path / "a.yml", K=MATRIX, D=DISTORTION, **size))
    with pytest.raises(InputError, match=f"a.yml.*{cause}"):
        lens.angles_deg(PIXELS, frame_size)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"D": FISHEYE_DISTORTION}, "add distortion_model"),
        ({"D": np.zeros(6)}, "must be 4, 5, 8"),
        ({"D": np.full(5, np.nan)}, "finite numbers"),
        ({"K": MATRIX.T.copy()}, "camera_matrix must be"),
        ({"xi": 1.2}, "omnidirectional"),
        ({"distortion_model": "fov"}, "'fov' is not supported"),
        ({"image_width": 0}, "at least 1 pixel"),
    ],
)
def test_ambiguous_or_invalid_calibration_is_refused(tmp_path, values, cause):
    with pytest.raises(InputError, match=f"a.yml.*{cause}"):
        load_lens(write_storage(tmp_path / "a.yml", **{"K": MATRIX, "D": DISTORTION} | values))


@pytest.mark.parametrize(
    "text",
    ["", "focal: 3", "k: [", "<a>", "{", "k: " + "[" * 600, '{"k":' + "[" * 4900, '{"k":' + "[" * 10**5],
    ids=len,
)
def test_other_text_is_refused(tmp_path, text):
    (tmp_path / "a.yml").write_text(text)
    with pytest.raises(InputError, match="a.yml"):
        load_lens(tmp_path / "a.yml")


def test_pinhole_fits_any_frame():
    assert pinhole(60).angles_deg([[0, 5], [640, 300]], (1280, 720)) == pytest.approx([-30, 0])

"""Read a camera calibration: OpenCV's FileStorage in YAML, XML or JSON, or plain YAML such as ROS's camera_info."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from buoylight.errors import InputError
from buoylight.io.tables import read_text

# Keys are compared in lower case and without underscores.
_MATRIX_KEYS = ("cameramatrix", "k", "mtx", "intrinsicmatrix")
_DISTORTION_KEYS = ("distortioncoefficients", "distcoeffs", "distcoeff", "dist", "d")
_SIZE_KEYS = ("cameraresolution", "imagesize", "resolution", "dim")
_WIDTH_KEYS = ("imagewidth", "width")
_HEIGHT_KEYS = ("imageheight", "height")
_MODEL_KEYS = ("distortionmodel", "calibrationmodel")
_PINHOLE_MODELS = ("plumbbob", "rationalpolynomial", "radtan", "pinhole")
_FISHEYE_MODELS = ("equidistant", "fisheye", "kannalabrandt")
_PINHOLE_COEFFICIENT_COUNTS = (4, 5, 8, 12, 14)
_FISHEYE_COEFFICIENT_COUNT = 4
_MAX_NUMBER_COUNT = 14
_MAX_DEPTH = 4  # of the values that are read: document, matrix, data, number
_MAX_CONTAINER_COUNT = 5000  # OpenCV's parsers recurse without a limit


class Calibration(NamedTuple):
    matrix: np.ndarray
    distortion: np.ndarray
    width: float | None
    height: float | None
    is_fisheye: bool


def _normalise_key(key: object) -> str:
    return re.sub(r"[_ -]", "", str(key).lower())


def _convert_node(node: cv2.FileNode, depth: int = 0) -> Any:
    """Convert to dicts, lists and scalars. Long sequences, such as a calibration's image points, become None."""
    if depth > _MAX_DEPTH or (node.isSeq() and node.size() > _MAX_NUMBER_COUNT):
        return None
    if node.isMap():
        return {key: _convert_node(node.getNode(key), depth + 1) for key in node.keys()}  # noqa: SIM118
    if node.isSeq():
        return [_convert_node(node.at(index), depth + 1) for index in range(node.size())]
    return node.real() if node.isReal() or node.isInt() else node.string()


def _parse_document(text: str) -> dict[str, Any]:
    import yaml

    try:
        if text.startswith(("%YAML", "<", "{")):
            if sum(map(text.count, "[{<")) > _MAX_CONTAINER_COUNT:
                raise InputError(f"more than the limit of {_MAX_CONTAINER_COUNT} elements")
            storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
            document = _convert_node(storage.root())
        else:
            document = next(yaml.load_all(text, yaml.BaseLoader), None)  # builds only strings, lists and dicts
    except cv2.error, SystemError, yaml.YAMLError, RecursionError:
        document = None
    if not isinstance(document, dict):
        raise InputError("not a calibration in OpenCV's FileStorage format or in YAML")
    return {_normalise_key(key): value for key, value in document.items()}


def _read_numbers(document: dict[str, Any], keys: tuple[str, ...]) -> list[float]:
    """Return the numbers under the first of `keys` that is present: a scalar, a list, a matrix or a size."""
    key = next((key for key in keys if key in document), None)
    if key is None:
        return []
    value = document[key]
    if isinstance(value, dict):
        value = value.get("data", [value.get("width"), value.get("height")])
    rows = value if isinstance(value, list) else [value]
    try:
        if len(rows) > _MAX_NUMBER_COUNT:
            raise ValueError
        numbers = [float(number) for row in rows for number in (row if isinstance(row, list) else [row])]
    except TypeError, ValueError:
        numbers = []
    if not numbers or not np.isfinite(numbers).all():
        raise InputError(f"{key} is not a list of at most {_MAX_NUMBER_COUNT} finite numbers")
    return numbers


def _read_size(document: dict[str, Any]) -> tuple[float | None, float | None]:
    size = _read_numbers(document, _SIZE_KEYS)
    widths = _read_numbers(document, _WIDTH_KEYS) or size[:1]
    heights = _read_numbers(document, _HEIGHT_KEYS) or size[1:2]
    if any(length < 1 for length in widths + heights):
        raise InputError("the image width and height must be at least 1 pixel")
    return widths[0] if widths else None, heights[0] if heights else None


def _is_fisheye(document: dict[str, Any], coefficient_count: int) -> bool:
    model = next((document[key] for key in _MODEL_KEYS if isinstance(document.get(key), str)), None)
    if "xi" in document:
        raise InputError("the omnidirectional model, which has xi, is not supported")
    if model is not None:
        if _normalise_key(model) not in _PINHOLE_MODELS + _FISHEYE_MODELS:
            raise InputError(f"the distortion model {model!r} is not supported; use plumb_bob or equidistant")
        return _normalise_key(model) in _FISHEYE_MODELS
    if flags := _read_numbers(document, ("fisheyemodel",)):
        return flags[0] != 0
    if coefficient_count == _FISHEYE_COEFFICIENT_COUNT:
        raise InputError(
            "four distortion coefficients may be a fisheye's or an ordinary lens's; "
            "add distortion_model with the value equidistant or plumb_bob"
        )
    return False


def _build_calibration(document: dict[str, Any]) -> Calibration:
    values = _read_numbers(document, _MATRIX_KEYS)
    if len(values) != 9:
        raise InputError("holds no 3 x 3 camera_matrix")
    matrix = np.reshape(values, (3, 3))
    if min(matrix[0, 0], matrix[1, 1]) <= 0 or matrix[1, 0] != 0 or matrix[2].tolist() != [0, 0, 1]:
        raise InputError("camera_matrix must be [fx, skew, cx, 0, fy, cy, 0, 0, 1], with positive fx and fy")
    distortion = np.array(_read_numbers(document, _DISTORTION_KEYS))
    if len(distortion) not in _PINHOLE_COEFFICIENT_COUNTS:
        raise InputError("holds no distortion_coefficients, of which there must be 4, 5, 8, 12 or 14")
    is_fisheye = _is_fisheye(document, len(distortion))
    if is_fisheye:
        if distortion[_FISHEYE_COEFFICIENT_COUNT:].any():
            raise InputError(f"a fisheye model has 4 distortion coefficients, not {len(distortion)}")
        distortion = distortion[:_FISHEYE_COEFFICIENT_COUNT]
    return Calibration(matrix, distortion, *_read_size(document), is_fisheye)


def read_calibration(path: Path) -> Calibration:
    text = read_text(path).lstrip()
    try:
        return _build_calibration(_parse_document(text))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None

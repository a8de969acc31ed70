"""Carry boxes from frame to frame by optical flow, so that a slow detector need not see every frame."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from buoylight.io.frames import Frames
from lightning_modules.detection.pictures import Detections
from lightning_modules.detection.subsampling import get_interval_index

_GRID_FRACTIONS = np.linspace(0.2, 0.8, 5)  # of a box's width and height
_GRID = np.stack(np.meshgrid(_GRID_FRACTIONS, _GRID_FRACTIONS), -1).reshape(-1, 2)
_MAX_MATCH_ERROR = 16  # mean absolute difference of the grey levels around a point
_MIN_POINT_COUNT = 5


class DetectedFrame(NamedTuple):
    time_s: float
    pixels: np.ndarray
    detections: Detections
    is_propagated: bool


def propagate_boxes(detections: Detections, previous_grey: np.ndarray, grey: np.ndarray) -> Detections:
    """Shift each box by the median Lucas-Kanade flow of a grid of points in it. Drop a box whose points are lost."""
    if not len(detections.boxes):
        return detections
    top_left, bottom_right = np.split(detections.boxes[:, None], 2, -1)
    points = (top_left + _GRID * (bottom_right - top_left)).astype(np.float32)  # (boxes, grid, 2)
    flat_points = points.reshape(-1, 1, 2)
    moved, status, errors = cv2.calcOpticalFlowPyrLK(previous_grey, grey, flat_points, flat_points.copy())
    is_matched = ((status == 1) & (errors < _MAX_MATCH_ERROR)).reshape(points.shape[:2])
    is_kept = is_matched.sum(1) >= _MIN_POINT_COUNT
    flow = np.where(is_matched[..., None], moved.reshape(points.shape) - points, np.nan)[is_kept]
    kept = detections.select(is_kept)
    shifted = kept._replace(boxes=kept.boxes + np.tile(np.nanmedian(flow, 1), 2))
    return shifted.clip_to(grey)


def detect_in_frames(
    frames: Frames, detect_objects: Callable[[np.ndarray], Detections], fps: float | None
) -> Iterator[DetectedFrame]:
    """Call `detect_objects` `fps` times a second and propagate its boxes in between. With None, on every frame."""
    if fps is None:
        yield from (DetectedFrame(time_s, pixels, detect_objects(pixels), False) for time_s, pixels in frames)
        return
    last_index = -1
    previous_grey: np.ndarray = np.empty(0)
    detections = Detections(np.empty((0, 4)), np.empty(0, int), np.empty(0))
    for time_s, pixels in frames:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        index = get_interval_index(time_s, fps)
        is_keyframe = index != last_index or grey.shape != previous_grey.shape
        detections = detect_objects(pixels) if is_keyframe else propagate_boxes(detections, previous_grey, grey)
        yield DetectedFrame(time_s, pixels, detections, not is_keyframe)
        last_index = index
        previous_grey = grey

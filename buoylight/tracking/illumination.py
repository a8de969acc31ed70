"""Detect a strobe, lightning or a floodlight: a step in the brightness of the whole scene with no source in view."""

import math
from enum import Enum, auto

import cv2
import numpy as np

from buoylight.io.frames import MAX_STEP_S

_SAMPLE_SIZE = (32, 18)
_MIN_STEP = 12  # in 8-bit levels
_MIN_CHANGED_FRACTION = 0.4
_BLACK_LEVEL = 8  # keeps the gain of black pixels finite
_STEP_PERCENTILE = 90
_STEP_MARGIN = 1.5
_MIN_SOURCE_EXCESS = 32  # in 8-bit levels
_MAX_MOTION_FRACTION = 0.01  # of the frame height, between two frames
_SOURCE_RAMP_S = 0.2  # a lamp's glare may still grow for so long after the lamp has saturated the sensor


class FrameAction(Enum):
    USE = auto()
    SKIP = auto()
    RESTART = auto()  # use the frame after a break: a gap, a new frame size, or a lasting change of illumination


def _sample_frame(frame: np.ndarray) -> np.ndarray:
    return cv2.resize(frame, _SAMPLE_SIZE, interpolation=cv2.INTER_NEAREST)


def _is_brighter(samples: np.ndarray, reference_samples: np.ndarray) -> bool:
    """Whether `samples` exceed the reference over much of the scene. Motion cancels out, since it darkens as much."""
    min_count = _MIN_CHANGED_FRACTION * math.prod(_SAMPLE_SIZE)
    if np.count_nonzero(cv2.subtract(samples, reference_samples) >= _MIN_STEP) < min_count:
        return False
    steps = samples.astype(int) - reference_samples
    net_counts = np.count_nonzero(steps >= _MIN_STEP, (0, 1)) - np.count_nonzero(steps <= -_MIN_STEP, (0, 1))
    return bool(net_counts.max() >= min_count)


def _has_source(bright: np.ndarray, dim: np.ndarray) -> bool:
    """Whether any point has brightened by more than the scene's offset or gain and the camera's motion explain."""
    dim_samples = _sample_frame(dim).astype(float)
    steps = _sample_frame(bright) - dim_samples
    offset = np.percentile(steps.max(-1), _STEP_PERCENTILE)
    gain = np.percentile((steps / (dim_samples + _BLACK_LEVEL)).max(-1), _STEP_PERCENTILE)
    levels = np.arange(256)
    max_levels = levels + _STEP_MARGIN * np.maximum(offset, gain * (levels + _BLACK_LEVEL))
    side_px = 2 * math.ceil(_MAX_MOTION_FRACTION * len(dim)) + 1
    local_maxima = cv2.dilate(dim, np.ones((side_px, side_px), np.uint8))
    explained = cv2.LUT(local_maxima, max_levels.clip(0, 255).astype(np.uint8))
    return bool(cv2.subtract(bright, explained).max() > _MIN_SOURCE_EXCESS)


class IlluminationFilter:
    """Chooses what the scanner does with each frame, by comparing it with the last frame that was used.

    Frames lit by a brief flash are skipped, so the lights are read between flashes. Illumination that lasts longer
    than `MAX_STEP_S` starts and ends with a restart. The glare of a lamp that is in view changes nothing.
    """

    def __init__(self) -> None:
        self._reference = np.empty(0)
        self._reference_samples = np.empty(0)
        self._reference_s = -math.inf
        self._source_s = -math.inf  # when a lamp in view last brightened the scene
        self._may_be_illuminated = True  # whether the reference may itself show a flash
        self._is_skipping = False

    def update(self, time_s: float, frame: np.ndarray) -> FrameAction:
        """`frame` must not be modified afterwards."""
        samples = _sample_frame(frame)
        action = self._choose_action(time_s, frame, samples)
        self._is_skipping = action is FrameAction.SKIP
        if not self._is_skipping:
            self._reference = frame
            self._reference_samples = samples
            self._reference_s = time_s
        return action

    def _choose_action(self, time_s: float, frame: np.ndarray, samples: np.ndarray) -> FrameAction:
        if frame.shape != self._reference.shape or time_s - self._reference_s > MAX_STEP_S:
            self._may_be_illuminated = True
            return FrameAction.RESTART
        if _is_brighter(samples, self._reference_samples):
            self._may_be_illuminated = False
            if not self._is_skipping and _has_source(frame, self._reference):
                self._source_s = time_s
            return FrameAction.USE if time_s - self._source_s <= _SOURCE_RAMP_S else FrameAction.SKIP
        if self._may_be_illuminated and _is_brighter(self._reference_samples, samples):
            self._may_be_illuminated = False
            return FrameAction.USE if _has_source(self._reference, frame) else FrameAction.RESTART
        return FrameAction.USE

"""Detect point sources that have switched on or off since a reference frame.

The reference is the frame of about 0.24 s ago, aligned in position and exposure. In each colour channel,

    rise = frame - dilate(reference)        fall = reference - dilate(frame),

where the 3 x 3 dilation tolerates a misalignment of one pixel. The threshold on both adapts to the recent changes in
the surrounding cells (a constant false alarm rate), so glitter and traffic raise it only where they are.
"""

import math

import cv2
import numpy as np

from buoylight.compilation import compile_kernel
from buoylight.tracking.config import DetectionConfig
from buoylight.tracking.images import transform_point
from buoylight.tracking.sources import CELL_PX, DETECTION_DTYPE, find_sources

_BLOCK_WIDTH_PX = 64
_BLOCK_HEIGHT_PX = 16
_MAX_SOURCE_COUNT = 512
_MAX_DETECTION_COUNT = 128
_GAIN_TOLERANCE = 0.02
_SQUARE_3 = np.ones((3, 3), np.uint8)
_NO_DETECTIONS = np.zeros(0, DETECTION_DTYPE)


@compile_kernel
def _copy_shifted_blocks(reference: np.ndarray, to_reference: np.ndarray, aligned: np.ndarray) -> None:
    """Both images are (height, 3 * width)."""
    height = reference.shape[0]
    width = reference.shape[1] // 3
    for top in range(0, height, _BLOCK_HEIGHT_PX):
        bottom = min(top + _BLOCK_HEIGHT_PX, height)
        for left in range(0, width, _BLOCK_WIDTH_PX):
            right = min(left + _BLOCK_WIDTH_PX, width)
            x, y = transform_point(to_reference, (left + right) / 2, (top + bottom) / 2)
            shift_x = math.floor(x - (left + right) / 2 + 0.5)
            shift_y = math.floor(y - (top + bottom) / 2 + 0.5)
            first = 3 * max(left, -shift_x)
            length = 3 * min(right, width - shift_x) - first
            for row in range(max(top, -shift_y), min(bottom, height - shift_y)):
                for index in range(length):
                    aligned[row, np.uintp(first + index)] = reference[
                        row + shift_y, np.uintp(first + 3 * shift_x + index)
                    ]


def align_reference(
    reference: np.ndarray, frame: np.ndarray, to_reference: np.ndarray, level_gain: float
) -> np.ndarray:
    """Warp `reference` onto `frame`, and scale its levels. Pixels that it does not cover are copied from `frame`.

    The homography `to_reference` is approximated by whole-pixel shifts of small blocks, which is far faster than
    `cv2.warpPerspective`.
    """
    if abs(level_gain - 1) > _GAIN_TOLERANCE:
        reference = cv2.convertScaleAbs(reference, alpha=level_gain)
    aligned = frame.copy()
    _copy_shifted_blocks(reference.reshape(len(frame), -1), to_reference, aligned.reshape(len(frame), -1))
    return aligned


@compile_kernel
def _find_cell_maxima(change: np.ndarray, rate: float, maxima: np.ndarray, mean_maxima: np.ndarray) -> int:
    """Fill `maxima` from `change`, (height, 3 * width), and move their running means. Returns the largest."""
    height, length = change.shape
    column_maxima = np.empty(length, np.uint8)
    largest = 0
    for cell_row in range(maxima.shape[0]):
        for index in range(length):
            column_maxima[index] = 0
        for row in range(cell_row * CELL_PX, min((cell_row + 1) * CELL_PX, height)):
            for index in range(length):
                column_maxima[index] = max(column_maxima[index], change[row, index])
        for cell_column in range(maxima.shape[1]):
            first = 3 * CELL_PX * cell_column
            maximum = 0
            for index in range(min(3 * CELL_PX, length - first)):
                maximum = max(maximum, int(column_maxima[np.uintp(first + index)]))
            maxima[cell_row, cell_column] = maximum
            mean_maxima[cell_row, cell_column] += rate * (maximum - mean_maxima[cell_row, cell_column])
            largest = max(largest, maximum)
    return largest


class LightDetector:
    """Holds the clutter level of one stream, whose reduced frames have this `shape`."""

    def __init__(self, config: DetectionConfig, shape: tuple[int, ...]) -> None:
        self._config = config
        self._maxima = np.zeros((math.ceil(shape[0] / CELL_PX), math.ceil(shape[1] / CELL_PX)))
        self._mean_maxima = np.zeros_like(self._maxima)
        self._elapsed_s = 0.0
        self._sources = np.zeros(_MAX_SOURCE_COUNT, DETECTION_DTYPE)
        self._previous_sources = np.zeros(_MAX_SOURCE_COUNT, DETECTION_DTYPE)
        self.source_count = 0  # in the latest pass

    def detect_lights(
        self, frame: np.ndarray, reference: np.ndarray, step_s: float, from_previous: np.ndarray
    ) -> np.ndarray:
        """Return the sources that the previous pass found too, which drops spray and most glints.

        `reference` is aligned with `frame`. `step_s` and `from_previous` are the time and the homography since the
        previous pass. The result is an array of `DETECTION_DTYPE`.
        """
        config = self._config
        rise = cv2.subtract(frame, cv2.dilate(reference, _SQUARE_3))
        fall = cv2.subtract(reference, cv2.dilate(frame, _SQUARE_3))
        self._elapsed_s += step_s
        rate = min(step_s / min(self._elapsed_s, config.clutter_time_constant_s), 1.0)
        change = cv2.max(rise, fall).reshape(len(frame), -1)
        if _find_cell_maxima(change, rate, self._maxima, self._mean_maxima) <= config.min_level:
            self.source_count = 0
            return _NO_DETECTIONS
        self._sources, self._previous_sources = self._previous_sources, self._sources
        previous = self._previous_sources[: self.source_count]
        maxima = self._maxima.ravel()
        cells = (maxima > config.min_level).nonzero()[0]
        cells = cells[np.argsort(-maxima[cells])]
        self.source_count = find_sources(
            (rise, fall), (frame, reference), cells, self._maxima, self._mean_maxima, config, self._sources
        )
        sources = self._sources[: self.source_count]
        if not (len(sources) and len(previous)):
            return _NO_DETECTIONS
        _link_sources(sources, previous, from_previous, config.max_speed_px_s * step_s)
        detections = sources[sources["pass_count"] > 1]
        if len(detections) > _MAX_DETECTION_COUNT:
            return detections[np.argsort(detections["threshold"] / detections["strength"])[:_MAX_DETECTION_COUNT]]
        return detections


@compile_kernel
def _link_sources(sources: np.ndarray, previous: np.ndarray, from_previous: np.ndarray, max_step_px: float) -> None:
    """Let each of `sources` continue one of the `previous` pass that is near and has the same sign."""
    for previous_index in range(len(previous)):
        earlier = previous[previous_index]
        x, y = transform_point(from_previous, earlier["x"], earlier["y"])
        for index in range(len(sources)):
            source = sources[index]
            offset_x = source["x"] - x
            offset_y = source["y"] - y
            max_offset_px = max_step_px + source["radius_px"] / 2
            is_near = offset_x * offset_x + offset_y * offset_y < max_offset_px * max_offset_px
            if is_near and source["is_rising"] == earlier["is_rising"]:
                source["pass_count"] = earlier["pass_count"] + 1
                source["strength"] = max(source["strength"], earlier["strength"])
                source["modulation"] = max(source["modulation"], earlier["modulation"])
                source["previous_x"] = x
                source["previous_y"] = y

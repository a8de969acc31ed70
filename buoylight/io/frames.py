"""The frame stream that all sources yield, (seconds, 8-bit RGB frame): its validation, its breaks and cropping."""

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from buoylight.errors import InputError

Frames = Iterable[tuple[float, np.ndarray]]
MAX_PIXELS = 8192 * 4352
MAX_FPS = 1000
MAX_STEP_S = 1.0  # a longer time between two frames is a break: no interval is measured across it
_ASPECT_RATIO_TOLERANCE = 0.02


def validate_fps(fps: float | None) -> None:
    if fps is not None and not (isinstance(fps, Real) and 0 < fps <= MAX_FPS):
        raise InputError(f"fps must be above 0 and at most {MAX_FPS}, not {fps!r}")


def _validate_pixels(frame: Any, index: int) -> np.ndarray:
    if not isinstance(frame, np.ndarray) or frame.dtype != np.uint8:
        actual_type = getattr(frame, "dtype", type(frame).__name__)
        raise InputError(f"frame {index}: is {actual_type}, and not an array of uint8")
    if frame.ndim == 2:
        frame = np.dstack([frame] * 3)
    if frame.shape[2:] != (3,) or not 0 < frame.size <= 3 * MAX_PIXELS:
        raise InputError(f"frame {index}: its shape {frame.shape} is not (height, width, 3), at most 8192 x 4352")
    return np.ascontiguousarray(frame)


class FrameValidator:
    """Validates the frames of one stream in order. A rejected frame leaves its state unchanged."""

    def __init__(self) -> None:
        self.frame_count = 0
        self._first_s = 0.0
        self._previous_s = -math.inf

    def validate(self, time_s: Any, frame: Any) -> tuple[float, np.ndarray]:
        """Return the seconds since the first frame, and the frame as contiguous RGB."""
        index = self.frame_count
        if not (isinstance(time_s, float | Real) and math.isfinite(time_s)):
            raise InputError(f"frame {index}: its time, {time_s!r}, is not a finite number of seconds")
        seconds = float(time_s)
        if seconds <= self._previous_s:
            raise InputError(f"frame {index}: its time, {seconds} s, is not after that of the frame before")
        pixels = _validate_pixels(frame, index)
        if index == 0:
            self._first_s = seconds
        self._previous_s = seconds
        self.frame_count += 1
        return seconds - self._first_s, pixels


def _add_times(source: Iterable[Any], fps: float | None) -> Iterator[tuple[Any, Any]]:
    for index, item in enumerate(source):
        if isinstance(item, tuple | list) and len(item) == 2:
            yield item[0], item[1]
        elif fps is not None:
            yield index / fps, item
        else:
            raise InputError("give a stream of (seconds, frame), or bare frames and fps")


def validate_frames(source: np.ndarray | Frames, fps: float | None = None) -> Iterator[tuple[float, np.ndarray]]:
    """Yield `source` as 8-bit RGB, timed from 0. Frames that come without a time are timed by `fps`."""
    validate_fps(fps)
    if fps is None and isinstance(source, np.ndarray):
        raise InputError("an array of frames needs fps")
    if not (isinstance(source, Iterable) or hasattr(source, "__getitem__")):
        raise InputError(f"source must be a path, an address, an array or frames, not {type(source).__name__}")
    validator = FrameValidator()
    return (validator.validate(time_s, frame) for time_s, frame in _add_times(source, fps))


def get_resolution_ratio(old_shape: Sequence[int], new_shape: Sequence[int]) -> float | None:
    """The scale factor between two frame shapes, or None if their aspect ratios, and hence their views, differ."""
    height_ratio = new_shape[0] / old_shape[0]
    width_ratio = new_shape[1] / old_shape[1]
    return width_ratio if math.isclose(height_ratio, width_ratio, rel_tol=_ASPECT_RATIO_TOLERANCE) else None


class Box(NamedTuple):
    """A rectangle in pixels of the first upright frame."""

    x: int
    y: int
    width: int
    height: int


class Cropper:
    """Crops each frame of one stream to `box`, which follows a change of resolution. Errors start with `name`."""

    def __init__(self, box: Sequence[int], name: str = "frames") -> None:
        try:
            self.box = Box(*map(operator.index, box))
        except TypeError:
            raise InputError(f"box must be four integers (x, y, width, height), not {box!r}") from None
        if min(self.box) < 0 or min(self.box.width, self.box.height) == 0:
            raise InputError(f"box needs x and y of at least 0, and a positive width and height, not {tuple(box)}")
        self.name = name
        self._first_shape: tuple[int, ...] = ()

    def crop(self, pixels: np.ndarray) -> np.ndarray:
        """Return a view of `pixels`."""
        self._first_shape = self._first_shape or pixels.shape
        ratio = get_resolution_ratio(self._first_shape, pixels.shape)
        frame_height, frame_width = (self._first_shape if ratio else pixels.shape)[:2]
        x, y, width, height = self.box
        if x + width > frame_width or y + height > frame_height:
            box_text = ",".join(map(str, self.box))
            raise InputError(f"{self.name}: the box {box_text} leaves its {frame_width} x {frame_height} frame")
        row_scale = pixels.shape[0] / frame_height
        column_scale = pixels.shape[1] / frame_width
        rows = slice(int(y * row_scale), math.ceil((y + height) * row_scale))
        columns = slice(int(x * column_scale), math.ceil((x + width) * column_scale))
        return pixels[rows, columns]

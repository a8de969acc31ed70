"""The region of the frame that a scan excludes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from buoylight.errors import InputError
from buoylight.io.frames import Frames, get_resolution_ratio
from buoylight.io.video import Video

_MIN_EXCLUDED_LEVEL = 128


def load_mask(source: str | Path | np.ndarray) -> np.ndarray:
    """Return a boolean array that is true where the picture file `source` is bright. An array is only validated."""
    if isinstance(source, np.ndarray):
        if source.dtype != bool or source.ndim != 2 or not source.size:
            raise InputError(f"mask must be a 2-D boolean array, not {source.dtype} of shape {source.shape}")
        return source
    _, rgb = next(iter(Video(source, fps=1)))
    mask = rgb.max(axis=2) >= _MIN_EXCLUDED_LEVEL
    if mask.all() or not mask.any():
        extent = "every" if mask.any() else "no"
        raise InputError(f"{source}: excludes {extent} pixel; paint the region to exclude white, and the rest black")
    return mask


def validate_mask_shape(frames: Frames, mask: np.ndarray, name: str) -> Iterator[tuple[float, np.ndarray]]:
    """Yield `frames`, if the first has the aspect ratio of `mask`. Otherwise the mask was drawn for another view."""
    for index, (time_s, frame) in enumerate(frames):
        if index == 0 and get_resolution_ratio(mask.shape, frame.shape) is None:
            sizes = [f"{width} x {height}" for height, width, *_ in (mask.shape, frame.shape)]
            raise InputError(f"{name}: its size, {sizes[0]}, has another aspect ratio than the video's, {sizes[1]}")
        yield time_s, frame

"""Reduce a video to a few frames a second, by its timestamps."""

import math
from collections.abc import Iterator

import numpy as np

from buoylight.io.frames import Frames

_TIMESTAMP_TOLERANCE_S = 0.002  # containers round timestamps to the millisecond


def get_interval_index(time_s: float, fps: float) -> int:
    """Return the index of the interval of 1 / `fps` seconds that contains `time_s`."""
    return math.floor((time_s + _TIMESTAMP_TOLERANCE_S) * fps)


def subsample_frames(frames: Frames, fps: float) -> Iterator[tuple[float, np.ndarray]]:
    """Yield the first frame of each interval of 1 / `fps` seconds."""
    last_index = -1
    for time_s, pixels in frames:
        if (index := get_interval_index(time_s, fps)) > last_index:
            last_index = index
            yield time_s, pixels

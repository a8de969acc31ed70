"""The measurements that tracking passes to recognition.

A *sample* is the brightness of one track in one frame, lit or dark. Its `rgb` is the mean linear light in the aperture
minus that of the surrounding annulus, divided by the exposure gain; 1 is the sensor's full scale. `variance` is the
noise variance of `rgb.sum()`. If `visible` is false, the light could not be measured, and `rgb` has no meaning. `x` and
`y` are in pixels of the full frame.
"""

from typing import NamedTuple

import numpy as np

SAMPLE_DTYPE = np.dtype(
    [("time_s", "f8"), ("rgb", "f4", 3), ("variance", "f4"), ("visible", "?"), ("x", "f4"), ("y", "f4")], align=True
)


class Measurement(NamedTuple):
    """One track in a few consecutive frames."""

    track_id: int
    samples: np.ndarray  # (frames,) of `SAMPLE_DTYPE`
    patches: np.ndarray  # (frames, 16, 16, 3): 8-bit RGB around the aperture

"""Smooth random functions of time, for swell, waves and scintillation."""

import math

import numpy as np

from buoylight.simulate.sea import Range

_AMPLITUDES = np.array([0.5, 0.4, 0.3])


class SmoothNoise:
    """An array of independent signals. Each is a sum of three sinusoids, with a standard deviation of 0.5."""

    def __init__(self, rng: np.random.Generator, periods_s: Range, shape: tuple[int, ...] = ()) -> None:
        self._frequencies_rad_s = math.tau / rng.uniform(*periods_s, (*shape, len(_AMPLITUDES)))
        self._phases_rad = rng.uniform(0, math.tau, self._frequencies_rad_s.shape)

    def sample(self, time_s: float | np.ndarray) -> np.ndarray:
        """The values at `time_s`, whose axes, if it has any, come before those of `shape`."""
        return np.sin(np.multiply.outer(time_s, self._frequencies_rad_s) + self._phases_rad) @ _AMPLITUDES

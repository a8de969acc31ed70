"""Where in its sequence a light is at a given time."""

from collections.abc import Sequence

import numpy as np


def phase_at(sequence_s: Sequence[float], times_s: np.ndarray) -> np.ndarray:
    """The index into the repeating sequence (lit, dark, lit, ...) at each time. Time 0 starts the first flash."""
    ends_s = np.cumsum(sequence_s)
    return np.searchsorted(ends_s, times_s % ends_s[-1], side="right") % len(ends_s)


def lit_at(sequence_s: Sequence[float], times_s: np.ndarray) -> np.ndarray:
    return phase_at(sequence_s, times_s) % 2 == 0

"""Cheap tests for repetition in the times of transitions, which decide whether a new filter is worth its cost."""

import numpy as np

TIME_TOLERANCE_S = 0.15
_RELATIVE_TOLERANCE = 0.2
_MIN_RUN_LENGTH = 5
_MIN_REPEATED_FRACTION = 1 / 3


def find_repeating_run(times_s: np.ndarray) -> int | None:
    """Return the index at which the longest run of intervals starts that recurs a whole number of flashes later."""
    durations_s = np.diff(times_s)
    tolerances_s = np.minimum(TIME_TOLERANCE_S, _RELATIVE_TOLERANCE * durations_s)
    best_length = _MIN_RUN_LENGTH - 1
    best_start = None
    for lag in range(2, len(durations_s) - best_length, 2):
        is_different = np.abs(durations_s[lag:] - durations_s[:-lag]) > tolerances_s[lag:]
        boundaries = np.flatnonzero(np.concatenate([[True], is_different, [True]]))
        lengths = np.diff(boundaries) - 1
        if lengths.max() > best_length:
            best_length = lengths.max()
            best_start = int(boundaries[lengths.argmax()])
    return best_start


def has_common_lag(times_s: np.ndarray) -> bool:
    """Whether over a third of the transitions recur after one and the same lag, whatever was occluded in between."""
    earlier, later = np.triu_indices(len(times_s), 1)
    is_same_direction = (later - earlier) % 2 == 0
    lags_s = np.sort((times_s[later] - times_s[earlier])[is_same_direction])
    pair_counts = np.searchsorted(lags_s, lags_s + TIME_TOLERANCE_S) - np.arange(len(lags_s))
    return bool(pair_counts.max(initial=0) > max(_MIN_REPEATED_FRACTION * len(times_s), _MIN_RUN_LENGTH))

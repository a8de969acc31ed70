"""A cheap test of whether transitions repeat. The hypothesis bank runs only for tracks that pass it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from buoylight.compilation import compile_kernel

_REFERENCE_EDGE_COUNT = 5  # the latest edges, whose distances to earlier ones are the trial periods
_MAX_EDGES_PER_PERIOD = 44
_MIN_EXACT_INTERVAL_COUNT = 8


class Repetition(NamedTuple):
    """Of `edge_count` edges, `repeated_count` occur again one period earlier or later, for the best period."""

    edge_count: int
    repeated_count: int

    @property
    def score(self) -> int:
        """Repeated edges minus the others."""
        return 2 * self.repeated_count - self.edge_count

    @property
    def fraction(self) -> float:
        return self.repeated_count / max(self.edge_count, 1)


@compile_kernel
def _count_repeated_edges(times_s: np.ndarray, tolerance_s: float, repeated_at: np.ndarray) -> int:
    """`repeated_at` is scratch space: for each edge, the last trial in which it was repeated."""
    count = len(times_s)
    best_count = 0
    trial = 0
    for reference in range(max(count - _REFERENCE_EDGE_COUNT, 2), count):
        for earlier in range(reference - 2, max(reference - _MAX_EDGES_PER_PERIOD, 0) - 1, -2):
            lag_s = times_s[reference] - times_s[earlier]
            trial += 1
            repeated_count = 0
            for parity in range(2):
                later = parity
                for index in range(parity, count, 2):
                    while later < count and (later <= index or times_s[later] < times_s[index] + lag_s - tolerance_s):
                        later += 2
                    if later < count and times_s[later] <= times_s[index] + lag_s + tolerance_s:
                        for edge in (index, later):
                            if repeated_at[edge] != trial:
                                repeated_at[edge] = trial
                                repeated_count += 1
            best_count = max(best_count, repeated_count)
    return best_count


def find_exact_cycles(times_s: Sequence[float], tolerance_s: float, min_span_s: float) -> list[float]:
    """Return the latest durations between edges that are whole repeats of one cycle, for the longest such run.

    The result is empty unless the cycle has come at least twice without a fault, over more than `min_span_s`.
    """
    durations_s = [later - earlier for earlier, later in pairwise(times_s)][::-1]
    best_run_s: list[float] = []
    best_count = 0
    for lag in range(2, min(len(durations_s) // 2, _MAX_EDGES_PER_PERIOD) + 1, 2):
        count = lag
        while count < len(durations_s) and abs(durations_s[count] - durations_s[count - lag]) < tolerance_s:
            count += 1
        is_longer = count > best_count + lag // 2  # a multiple of the cycle gains a few by chance
        if is_longer and count >= max(2 * lag, _MIN_EXACT_INTERVAL_COUNT) and sum(durations_s[:count]) > min_span_s:
            best_run_s = durations_s[: count - count % lag]
            best_count = count
        if count == len(durations_s):
            break
    return best_run_s[::-1]


def measure_repetition(times_s: np.ndarray, tolerance_s: float) -> Repetition:
    """Find the time lag at which most edges recur within `tolerance_s`, in the same direction.

    `times_s` are those of alternately rising and falling edges. The cost is linear in their number.
    """
    times_s = np.array(times_s, float)
    return Repetition(len(times_s), _count_repeated_edges(times_s, tolerance_s, np.zeros(len(times_s), int)))

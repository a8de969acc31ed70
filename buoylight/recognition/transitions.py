"""The times at which a light turned on or off, and the flashes that they bound."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Transition(NamedTuple):
    """The light became `lit`, or dark, at `time_s`. `variance` is that of the time, in square seconds."""

    time_s: float
    variance: float
    lit: bool


def pair_flashes(transitions: Sequence[Transition]) -> np.ndarray:
    """Return the start and end time of each complete flash in the alternating `transitions`: (flashes, 2)."""
    times_s = [transition.time_s for transition in transitions]
    if transitions and not transitions[0].lit:
        del times_s[0]
    return np.array(times_s[: len(times_s) // 2 * 2]).reshape(-1, 2)


def get_lit_mask(transitions: Sequence[Transition], times_s: np.ndarray) -> np.ndarray:
    """Return whether the light was lit at each of `times_s`. Without transitions it counts as dark."""
    if not transitions:
        return np.zeros(len(times_s), bool)
    states = np.array([not transitions[0].lit, *(transition.lit for transition in transitions)])
    return states[np.searchsorted([transition.time_s for transition in transitions], times_s)]


def count_shared_transitions(
    transitions: Sequence[Transition], others: Sequence[Transition], tolerance_s: float
) -> int:
    """Return how many of `transitions` have one of `others` in the same direction within `tolerance_s`."""
    if not transitions or not others:
        return 0
    times_s, _, lit = np.array(transitions).T
    other_times_s, _, other_lit = np.array(others).T
    is_shared = (np.abs(times_s[:, None] - other_times_s) <= tolerance_s) & (lit[:, None] == other_lit)
    return int(np.count_nonzero(is_shared.any(axis=1)))


def count_recurring_transitions(transitions: Sequence[Transition], lag_s: float, tolerance_s: float) -> int:
    """Return how many of `transitions` come again `lag_s` later."""
    delayed = [Transition(time_s + lag_s, variance, lit) for time_s, variance, lit in transitions]
    return count_shared_transitions(delayed, transitions, tolerance_s)


def measure_recurrence(transitions: Sequence[Transition], lag_s: float, tolerance_s: float) -> float:
    """Return the fraction of `transitions` that come again `lag_s` later, among those that have had the time to."""
    early_count = sum(each.time_s + lag_s < transitions[-1].time_s + tolerance_s for each in transitions)
    return count_recurring_transitions(transitions, lag_s, tolerance_s) / max(early_count, 1)


def measure_synchrony(transitions: Sequence[Transition], others: Sequence[Transition], tolerance_s: float) -> float:
    """Return the fraction of `transitions` that `others` share. What chance explains at their rate counts as 0."""
    if not transitions or not others:
        return 0.0
    span_s = max(transitions[-1].time_s, others[-1].time_s) - min(transitions[0].time_s, others[0].time_s)
    chance = 1 - math.exp(-tolerance_s * len(others) / max(span_s, tolerance_s))
    fraction = count_shared_transitions(transitions, others, tolerance_s) / len(transitions)
    return max((fraction - chance) / (1 - chance), 0.0)

"""Compare a fitted rhythm with the samples and transitions that it explains."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from buoylight.recognition.rhythm.filter import Rhythm
from buoylight.recognition.transitions import Transition, count_recurring_transitions, get_lit_mask, pair_flashes

_MIN_OVERLAP = 0.3  # the fraction of a fitted flash that must be lit, and of an observed one that must be fitted
_MAX_EDGE_ERROR_S = 0.25  # of a transition that counts as predicted
_PHASE_STEP_S = 0.1
_RECURRENCE_TOLERANCE_S = 0.15
_EDGE_MARGIN_S = 0.1  # by which an observed flash may lie outside the fitted one


def predict_flashes(rhythm: Rhythm, from_s: float, to_s: float) -> np.ndarray:
    """Return the start and end of each flash of `rhythm` whose middle lies from `from_s` to `to_s`: (flashes, 2)."""
    edges_s = np.cumsum([0, *rhythm.sequence_s])
    period_s = edges_s[-1]
    cycles = np.arange((from_s - rhythm.cycle_start_s) // period_s, (to_s - rhythm.cycle_start_s) // period_s + 1)
    flashes_s = (rhythm.cycle_start_s + period_s * cycles[:, None] + edges_s[:-1]).reshape(-1, 2)
    middles_s = flashes_s.mean(axis=1)
    return flashes_s[(middles_s >= from_s) & (middles_s < to_s)]


def _average_over_intervals(times_s: np.ndarray, values: np.ndarray, intervals_s: np.ndarray) -> np.ndarray:
    """Return the mean of `values` within each interval; that of the next sample if an interval contains none."""
    starts, ends = np.searchsorted(times_s, intervals_s).T
    starts = np.minimum(starts, len(times_s) - 1)
    ends = np.maximum(ends, starts + 1)
    sums = np.concatenate([[0], np.cumsum(values)])
    return (sums[ends] - sums[starts]) / (ends - starts)


def count_missed_flashes(
    flashes_s: np.ndarray, samples: np.ndarray, transitions: Sequence[Transition]
) -> tuple[int, int]:
    """Return how many of the fitted `flashes_s` fell while the light was visible, and how many of those are absent."""
    times_s = samples["time_s"]
    flashes_s = flashes_s[(flashes_s[:, 0] >= times_s[0]) & (flashes_s[:, 1] <= times_s[-1])]
    flashes_s = flashes_s[_average_over_intervals(times_s, samples["visible"], flashes_s) == 1]
    widened_s = flashes_s + [-_EDGE_MARGIN_S, _EDGE_MARGIN_S]
    lit_fractions = _average_over_intervals(times_s, get_lit_mask(transitions, times_s), widened_s)
    lit_s = lit_fractions * np.diff(widened_s).ravel()
    return len(flashes_s), int(np.count_nonzero(lit_s < _MIN_OVERLAP * np.diff(flashes_s).ravel()))


def _find_unpredicted_transitions(rhythm: Rhythm, transitions: Sequence[Transition]) -> list[Transition]:
    edges_s = np.cumsum([0, *rhythm.sequence_s])
    period_s = edges_s[-1]
    times_s, _, is_lit = np.array(transitions).T
    errors_s = (times_s[:, None] - rhythm.cycle_start_s - edges_s[:-1] + period_s / 2) % period_s - period_s / 2
    has_same_direction = is_lit[:, None] != np.arange(len(rhythm.sequence_s)) % 2
    is_predicted = (has_same_direction & (np.abs(errors_s) < _MAX_EDGE_ERROR_S)).any(1)
    return [transition for transition, is_known in zip(transitions, is_predicted, strict=True) if not is_known]


def measure_persistent_error_s(rhythm: Rhythm, transitions: Sequence[Transition]) -> float:
    """Return for how much of its cycle `rhythm` is wrong in each of the latest whole cycles; 0 with fewer than two.

    Waves hide a light at any phase, so such an error shows that the rhythm lacks a part, or has one too many.
    """
    edges_s = np.cumsum(rhythm.sequence_s)
    period_s = edges_s[-1]
    end_s = transitions[-1].time_s
    cycle_count = int((end_s - transitions[0].time_s) / period_s)
    if cycle_count < 2:
        return 0.0
    times_s = end_s - np.arange(0, period_s, _PHASE_STEP_S)
    is_fitted_lit = edges_s.searchsorted((times_s - rhythm.cycle_start_s) % period_s) % 2 == 0
    is_lit = get_lit_mask(transitions, times_s - period_s * np.arange(cycle_count)[:, None])
    is_wrong = (is_lit != is_fitted_lit).all(axis=0)
    return _PHASE_STEP_S * int(np.count_nonzero(is_wrong[1:] & is_wrong[:-1]))  # which ignores small shifts of edges


class Agreement(NamedTuple):
    """How a fitted rhythm compares with the samples."""

    flash_count: int  # observed flashes that the rhythm predicts
    matched_fraction: float  # the lesser of: predicted flashes that were observed, and observed ones that it predicts
    phase_gap_s: float  # the longest part of the cycle that was never visible
    anomaly_count: int  # observed transitions that the rhythm does not predict, and predicted flashes that are missing
    recurring_anomaly_count: int  # those of the former that come again one period later
    persistent_error_s: float  # of the cycle, in which the rhythm was wrong every time
    span_s: float  # from the first transition to the last
    start_s: float  # of the latest run of observed flashes that the rhythm predicts


def measure_agreement(rhythm: Rhythm, samples: np.ndarray, transitions: Sequence[Transition]) -> Agreement | None:
    """Compare `rhythm` with `samples` and their `transitions`. Returns None if those hold no complete flash."""
    observed_s = pair_flashes(transitions)
    if not len(observed_s):
        return None
    times_s = samples["time_s"]
    edges_s = np.cumsum([0, *rhythm.sequence_s])
    phases_s = (times_s - rhythm.cycle_start_s) % edges_s[-1]
    visible_phases_s = np.sort(phases_s[samples["visible"]])
    phase_gap_s = float(np.diff(visible_phases_s, append=visible_phases_s[0] + edges_s[-1]).max())
    is_fitted_lit = edges_s.searchsorted(phases_s, side="right") % 2 == 1
    is_fitted = _average_over_intervals(times_s, is_fitted_lit, observed_s) >= _MIN_OVERLAP
    expected_count, missed_count = count_missed_flashes(
        predict_flashes(rhythm, times_s[0], times_s[-1]), samples, transitions
    )
    matched_fraction = min(1 - missed_count / max(expected_count, 1), float(is_fitted.mean()))
    last_mismatch = int(np.flatnonzero(~is_fitted[1:] & ~is_fitted[:-1]).max(initial=-2)) + 1  # two in a row
    run_start = min(last_mismatch + 1, len(observed_s) - 1)
    flash_count = int(is_fitted.sum())
    if transitions[-1].lit:  # a flash that has begun
        flash_count += 1
    unpredicted = _find_unpredicted_transitions(rhythm, transitions)
    anomaly_count = len(unpredicted) + missed_count
    recurring_count = count_recurring_transitions(unpredicted, edges_s[-1], _RECURRENCE_TOLERANCE_S)
    start_s = float(observed_s[run_start, 0])
    span_s = transitions[-1].time_s - transitions[0].time_s
    error_s = measure_persistent_error_s(rhythm, transitions) if anomaly_count else 0.0
    return Agreement(
        flash_count, matched_fraction, phase_gap_s, anomaly_count, recurring_count, error_s, span_s, start_s
    )

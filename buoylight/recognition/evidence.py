"""The two tests that keep clutter from a verdict: a cheap one before the hypothesis bank, and one on its result."""

from collections.abc import Callable, Sequence

from buoylight.recognition.agreement import Agreement
from buoylight.recognition.config import EvidenceConfig, RecognitionConfig
from buoylight.recognition.periodicity import Repetition, find_exact_cycles
from buoylight.recognition.rhythm.filter import Rhythm
from buoylight.recognition.transitions import Transition

_MIN_BEAT_S = 0.17  # no light flashes faster, but a pulsed LED may beat with the shutter at such a rate
_SPAN_TOLERANCE = 0.97  # of a period, for timing errors
_EXACT_TOLERANCE_S = 0.15
_EXACT_TRANSITION_COUNT = 64
_MAX_CHANCE_INTERVAL_COUNT = 4  # two missing flashes always have some lag in common
_MAX_CHANCE_FRACTION = 0.22  # of the intervals, that those may be


def is_worth_testing(
    repetition: Repetition, get_lamp_odds: Callable[[], float], is_final: bool, config: EvidenceConfig
) -> bool:
    """Whether more edges repeat than chance explains, and more still if the flashes look like clutter.

    Some edges always repeat at the best of many lags. The final test of a likely lamp allows no margin for that.
    """
    if config.is_light_expected and get_lamp_odds() >= config.min_lamp_odds:
        return True
    min_repeated_count = config.min_repeated_fraction * repetition.edge_count
    if repetition.repeated_count < max(min_repeated_count, 1):
        return False
    if repetition.repeated_count < min(repetition.edge_count, min_repeated_count + config.chance_repeated_count):
        return is_final and get_lamp_odds() >= 1
    is_convincing = (
        repetition.repeated_count >= config.doubtful_repeated_count
        and repetition.fraction >= config.doubtful_repeated_fraction
    )
    return get_lamp_odds() >= (config.min_lamp_odds if is_convincing else 1)


def spans_period(rhythm: Rhythm, transitions: Sequence[Transition]) -> bool:
    """Whether the first of `transitions` can have recurred."""
    span_s = transitions[-1].time_s - transitions[0].time_s if transitions else 0.0
    return span_s >= _SPAN_TOLERANCE * sum(rhythm.sequence_s)


def has_other_cycle(rhythm: Rhythm, transitions: Sequence[Transition]) -> bool:
    """Whether the latest `transitions` repeat exactly, and not as `rhythm` does.

    A rhythm can put a missing flash down to a wave, but waves do not hide the same flash in cycle after cycle.
    """
    times_s = [transition.time_s for transition in transitions[-_EXACT_TRANSITION_COUNT:]]
    period_s = sum(rhythm.sequence_s)
    durations_s = find_exact_cycles(times_s, _EXACT_TOLERANCE_S, period_s)
    expected_count = round(sum(durations_s) / period_s * len(rhythm.sequence_s))
    max_difference = min(_MAX_CHANCE_INTERVAL_COUNT, _MAX_CHANCE_FRACTION * expected_count)
    return abs(expected_count - len(durations_s)) > max_difference


def has_period_evidence(rhythm: Rhythm, agreement: Agreement, can_wait: bool, config: RecognitionConfig) -> bool:
    """Whether the whole cycle was visible, enough flashes have repeated, and most flashes match it.

    The prior alone is no evidence: one group of flashes and a long eclipse would give a character's usual period. If
    some transitions are put down to waves or clutter, another rhythm may explain them. A reader that `can_wait`
    then needs more periods, and tolerates fewer such anomalies.
    """
    evidence = config.evidence
    flashes_per_period = len(rhythm.sequence_s) // 2
    min_flash_count = evidence.min_flash_count
    if min_flash_count:
        min_flash_count = max(flashes_per_period + min(flashes_per_period, min_flash_count), min_flash_count)
    is_premature = agreement.span_s < evidence.anomalous_periods * _SPAN_TOLERANCE * sum(rhythm.sequence_s)
    if agreement.anomaly_count and is_premature and can_wait:
        return False
    max_anomaly_ratio = evidence.max_anomaly_ratio if can_wait else evidence.max_final_anomaly_ratio
    return (
        agreement.anomaly_count <= max_anomaly_ratio * agreement.flash_count
        and agreement.recurring_anomaly_count <= evidence.max_recurring_anomaly_count
        and agreement.persistent_error_s <= evidence.max_persistent_error_s
        and agreement.flash_count >= min_flash_count
        and agreement.matched_fraction >= evidence.min_matched_fraction
        and agreement.phase_gap_s <= config.decision.max_phase_gap_s
        and sum(rhythm.sequence_s[:2]) >= _MIN_BEAT_S
    )

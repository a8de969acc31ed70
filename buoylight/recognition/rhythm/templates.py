"""Templates: periodic timings with a tolerance and a weight, and grids of them for a given shape.

A sequence starts with a lit interval. Its longest interval is the *closing* one, and the others are its *body*.
*Pulses* are the flashes, or the eclipses of a light that is mostly lit, and *gaps* lie between them. A *beat* is a
pulse and the gap after it.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from buoylight.characters.naming import Shape
from buoylight.characters.timing import MORSE, grouped

NO_CANDIDATE = -1

_DOTS_S = (0.25, 0.45, 0.8)
_DOTS_PER_DASH = 3  # also the gap between letters
_WIDE_DURATIONS_S = (0.14, 0.28, 0.55, 1.1, 2.2, 4.2)
_MIN_GAP_RATIO = 0.9  # of a gap to its pulse
_MAX_GAP_RATIO = 9
_MAX_QUICK_BEAT_S = 1.7
_MAX_SLOW_GROUP_SIZE = 6
_GROUP_SEPARATION_RATIO = 2.8  # of the gap between the parts of a composite group to the gap within them
_LONG_FLASH_S = 2.2
_MIN_WIDE_CLOSING_RATIO = 1.2  # to the longest other gap
_MEDIAN_DURATION_S = 0.9
_DURATION_LOG_STD = 1.1
_MEDIAN_PERIOD_RATIO = 9  # of a period to a pulse

_ROUND_PULSES_S = (0.35, 0.55, 1, 1.8)
_ROUND_BEATS_S = (1, 1.5, 2, 2.5, 3, 4, 5)
_ROUND_SEPARATION_BEATS = (2, 2.5)  # between the parts of a composite group
_MIN_ROUND_CLOSING_RATIO = 1.5  # to the gap
_CLOSING_TIE_RATIO = 0.99  # the closing interval may equal the longest other one
_MAX_CLOSING_BEATS = 12
_COMMON_CLOSING_BEATS = 3  # longer closing intervals are rarer in proportion
_COMMON_BEATS_S = (2, 3)
_COMMON_PERIOD_STEP_S = 5
_COMMON_WEIGHT_FACTOR = 2

_TRAIN_BEATS_S = (0.5, 1)
_TRAIN_PERIODS_S = (10, 12, 13, 14, 15, 16, 20)
_TRAIN_FLASH_COUNTS = range(7, 21)
_TRAIN_DUTY_CYCLE = 0.35
_MIN_PAUSE_BEATS = 3
_MAX_PAUSE_S = 8


class TimingTolerance(NamedTuple):
    """Standard deviations as fractions of the nominal value."""

    period: float
    pulse: float
    gap: float
    drift_variance_per_s: float = 5e-5  # added to the variance of the cycle's start
    max_z_score: float = 6.0  # of the period and the pulses


class Template(NamedTuple):
    sequence_s: Sequence[float]
    shape: Shape
    tolerance: TimingTolerance
    weight: float
    candidate_index: int = NO_CANDIDATE


def normalise_weights(
    templates: Sequence[Template], total_weight: float, candidate_index: int = NO_CANDIDATE
) -> list[Template]:
    """Return `templates` with weights that add up to `total_weight`, and with `candidate_index`."""
    old_total = sum(template.weight for template in templates)
    return [
        Template(sequence_s, shape, tolerance, weight * (total_weight / old_total), candidate_index)
        for sequence_s, shape, tolerance, weight, _ in templates
    ]


def _close_sequence(shape: Shape, body_s: list[float], closing_s: float) -> list[float]:
    return [closing_s, *body_s] if shape.occulting else [*body_s, closing_s]


def _create_morse_body(letters: str, dot_s: float) -> list[float]:
    dash_s = _DOTS_PER_DASH * dot_s
    body_s = []
    for letter in letters:
        for symbol in MORSE[letter]:
            body_s += [dot_s if symbol == "." else dash_s, dot_s]
        body_s[-1] = dash_s
    return body_s[:-1]


def _generate_wide_bodies(shape: Shape) -> Iterator[list[float]]:
    if shape.letters:
        yield from (_create_morse_body(shape.letters, dot_s) for dot_s in _DOTS_S)
        return
    is_single = shape.group == (1,)
    may_be_slow = max(shape.group) <= _MAX_SLOW_GROUP_SIZE and not shape.long_flash
    for pulse_s, gap_s in itertools.product(_WIDE_DURATIONS_S, [0.0] if is_single else _WIDE_DURATIONS_S):
        is_quick = pulse_s + gap_s < _MAX_QUICK_BEAT_S
        if is_single or (_MIN_GAP_RATIO < gap_s / pulse_s < _MAX_GAP_RATIO and (is_quick or may_be_slow)):
            body_s = grouped(shape.group, pulse_s, gap_s, _GROUP_SEPARATION_RATIO * gap_s)
            yield [*body_s, gap_s, _LONG_FLASH_S] if shape.long_flash else body_s


def create_wide_templates(shape: Shape, periods_s: Sequence[float], tolerance: TimingTolerance) -> list[Template]:
    """Cover all timings of `shape` with a geometric grid. The weights are log-normal in pulse, gap and period."""
    templates = []
    for body_s, period_s in itertools.product(_generate_wide_bodies(shape), periods_s):
        closing_s = period_s - sum(body_s)
        if closing_s > _MIN_WIDE_CLOSING_RATIO * max(body_s[1::2], default=body_s[0]):
            durations_s = (*body_s[:2], period_s / _MEDIAN_PERIOD_RATIO)
            z_scores = [math.log(duration_s / _MEDIAN_DURATION_S) / _DURATION_LOG_STD for duration_s in durations_s]
            weight = math.exp(-0.5 * math.sumprod(z_scores, z_scores))
            templates.append(Template(_close_sequence(shape, body_s, closing_s), shape, tolerance, weight))
    return templates


def _compute_round_weight(beat_s: float, period_s: float, closing_s: float) -> float:
    weight = min(1, _COMMON_CLOSING_BEATS * beat_s / closing_s)
    if period_s % _COMMON_PERIOD_STEP_S == 0:
        weight *= _COMMON_WEIGHT_FACTOR
    if beat_s in _COMMON_BEATS_S:
        weight *= _COMMON_WEIGHT_FACTOR
    return weight


def create_round_templates(shape: Shape, periods_s: Sequence[float], tolerance: TimingTolerance) -> list[Template]:
    """Return the timings of the group `shape` whose beat is a round number, as those of most lanterns are."""
    templates = []
    for pulse_s, beat_s in itertools.product(_ROUND_PULSES_S, _ROUND_BEATS_S):
        gap_s = beat_s - pulse_s
        if gap_s < pulse_s:
            continue
        separations_s = [beats * beat_s - pulse_s for beats in _ROUND_SEPARATION_BEATS[: len(shape.group)]]
        bodies_s = [grouped(shape.group, pulse_s, gap_s, separation_s) for separation_s in separations_s]
        for period_s, body_s in itertools.product(periods_s, bodies_s):
            closing_s = period_s - sum(body_s)
            min_closing_s = max(_MIN_ROUND_CLOSING_RATIO * gap_s, _CLOSING_TIE_RATIO * max(body_s))
            if min_closing_s <= closing_s <= _MAX_CLOSING_BEATS * beat_s:
                weight = _compute_round_weight(beat_s, period_s, closing_s)
                templates.append(Template(_close_sequence(shape, body_s, closing_s), shape, tolerance, weight))
    return templates


def create_interrupted_templates(tolerance: TimingTolerance) -> list[Template]:
    """Return long trains of quick flashes. Without them, such a train reads as a quick light that waves hide."""
    templates = []
    for beat_s, period_s, flash_count in itertools.product(_TRAIN_BEATS_S, _TRAIN_PERIODS_S, _TRAIN_FLASH_COUNTS):
        pause_s = period_s - flash_count * beat_s
        if _MIN_PAUSE_BEATS * beat_s <= pause_s <= _MAX_PAUSE_S:
            sequence_s = [_TRAIN_DUTY_CYCLE * beat_s, (1 - _TRAIN_DUTY_CYCLE) * beat_s] * flash_count
            sequence_s[-1] += pause_s
            templates.append(Template(sequence_s, Shape((flash_count,)), tolerance, weight=1))
    return templates

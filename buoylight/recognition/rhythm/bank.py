"""The templates as structured arrays, with the linear model of a light's deviation from each.

The deviation is the state x = (t0, r, d_1, ..., d_4): the start of cycle 0, the relative error of the clock, and the
errors of up to four *classes* of equal intervals. Interval i, of nominal duration l_i, lasts

    L_i = l_i (1 + r) + a_i . d

A pulse grows at the cost of the gap after it, and a gap at the cost of the closing interval. So the slopes a_i add up
to zero over a cycle, and only r changes the period. Interval i starts at s_i (1 + r) + b_i . d in its cycle, where s_i
and b_i are the sums of l and a over the intervals before it.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from buoylight.characters.naming import Shape
from buoylight.recognition.rhythm.templates import Template, TimingTolerance

CYCLE_START = 0  # the index of t0 in the state
CLOCK_ERROR = 1  # that of r
FIRST_CLASS = 2  # that of d_1
CLASS_COUNT = 4
STATE_SIZE = FIRST_CLASS + CLASS_COUNT

CAMERA_STD_S = 0.025  # a camera lengthens or shortens all flashes alike
_EQUAL_DURATION_S = 0.01
_PRIOR_DISCOUNT_EXPONENT = 0.7

TOLERANCE = np.dtype([(name, np.float64) for name in TimingTolerance._fields], align=True)
TEMPLATE = np.dtype(
    [
        ("first_interval", np.int64),  # an index into `TemplateBank.intervals`
        ("interval_count", np.int64),
        ("closing_interval", np.int64),  # counted from `first_interval`
        ("period_s", np.float64),
        ("shortest_gap_s", np.float64),
        ("tolerance", TOLERANCE),
        ("prior_variance", np.float64, STATE_SIZE),  # of x; the first transition sets t0
        ("weight", np.float64),
        ("score_factor", np.float64),  # cancels most of `weight`, so that pruning goes by fit and not by rarity
        ("candidate_index", np.int64),
        ("shape_index", np.int64),  # into `TemplateBank.shapes`
        ("is_named_by_timing", np.bool_),  # as Q, Fl and LFl are, which have one shape
    ],
    align=True,
)
INTERVAL = np.dtype(
    [
        ("duration_s", np.float64),  # l
        ("duration_slopes", np.float64, CLASS_COUNT),  # a
        ("duration_variance", np.float64),  # of L, under the prior
        ("start_s", np.float64),  # s
        ("start_slopes", np.float64, CLASS_COUNT),  # b
        ("is_pulse", np.bool_),
    ],
    align=True,
)


class TemplateBank(NamedTuple):
    templates: np.ndarray  # of TEMPLATE, by falling weight
    intervals: np.ndarray  # of INTERVAL: those of the first template, then those of the second, and so on
    shapes: list[Shape]


def _fill_nominal_timing(templates: np.ndarray, intervals: np.ndarray, owners: np.ndarray) -> None:
    """Derive periods, starts, pulses and gaps from the durations. `owners` has each interval's template index."""
    firsts = templates["first_interval"]
    durations_s = intervals["duration_s"]
    offsets = np.arange(len(intervals)) - firsts[owners]
    is_longest = durations_s == np.maximum.reduceat(durations_s, firsts)[owners]
    templates["closing_interval"] = np.maximum.reduceat(np.where(is_longest, offsets, 0), firsts)
    intervals["is_pulse"] = (offsets - templates["closing_interval"][owners]) % 2 == 1
    templates["shortest_gap_s"] = np.minimum.reduceat(np.where(intervals["is_pulse"], np.inf, durations_s), firsts)
    templates["period_s"] = np.add.reduceat(durations_s, firsts)
    starts_s = np.cumsum(durations_s) - durations_s
    intervals["start_s"] = starts_s - starts_s[firsts][owners]


def _fill_deviation_model(templates: np.ndarray, intervals: np.ndarray, owners: np.ndarray) -> None:
    """Divide the intervals into classes, and derive the slopes and the prior variances.

    A class is the first interval that has no class yet, and all that equal it. Gaps must also follow equal pulses.
    """
    durations_s = intervals["duration_s"].copy()
    is_pulse = intervals["is_pulse"].copy()
    firsts = templates["first_interval"][owners]
    counts = templates["interval_count"][owners]
    offsets = np.arange(len(intervals)) - firsts
    closings = firsts + templates["closing_interval"][owners]
    pulses_s = np.where(is_pulse, durations_s, durations_s[firsts + (offsets - 1) % counts])
    compensating = np.where(is_pulse, firsts + (offsets + 1) % counts, closings)
    tolerance = templates["tolerance"]
    relative_stds = np.where(is_pulse, tolerance["pulse"][owners], tolerance["gap"][owners])
    variances = (relative_stds * durations_s) ** 2 + np.where(is_pulse, CAMERA_STD_S**2, 0)

    prior_variance = templates["prior_variance"]
    prior_variance[:, CLOCK_ERROR] = tolerance["period"] ** 2
    intervals["duration_variance"] = prior_variance[owners, CLOCK_ERROR] * durations_s**2
    remaining = np.flatnonzero(firsts + offsets != closings)
    for class_index in range(CLASS_COUNT):
        _, first_positions, group_indices = np.unique(owners[remaining], return_index=True, return_inverse=True)
        founders = remaining[first_positions]
        references = founders[group_indices]
        is_member = is_pulse[remaining] == is_pulse[references]
        is_member &= np.abs(durations_s[remaining] - durations_s[references]) < _EQUAL_DURATION_S
        is_member &= np.abs(pulses_s[remaining] - pulses_s[references]) < _EQUAL_DURATION_S
        members = remaining[is_member]
        remaining = remaining[~is_member]

        slopes = np.bincount(members, minlength=len(intervals))
        slopes -= np.bincount(compensating[members], minlength=len(intervals))
        intervals["duration_slopes"][:, class_index] = slopes
        intervals["start_slopes"][:, class_index] = np.cumsum(slopes) - slopes
        prior_variance[owners[founders], FIRST_CLASS + class_index] = variances[founders]
        intervals["duration_variance"] += prior_variance[owners, FIRST_CLASS + class_index] * slopes**2


def pack_templates(source: Sequence[Template]) -> TemplateBank:
    sequences_s, shapes, tolerances, weights, candidate_indices = zip(*source, strict=True)
    shape_indices = {shape: index for index, shape in enumerate(dict.fromkeys(shapes))}
    counts = np.array([len(sequence_s) for sequence_s in sequences_s])
    templates = np.zeros(len(source), TEMPLATE)
    templates["first_interval"] = np.cumsum(counts) - counts
    templates["interval_count"] = counts
    templates["tolerance"] = np.fromiter(tolerances, TOLERANCE)
    templates["weight"] = weights
    templates["score_factor"] = templates["weight"] ** -_PRIOR_DISCOUNT_EXPONENT
    templates["candidate_index"] = candidate_indices
    templates["shape_index"] = [shape_indices[shape] for shape in shapes]
    templates["is_named_by_timing"] = [shape.is_plain for shape in shapes]

    intervals = np.zeros(counts.sum(), INTERVAL)
    intervals["duration_s"] = np.fromiter(chain.from_iterable(sequences_s), np.float64)
    owners = np.repeat(np.arange(len(source)), counts)
    _fill_nominal_timing(templates, intervals, owners)
    _fill_deviation_model(templates, intervals, owners)
    return TemplateBank(templates, intervals, list(shape_indices))

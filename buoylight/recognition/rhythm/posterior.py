"""The weight of the hypotheses that give a light the same name as the likeliest one does.

Two hypotheses from candidates agree if their candidate is the same. Any other hypothesis must have the leader's shape
and kind, and then counts with the probability that its period, N(T (1 + r), T^2 P_rr), is near the leader's.
"""

import numpy as np

from buoylight.characters.naming import TIMED_KINDS, timed_kind
from buoylight.compilation import compile_inner, compile_kernel
from buoylight.recognition.rhythm.bank import CLOCK_ERROR
from buoylight.recognition.rhythm.kalman import predict_duration
from buoylight.recognition.rhythm.likelihood import compute_normal_tail
from buoylight.recognition.rhythm.templates import NO_CANDIDATE

_PERIOD_TOLERANCE = 0.035  # relative
_CANDIDATE_PERIOD_TOLERANCE = 0.1
_QUICK_PERIOD_TOLERANCE = 0.2  # the name of a continuous quick light has no period
_LAST_QUICK_KIND = TIMED_KINDS.index("Q")
_MAX_CLUTTER_COUNT = 1.3  # a hypothesis that needs more clutter to fit supports no name
_MIN_CLOCK_VARIANCE = 1e-12

_classify_timing = compile_inner(timed_kind)


@compile_kernel
def sum_agreeing_weights(
    hypotheses: np.ndarray,
    templates: np.ndarray,
    intervals: np.ndarray,
    leader_index: int,
    candidate_index: int,
    min_weight: float,
    sequence_s: np.ndarray,
) -> float:
    """Return the sum over the current weights above `min_weight`.

    `candidate_index` is the leader's, or NO_CANDIDATE to compare by timing alone. `sequence_s` is the leader's fitted
    sequence, and is overwritten.
    """
    leader = hypotheses[leader_index]
    leader_template = templates[leader.template_index]
    leader_period_s = leader_template.period_s * (1.0 + leader.state[CLOCK_ERROR])
    leader_kind = _classify_timing(sequence_s)
    if candidate_index != NO_CANDIDATE:
        tolerance_s = _CANDIDATE_PERIOD_TOLERANCE * leader_period_s
    elif len(sequence_s) == 2 and leader_kind <= _LAST_QUICK_KIND:
        tolerance_s = _QUICK_PERIOD_TOLERANCE * leader_period_s
    else:
        tolerance_s = _PERIOD_TOLERANCE * leader_period_s

    agreeing_weight = 0.0
    for index in range(len(hypotheses)):
        hypothesis = hypotheses[index]
        if hypothesis.current_weight <= min_weight or hypothesis.clutter_count > _MAX_CLUTTER_COUNT:
            continue
        template = templates[hypothesis.template_index]
        if candidate_index != NO_CANDIDATE and template.candidate_index != NO_CANDIDATE:
            if template.candidate_index == candidate_index:
                agreeing_weight += hypothesis.current_weight
            continue
        if template.shape_index != leader_template.shape_index:
            continue
        for offset in range(2):  # the kind depends only on the first flash and eclipse
            sequence_s[offset] = predict_duration(hypothesis, intervals[template.first_interval + offset])
        if template.is_named_by_timing and _classify_timing(sequence_s) != leader_kind:
            continue
        error_s = leader_period_s - template.period_s * (1.0 + hypothesis.state[CLOCK_ERROR])
        clock_variance = max(hypothesis.covariance[CLOCK_ERROR, CLOCK_ERROR], _MIN_CLOCK_VARIANCE)
        variance = template.period_s * template.period_s * clock_variance
        probability = compute_normal_tail(error_s - tolerance_s, variance)
        probability -= compute_normal_tail(error_s + tolerance_s, variance)
        agreeing_weight += hypothesis.current_weight * probability
    return agreeing_weight

"""Update all hypotheses with a transition, or with the absence of one.

A weight takes the sum over all paths. The state follows only the likeliest path, so a hypothesis never splits.
"""

import numpy as np

from buoylight.compilation import compile_inner, compile_kernel
from buoylight.recognition.rhythm.bank import CYCLE_START
from buoylight.recognition.rhythm.constraints import has_template_shape
from buoylight.recognition.rhythm.kalman import compute_jacobian, correct_state, predict_edge, set_next_edge
from buoylight.recognition.rhythm.likelihood import (
    CALM_OCCLUDED_FRACTION,
    WAVE_OCCLUDED_FRACTION,
    IntervalLikelihood,
    ObservedInterval,
    compute_likelihood,
    is_lit_before,
)

MIN_RELATIVE_SCORE = 1e-6  # to the best score, below which a hypothesis is pruned
NEGLIGIBLE_FRACTION = 1e-5  # of the total weight

_MIN_DENSITY = 1e-6
_OCCLUDED_LIKELIHOOD_RATIO = WAVE_OCCLUDED_FRACTION / CALM_OCCLUDED_FRACTION  # of waves against a calm
_VISIBLE_LIKELIHOOD_RATIO = 1 - WAVE_OCCLUDED_FRACTION / 2
_MIN_WAVE_PROBABILITY = 0.02
_CLUTTER_COUNT_DECAY = 0.95  # at each transition
_MAX_SQUARED_Z_SCORE = 6.0  # of an innovation
_EARLY_Z_SCORE = 4.0  # so far before its next edge, a hypothesis keeps its weight


@compile_inner
def _update_fault_rates(hypothesis: np.record, was_lit: bool, likelihood: IntervalLikelihood) -> None:
    """Update `wave_probability` by Bayes' rule, and `clutter_count`, from the faults on the likeliest path."""
    has_masked_edge = likelihood.edge > hypothesis.next_edge
    ends_fault = is_lit_before(likelihood.edge) != was_lit
    starts_fault = not (ends_fault or likelihood.is_edge)
    if was_lit:
        has_occlusion = starts_fault
        has_clutter = has_masked_edge
    else:
        has_occlusion = has_masked_edge or ends_fault
        has_clutter = starts_fault
    odds = hypothesis.wave_probability / (1.0 - hypothesis.wave_probability)
    odds *= _OCCLUDED_LIKELIHOOD_RATIO if has_occlusion else _VISIBLE_LIKELIHOOD_RATIO
    hypothesis["wave_probability"] = min(max(odds / (1.0 + odds), _MIN_WAVE_PROBABILITY), 1.0 - _MIN_WAVE_PROBABILITY)
    hypothesis["clutter_count"] = _CLUTTER_COUNT_DECAY * hypothesis.clutter_count + (1.0 if has_clutter else 0.0)


@compile_kernel
def update_hypotheses(
    hypotheses: np.ndarray, templates: np.ndarray, intervals: np.ndarray, observed: ObservedInterval, gain: np.ndarray
) -> tuple[float, float]:
    """Apply the transition that ends `observed`, and return the total weight and the best score.

    A hypothesis that is certain to be pruned gets the score 0 and no update. `gain` is scratch space of STATE_SIZE.

    An innovation y with y^2 > 6 S is partly a jump of the clock and partly an outlier. With E = y^2 / 6 - S, the
    variances of t0 and of the measurement each grow by E before the update.
    """
    total_weight = best_score = 0.0
    for index in range(len(hypotheses)):
        hypothesis = hypotheses[index]
        template = templates[hypothesis.template_index]
        drift_variance = template.tolerance.drift_variance_per_s * (observed.end_s - observed.start_s)
        hypothesis.covariance[CYCLE_START, CYCLE_START] += drift_variance
        likelihood = compute_likelihood(hypothesis, template, intervals, observed)
        weight = hypothesis.weight * likelihood.density
        score = weight * template.score_factor
        hypothesis["score"] = 0.0
        if likelihood.density < _MIN_DENSITY or score <= MIN_RELATIVE_SCORE * best_score:
            continue
        _update_fault_rates(hypothesis, observed.lit, likelihood)
        edge = likelihood.edge
        if likelihood.is_edge:
            jacobian = compute_jacobian(template, intervals, edge)
            edge_s, variance = predict_edge(hypothesis, jacobian)
            variance += observed.variance
            innovation_s = observed.end_s - edge_s
            excess_variance = max(innovation_s * innovation_s / _MAX_SQUARED_Z_SCORE - variance, 0.0)
            hypothesis.covariance[CYCLE_START, CYCLE_START] += excess_variance
            correct_state(hypothesis, jacobian, innovation_s, variance + 2.0 * excess_variance, gain)
            if not has_template_shape(hypothesis, template, intervals):
                continue
            edge += 1
        set_next_edge(hypothesis, template, intervals, edge, observed.variance)
        hypothesis["weight"] = weight
        hypothesis["score"] = score
        total_weight += weight
        best_score = max(best_score, score)
    return total_weight, best_score


@compile_kernel
def update_current_weights(
    hypotheses: np.ndarray,
    templates: np.ndarray,
    intervals: np.ndarray,
    observed: ObservedInterval,
    min_weight: float,
    max_weight: float,
) -> float:
    """Set `current_weight` to `weight` times the probability that `observed` lasts so long, and return the total.

    Only current weights above `min_weight` and up to `max_weight` are updated.
    """
    total_weight = 0.0
    for index in range(len(hypotheses)):
        hypothesis = hypotheses[index]
        is_due = observed.end_s > hypothesis.next_edge_s - _EARLY_Z_SCORE * hypothesis.next_edge_std_s
        is_in_fault = is_lit_before(hypothesis.next_edge) != observed.lit
        if min_weight < hypothesis.current_weight <= max_weight and (is_due or is_in_fault):
            likelihood = compute_likelihood(hypothesis, templates[hypothesis.template_index], intervals, observed)
            hypothesis["current_weight"] = hypothesis.weight * likelihood.survival
        total_weight += hypothesis.current_weight
    return total_weight

"""The likelihood of one observed interval under one hypothesis.

The observed state may differ from the scheduled one: a wave *occludes* a flash, or *clutter* imitates one. Each fault
covers a fraction f of the time, in episodes whose duration is exponential with mean tau. So the observed state may have
persisted through any number of scheduled edges. For each edge n in turn, with the probability w that it persisted
through the earlier ones, and the probability p_n that the present lies between edges n - 1 and n:

  - If the schedule has the observed state before edge n, the transition is that edge, with density
    w (1 - m) N(t; t_n, S), or the start of a fault, with density w p_n f / tau. A fault masks the edge with probability
    m = f + (1 - f) exp(-u / tau), where u is the time since the last known fault, and w becomes w m.
  - Otherwise a fault has lasted for a time u, with probability exp(-u / tau). It ends with density
    w p_n exp(-u / tau) / tau, or lasts until edge n, which multiplies w by the same exponential.
"""

import math
from typing import NamedTuple

import numpy as np

from buoylight.compilation import compile_inner
from buoylight.recognition.rhythm.kalman import compute_jacobian, predict_edge

CALM_OCCLUDED_FRACTION = 0.002
WAVE_OCCLUDED_FRACTION = 0.13
OCCLUSION_DURATION_S = 1.0
_BASE_CLUTTER_FRACTION = 0.002
_CLUTTER_FRACTION_GAIN = 8.0  # relative, for each recent transition that was clutter
_MAX_CLUTTER_FRACTION = 0.1
_CLUTTER_DURATION_S = 0.6
_FAULT_MEMORY_S = 20.0  # exp(-u / tau) is negligible after this
_NO_FAULT_TIME_S = -1e3
_OUTLIER_FRACTION = 0.03  # of edges, which are measured far less precisely
_OUTLIER_VARIANCE = 0.1**2
_MIN_PATH_PROBABILITY = 1e-7
_MAX_CUMULATIVE_PROBABILITY = 1 - 1e-6
_MAX_TAIL_Z_SCORE = 6.0
_MAX_DENSITY_SQUARED_Z_SCORE = 50.0
_SQRT_2 = math.sqrt(2)


class ObservedInterval(NamedTuple):
    """The light appeared `lit`, or dark, from `start_s` to `end_s`."""

    lit: bool
    start_s: float
    end_s: float
    variance: float  # R, of the time of a transition, in square seconds


class IntervalLikelihood(NamedTuple):
    survival: float  # the probability of no transition before the interval's end
    density: float  # of a transition at its end
    edge: int  # the next edge, on the likeliest path to that transition
    is_edge: bool  # whether the transition is that edge, and not the start or end of a fault


@compile_inner
def compute_normal_tail(error: float, variance: float) -> float:
    """Return the probability that N(0, `variance`) exceeds `error`."""
    z_score = error / math.sqrt(variance)
    if z_score > _MAX_TAIL_Z_SCORE:
        return 0.0
    if z_score < -_MAX_TAIL_Z_SCORE:
        return 1.0
    return 0.5 * math.erfc(z_score / _SQRT_2)


@compile_inner
def _compute_normal_density(error: float, variance: float) -> float:
    if error * error > _MAX_DENSITY_SQUARED_Z_SCORE * variance:
        return 0.0
    return math.exp(-0.5 * error * error / variance) / math.sqrt(math.tau * variance)


@compile_inner
def is_lit_before(edge: int) -> bool:
    return edge % 2 == 1


@compile_inner
def compute_likelihood(
    hypothesis: np.record, template: np.record, intervals: np.ndarray, observed: ObservedInterval
) -> IntervalLikelihood:
    """Sum over the paths that the module's docstring describes."""
    occluded_fraction = CALM_OCCLUDED_FRACTION
    occluded_fraction += hypothesis.wave_probability * (WAVE_OCCLUDED_FRACTION - CALM_OCCLUDED_FRACTION)
    clutter_fraction = _BASE_CLUTTER_FRACTION * (1.0 + _CLUTTER_FRACTION_GAIN * hypothesis.clutter_count)
    clutter_fraction = min(clutter_fraction, _MAX_CLUTTER_FRACTION)
    # One kind of fault prolongs the observed state by masking edges, and the other kind interrupts it.
    if observed.lit:
        masking_fraction = clutter_fraction
        masking_duration_s = _CLUTTER_DURATION_S
        interruption_rate = occluded_fraction / OCCLUSION_DURATION_S
    else:
        masking_fraction = occluded_fraction
        masking_duration_s = OCCLUSION_DURATION_S
        interruption_rate = clutter_fraction / _CLUTTER_DURATION_S

    edge = hypothesis.next_edge
    previous_edge_s = observed.start_s
    last_fault_s = _NO_FAULT_TIME_S
    path_probability = 1.0  # w
    cumulative_probability = 0.0  # the sum of p_n so far
    survival = density = best_density = 0.0
    best_edge = edge
    is_edge = False
    while path_probability > _MIN_PATH_PROBABILITY and cumulative_probability < _MAX_CUMULATIVE_PROBABILITY:
        edge_s, variance = predict_edge(hypothesis, compute_jacobian(template, intervals, edge))
        variance += observed.variance
        error_s = observed.end_s - edge_s
        probability = max(compute_normal_tail(error_s, variance) - cumulative_probability, 0.0)  # p_n
        cumulative_probability += probability
        path_survival = path_probability * probability
        if is_lit_before(edge) == observed.lit:
            masked_probability = masking_fraction  # m
            since_fault_s = max(edge_s - last_fault_s, 0.0)
            if since_fault_s <= _FAULT_MEMORY_S:
                masked_probability += (1.0 - masking_fraction) * math.exp(-since_fault_s / masking_duration_s)
            edge_density = (1.0 - _OUTLIER_FRACTION) * _compute_normal_density(error_s, variance)
            edge_density += _OUTLIER_FRACTION * _compute_normal_density(error_s, variance + _OUTLIER_VARIANCE)
            edge_density *= path_probability * (1.0 - masked_probability)
            fault_density = path_survival * interruption_rate
            path_probability *= masked_probability
        else:
            path_survival *= math.exp(-max(observed.end_s - previous_edge_s, 0.0) / masking_duration_s)
            edge_density = 0.0
            fault_density = path_survival / masking_duration_s
            path_probability *= math.exp(-max(edge_s - previous_edge_s, 0.0) / masking_duration_s)
            last_fault_s = edge_s
        survival += path_survival
        density += edge_density + fault_density
        path_density = max(edge_density, fault_density)
        if path_density > best_density:
            best_density = path_density
            best_edge = edge
            is_edge = edge_density > fault_density
        edge += 1
        previous_edge_s = max(edge_s, previous_edge_s)
    return IntervalLikelihood(survival, density, best_edge, is_edge)

"""New hypotheses: that a transition is some edge of some template.

For a template of prior weight q, period T and N intervals, the hypothesis for one edge has the weight

    q (w_first (V + e) / T + w_restart 2 / N)

The first term is for a light's first transition. Its phase is uniform, V is the probability that the interval before
the edge is at least as long as the one observed, and e allows for flashes that went undetected. The second term is for
a light whose earlier transitions were clutter, so that all N / 2 edges of the right direction are equally likely.
"""

import math
from typing import NamedTuple

import numpy as np

from buoylight.compilation import compile_inner, compile_kernel
from buoylight.recognition.rhythm.kalman import compute_jacobian, initialise_state, set_next_edge
from buoylight.recognition.rhythm.likelihood import (
    OCCLUSION_DURATION_S,
    WAVE_OCCLUDED_FRACTION,
    ObservedInterval,
    compute_normal_tail,
)

_CLEAR_WAVE_PROBABILITY = 0.17
_FAINT_WAVE_PROBABILITY = 0.85  # a faint light's flashes are often missed, as if waves hid them
_CLEAR_UNDETECTED_PROBABILITY = 0.0005  # e
_FAINT_UNDETECTED_PROBABILITY = 0.0305
_MAX_RARE_WEIGHT = 1e-4
_MAX_LOOKAHEAD_Z_SCORE = 3.0
_LOOKAHEAD_MARGIN_S = 0.15


class SpawnPrior(NamedTuple):
    first_weight: float  # w_first
    restart_weight: float  # w_restart
    min_weight: float  # of a hypothesis that is created
    faintness: float


@compile_inner
def _get_duration(template: np.record, intervals: np.ndarray, edge: int) -> float:
    """Return the nominal duration, in seconds, of the interval that starts at `edge`."""
    return intervals[template.first_interval + edge % template.interval_count].duration_s


@compile_inner
def _is_contradicted(template: np.record, intervals: np.ndarray, edge: int, lookahead_s: np.ndarray) -> bool:
    """Whether the durations `lookahead_s` differ from those that follow `edge` by more than the tolerance."""
    for offset in range(len(lookahead_s)):
        duration_s = _get_duration(template, intervals, edge + offset)
        pulse_s = min(duration_s, _get_duration(template, intervals, edge + offset - 1))
        std_s = template.tolerance.period * duration_s + template.tolerance.pulse * pulse_s
        if abs(lookahead_s[offset] - duration_s) > _MAX_LOOKAHEAD_Z_SCORE * std_s + _LOOKAHEAD_MARGIN_S:
            return True
    return False


@compile_inner
def _compute_survival(
    template: np.record, intervals: np.ndarray, edge: int, observed: ObservedInterval, wave_probability: float
) -> float:
    """Return V. A dark interval may also be two eclipses, with the flash between them occluded."""
    observed_s = observed.end_s - observed.start_s
    previous = intervals[template.first_interval + (edge - 1) % template.interval_count]
    survival = compute_normal_tail(observed_s - previous.duration_s, previous.duration_variance + observed.variance)
    if observed.lit:
        return survival
    flash_s = _get_duration(template, intervals, edge - 2)
    if observed_s >= previous.duration_s + flash_s + _get_duration(template, intervals, edge - 3):
        return survival
    occluded_probability = wave_probability * WAVE_OCCLUDED_FRACTION * math.exp(-flash_s / OCCLUSION_DURATION_S)
    return survival + (1.0 - survival) * occluded_probability


@compile_kernel
def spawn_hypotheses(
    hypotheses: np.ndarray,
    templates: np.ndarray,
    intervals: np.ndarray,
    observed: ObservedInterval,
    prior: SpawnPrior,
    lookahead_s: np.ndarray,
) -> int:
    """Write the hypotheses for the transition that ends `observed` into `hypotheses`, and return their count.

    `hypotheses` needs room for half of `intervals`. To save time, rare templates are left out if they contradict
    `lookahead_s`, the durations that are already known to follow.
    """
    wave_probability = _CLEAR_WAVE_PROBABILITY + prior.faintness * (_FAINT_WAVE_PROBABILITY - _CLEAR_WAVE_PROBABILITY)
    undetected_probability = _CLEAR_UNDETECTED_PROBABILITY
    undetected_probability += prior.faintness * (_FAINT_UNDETECTED_PROBABILITY - _CLEAR_UNDETECTED_PROBABILITY)
    first_edge = 1 if observed.lit else 0
    count = 0
    for template_index in range(len(templates)):
        template = templates[template_index]
        if template.weight * (prior.first_weight + prior.restart_weight) < prior.min_weight:
            break
        for edge in range(first_edge, template.interval_count, 2):
            if template.weight < _MAX_RARE_WEIGHT and _is_contradicted(template, intervals, edge, lookahead_s):
                continue
            survival = _compute_survival(template, intervals, edge, observed, wave_probability)
            weight = prior.first_weight * (survival + undetected_probability) / template.period_s
            weight += prior.restart_weight * 2.0 / template.interval_count
            weight *= template.weight
            if weight < prior.min_weight:
                continue
            hypothesis = hypotheses[count]
            hypothesis["template_index"] = template_index
            hypothesis["weight"] = weight
            hypothesis["wave_probability"] = wave_probability
            hypothesis["clutter_count"] = 0.0
            jacobian = compute_jacobian(template, intervals, edge)
            initialise_state(hypothesis, template, jacobian, observed.end_s, observed.variance)
            set_next_edge(hypothesis, template, intervals, edge + 1, observed.variance)
            count += 1
    return count

"""Bayes' rule over the periodic hypotheses and the aperiodic models, one transition at a time."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from buoylight.characters.character import Character
from buoylight.characters.naming import nominal_period_s
from buoylight.errors import InputError
from buoylight.recognition.rhythm import aperiodic
from buoylight.recognition.rhythm.bank import CLOCK_ERROR, CYCLE_START, STATE_SIZE
from buoylight.recognition.rhythm.kalman import HYPOTHESIS, predict_sequence
from buoylight.recognition.rhythm.likelihood import ObservedInterval
from buoylight.recognition.rhythm.posterior import sum_agreeing_weights
from buoylight.recognition.rhythm.prior import Prior
from buoylight.recognition.rhythm.spawning import SpawnPrior, spawn_hypotheses
from buoylight.recognition.rhythm.templates import NO_CANDIDATE
from buoylight.recognition.rhythm.updating import (
    MIN_RELATIVE_SCORE,
    NEGLIGIBLE_FRACTION,
    update_current_weights,
    update_hypotheses,
)
from buoylight.recognition.transitions import Transition

_MAJORITY = 0.5
_MAX_HYPOTHESIS_COUNT = 2500
_LOOKAHEAD_COUNT = 2  # intervals
# The probability that all before the first, second, third or any later transition was clutter, if it was aperiodic.
_RESTART_PROBABILITIES = (0.01, 0.03, 0.01, 0.003)
# Every few transitions the filter also spawns although a rhythm fits, since tracks swap and lights change.
_FULL_SPAWN_INTERVAL = 6
_CHANGE_PROBABILITY = 1e-4
_MIN_FULL_SPAWN_FRACTION = 1e-7  # of the total weight, for one new hypothesis
_MIN_SPAWN_FRACTION = 2e-6  # the same at the other transitions
_MIN_SPAWN_TOTAL_RATIO = 10  # of the weight for all new hypotheses to the minimum for one
_APERIODIC_LIKELIHOOD_FLOOR = 1e-4
_APERIODIC_CHANGE_PROBABILITY = 1e-9  # that any light turns aperiodic, at each transition
_NON_LAMP_FRACTION = 0.4  # of aperiodic sources


class Rhythm(NamedTuple):
    """A fitted rhythm, without a colour."""

    character: Character
    candidate_index: int  # into `Candidates.groups`; -1 if the template is not a candidate's
    probability: float
    sequence_s: tuple[float, ...]
    cycle_start_s: float


class LeadingHypothesis(NamedTuple):
    shape_index: int
    period_s: float


class RhythmFilter:
    """The weights add up to 1 after each transition. Memory does not grow with time."""

    def __init__(
        self, prior: Prior, transitions: Sequence[Transition] = (), faintness: float = 0.0, visible_since_s: float = 0.0
    ) -> None:
        """`faintness` and `visible_since_s` are as for `RhythmEstimator`."""
        self.prior = prior
        self.faintness = float(faintness)
        self.hypotheses = np.empty(0, HYPOTHESIS)
        self.aperiodic_weights = aperiodic.MODEL_PROBABILITIES * prior.aperiodic_probability
        self.transition_count = 0
        self.last_transition = Transition(visible_since_s, 0.0, False)
        self.predictive_log_likelihood = 0.0  # of the last transition, given those before it
        durations_s = [end.time_s - start.time_s for start, end in pairwise(transitions)]
        for index, transition in enumerate(transitions):
            self.update(transition, durations_s[index : index + _LOOKAHEAD_COUNT])

    def update(self, transition: Transition, lookahead_s: Sequence[float] = ()) -> None:
        """Weigh, prune, spawn and normalise. `lookahead_s` has any durations that are already known to follow."""
        templates, intervals, _ = self.prior.bank
        observed = self._describe_interval(not transition.lit, transition.time_s, transition.variance)
        aperiodic_weight = self._update_aperiodic_weights(observed)
        gain = np.empty(STATE_SIZE)
        periodic_weight, best_score = update_hypotheses(self.hypotheses, templates, intervals, observed, gain)
        self._prune_hypotheses(MIN_RELATIVE_SCORE * max(best_score, aperiodic_weight))
        self._spawn_hypotheses(observed, aperiodic_weight, aperiodic_weight + periodic_weight, lookahead_s)

        weights = self.hypotheses["weight"]
        total_weight = aperiodic_weight + weights.sum()
        weights /= total_weight
        self.hypotheses["current_weight"] = weights
        self.aperiodic_weights /= total_weight
        self.aperiodic_weights += _APERIODIC_CHANGE_PROBABILITY * aperiodic.MODEL_PROBABILITIES
        self.predictive_log_likelihood = math.log(total_weight)
        self.transition_count += 1
        self.last_transition = transition

    def _describe_interval(self, lit: bool, end_s: float, variance: float) -> ObservedInterval:
        """Return the interval since the last transition. The conversions give each kernel a single signature."""
        return ObservedInterval(bool(lit), float(self.last_transition.time_s), float(end_s), float(variance))

    def _update_aperiodic_weights(self, observed: ObservedInterval) -> float:
        """Return their total. The first interval has no known start, so its density is survival / mean cycle."""
        is_complete = self.transition_count > 0
        likelihoods = aperiodic.compute_likelihoods(observed.lit, observed.end_s - observed.start_s, is_complete)
        self.aperiodic_weights *= likelihoods + _APERIODIC_LIKELIHOOD_FLOOR
        if not is_complete:
            self.aperiodic_weights /= aperiodic.MEAN_CYCLES_S
        return float(self.aperiodic_weights.sum())

    def _prune_hypotheses(self, min_score: float) -> None:
        scores = self.hypotheses["score"]
        (kept,) = (scores > min_score).nonzero()
        if len(kept) > _MAX_HYPOTHESIS_COUNT:
            kept = np.sort(np.argpartition(-scores, _MAX_HYPOTHESIS_COUNT)[:_MAX_HYPOTHESIS_COUNT])
        self.hypotheses = self.hypotheses.take(kept)

    def _spawn_hypotheses(
        self, observed: ObservedInterval, aperiodic_weight: float, total_weight: float, lookahead_s: Sequence[float]
    ) -> None:
        count = self.transition_count
        is_full_spawn = count % _FULL_SPAWN_INTERVAL == 0
        first_weight = 0.0 if count else 1 - self.prior.aperiodic_probability
        restart_weight = aperiodic_weight * _RESTART_PROBABILITIES[min(count, len(_RESTART_PROBABILITIES) - 1)]
        if is_full_spawn and count:
            restart_weight += _CHANGE_PROBABILITY * total_weight
        min_weight = total_weight * (_MIN_FULL_SPAWN_FRACTION if is_full_spawn else _MIN_SPAWN_FRACTION)
        if first_weight + restart_weight <= _MIN_SPAWN_TOTAL_RATIO * min_weight:
            return
        templates, intervals, _ = self.prior.bank
        prior = SpawnPrior(first_weight, restart_weight, min_weight, self.faintness)
        spawned = np.empty(len(intervals) // 2, HYPOTHESIS)
        spawned_count = spawn_hypotheses(spawned, templates, intervals, observed, prior, np.array(lookahead_s, float))
        spawned = spawned[:spawned_count]
        self.hypotheses = np.concatenate([self.hypotheses, spawned]) if len(self.hypotheses) else spawned

    def get_leading_hypothesis(self) -> LeadingHypothesis | None:
        """Return the likeliest at the last transition, or None if the light is more likely aperiodic."""
        if not len(self.hypotheses) or self.aperiodic_weights.sum() > _MAJORITY:
            return None
        hypothesis = self.hypotheses[self.hypotheses["weight"].argmax()]
        template = self.prior.bank.templates[hypothesis["template_index"]]
        period_s = template["period_s"] * (1 + hypothesis["state"][CLOCK_ERROR])
        return LeadingHypothesis(int(template["shape_index"]), float(period_s))

    def _get_template(self, index: int) -> np.record:
        return self.prior.bank.templates[self.hypotheses["template_index"][index]]

    def _predict_sequence(self, index: int) -> np.ndarray:
        template = self._get_template(index)
        intervals = self.prior.bank.intervals[template["first_interval"] :][: template["interval_count"]]
        sequence_s = np.empty(len(intervals))
        predict_sequence(self.hypotheses, index, intervals, sequence_s)
        return sequence_s

    def name_hypothesis(self, index: int) -> Character:
        """Return the colourless character of `hypotheses[index]`."""
        shape = self.prior.bank.shapes[self._get_template(index)["shape_index"]]
        sequence_s = self._predict_sequence(index).tolist()
        try:
            return shape.named(sequence_s)
        except InputError:  # its timing has drifted to that of a kind which takes no long flash
            return Character("Fl", shape.group, (), nominal_period_s(sum(sequence_s)), long_flash=True)

    def _update_current_weights(self, observed: ObservedInterval) -> float:
        """Return their total. Negligible ones are skipped, and as the total falls, fewer are negligible."""
        templates, intervals, _ = self.prior.bank
        total_weight = float(self.hypotheses["current_weight"].sum())
        max_weight = 2.0  # above every weight
        while (min_weight := NEGLIGIBLE_FRACTION * total_weight) < max_weight / 2:
            total_weight = update_current_weights(
                self.hypotheses, templates, intervals, observed, min_weight, max_weight
            )
            max_weight = min_weight
        return total_weight

    def estimate_rhythm(self, now_s: float, lamp_odds: float = 1.0, use_candidates: bool = True) -> Rhythm | None:
        """Return the rhythm that has at least half of the posterior, given no further transition until `now_s`.

        `lamp_odds` is the likelihood ratio of the flashes' appearance, for a lamp against clutter. Without
        `use_candidates`, hypotheses agree by their timing, whichever candidate they come from.
        """
        if not len(self.hypotheses):
            return None
        templates, intervals, shapes = self.prior.bank
        observed = self._describe_interval(self.last_transition.lit, now_s, self.last_transition.variance)
        total_weight = self._update_current_weights(observed)
        index = int(self.hypotheses["current_weight"].argmax())
        template = self._get_template(index)
        candidate_index = int(template["candidate_index"]) if use_candidates else NO_CANDIDATE
        sequence_s = self._predict_sequence(index)
        min_weight = NEGLIGIBLE_FRACTION * total_weight
        agreeing_weight = sum_agreeing_weights(
            self.hypotheses, templates, intervals, index, candidate_index, min_weight, sequence_s.copy()
        )
        survivals = aperiodic.compute_likelihoods(observed.lit, observed.end_s - observed.start_s, is_complete=False)
        appearance_likelihood = 1 - _NON_LAMP_FRACTION + _NON_LAMP_FRACTION / lamp_odds
        total_weight += float(self.aperiodic_weights @ survivals) * appearance_likelihood
        if not agreeing_weight or agreeing_weight < _MAJORITY * total_weight:
            return None
        durations_s = tuple(sequence_s.tolist())
        character = shapes[template["shape_index"]].named(durations_s)
        cycle_start_s = float(self.hypotheses["state"][index, CYCLE_START])
        return Rhythm(character, candidate_index, agreeing_weight / total_weight, durations_s, cycle_start_s)

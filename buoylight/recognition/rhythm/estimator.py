"""Run a rhythm filter, and replace it if a restarted one predicts the transitions better.

One distorted flash can prune the true hypothesis, and a rare one is then never spawned again. So after an outlier,
a *challenger* filter starts where the recent transitions repeat best. Its advantage over the *leader* is the CUSUM

    A = max(A + log p_challenger(t) - log p_leader(t), 0)

of their predictive log-likelihoods, and it replaces the leader when A exceeds a threshold. A *review* tries every
recent start. It runs when mispredictions recur with the leader's period, which waves do not cause, or on request.
"""

import math
from collections import deque
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from buoylight.recognition.candidates import Candidates
from buoylight.recognition.rhythm.filter import Rhythm, RhythmFilter
from buoylight.recognition.rhythm.prior import create_prior
from buoylight.recognition.rhythm.repetition import TIME_TOLERANCE_S, find_repeating_run, has_common_lag
from buoylight.recognition.trace import RunnerUp
from buoylight.recognition.transitions import Transition

# Counts of transitions.
_MAX_REPLAYED_COUNT = 48
_INITIAL_COUNT = 6  # given to the first filter at once, so that it spawns no rare template that they contradict
_CHALLENGER_INITIAL_COUNT = 3
_MIN_CHALLENGER_COUNT = 12  # before it can win or lose
_MAX_CHALLENGER_COUNT = 48
_MAX_UNTRIED_COUNT = 24
_WARM_UP_COUNT = 6  # none of these is an outlier
_HISTORY_COUNT = 32

# Log-likelihoods. That of a well predicted transition is about 2.
_MISPREDICTED_LOG_LIKELIHOOD = 0.0
_OUTLIER_LOG_LIKELIHOOD = -2.0
_MIN_ADVANTAGE = 5.0
_MIN_OUTLIER_ADVANTAGE = 1.0  # that a challenger needs at a transition that is an outlier to it
_PERIOD_AND_PHASE_COST = 8.0  # what a new filter loses while it learns them

_MAX_RECURRENCE_COUNT = 1.7
_RECURRENCE_DECAY = 0.9  # at each misprediction
_MIN_UNDIVIDED_PROBABILITY = 0.99
_RANKED_HYPOTHESIS_COUNT = 40


class _ScoredTransition(NamedTuple):
    transition: Transition
    leader_log_likelihood: float


def _get_times(history: Sequence[_ScoredTransition]) -> np.ndarray:
    return np.array([entry.transition.time_s for entry in history])


def _is_refinement(challenger: RhythmFilter, leader: RhythmFilter) -> bool:
    """Whether `challenger` finds another shape with the period of `leader`."""
    new = challenger.get_leading_hypothesis()
    old = leader.get_leading_hypothesis()
    if new is None or old is None:
        return False
    return new.shape_index != old.shape_index and abs(new.period_s - old.period_s) < TIME_TOLERANCE_S


class RhythmEstimator:
    """The posterior over rhythms for one light, from a growing list of transitions."""

    def __init__(
        self,
        candidates: Candidates,
        transitions: Sequence[Transition],
        faintness: float,
        visible_since_s: float | None = None,
    ) -> None:
        """Start from the latest of `transitions`, of which there must be at least one.

        `faintness` runs from 0 for a light that cannot be missed to 1 for one that often is. The light is known to have
        had no other transition since `visible_since_s`, which defaults to the time of the first.
        """
        replayed = transitions[-_MAX_REPLAYED_COUNT:]
        self.start_s = replayed[0].time_s
        if visible_since_s is None or len(replayed) < len(transitions):
            visible_since_s = self.start_s
        self._is_charted = candidates.is_charted
        prior = create_prior(candidates.group_timings, candidates.is_charted)
        self._leader = RhythmFilter(prior, replayed[:_INITIAL_COUNT], faintness, visible_since_s)
        self._challenger: RhythmFilter | None = None
        self._advantage = 0.0
        self._history: deque[_ScoredTransition] = deque(maxlen=_HISTORY_COUNT)
        self._untried_count = 0  # of the latest transitions, from which no challenger has started
        self._count_since_outlier = math.inf
        self._recurrence_count = 0.0  # a decaying count of mispredictions that came one period after another
        self.update(replayed)

    def update(self, transitions: Sequence[Transition]) -> bool:
        """Add those of `transitions` that are later than the last one added, and return whether there were any."""
        index = len(transitions)
        while index and transitions[index - 1].time_s > self._leader.last_transition.time_s:
            index -= 1
        for transition in transitions[index:]:
            self._add_transition(transition)
        return index < len(transitions)

    def estimate_rhythm(self, now_s: float, lamp_odds: float) -> Rhythm | None:
        """Return the rhythm that has at least half of the posterior, given no further transition until `now_s`.

        `lamp_odds` is the likelihood ratio of the flashes' appearance, for a lamp against clutter. A period between
        those of two charted lights divides the posterior, so with a chart the timing alone is tried too.
        """
        now_s = max(now_s, self._leader.last_transition.time_s)
        rhythm = self._leader.estimate_rhythm(now_s, lamp_odds)
        if not self._is_charted or (rhythm and rhythm.probability >= _MIN_UNDIVIDED_PROBABILITY):
            return rhythm
        by_timing = self._leader.estimate_rhythm(now_s, lamp_odds, use_candidates=False)
        return max(filter(None, [rhythm, by_timing]), key=attrgetter("probability"), default=None)

    def rank_explanations(self) -> list[RunnerUp]:
        """Return the likeliest patterns at the last transition, and no pattern at all, by falling probability."""
        weights = self._leader.hypotheses["weight"]
        probabilities = {"no regular rhythm": float(self._leader.aperiodic_weights.sum())}
        for index in np.argsort(-weights)[:_RANKED_HYPOTHESIS_COUNT].tolist():
            pattern = self._leader.name_hypothesis(index).pattern
            probabilities[pattern] = probabilities.get(pattern, 0.0) + float(weights[index])
        return sorted(map(RunnerUp._make, probabilities.items()), key=attrgetter("probability"), reverse=True)

    def review(self) -> None:
        """Start a filter from each recent transition. The best replaces the leader if its advantage is large."""
        self._recurrence_count = 0.0
        history = list(self._history)
        if not has_common_lag(_get_times(history)):
            return
        winner = None
        best_advantage = _MIN_ADVANTAGE
        for start in range(len(history) - _MIN_CHALLENGER_COUNT + 1):
            challenger = self._create_challenger(history[start:])
            advantage = 0.0
            for transition, leader_log_likelihood in history[start + _CHALLENGER_INITIAL_COUNT :]:
                challenger.update(transition)
                advantage += challenger.predictive_log_likelihood - leader_log_likelihood
            if _is_refinement(challenger, self._leader):
                advantage += _PERIOD_AND_PHASE_COST
            if advantage > best_advantage:
                winner = challenger
                best_advantage = advantage
        if winner:
            self._replace_leader(winner, best_advantage)

    def _add_transition(self, transition: Transition) -> None:
        self._update_leader(transition)
        if self._challenger:
            self._update_challenger(self._challenger, self._history[-1])
        elif self._count_since_outlier < _MIN_CHALLENGER_COUNT <= self._leader.transition_count:
            self._start_challenger()
        challenger = self._challenger
        if challenger and self._advantage > _MIN_ADVANTAGE and challenger.transition_count >= _MIN_CHALLENGER_COUNT:
            self._replace_leader(challenger, self._advantage)
        if self._recurrence_count > _MAX_RECURRENCE_COUNT and len(self._history) >= _MIN_CHALLENGER_COUNT:
            self.review()

    def _update_leader(self, transition: Transition) -> None:
        self._leader.update(transition)
        log_likelihood = self._leader.predictive_log_likelihood
        self._history.append(_ScoredTransition(transition, log_likelihood))
        self._untried_count = min(self._untried_count + 1, _MAX_UNTRIED_COUNT)
        if log_likelihood < _MISPREDICTED_LOG_LIKELIHOOD:
            self._recurrence_count *= _RECURRENCE_DECAY
            if self._was_mispredicted_before(transition):
                self._recurrence_count += 1
        self._count_since_outlier += 1
        if log_likelihood < _OUTLIER_LOG_LIKELIHOOD and self._leader.transition_count > _WARM_UP_COUNT:
            self._count_since_outlier = 0

    def _was_mispredicted_before(self, transition: Transition) -> bool:
        """Whether the leader mispredicted a transition in the same direction one period before `transition`."""
        leading = self._leader.get_leading_hypothesis()
        if leading is None or leading.period_s <= 2 * TIME_TOLERANCE_S:
            return False
        return any(
            abs(transition.time_s - earlier.time_s - leading.period_s) < TIME_TOLERANCE_S
            for earlier, log_likelihood in self._history
            if log_likelihood < _MISPREDICTED_LOG_LIKELIHOOD and earlier.lit == transition.lit
        )

    def _create_challenger(self, history: Sequence[_ScoredTransition]) -> RhythmFilter:
        """Return a filter that has had the first few transitions of `history`."""
        transitions = [entry.transition for entry in history[:_CHALLENGER_INITIAL_COUNT]]
        return RhythmFilter(self._leader.prior, transitions, self._leader.faintness, transitions[0].time_s)

    def _start_challenger(self) -> None:
        untried = list(self._history)[-self._untried_count :]
        start = find_repeating_run(_get_times(untried))
        if start is None:
            return
        self._challenger = challenger = self._create_challenger(untried[start:])
        self._advantage = 0.0
        self._untried_count -= start + 1
        for entry in untried[start + _CHALLENGER_INITIAL_COUNT :]:
            self._update_challenger(challenger, entry)

    def _update_challenger(self, challenger: RhythmFilter, entry: _ScoredTransition) -> None:
        """Update the advantage, and discard a challenger that is too old or that has an outlier of its own."""
        challenger.update(entry.transition)
        log_likelihood = challenger.predictive_log_likelihood
        advantage = log_likelihood - entry.leader_log_likelihood
        self._advantage = max(self._advantage + advantage, 0.0)
        has_outlier = log_likelihood < _OUTLIER_LOG_LIKELIHOOD and advantage < _MIN_OUTLIER_ADVANTAGE
        if challenger.transition_count > (_MIN_CHALLENGER_COUNT if has_outlier else _MAX_CHALLENGER_COUNT):
            self._challenger = None

    def _replace_leader(self, winner: RhythmFilter, advantage: float) -> None:
        """The old leader's aperiodic weights carry over, discounted by the winner's `advantage`."""
        winner.aperiodic_weights += self._leader.aperiodic_weights * math.exp(_MIN_ADVANTAGE - advantage)
        self._leader = winner
        self._challenger = None
        self._untried_count = 0
        self._count_since_outlier = math.inf
        self._recurrence_count = 0.0

"""Turn one light's estimates into its verdict, its state and its history."""

import math

import numpy as np

from buoylight.characters.character import Character
from buoylight.recognition.decision import DecisionRule
from buoylight.recognition.estimator import Estimate
from buoylight.recognition.history import LightHistory, LightState
from buoylight.recognition.state import classify_activity
from buoylight.recognition.trace_builder import RhythmFits
from buoylight.recognition.transitions import Transition


class Timeline:
    """Applies `rule` to each estimate, and dates each change from the transition that first showed it."""

    def __init__(self, rule: DecisionRule) -> None:
        self.rule = rule
        self.history = LightHistory()
        self.fits = RhythmFits()
        self.state = LightState.ACTIVE
        self.activity = LightState.ACTIVE  # the state when the light was last visible
        self._tentative_since_s: float | None = None  # the start of a verdict that is not yet confirmed

    def update_verdict(
        self,
        estimate: Estimate | None,
        time_s: float,
        step_s: float,
        last_edge_s: float,
        timing_start_s: float,
        is_final: bool,
    ) -> bool:
        """Return whether there is a new verdict. See `DecisionRule.update` for the parameters."""
        rule = self.rule
        previous = rule.verdict
        if self.activity is not LightState.ACTIVE:
            rule.restart(time_s)  # a failed lamp contradicts nothing
        rule.update(estimate.belief if estimate else None, time_s, step_s, last_edge_s, is_final)
        if previous and not rule.verdict:
            self._record_withdrawal()
        if not (estimate and rule.is_supported and rule.verdict and rule.character):
            return False
        is_new = previous is None or rule.verdict.decided_at_s != previous.decided_at_s
        if is_new:
            self._record_verdict(estimate, rule.character)
        else:
            self.fits.refine(estimate.rhythm, timing_start_s, last_edge_s)
            if previous and previous.character and previous.character != rule.character:
                self.history.rename_character(previous.character, rule.character)
        if rule.is_confirmed:
            self._tentative_since_s = None
        return is_new

    def _record_verdict(self, estimate: Estimate, character: Character) -> None:
        """A verdict that was never confirmed leaves no entry, unless only its colour has changed."""
        since_s = estimate.since_s
        if self._tentative_since_s is not None and not estimate.follows_colour_change:
            since_s = min(since_s, self._tentative_since_s)
        self._tentative_since_s = since_s
        self.state = self.activity = LightState.ACTIVE
        self.history.record(since_s, character, self.state)
        self.fits.start(since_s, estimate.rhythm)

    def _record_withdrawal(self) -> None:
        since_s = self.rule.supported_at_s if self._tentative_since_s is None else self._tentative_since_s
        self.state = self.activity = LightState.ACTIVE
        self.history.record(since_s, None, self.state)
        self._tentative_since_s = None

    def update_activity(self, times_s: np.ndarray, transitions: list[Transition]) -> bool:
        """Compare the latest visible `times_s` and their `transitions` with the verdict's rhythm.

        Return whether the lamp has just failed. That withdraws a verdict which is not confirmed.
        """
        verdict = self.rule.verdict
        if not (verdict and verdict.sequence_s):
            return False
        activity = classify_activity(times_s, transitions, verdict.sequence_s, self.activity)
        if activity is self.activity:
            return False
        has_failed = activity is not LightState.ACTIVE
        if self.rule.is_confirmed:
            self.activity = activity
            self.set_state(activity, transitions[-1 if has_failed else 0].time_s)
        else:
            self.rule.withdraw()
            self._record_withdrawal()
        return has_failed

    def set_state(self, state: LightState, from_s: float = -math.inf) -> None:
        """The change is dated `from_s`, but after the previous one."""
        if state is not self.state and self.rule.character:
            from_s = max(from_s, math.nextafter(self.history.last_change_s, math.inf))
            self.history.record(from_s, self.rule.character, state)
        self.state = state

    def prepend(self, older: Timeline, time_s: float) -> None:
        """Continue `older` from `time_s`. Its verdict stands unless this timeline has one."""
        self.fits.prepend(older.fits)
        self.history.prepend(older.history)
        if self.rule.verdict is None and older.rule.verdict:
            self.rule = older.rule
            self.rule.restart(time_s)
            self.state = older.state
            self.activity = older.activity
            self._tentative_since_s = older._tentative_since_s

"""When a belief becomes a verdict, and when that verdict is confirmed, replaced or withdrawn."""

import math
from dataclasses import replace

from buoylight.characters.character import Character
from buoylight.methods.protocol import NOT_AMONG, TOO_SHORT, Reading
from buoylight.recognition.belief import Belief
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.config import DecisionConfig
from buoylight.recognition.thresholds import Thresholds

LOW_FRAME_RATE = Reading(reason="frame rate too low")
_TUNED_DURATION_S = 120  # the thresholds are tuned on clips up to so long
_MAX_STEP_S = 0.26  # between frames; a very quick light then looks like any other
_ALIAS_FREE_STEP_S = 0.11  # up to it, no light's rhythm has an alias
_MIN_FRAMES_PER_INTERVAL = 2.5  # beyond it


def is_same_character(first: Character, second: Character, period_tolerance: float) -> bool:
    has_same_period = math.isclose(first.period_s or 0, second.period_s or 0, rel_tol=period_tolerance)
    return (first.rhythm, first.colours) == (second.rhythm, second.colours) and has_same_period


def _may_be_alias(interval_s: float, step_s: float) -> bool:
    """Whether frames `step_s` apart could make a quicker rhythm look like one with this interval."""
    return step_s > _MAX_STEP_S or (step_s > _ALIAS_FREE_STEP_S and interval_s < _MIN_FRAMES_PER_INTERVAL * step_s)


def _get_pattern(reading: Reading | None) -> str | None:
    return reading.character.pattern if reading and reading.character else None


class DecisionRule:
    """Holds the latest verdict.

    A belief with enough posterior *supports* a verdict. One that is still supported half a period later is *confirmed*:
    it then outlasts missed flashes and a failure of the lamp, and only a lasting contradiction withdraws it.
    """

    def __init__(self, thresholds: Thresholds, candidates: Candidates, config: DecisionConfig) -> None:
        self.config = config
        self.verdict: Reading | None = None
        self.undecided_reading = TOO_SHORT  # the reason why the latest belief gave no verdict
        self.is_supported = False
        self.is_confirmed = False
        self.supported_at_s = 0.0
        self._thresholds = thresholds
        self._prior_knowledge = candidates.prior_knowledge
        self._waiting_since_s: float | None = None
        self._first_supported_s = 0.0  # since when the light has had a verdict

    @property
    def character(self) -> Character | None:
        return self.verdict.character if self.verdict else None

    def restart(self, time_s: float) -> None:
        """The timing starts anew at `time_s`. The time before it is no contradiction, and no wait for a verdict."""
        self.supported_at_s = self._waiting_since_s = time_s
        self.is_supported = False

    def withdraw(self) -> None:
        self.verdict = None
        self.is_confirmed = False

    def update(self, belief: Belief | None, time_s: float, step_s: float, last_edge_s: float, is_final: bool) -> None:
        """`step_s` is the usual time between frames, and `last_edge_s` the time of the latest transition."""
        if self.is_supported or self._waiting_since_s is None:
            self._waiting_since_s = time_s
        reading = self._create_reading(belief, time_s - self._waiting_since_s, step_s, is_final)
        self.is_supported = reading.character is not None
        self.undecided_reading = TOO_SHORT if self.is_supported else reading
        if self.is_supported:
            self.supported_at_s = time_s
            self._accept(reading, time_s, last_edge_s, is_final)
        elif self.verdict and self._is_contradicted(self.verdict, belief, last_edge_s, is_final):
            self.withdraw()

    def _get_threshold(self, belief: Belief, waited_s: float, is_final: bool) -> float:
        """The longer an irregular lamp is watched, the more often it fits by chance. So the odds needed grow alike."""
        threshold = self._thresholds.early[self._prior_knowledge]
        if is_final or (self.is_supported and self._has_verdict(belief.character)):
            threshold = min(threshold, self._thresholds.final)
        odds_factor = max(waited_s / _TUNED_DURATION_S, 1)
        return threshold * odds_factor / (threshold * odds_factor + 1 - threshold)

    def _create_reading(self, belief: Belief | None, waited_s: float, step_s: float, is_final: bool) -> Reading:
        if belief is None or belief.probability < self._get_threshold(belief, waited_s, is_final):
            return TOO_SHORT
        if not belief.is_listed:
            return NOT_AMONG
        if _may_be_alias(min(belief.sequence_s), step_s):
            return LOW_FRAME_RATE
        return Reading(
            belief.character,
            confidence=self._thresholds.calibrate_confidence(belief.probability, self._prior_knowledge),
            measured_period_s=round(sum(belief.sequence_s), 3),
            sequence_s=tuple(round(seconds, 2) for seconds in belief.sequence_s),
        )

    def _has_verdict(self, character: Character | None) -> bool:
        current = self.character
        return bool(current and character and is_same_character(current, character, self.config.period_tolerance))

    def _accept(self, reading: Reading, time_s: float, last_edge_s: float, is_final: bool) -> None:
        verdict = self.verdict
        if verdict is None or not self._has_verdict(reading.character):
            if _get_pattern(verdict) != _get_pattern(reading):  # more than the colour has changed
                self.is_confirmed = False
                self._first_supported_s = time_s
            self.verdict = replace(reading, decided_at_s=time_s)
            return
        character = reading.character if is_final else verdict.character  # a live label does not follow every digit
        self.verdict = replace(reading, character=character, decided_at_s=verdict.decided_at_s)
        held_s = last_edge_s - (verdict.decided_at_s or 0)
        self.is_confirmed |= held_s >= (verdict.measured_period_s or 0) / 2

    def _is_contradicted(self, verdict: Reading, belief: Belief | None, last_edge_s: float, is_final: bool) -> bool:
        if is_final and belief and belief.probability > 0.5 and not self._has_verdict(belief.character):
            return True
        period_s = verdict.measured_period_s or 0
        unsupported_s = last_edge_s - self.supported_at_s
        if not self.is_confirmed:
            return unsupported_s > (0 if is_final else 2 * period_s)
        if is_final and unsupported_s > 2 * period_s + self.supported_at_s - self._first_supported_s:
            return True  # the transitions have contradicted it for longer than they supported it
        return unsupported_s > max(self.config.withdrawal_periods * period_s, self.config.min_withdrawal_s)

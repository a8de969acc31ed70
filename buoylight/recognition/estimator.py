"""From a track's samples to the character that they most likely show now."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from buoylight.characters.character import Character
from buoylight.recognition.agreement import Agreement, measure_agreement
from buoylight.recognition.appearance import AppearanceModel
from buoylight.recognition.belief import Belief, create_belief, list_colourings
from buoylight.recognition.classifier import LIT
from buoylight.recognition.config import MIN_REPEATING_TRANSITION_COUNT
from buoylight.recognition.decision import is_same_character
from buoylight.recognition.evidence import has_other_cycle, has_period_evidence, is_worth_testing, spans_period
from buoylight.recognition.flashes import Flash, FlashCollector
from buoylight.recognition.model import RecognitionModel
from buoylight.recognition.rhythm.estimator import RhythmEstimator
from buoylight.recognition.rhythm.filter import Rhythm
from buoylight.recognition.samples import SampleBuffer
from buoylight.recognition.segmentation import LevelFilter
from buoylight.recognition.trace import RunnerUp
from buoylight.recognition.transitions import Transition, get_lit_mask

_AGREEMENT_INTERVAL_S = 2.0  # between two measurements, while neither the transitions nor the rhythm change
_HELD_AGREEMENT_INTERVAL_S = 6.0  # the same for the rhythm of a light's verdict, whatever its transitions
_STOP_RATIO = 0.7  # of the repeated fraction at which the bank starts


class Estimate(NamedTuple):
    rhythm: Rhythm
    belief: Belief | None  # None without evidence of the rhythm's period
    since_s: float  # from when the light has shown this rhythm in this colour
    follows_colour_change: bool = False
    doubt: str | None = None  # the reason to report if the rhythm is certain and the belief is not


class CharacterEstimator:
    """Runs the level filter on every track, and the network and the hypothesis bank only on likely lights."""

    def __init__(self, model: RecognitionModel) -> None:
        self.config = model.config
        self.level_filter = LevelFilter(model.config.levels)
        self.flashes = FlashCollector()
        self.timing_start_s = -math.inf
        self._model = model
        self._visible_since_s = model.start_s if model.config.evidence.is_light_expected else None
        self._appearance = AppearanceModel(model.classifier, model.config.appearance)
        self._is_appearance_stale = False
        self._has_verdict = False
        self._evident_character: Character | None = None  # of the last rhythm that had evidence of its period
        self._bank: RhythmEstimator | None = None
        self._agreement: Agreement | None = None
        self._agreement_key: tuple = ()  # what `_agreement` was measured for
        self._last_bank: RhythmEstimator | None = None  # that ran before the timing restarted

    @property
    def is_running(self) -> bool:
        """Whether the hypothesis bank runs."""
        return self._bank is not None

    def restart(self, time_s: float) -> None:
        """Fit no rhythm to the transitions before `time_s`."""
        self.timing_start_s = time_s
        self._visible_since_s = None
        self._last_bank = self._bank or self._last_bank
        self._bank = None

    def prepend(self, older: Sequence[Transition]) -> None:
        """Add an earlier track's transitions, for the trace only."""
        self.timing_start_s = max(self.timing_start_s, older[-1].time_s if older else -math.inf)
        self.level_filter.prepend(older)

    def list_transitions_since(self, time_s: float) -> list[Transition]:
        transitions = self.level_filter.transitions
        return transitions[bisect_left(transitions, time_s, key=attrgetter("time_s")) :]

    def list_flashes(self) -> list[Flash]:
        """Return the latest flashes, without those that a revision of the transitions has removed."""
        flashes = self.flashes.list_flashes()
        if not flashes:
            return []
        times_s = np.array([flash.time_s for flash in flashes])
        is_lit = get_lit_mask(self.list_transitions_since(times_s[0]), times_s)
        return [flash for flash, is_flash in zip(flashes, is_lit, strict=True) if is_flash]

    def get_lamp_odds(self) -> float:
        if self._is_appearance_stale:
            self._appearance.update(self.list_flashes())
            self._is_appearance_stale = False
        return self._appearance.lamp_odds

    def segment(self, samples: SampleBuffer, min_contrast: float, is_final: bool) -> None:
        """Find the new transitions and flashes."""
        window = samples.get_since(samples.time_s - self.config.levels.window_s)
        if self.level_filter.update(window, min_contrast, is_final):
            self._bank = None
            self._is_appearance_stale = True
            self.flashes.rewind()
        self._is_appearance_stale |= self.flashes.update(self.level_filter.transitions, samples.time_s, is_final)

    def update_bank(self, has_verdict: bool, is_final: bool) -> None:
        """Start, feed or stop the hypothesis bank.

        A light that `has_verdict` is exempt from the periodicity test, which a change of its rhythm would fail.
        """
        config = self.config.evidence
        self._has_verdict = has_verdict
        if self._bank is None:
            transitions = self.list_transitions_since(self.timing_start_s)
            has_enough = len(transitions) >= config.min_transition_count
            if has_enough and (has_verdict or self._is_worth_testing(is_final)):
                self._bank = self._create_bank(transitions, self._visible_since_s)
        elif not has_verdict and self.level_filter.repetition.fraction < config.min_repeated_fraction * _STOP_RATIO:
            self._bank = None
        else:
            self._bank.update(self.level_filter.transitions)

    def _is_worth_testing(self, is_final: bool) -> bool:
        return is_worth_testing(self.level_filter.repetition, self.get_lamp_odds, is_final, self.config.evidence)

    def _create_bank(self, transitions: Sequence[Transition], visible_since_s: float | None) -> RhythmEstimator:
        self.get_lamp_odds()
        min_faintness = self.config.evidence.min_faintness
        faintness = min_faintness + (1 - min_faintness) * self._appearance.faintness
        return RhythmEstimator(self._model.candidates, transitions, faintness, visible_since_s)

    def estimate(self, samples: SampleBuffer, known_until_s: float, is_final: bool) -> Estimate | None:
        """Return the leading rhythm and its colouring, or None if no rhythm has half of the posterior.

        There has been no further transition until `known_until_s`. One distorted flash can remove the true hypothesis.
        So if the estimate for a lamp `is_final` and weak, the bank is reviewed, and then started again without the
        first flash.
        """
        bank = self._bank
        if bank is None:
            return None
        estimate = self._evaluate(bank, samples, known_until_s, is_final)
        if not is_final or self._is_strong(estimate) or self.get_lamp_odds() < 1:
            return estimate
        bank.review()
        estimate = self._evaluate(bank, samples, known_until_s, is_final)
        transitions = self.list_transitions_since(bank.start_s)[2:]
        has_enough = len(transitions) >= MIN_REPEATING_TRANSITION_COUNT
        if not self._is_strong(estimate) and has_enough and self._is_worth_testing(is_final):
            restarted = self._create_bank(transitions, None)
            if self._is_strong(second_estimate := self._evaluate(restarted, samples, known_until_s, is_final)):
                self._bank = restarted
                return second_estimate
        return estimate

    def _is_strong(self, estimate: Estimate | None) -> bool:
        min_probability = self.config.decision.min_unreviewed_probability
        return bool(estimate and estimate.belief and estimate.rhythm.probability >= min_probability)

    def _find_evidence_start(
        self, rhythm: Rhythm, bank_start_s: float, samples: SampleBuffer, is_final: bool
    ) -> float | None:
        """Return since when the samples have shown `rhythm`, or None if they are no evidence of its period.

        One light of a given list needs none at first, since the list has its period.
        """
        config = self.config
        horizon_s = config.decision.agreement_periods * sum(rhythm.sequence_s) + config.decision.agreement_margin_s
        from_s = max(samples.time_s - horizon_s, bank_start_s)
        if has_other_cycle(rhythm, self.list_transitions_since(self.timing_start_s)):
            return None
        if config.evidence.is_light_expected and rhythm.candidate_index >= 0 and from_s == bank_start_s:
            return from_s
        transitions = self.list_transitions_since(from_s)
        if not spans_period(rhythm, transitions):
            return None
        is_held = self._is_held(rhythm.character)
        key = (
            None if is_held else transitions[-1],
            rhythm.character.rhythm,
            round(sum(rhythm.sequence_s), 1),
            samples.time_s // (_HELD_AGREEMENT_INTERVAL_S if is_held else _AGREEMENT_INTERVAL_S),
        )
        if is_final or key != self._agreement_key:
            self._agreement_key = key
            self._agreement = measure_agreement(rhythm, samples.get_since(from_s), transitions)
        agreement = self._agreement
        if not (agreement and has_period_evidence(rhythm, agreement, not (is_final or is_held), config)):
            if is_held:
                self._agreement_key = ()  # the next transition may restore the evidence
            return None
        self._evident_character = rhythm.character
        return agreement.start_s

    def _is_held(self, character: Character) -> bool:
        """Whether the light has a verdict and `character` continues its rhythm. Any other needs fresh evidence."""
        evident = self._evident_character
        tolerance = self.config.decision.period_tolerance
        return self._has_verdict and evident is not None and is_same_character(character, evident, tolerance)

    def _evaluate(
        self, bank: RhythmEstimator, samples: SampleBuffer, known_until_s: float, is_final: bool
    ) -> Estimate | None:
        candidates = self._model.candidates
        lamp_odds = self.get_lamp_odds()
        if lamp_odds < self.config.evidence.min_lamp_odds:
            return None
        rhythm = bank.estimate_rhythm(known_until_s, lamp_odds)
        if rhythm is None:
            return None
        since_s = self._find_evidence_start(rhythm, bank.start_s, samples, is_final)
        if since_s is None:
            return Estimate(rhythm, None, bank.start_s)
        listed = list_colourings(candidates.find_group(rhythm))
        colouring = self._appearance.estimate_colouring(rhythm, listed, self._model.is_grey)
        is_faint = self._appearance.strength < self.config.evidence.min_white_strength
        if is_faint and colouring.colours == ("W",) and listed.colours != {"W"}:
            colouring = colouring._replace(probability=min(colouring.probability, 0.5))
        follows_colour_change = self._appearance.colour_since_s > since_s
        if follows_colour_change:
            in_colour = self.list_transitions_since(self._appearance.colour_since_s)
            since_s = next((transition.time_s for transition in in_colour if transition.lit), samples.time_s)
        belief = create_belief(rhythm, colouring, candidates)
        doubt = self._appearance.describe_doubt(colouring)
        return Estimate(rhythm, belief, float(since_s), follows_colour_change, doubt)

    def rank_explanations(self) -> list[RunnerUp]:
        """Return those of the hypothesis bank, or else those that it gave before the timing restarted."""
        bank = self._bank or self._last_bank
        return bank.rank_explanations() if bank else []

    def create_thumbnail(self) -> np.ndarray | None:
        """Return the picture of the latest flash."""
        flashes = self.list_flashes()
        return flashes[-1].pictures[LIT].round().astype(np.uint8) if flashes else None

"""What a light's flashes look like: their colour, what shows between them, and whether they come from a lamp."""

import math
from collections.abc import Sequence
from statistics import fmean, median

import numpy as np

from buoylight.recognition.classifier import BETWEEN, COLOUR, COLOURS, DARK, LAMP, SAME_COLOUR, FlashClassifier
from buoylight.recognition.colouring import (
    Colouring,
    FlashEvidence,
    ListedColourings,
    compute_log_softmax,
    estimate_colouring,
    get_cycle_indices,
)
from buoylight.recognition.config import AppearanceConfig
from buoylight.recognition.flashes import MAX_FLASH_COUNT, Flash, measure_saturation
from buoylight.recognition.rhythm.filter import Rhythm

_DISSENT_PROBABILITY = 0.02
_MIN_COLOUR_LOG_PROBABILITY = -12  # which bounds the influence of one flash
_MIN_BETWEEN_LOG_PROBABILITY = -8
_LAMP_LOGIT_RANGE = (-12, 4)
_FULL_WEIGHT_FRAME_COUNT = 4  # a shorter flash has less weight
_FIXED_LOG_PRIOR = -math.log(15)  # one FFl among 15 flashing lights
_FIXED_WEIGHT = 1.2  # of the mean logit of the flashes, by a logistic regression on tuning clips
_MEAN_PICTURE_WEIGHT = 0.75  # of the logit of their mean picture
_MEAN_PICTURE_LOGIT_RANGE = (-4, 8)
_NEUTRAL_FLASH_COUNT = 4
_MEAN_PICTURE_COUNT = 8
_FIXED_FLASH_COUNT = (4, 6)  # that those weights are for, and beyond which more flashes add nothing


def find_colour_change(log_probabilities: np.ndarray, cycles: np.ndarray, min_probability: float) -> int | None:
    """Return the index of the first flash after a change of colour, or None if there is no change.

    `log_probabilities` is (flashes, colours), and `cycles` gives each flash's cycle. Both sides of the change need
    two cycles in a row of one colour, which an alternating light never shows.
    """
    probabilities = np.exp(log_probabilities)
    colour = log_probabilities[cycles >= cycles[-1] - 1].sum(axis=0).argmax()
    others = np.flatnonzero(probabilities[:, colour] < 0.5)
    if not len(others):
        return None
    index = int(others[-1]) + 1
    old = probabilities[:index][cycles[:index] >= cycles[index - 1] - 2]
    has_two_cycles = all(1 in np.diff(side) for side in (cycles[:index], cycles[index:]))
    if not has_two_cycles or min(old.mean(axis=0).max(), probabilities[index:, colour].mean()) < min_probability:
        return None
    return index


def _measure_dissent(colouring: Colouring, log_probabilities: np.ndarray) -> float:
    """Return the fraction of the flashes that clearly have none of its colours. Codecs turn blue white."""
    colours = {*colouring.colours, *filter(None, [colouring.second_colour])}
    if "Bu" in colours:
        colours.add("W")
    probabilities = np.exp(log_probabilities)[:, [COLOURS.index(colour) for colour in colours]]
    return np.count_nonzero(probabilities.sum(axis=1) < _DISSENT_PROBABILITY) / len(probabilities)


def _clip(value: float, bounds: tuple[float, float]) -> float:
    return min(max(value, bounds[0]), bounds[1])


class AppearanceModel:
    """Pools the flash classifier's outputs over the flashes since the last change of colour.

    The classifier runs on demand, so a track that never passes the periodicity test costs next to nothing.
    """

    def __init__(self, classifier: FlashClassifier, config: AppearanceConfig) -> None:
        self.config = config
        self.colour_since_s = -math.inf
        self.lamp_odds = 0.0  # the likelihood ratio of a lamp against twinkle, glitter or spray; 0 before any flash
        self._classifier = classifier
        self._logits: dict[float, np.ndarray] = {}  # by the time of the flash
        self._flashes: list[Flash] = []
        self._colourings: dict[tuple, Colouring] = {}  # a cache for these flashes
        self._fixed_odds = 0.0  # as the latest colouring used them

    @property
    def strength(self) -> float:
        return median([flash.strength for flash in self._flashes] or [0])

    @property
    def faintness(self) -> float:
        return float(np.interp(self.strength, self.config.faint_levels, (1, 0)))

    def update(self, flashes: Sequence[Flash]) -> None:
        """Take the light's latest flashes, and classify those that are new.

        The classifier sees only a flash's mean picture, and so not that a glint flickers while it lasts.
        """
        self._flashes = [flash for flash in flashes[-MAX_FLASH_COUNT:] if flash.time_s >= self.colour_since_s]
        self._colourings = {}
        known = self._logits
        self._logits = {
            flash.time_s: known[flash.time_s] if flash.time_s in known else self._classifier(flash.pictures)
            for flash in self._flashes
        }
        self.lamp_odds = 0.0
        if self._flashes:
            self.lamp_odds = math.exp(_clip(fmean(row[LAMP] for row in self._logits.values()), _LAMP_LOGIT_RANGE))
            if fmean(flash.flicker for flash in self._flashes) > self.config.max_flicker:
                self.lamp_odds *= self.config.flicker_odds_factor

    def describe_doubt(self, colouring: Colouring) -> str:
        """Name the less certain part of `colouring`, as the reason for withholding a verdict."""
        fixed_certainty = max(self._fixed_odds, 1) / (1 + self._fixed_odds)
        return "fixed light unclear" if fixed_certainty**2 < colouring.probability else "colour unclear"

    def estimate_colouring(self, rhythm: Rhythm, listed: ListedColourings, is_grey: bool) -> Colouring:
        """Return the likeliest colouring of `rhythm`. There must have been a flash."""
        period_s = sum(rhythm.sequence_s)
        cycles = [(time_s - rhythm.cycle_start_s) // period_s for time_s in self._logits]
        key = (*(cycle - cycles[0] for cycle in cycles), rhythm.character.rhythm, listed, is_grey)
        if key not in self._colourings:
            colouring = self._compute_colouring(rhythm, listed, is_grey)
            self._colourings[key] = colouring
        return self._colourings[key]

    def _collect_evidence(self) -> FlashEvidence:
        logits = np.array(list(self._logits.values()), float)
        return FlashEvidence(
            np.array(list(self._logits)),
            np.array([min(flash.frame_count / _FULL_WEIGHT_FRAME_COUNT, 1) for flash in self._flashes]),
            np.maximum(compute_log_softmax(logits[:, COLOUR]), _MIN_COLOUR_LOG_PROBABILITY),
            np.maximum(compute_log_softmax(logits[:, BETWEEN]), _MIN_BETWEEN_LOG_PROBABILITY),
        )

    def _compute_colouring(self, rhythm: Rhythm, listed: ListedColourings, is_grey: bool) -> Colouring:
        config = self.config
        evidence = self._collect_evidence()
        cycles = get_cycle_indices(evidence.times_s, rhythm)
        if index := find_colour_change(evidence.colour, cycles, config.min_colour_probability):
            self.colour_since_s = math.nextafter(evidence.times_s[index - 1], math.inf)
            self.update(self._flashes)
            evidence = self._collect_evidence()
        self._fixed_odds = self._estimate_fixed_odds(evidence)
        if self._is_neutral():
            evidence.colour[:, COLOURS.index("W")] += config.neutral_log_odds
        colouring = estimate_colouring(evidence, self._fixed_odds, rhythm, listed, is_grey)
        if colouring.colours and _measure_dissent(colouring, evidence.colour) > config.max_dissent:
            return colouring._replace(probability=min(colouring.probability, 0.5))
        return colouring

    def _is_neutral(self) -> bool:
        """Whether the flashes are bright and nearly neutral.

        Codecs wash out faint colours, so the classifier takes a slight tint for a signal colour. In bright flashes,
        such a tint is more likely the camera's white balance.
        """
        if self.strength <= self.config.faint_levels[1]:
            return False
        saturations = (measure_saturation(flash.pictures) for flash in self._flashes[-_NEUTRAL_FLASH_COUNT:])
        return fmean(saturations) < self.config.neutral_saturation

    def _estimate_fixed_odds(self, evidence: FlashEvidence) -> float:
        """The odds of a fixed light between the flashes. A rotating beam's lantern glows, but that is no fixed light.

        Compression hides a faint fixed light in single frames, so the mean picture of the flashes is classified too.
        """
        ramp_s = median(flash.ramp_s for flash in self._flashes)
        if ramp_s >= self.config.min_ramp_s:
            return 0.0
        logits = evidence.between[:, SAME_COLOUR] - np.logaddexp.reduce(evidence.between[:, :SAME_COLOUR], 1)
        total_weight = evidence.weights.sum()
        mean_logit = float(evidence.weights @ logits / total_weight)
        picture_logit = float(_MEAN_PICTURE_LOGIT_RANGE[0])
        if mean_logit > picture_logit:
            pictures = [flash.pictures for flash in self._flashes[-_MEAN_PICTURE_COUNT:]]
            between = self._classifier(np.mean(pictures, 0))[BETWEEN]
            picture_logit = _clip(between[SAME_COLOUR] - between[DARK], _MEAN_PICTURE_LOGIT_RANGE)
        log_ratio = _FIXED_WEIGHT * mean_logit + _MEAN_PICTURE_WEIGHT * picture_logit - _FIXED_LOG_PRIOR
        usual_count, max_count = _FIXED_FLASH_COUNT
        odds = math.exp(_FIXED_LOG_PRIOR + log_ratio * math.sqrt(min(total_weight, max_count) / usual_count))
        return min(odds, 1.0) if ramp_s >= self.config.doubtful_ramp_s else odds

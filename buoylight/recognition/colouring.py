"""Pool the classifier's outputs for a light's flashes into its colouring.

The flashes of even and of odd cycles each get a colour, so an alternating light is one whose two differ. Flashes of one
light err alike, so the mean log-probability of n flashes counts as that of sqrt(n) independent ones.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from buoylight.recognition.classifier import COLOURS, DARK, SAME_COLOUR
from buoylight.recognition.rhythm.filter import Rhythm

_COLOUR_PRIOR = np.array([0.3, 0.27, 0.27, 0.05, 0.14])
_BLUE = COLOURS.index("Bu")
_ALTERNATING_PRIOR = 0.01  # against 1 for a light of one colour
_USUAL_PAIRS = {"WR", "WG", "RG", "BuY"}  # as charts show alternating lights
_UNUSUAL_PAIR_PRIOR = 0.03
_UNLISTED_PRIOR = 0.01  # of a colour that no candidate has, and likewise of a fixed light or the lack of one
_BETWEEN_LOG_PRIOR = np.log([0.02] * len(COLOURS) + [1, 0.1])  # how much rarer each is at sea than in training
_MAX_EFFECTIVE_COUNT = 8  # of flashes
_MIN_TURN_RATIO = 0.3  # of the durations of two colours that take turns
_SINGLE_FLASH_FACTOR = 2.0  # on the odds of a fixed light: half of all lights flash singly, and nearly all FFl do
_GROUP_FLASH_FACTOR = 0.1


class Colouring(NamedTuple):
    colours: tuple[str, ...]  # two if they alternate from one cycle to the next
    second_colour: str | None  # which shows between the flashes
    has_fixed_light: bool  # whether their own colour does
    probability: float


class ListedColourings(NamedTuple):
    """What the candidates that have one rhythm look like. Both sets are empty if there are none."""

    colours: frozenset[str]
    has_fixed_light: frozenset[bool]


class FlashEvidence(NamedTuple):
    """One row for each flash."""

    times_s: np.ndarray
    weights: np.ndarray
    colour: np.ndarray  # log-probabilities
    between: np.ndarray


def compute_log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


@cache
def _get_pair_log_prior(listed: frozenset[str]) -> np.ndarray:
    """Over the colours of even and of odd cycles."""
    allowed = np.array([1 if name in listed or not listed else _UNLISTED_PRIOR for name in COLOURS])
    usual = [[1 if {a + b, b + a} & _USUAL_PAIRS else _UNUSUAL_PAIR_PRIOR for a in COLOURS] for b in COLOURS]
    pairs = _ALTERNATING_PRIOR / (2 * len(_USUAL_PAIRS)) * np.outer(allowed, allowed) * usual
    return np.log(np.where(np.eye(len(COLOURS)), _COLOUR_PRIOR * allowed, pairs))


def _pool_colour(log_probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Codecs wash the blue out of many flashes and put it into few, so for blue the probabilities are averaged."""
    total = weights.sum()
    if not total:
        return np.zeros(len(COLOURS))
    means = weights @ log_probabilities / total
    means[_BLUE] = math.log(weights @ np.exp(log_probabilities[:, _BLUE]) / total)
    return means * math.sqrt(min(total, _MAX_EFFECTIVE_COUNT))


def get_cycle_indices(times_s: np.ndarray, rhythm: Rhythm) -> np.ndarray:
    return (times_s - rhythm.cycle_start_s) // sum(rhythm.sequence_s)


def estimate_colours(
    evidence: FlashEvidence, is_odd: np.ndarray, listed: frozenset[str]
) -> tuple[tuple[str, ...], float]:
    """Return the likeliest colour, or pair of alternating colours, and its probability."""
    in_even_cycles = _pool_colour(evidence.colour, np.where(is_odd, 0, evidence.weights))
    in_odd_cycles = _pool_colour(evidence.colour, np.where(is_odd, evidence.weights, 0))
    scores = in_even_cycles[:, None] + in_odd_cycles + _get_pair_log_prior(listed)
    ordered = np.exp(scores - scores.max())
    unordered = np.triu(ordered + ordered.T - np.diag(ordered.diagonal()))
    pair = divmod(int(unordered.argmax()), len(COLOURS))
    return tuple(COLOURS[index] for index in dict.fromkeys(pair)), float(unordered[pair] / unordered.sum())


def estimate_colouring(
    evidence: FlashEvidence, fixed_odds: float, rhythm: Rhythm, listed: ListedColourings, is_grey: bool
) -> Colouring:
    """Return the likeliest colouring of a light with `rhythm`. In video that `is_grey`, it has no colour.

    A second colour goes with two turns of similar length, and a fixed light with flashes. With any other rhythm, what
    shows in the eclipses is a light on the shore.
    """
    colours: tuple[str, ...] = ()
    colour_probability = 1.0
    if not is_grey:
        is_odd = get_cycle_indices(evidence.times_s, rhythm) % 2 == 1
        colours, colour_probability = estimate_colours(evidence, is_odd, listed.colours)
    is_single = len(rhythm.sequence_s) == 2
    second_colours = np.zeros(len(COLOURS))
    if is_single and min(rhythm.sequence_s) > _MIN_TURN_RATIO * max(rhythm.sequence_s) and not is_grey:
        total = evidence.weights.sum()
        pooled = evidence.weights @ evidence.between * min(_MAX_EFFECTIVE_COUNT / total, 1)
        second_colours = np.exp(compute_log_softmax(pooled + _BETWEEN_LOG_PRIOR))[:DARK]
    if rhythm.character.kind not in ("Fl", "LFl"):
        fixed_odds = 0.0
        second_colours[[COLOURS.index(colour) for colour in colours]] = 0
    fixed_odds *= _SINGLE_FLASH_FACTOR if is_single else _GROUP_FLASH_FACTOR
    if len(listed.has_fixed_light) == 1:
        fixed_odds *= 1 / _UNLISTED_PRIOR if True in listed.has_fixed_light else _UNLISTED_PRIOR
    dark_probability = (1 - second_colours.sum()) / (1 + fixed_odds)
    probabilities = [*second_colours.tolist(), dark_probability, dark_probability * fixed_odds]
    best = max(range(SAME_COLOUR + 1), key=probabilities.__getitem__)
    second_colour = COLOURS[best] if best < DARK and COLOURS[best] not in colours else None
    has_fixed_light = best != DARK and not second_colour
    return Colouring(colours, second_colour, has_fixed_light, float(colour_probability * probabilities[best]))

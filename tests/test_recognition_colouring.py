"""From the flash classifier's outputs to a colouring and a character."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy.special import log_softmax

from buoylight.characters.notation import parse
from buoylight.recognition.appearance import find_colour_change
from buoylight.recognition.belief import create_belief, list_colourings
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.classifier import COLOURS, DARK, SAME_COLOUR
from buoylight.recognition.colouring import Colouring, FlashEvidence, estimate_colouring, estimate_colours
from buoylight.recognition.rhythm.filter import Rhythm

COLOUR_PRIORS = {"W": 0.3, "R": 0.27, "G": 0.27, "Bu": 0.05, "Y": 0.14}
USUAL_PAIRS = [{"W", "R"}, {"W", "G"}, {"R", "G"}, {"Bu", "Y"}]
FLASHING = Rhythm(parse("Fl.4s"), -1, 1.0, (0.5, 3.5), 0.0)
ISOPHASE = Rhythm(parse("Iso.4s"), -1, 1.0, (2.0, 2.0), 0.0)
NOT_LISTED = list_colourings([])


def create_evidence(colours, between=DARK):
    """One flash in each cycle of 4 s, whose colour is clear."""
    colour_logits = 8 * np.eye(len(COLOURS))[[COLOURS.index(colour) for colour in colours]]
    between_logits = 8 * np.eye(SAME_COLOUR + 1)[[between] * len(colours)]
    times_s = 0.25 + 4 * np.arange(len(colours))
    return FlashEvidence(times_s, np.ones(len(colours)), log_softmax(colour_logits, 1), log_softmax(between_logits, 1))


def compute_likelihood(colour, log_probabilities, weights):
    values = log_probabilities[:, COLOURS.index(colour)]
    mean = (
        np.average(np.exp(values), weights=weights) if colour == "Bu" else np.exp(np.average(values, weights=weights))
    )
    return mean ** math.sqrt(min(weights.sum(), 8))


@pytest.mark.parametrize("listed", [frozenset(), frozenset("RY")], ids=["open", "listed"])
@pytest.mark.parametrize("seed", range(6))
def test_colours_equal_brute_force(seed, listed):
    rng = np.random.default_rng(seed)
    count = 3 + 5 * seed
    is_odd = np.arange(count) % 2 == 1
    logits = rng.normal(0, 3, (2, 5))[is_odd.astype(int)] + rng.normal(0, 1, (count, 5))
    evidence = FlashEvidence(np.arange(count), rng.uniform(0.25, 1, count), log_softmax(logits, 1), None)
    posterior = Counter()
    for pair in itertools.product(COLOURS, repeat=2):
        colours = set(pair)
        probability = (
            COLOUR_PRIORS[pair[0]] if len(colours) == 1 else 0.01 / 8 * (1 if colours in USUAL_PAIRS else 0.03)
        )
        probability *= 0.01 ** len(colours - listed) if listed else 1
        for colour, rows in zip(pair, (~is_odd, is_odd), strict=True):
            probability *= compute_likelihood(colour, evidence.colour[rows], evidence.weights[rows])
        posterior[tuple(sorted(colours, key=COLOURS.index))] += probability
    ((expected, probability),) = posterior.most_common(1)
    assert estimate_colours(evidence, is_odd, listed) == (expected, pytest.approx(probability / posterior.total()))


@pytest.mark.parametrize(
    ("colours", "rhythm", "between", "fixed_odds", "expected"),
    [
        (["R"] * 6, FLASHING, DARK, 0.01, "Fl.R.4s"),
        (["R"] * 6, FLASHING, SAME_COLOUR, 50, "FFl.R.4s"),
        (["Y", "Bu"] * 3, FLASHING, DARK, 0.01, "Al.Fl.BuY.8s"),
        (["W"] * 6, ISOPHASE, COLOURS.index("R"), 0.01, "Al.F.WR.4s"),
        # In these, what shows between the flashes is a light on the shore.
        (["W"] * 6, FLASHING, COLOURS.index("R"), 0.01, "Fl.W.4s"),
        (["R"] * 6, ISOPHASE, SAME_COLOUR, 50, "Iso.R.4s"),
        (["R"] * 6, ISOPHASE, COLOURS.index("R"), 0.01, "Iso.R.4s"),
    ],
)
def test_what_shows_between_flashes_depends_on_the_rhythm(colours, rhythm, between, fixed_odds, expected):
    colouring = estimate_colouring(create_evidence(colours, between), fixed_odds, rhythm, NOT_LISTED, is_grey=False)
    belief = create_belief(rhythm, colouring, Candidates())
    assert belief.character.label == expected
    assert belief.probability > 0.9


def test_candidates_resolve_a_doubtful_fixed_light():
    for label, has_fixed_light in [("Fl.R.4s", False), ("FFl.R.4s", True)]:
        listed = list_colourings([parse(label)])
        colouring = estimate_colouring(create_evidence(["R"] * 6), 0.5, FLASHING, listed, is_grey=False)
        assert colouring == (("R",), None, has_fixed_light, pytest.approx(100 / 101, abs=1e-3))


def test_grey_video_has_no_colour_and_no_second_colour():
    evidence = create_evidence(["W"] * 6, COLOURS.index("R"))
    assert estimate_colouring(evidence, 0, ISOPHASE, NOT_LISTED, is_grey=True) == Colouring((), None, False, 1)


@pytest.mark.parametrize(
    ("colours", "expected"),
    [("000011", 4), ("00001", None), ("010101", None), ("0010000", None), ("0000", None)],
)
def test_change_of_colour_needs_two_cycles_on_each_side(colours, expected):
    log_probabilities = np.log(np.eye(5)[list(map(int, colours))] * 0.995 + 0.001)
    assert find_colour_change(log_probabilities, np.arange(len(colours)), 0.8) == expected

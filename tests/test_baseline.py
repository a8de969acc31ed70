import numpy as np
import pytest
from skimage.filters import threshold_otsu

from buoylight.api import read
from buoylight.characters.notation import parse
from buoylight.methods.baseline import Baseline, aligned_template, choose, distance, masked, otsu
from buoylight.methods.protocol import run
from buoylight.simulate.generator import attach_times


def test_otsu_matches_scikit_image():
    rng = np.random.default_rng(0)
    trace = np.concatenate([rng.normal(3, 0.3, 600), rng.normal(9, 0.5, 150)])
    trace = np.round(255 * (trace - trace.min()) / np.ptp(trace)).astype(int)
    assert np.array_equal(otsu(trace), trace > threshold_otsu(trace))


def test_the_delay_matches_brute_force():
    z = (np.random.default_rng(1).random(300) < 0.3).astype(float)
    period = np.array([1.0] * 10 + [0.0] * 40)
    best = max(z @ np.resize(np.roll(period, delay), 300) for delay in range(50))
    assert z @ aligned_template(z, (0.4, 1.6)) == best


def test_equation_3():
    assert distance(np.array([1.0, 1, 0, 0, 0]), np.array([1.0, 1, 1, 1, 0])) == pytest.approx(0.5**0.5)


def test_a_light_without_prior_never_wins():
    assert choose(np.array([1.2, 1.4]), np.array([1.0, 0.0])) is None
    assert choose(np.array([0.4, 0.6]), np.array([0.1, 0.9])) == 1


def test_red_is_found_on_both_sides_of_hue_zero():
    pixels = np.array([[[250, 20, 60], [250, 50, 20], [20, 240, 120], [200, 200, 200]]], np.uint8)
    red, green = masked(pixels, "RG")
    assert (red.tolist(), green.tolist()) == ([[250, 250, 0, 0]], [[0, 0, 240, 0]])


def test_exact_timings_are_read(vocabulary, recipe_of):
    for character in vocabulary.characters[::3]:
        reading = read(attach_times(recipe_of(character.label, period=0, flash=0).clip()), "baseline")
        assert (reading.character, reading.decided_at_s) == (character, pytest.approx(29.96))


def test_the_prior_settles_a_close_call(recipe_of):
    frames = attach_times(recipe_of("Fl(3)R.10s", period=0, flash=0).clip())
    templates = [parse("Fl(3)R.10s (1+1+1+1+1+5)"), parse("Fl(2)R.10s (1+1+1+7)")]
    assert run(Baseline(templates), frames).character.rhythm == "Fl(3)"
    assert run(Baseline(templates, [0, 1]), frames).character.rhythm == "Fl(2)"

"""The widened generator, the stand-in and the one-factor ablation show what their descriptions say."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from buoylight.simulate.generator import Disc
from buoylight.simulate.sea import Footage
from lightning_modules.lights.recipes import get_recipes
from lightning_modules.lights.stand_in import Condition, list_factor_trials, list_stand_in_trials
from lightning_modules.params import params


@pytest.mark.parametrize("radius_px", [0.2, 5])
def test_a_lamp_adds_its_peak_in_linear_light_whatever_its_size(radius_px):
    image = Disc(16, 16, radius_px, 1, [255, 0, 0], peak=0.3).draw(np.full((32, 32, 3), 100.0))
    linear = (image[16, 16] / 255) ** 2.2 - (100 / 255) ** 2.2
    assert linear == pytest.approx([0.3, 0, 0], abs=1e-3)


def test_a_bright_lamp_has_a_white_core_and_a_coloured_rim():
    row = Disc(16, 16, 2, 1.5, [255, 100, 100], peak=10).draw(np.zeros((32, 32, 3)))[16]
    assert row[16] == pytest.approx([255] * 3, abs=0.1)
    assert row[20, 0] > 2 * row[20, 1]


def test_steady_lamps_are_in_both_images():
    recipe = next(recipe for recipe in get_recipes("validation", 20) if recipe.steady_lamps)
    other = recipe.steady_lamps[0]
    added = recipe.images() - replace(recipe, steady_lamps=()).images()
    assert (added[:, round(other.y), round(other.x)].max(1) > 10).all()


def test_the_stand_in_is_balanced_and_has_the_papers_timing_errors():
    trials = list_stand_in_trials("validation", 240)
    counts = Counter((trial.truth.label, trial.family) for trial in trials)
    assert len(counts) == 24 and set(counts.values()) == {10}
    errors = [sum(trial.lamp.sequence_s) / trial.truth.period_s - 1 for trial in trials]
    assert (min(errors), max(errors)) == pytest.approx((-0.1, 0.1), abs=0.01)


def film_condition(**levels):
    (trial,) = list_factor_trials("validation", 1, Condition(**levels))
    return Footage(trial.lamp, trial.sea, trial.seed, trial.seconds)


def test_each_level_changes_only_its_own_factor():
    def describe(footage):
        lamp = footage.spots[:, 0]
        peak = lamp[:, 2:].max()
        return {
            "lamp_radius_px": len(footage.profile),
            "lamp_peak": round(peak, 6),
            "swell": round(np.ptp(lamp[:, 0]), 6),
            "neighbour_count": footage.spots.shape[1],
            "crf": footage.crf,
            "period_error": tuple(lamp[:, 2:].max(1) > peak / 2),
        }

    reference = describe(film_condition())
    for factor, levels in params("factors.levels").items():
        for level in levels:
            actual = describe(film_condition(**{factor: level}))
            assert [name for name in reference if actual[name] != reference[name]] == [factor]

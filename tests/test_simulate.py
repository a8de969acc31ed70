import random

import cv2
import numpy as np
import pytest

from buoylight.characters.notation import parse
from buoylight.characters.schedule import lit_at
from buoylight.errors import InputError
from buoylight.simulate.backgrounds import background, photographs
from buoylight.simulate.lamp import Lamp, lit_share
from buoylight.simulate.recipes import Spread, draw_recipe
from buoylight.simulate.sea import CALM, ROUGH, Footage


def test_recipes_keep_to_the_papers_ranges(vocabulary):
    rng = random.Random(0)
    recipes = [draw_recipe(rng, vocabulary, 2, 0, "test", Spread()) for _ in range(500)]  # Fl.R.5s (0.5+4.5)
    for values, low, high in (
        ([sum(r.sequence_s) for r in recipes], 4.5, 5.5),
        ([r.sequence_s[0] for r in recipes], 0.4, 0.6),
        ([r.noise_variance for r in recipes], 1, 12),
    ):
        assert (min(values), max(values)) == pytest.approx((low, high), abs=0.02 * (high - low))


def test_a_clip_is_two_images_plus_noise(recipe_of):
    recipe = recipe_of("Iso.G.4s")
    clip, clean = recipe.clip(), recipe.images()[recipe.lit().astype(int)]
    assert clip.shape == (750, 32, 32, 3)
    noise = (clip - clean)[(clean > 20) & (clean < 235)]
    assert noise.mean() == pytest.approx(0, abs=0.05)
    assert noise.var() == pytest.approx(recipe.noise_variance + 1 / 12, rel=0.02)
    assert np.array_equal(clip, recipe.clip())


def test_splits_share_no_pixel_of_a_photograph(tmp_path):
    ramp = np.broadcast_to(np.arange(256, dtype=np.uint8)[None, :, None], (448, 256, 3))
    cv2.imencode(".png", ramp)[1].tofile(tmp_path / "Øresund.PNG")
    (photo,) = photographs(tmp_path)
    train, tune, test = (background(photo, split) for split in ("train", "tune", "test"))
    assert train.max() < tune.min() and tune.max() < test.min()


def test_a_bad_photograph_is_named(tmp_path):
    (tmp_path / "empty.jpg").touch()
    with pytest.raises(InputError, match="empty.jpg"):
        background(photographs(tmp_path)[0], "train")


def test_the_shutter_integral_matches_sampling():
    sequence_s, opens_s = np.array([0.3, 0.5, 0.1, 1.1]), np.linspace(0, 7, 90)
    sampled = lit_at(sequence_s, opens_s[:, None] + np.linspace(0, 0.2, 2000)).mean(1)
    assert lit_share(sequence_s, opens_s, 0.2) == pytest.approx(sampled, abs=0.002)


@pytest.mark.parametrize("sea", [CALM, ROUGH])
def test_footage_repeats_for_one_seed(sea):
    first, second = ([frame for _, frame in Footage(Lamp.showing(parse("Q.G")), sea, 3, 2)] for _ in range(2))
    assert np.array_equal(first, second)
    assert not np.array_equal(first[0], first[-1])

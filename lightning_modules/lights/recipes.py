"""The recipes of the generated clips. Each split has its own seeds and backgrounds."""

import itertools
import random
from collections.abc import Iterator

from buoylight.characters.vocabulary import Vocabulary
from buoylight.simulate.backgrounds import background, photographs
from buoylight.simulate.generator import Recipe
from buoylight.simulate.recipes import Spread, draw_recipe
from lightning_modules import paths
from lightning_modules.params import params

SPLITS = ("train", "tune", "validation", "test")
_WATERFRONTS_PER_SPLIT = 1_000_000


def _draw_recipes(split: str, spread: Spread) -> Iterator[Recipe]:
    vocabulary = Vocabulary(**params("vocabulary"))
    photograph_share = params("generate.photograph_share")
    settings = params(f"generate.{split}")
    photograph_region = "tune" if split == "validation" else split
    photos = photographs(paths.BACKGROUNDS)
    for photo in photos:
        background(photo, photograph_region)  # a bad picture stops the run here, and not in the middle of training
    class_count = len(vocabulary.characters)
    rng = random.Random(settings["seed"])
    for index in range(settings["clips"]):
        source: int | str = SPLITS.index(split) * _WATERFRONTS_PER_SPLIT + rng.randrange(settings["waterfronts"])
        if photos and rng.random() < photograph_share:
            source = rng.choice(photos)
        yield draw_recipe(rng, vocabulary, index % class_count, source, photograph_region, spread)


def get_recipes(split: str, count: int | None = None, spread_key: str = "spread") -> list[Recipe]:
    """The first `count` recipes of one of the `SPLITS`, or all of them. `spread_key` is under `generate`."""
    spread = Spread(**params(f"generate.{spread_key}"))
    return list(itertools.islice(_draw_recipes(split, spread), count))

"""Clips to look at in the notebooks, made without any stage having run."""

import random
from collections.abc import Iterable

from buoylight.characters.vocabulary import Vocabulary
from buoylight.simulate.generator import Recipe
from buoylight.simulate.recipes import Spread, draw_recipe
from lightning_modules.params import params

_FIRST_WATERFRONT = 5_000_000  # not among those of any split


def generated_examples(labels: Iterable[int]) -> list[Recipe]:
    """One recipe for each class number."""
    vocabulary, spread = Vocabulary(**params("vocabulary")), Spread(**params("generate")["spread"])
    classes = len(vocabulary.characters)
    return [
        draw_recipe(random.Random(n), vocabulary, n % classes, _FIRST_WATERFRONT + n, "test", spread) for n in labels
    ]

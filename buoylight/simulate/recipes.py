"""Draw the generator's recipes. Only `random.Random` and rounded numbers are used, so all machines agree."""

import colorsys
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from buoylight.characters.timing import vary_timing
from buoylight.characters.vocabulary import Vocabulary
from buoylight.simulate.generator import SIDE, Disc, Recipe

# Ranges of hue (degrees) and saturation in which cameras render each signal colour.
LAMP_COLOURS = {
    "R": ((-15, 12), (0.65, 1.0)),
    "G": ((115, 165), (0.55, 1.0)),
    "W": ((20, 240), (0.0, 0.12)),
    "Y": ((40, 55), (0.6, 1.0)),
    "Bu": ((210, 235), (0.65, 1.0)),
}
_STEADY_LAMP_COLOURS = "WWYYRG"


@dataclass(frozen=True)
class Spread:
    """How far clips differ from each other. The paper gives `period`, `flash` and `noise_variance`.

    The other defaults give large opaque discs. `generate.spread` in params.yaml widens them for training.
    """

    period: float = 0.1
    flash: float = 0.2
    noise_variance: Sequence[float] = (1, 12)
    radius_px: Sequence[float] = (1.5, 7)
    radius_exponent: float = 1  # above 1, small lamps are more common than large ones
    blur_px: Sequence[float] = (0.5, 1.7)
    saturation_factor: float = 1  # scales the lowest saturation of each colour
    peak: Sequence[float] | None = None  # see `Disc`; drawn uniformly in its logarithm
    exposure: Sequence[float] = (0.5, 1.5)  # of the background
    max_steady_lamps: int = 0
    max_background_blur_px: float = 0


def _draw_uniform(rng: random.Random, low: float, high: float) -> float:
    return round(rng.uniform(low, high), 3)


def _draw_rgb(rng: random.Random, colour: str, spread: Spread) -> list[int]:
    hues, (min_saturation, max_saturation) = LAMP_COLOURS[colour]
    hue = _draw_uniform(rng, *hues) / 360 % 1
    saturation = _draw_uniform(rng, spread.saturation_factor * min_saturation, max_saturation)
    return [round(255 * channel) for channel in colorsys.hsv_to_rgb(hue, saturation, _draw_uniform(rng, 0.7, 1))]


def _draw_disc(rng: random.Random, rgb: list[int], spread: Spread) -> Disc:
    x, y = (_draw_uniform(rng, 3, SIDE - 4) for _ in range(2))
    min_radius_px, max_radius_px = spread.radius_px
    radius_px = min_radius_px + (max_radius_px - min_radius_px) * rng.random() ** spread.radius_exponent
    blur_px = _draw_uniform(rng, *spread.blur_px)
    peak = round(math.exp(rng.uniform(*map(math.log, spread.peak))), 3) if spread.peak else None
    return Disc(x, y, round(radius_px, 3), blur_px, rgb, peak)


def _draw_steady_lamps(rng: random.Random, lamp: Disc, spread: Spread) -> Iterator[Disc]:
    """They pass the same lens as `lamp`, and so have its size. None overlaps it."""
    for _ in range(rng.randint(0, spread.max_steady_lamps)):
        other = _draw_disc(rng, _draw_rgb(rng, rng.choice(_STEADY_LAMP_COLOURS), spread), spread)
        if math.hypot(other.x - lamp.x, other.y - lamp.y) > 2 * (lamp.radius_px + lamp.blur_px):
            yield replace(other, radius_px=lamp.radius_px, blur_px=lamp.blur_px)


def draw_recipe(
    rng: random.Random, vocabulary: Vocabulary, label: int, background: int | str, split: str, spread: Spread
) -> Recipe:
    """One clip of class `label`, counted through the colours of each pattern."""
    uniform = partial(_draw_uniform, rng)
    pattern, colour = divmod(label, len(vocabulary.colours))
    nominal_s = rng.choice(vocabulary.timings[pattern]).sequence_s
    sequence_s = vary_timing(nominal_s, 1 + spread.period * uniform(-1, 1), 1 + spread.flash * uniform(-1, 1))
    rgb = _draw_rgb(rng, vocabulary.colours[colour], spread)
    exposure = uniform(*spread.exposure)
    recipe = Recipe(
        seed=rng.getrandbits(31),
        split=split,
        pattern=pattern,
        colour=colour,
        sequence_s=sequence_s,
        start_s=uniform(0, round(sum(sequence_s), 3)),
        background=background,
        patch=[uniform(0, 1), uniform(0, 1), rng.randint(20, 80)],
        gains=[round(exposure * uniform(0.8, 1.2), 3) for _ in range(3)],
        lamp=_draw_disc(rng, rgb, spread),
        noise_variance=uniform(*spread.noise_variance),
    )
    background_rng = random.Random(recipe.seed)
    return replace(
        recipe,
        steady_lamps=tuple(_draw_steady_lamps(background_rng, recipe.lamp, spread)),
        background_blur_px=_draw_uniform(background_rng, 0, spread.max_background_blur_px),
    )

"""Simulated recordings like those that Section III-A describes: a stand-in for them, and a one-factor ablation.

The authors' 44 recordings are private. Nothing is trained or tuned on these clips.
"""

import itertools
import random
from dataclasses import replace
from typing import NamedTuple

from buoylight.characters.timing import vary_timing
from buoylight.characters.vocabulary import Vocabulary
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.sea import CALM, Sea
from lightning_modules.lights.sea_trials import Trial
from lightning_modules.lights.seeds import FIRST_SEED
from lightning_modules.params import params

RECORDED_PATTERNS = ("Fl.3s", "Fl.5s", "Fl(2).5s", "Fl(3).10s", "Q", "Iso.3s")
_DURATION_S = 30
_SEED_OFFSETS = {"stand_in": 600_000, "factors": 700_000}  # above those of the sets at sea

# The paper's timing errors: the period is up to 10% off, and the flashes up to 20%.
_MAX_PERIOD_ERROR = 0.1
_MAX_FLASH_ERROR = 0.2
_FROM_SHIP = replace(CALM, defocus_share=0.6)
_CAMERAS = {"land": replace(_FROM_SHIP, swell=(0, 0), shake_px=(0, 0.1)), "ship": _FROM_SHIP}


class Condition(NamedTuple):
    """The six factors of the ablation. The defaults are the reference, which is easy in each."""

    lamp_radius_px: float = 4  # in a frame of 64 pixels, and so twice what the paper's methods see
    lamp_peak: float = 1  # linear brightness; 1 fills the sensor
    swell: float = 0  # as a fraction of the frame's side
    neighbour_count: int = 0
    crf: int = 12  # of H.264
    period_error: float = 0  # every period is this fraction too long or too short

    def create_sea(self) -> Sea:
        def fix(value: float) -> tuple[float, float]:
            return value, value

        return Sea(
            side_px=(64, 64),
            blur_px=fix(1),
            defocus_share=1,
            defocus_px=fix(self.lamp_radius_px),
            power=fix(self.lamp_peak * (1 + self.lamp_radius_px / 2)),  # defocus dims the lamp by this factor
            swell=fix(self.swell),
            neighbours=fix(self.neighbour_count),
            crf=fix(self.crf),
            noise=fix(2),
            bob_px=fix(0),
            shake_px=fix(0),
            twinkle=fix(0),
            exposure_swing=fix(0),
            dropped=fix(0),
        )


def _create_trial(
    set_name: str, split: str, index: int, vocabulary: Vocabulary, sea: Sea, period_error: float | None = None
) -> Trial:
    """The recorded classes take turns. Without `period_error`, the timing has the paper's random errors."""
    patterns = [index for index, name in enumerate(vocabulary.patterns) if name in RECORDED_PATTERNS]
    classes = list(itertools.product(range(len(vocabulary.colours)), patterns or range(len(vocabulary.patterns))))
    colour, pattern = classes[index % len(classes)]
    seed = FIRST_SEED[split] + _SEED_OFFSETS[set_name] + index
    rng = random.Random(seed)
    nominal_s = rng.choice(vocabulary.timings[pattern]).sequence_s
    if period_error is None:
        period_factor = 1 + _MAX_PERIOD_ERROR * rng.uniform(-1, 1)
        flash_factor = 1 + _MAX_FLASH_ERROR * rng.uniform(-1, 1)
    else:
        period_factor = flash_factor = 1 + period_error * rng.choice([-1, 1])
    truth = vocabulary.character(pattern, colour)
    lamp = Lamp(tuple(vary_timing(nominal_s, period_factor, flash_factor)), truth.colours)
    return Trial(set_name, seed, truth, lamp, sea, _DURATION_S, among=tuple(vocabulary.timed_characters))


def list_stand_in_trials(split: str, count: int) -> list[Trial]:
    """Rounds of all classes are filmed from land and from a ship in turn. `family` names the camera."""
    vocabulary = Vocabulary(**params("vocabulary"))
    round_size = len(RECORDED_PATTERNS) * len(vocabulary.colours)
    cameras = [list(_CAMERAS)[index // round_size % len(_CAMERAS)] for index in range(count)]
    return [
        replace(_create_trial("stand_in", split, index, vocabulary, _CAMERAS[camera]), family=camera)
        for index, camera in enumerate(cameras)
    ]


def list_factor_trials(split: str, count: int, condition: Condition) -> list[Trial]:
    """Every `condition` has the same lights on the same shores, so that outcomes can be compared in pairs."""
    vocabulary = Vocabulary(**params("vocabulary"))
    sea = condition.create_sea()
    return [_create_trial("factors", split, index, vocabulary, sea, condition.period_error) for index in range(count)]

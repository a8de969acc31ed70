"""What a navigation light emits in each frame, and how much of it reaches the camera."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from buoylight.characters.character import Character
from buoylight.characters.notation import parse
from buoylight.simulate.lamp import Lamp, lit_share, signal_rgb
from buoylight.simulate.sea import Range, Sea
from buoylight.simulate.smooth_noise import SmoothNoise

BEAM_AZIMUTHS_RAD = np.linspace(0, math.tau, 120, endpoint=False)  # 0 points at the camera
_BEAM_RAMP_FRACTION = 0.8  # of the shortest flash or eclipse
_LANTERN_GLOW = (0.005, 0.03)  # of the beam's peak
_SECTOR_BLEND_S = 1.0
_TWINKLE_PERIODS_S = (0.2, 2.0)
_WAVE_PERIODS_S = (3.0, 9.0)
_WAVE_CLEARANCES = (0.65, 0.95)  # the wave height, in the units of SmoothNoise, that hides the lamp
_WAVE_EDGE_SLOPE = 12.0
_LED_FREQUENCIES_HZ = (90.0, 400.0)
_LED_DUTY_CYCLES = (0.3, 0.8)
_LED_EXPOSURE_CYCLES = (0.8, 2.5)


def draw_characters(labels: Sequence[str], count: int, rng: np.random.Generator) -> list[Character]:
    """A label repeats only once all of `labels` have been drawn."""
    return [parse(labels[index]) for index in np.resize(rng.permutation(len(labels)), count).tolist()]


def draw_log_uniform(bounds: Range, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.exp(rng.uniform(math.log(bounds[0]), math.log(bounds[1]), count))


class RotatingOptic:
    """A lighthouse whose optic turns once in each period. Its flashes ramp, and its lantern glows between them."""

    def __init__(self, character: Character, times_s: np.ndarray, rng: np.random.Generator) -> None:
        lamp = Lamp.showing(character)
        self._turn_times_s = np.linspace(0, sum(lamp.sequence_s), len(BEAM_AZIMUTHS_RAD) + 1)
        glow = max(lamp.floor, rng.uniform(*_LANTERN_GLOW))
        ramp_s = _BEAM_RAMP_FRACTION * min(lamp.sequence_s)  # a beam of finite width acts as a long exposure
        rgbs = replace(lamp, floor=glow).light(np.r_[times_s, self._turn_times_s], ramp_s, rng)
        self.rgbs = rgbs[: len(times_s)]
        self._turn_rgbs = rgbs[len(times_s) :] - rgbs.min(0)

    def compute_beam_rgbs(self, time_s: float) -> np.ndarray:
        """The emission toward each of `BEAM_AZIMUTHS_RAD`, without the lantern's glow: (azimuths, 3)."""
        times_s = (time_s + self._turn_times_s[:-1]) % self._turn_times_s[-1]
        return np.stack([np.interp(times_s, self._turn_times_s, channel) for channel in self._turn_rgbs.T], 1)


def blend_colour(rgbs: np.ndarray, elapsed_s: np.ndarray, colour: str, rng: np.random.Generator) -> np.ndarray:
    """`rgbs` as seen across a sector boundary. `elapsed_s` is each frame's time since the crossing."""
    weights = (0.5 + elapsed_s / _SECTOR_BLEND_S).clip(0, 1)[:, None]
    return (1 - weights) * rgbs + weights * rgbs.max(1, keepdims=True) * signal_rgb(colour, rng)


class Propagation(NamedTuple):
    """For each frame, the factor on a lamp's emission, and whether a wave hides the lamp."""

    gains: np.ndarray
    is_hidden: np.ndarray


def draw_propagation(sea: Sea, times_s: np.ndarray, rng: np.random.Generator) -> Propagation:
    """Scintillation, the aliasing of a pulsed LED, and occlusion by waves. The shares in `sea` apply to each lamp."""
    scintillation = SmoothNoise(rng, _TWINKLE_PERIODS_S).sample(times_s) + rng.normal(0, 0.5, len(times_s))
    gains = np.exp(rng.uniform(*sea.twinkle) * scintillation)
    if rng.random() < sea.flicker_share:
        cycle_s = 1 / rng.uniform(*_LED_FREQUENCIES_HZ)
        duty_cycle = rng.uniform(*_LED_DUTY_CYCLES)
        exposure_s = cycle_s * rng.uniform(*_LED_EXPOSURE_CYCLES)
        gains *= lit_share(cycle_s * np.array([duty_cycle, 1 - duty_cycle]), times_s, exposure_s) / duty_cycle
    visibility = np.ones(len(times_s))
    if rng.random() < sea.waves_share:
        clearance = rng.uniform(*_WAVE_CLEARANCES) - SmoothNoise(rng, _WAVE_PERIODS_S).sample(times_s)
        visibility = (_WAVE_EDGE_SLOPE * clearance).clip(0, 1)
    return Propagation(gains * visibility, visibility == 0)

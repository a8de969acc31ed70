"""What a lantern sends out, as a camera's shutter gathers it."""

import colorsys
from dataclasses import dataclass

import numpy as np

from buoylight.characters.character import Character
from buoylight.characters.schedule import phase_at
from buoylight.characters.timing import with_timing
from buoylight.simulate.waterfront import GAMMA

# Hue in degrees and saturation of each signal colour, as cameras with various white balances record it.
_SIGNALS = {
    "R": ((-12, 10), (0.62, 0.92)),
    "G": ((125, 165), (0.5, 0.88)),
    "W": ((20, 50), (-0.12, 0.2)),
    "Y": ((38, 54), (0.58, 0.9)),
    "Bu": ((210, 235), (0.55, 0.9)),
}


def signal_rgb(colour: str, rng: np.random.Generator) -> np.ndarray:
    """Linear RGB, with the largest channel at 1. A negative saturation gives the opposite hue: a cold white."""
    hue, saturation = (rng.uniform(*bounds) for bounds in _SIGNALS[colour])
    rgb = np.array(colorsys.hsv_to_rgb(hue / 360 % 1, saturation, 1)) ** GAMMA
    return rgb / rgb.max()


def lit_share(sequence_s: np.ndarray, opens_s: np.ndarray, shutter_s: float) -> np.ndarray:
    """The share of each exposure for which a repeating sequence (lit, dark, ...) is lit."""
    edges_s = np.append(0, np.cumsum(sequence_s))
    lit_so_far_s = np.append(0, np.cumsum(sequence_s * (np.arange(len(sequence_s)) % 2 == 0)))

    def lit_until(times_s: np.ndarray) -> np.ndarray:
        periods, within_s = np.divmod(times_s, edges_s[-1])
        return periods * lit_so_far_s[-1] + np.interp(within_s, edges_s, lit_so_far_s)

    return (lit_until(opens_s + shutter_s) - lit_until(opens_s)) / shutter_s


@dataclass(frozen=True)
class Lamp:
    """Flashes take the `colours` in turn, in equal runs. `floor` is the brightness between flashes."""

    sequence_s: tuple[float, ...]
    colours: tuple[str, ...]
    floor: float = 0.0

    @classmethod
    def showing(cls, character: Character) -> Lamp:
        """A sector light shows the first of its colours."""
        colours = character.colours if character.alternating else character.colours[:1]
        floor = {"F": 1.0, "FFl": 0.15}.get(character.kind, 0.0)
        turn_s = (character.period_s or 2) / len(colours) / 2
        return cls(with_timing(character).sequence_s or (turn_s, turn_s) * len(colours), colours, floor)

    @classmethod
    def erratic(cls, rng: np.random.Generator) -> Lamp:
        """No navigation light: it blinks at random."""
        sequence_s = 0.1 + rng.gamma(rng.uniform(1, 3), size=(400, 2))
        sequence_s *= rng.uniform([0.3, 0.7], [2, 4]) / sequence_s.mean(0)
        return cls(tuple(sequence_s.ravel()), (str(rng.choice(list(_SIGNALS))),))

    def light(self, opens_s: np.ndarray, shutter_s: float, rng: np.random.Generator) -> np.ndarray:
        """Linear RGB in each exposure, from a random point in the sequence: (frames, 3)."""
        times_s = opens_s + rng.uniform(0, sum(self.sequence_s))
        level = self.floor + (1 - self.floor) * lit_share(np.array(self.sequence_s), times_s, shutter_s)
        turn = phase_at(self.sequence_s, times_s + shutter_s) * len(self.colours) // len(self.sequence_s)
        return level[:, None] * np.array([signal_rgb(colour, rng) for colour in self.colours])[turn]

"""Name a measured rhythm. The bounds lie between the common real values, so that an error does not flip a name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from buoylight.characters.character import Character
from buoylight.characters.timing import with_timing

TIMED_KINDS = ("UQ", "VQ", "Q", "Fl", "LFl", "Iso", "Oc")
_INTERRUPTED_FLASHES = 10  # a quick train of so many is interrupted quick, not a group


def timed_kind(sequence_s: np.ndarray) -> int:
    """The index in TIMED_KINDS of a single flash, or a group of like flashes. Numba compiles this too."""
    flash_s, beat_s = sequence_s[0], sequence_s[0] + sequence_s[1]
    if len(sequence_s) == 2 and beat_s > 1.3 and flash_s >= 0.42 * beat_s:
        return 5 if flash_s <= 0.58 * beat_s else 6
    if flash_s >= 1.72:
        return 4
    return 0 if beat_s <= 0.375 else 1 if beat_s <= 0.75 else 2 if beat_s <= 1.3 else 3


def nominal_period_s(measured_s: float) -> float:
    """The round number that a list of lights would give."""
    for step_s, tolerance in ((5, 0.03), (1, 0.025), (0.5, 0.025)):
        if abs((rounded_s := round(measured_s / step_s) * step_s) - measured_s) <= tolerance * measured_s:
            return float(rounded_s)
    return round(measured_s, 1 if measured_s > 0.75 else 2)


class Shape(NamedTuple):
    """The part of a rhythm that is a matter of counting, and not of timing."""

    group: tuple[int, ...]
    letters: str = ""
    long_flash: bool = False
    occulting: bool = False

    @property
    def is_plain(self) -> bool:
        return not (self.letters or self.occulting)

    def named(self, sequence_s: Sequence[float]) -> Character:
        """The character, without a colour, of this shape with this timing."""
        period_s = nominal_period_s(sum(sequence_s))
        if not self.is_plain:
            return Character("Mo" if self.letters else "Oc", self.group, (), period_s, letters=self.letters)
        kind = TIMED_KINDS[timed_kind(np.array(sequence_s))]
        if kind.endswith("Q") and self.group[0] >= _INTERRUPTED_FLASHES:
            return Character(f"I{kind}", (), (), period_s)
        return Character(kind, self.group, (), period_s, long_flash=self.long_flash)


def shape_of(character: Character) -> Shape:
    if character.letters:
        return Shape((), character.letters)
    group = character.group or (len(with_timing(character).sequence_s) // 2,)
    return Shape(group, "", character.long_flash, character.kind == "Oc" and group != (1,))

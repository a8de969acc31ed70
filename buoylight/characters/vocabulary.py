"""The closed set of patterns and colours that the paper's methods choose from."""

from collections.abc import Iterable
from dataclasses import replace

from buoylight.characters.character import COLOURS, Character
from buoylight.characters.notation import parse
from buoylight.errors import InputError


class Vocabulary:
    """Patterns times colours. A pattern that is listed several times has several timings."""

    def __init__(self, patterns: Iterable[str], colours: Iterable[str]) -> None:
        self.colours = list(colours)
        if not set(self.colours) <= COLOURS.keys():
            raise InputError(f"the colours {self.colours} must be among {', '.join(COLOURS)}")
        timings: dict[str, list[Character]] = {}
        for character in map(parse, patterns):
            if not character.sequence_s:
                raise InputError(f"the pattern {character.pattern} needs its sequence, as in Fl.5s (0.5+4.5)")
            timings.setdefault(character.pattern, []).append(character)
        self.patterns = list(timings)
        self.timings = list(timings.values())
        self.periods_s = [sum(variants[0].sequence_s) for variants in self.timings]
        self.sizes = {"patterns": len(self.patterns), "colours": len(self.colours)}

    def character(self, pattern: int, colour: int) -> Character:
        """The label of one class, without a sequence."""
        return replace(self.timings[pattern][0], colours=(self.colours[colour],), sequence_s=())

    @property
    def characters(self) -> list[Character]:
        return [self.character(p, c) for p in range(len(self.patterns)) for c in range(len(self.colours))]

    @property
    def timed_characters(self) -> list[Character]:
        """Each class with each of its sequences."""
        return [replace(t, colours=(colour,)) for timings in self.timings for t in timings for colour in self.colours]

    def numbers(self, character: Character) -> tuple[int, int]:
        """The pattern and the colour of a class."""
        return self.patterns.index(character.pattern), self.colours.index(character.colour)

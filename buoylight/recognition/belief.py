"""Combine a rhythm and a colouring into a character."""

from dataclasses import replace
from typing import NamedTuple

from buoylight.characters.character import Character
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.classifier import COLOURS
from buoylight.recognition.colouring import Colouring, ListedColourings
from buoylight.recognition.rhythm.filter import Rhythm

_KINDS_WITH_FIXED_LIGHT = ("FFl", "FLFl")


class Belief(NamedTuple):
    character: Character
    is_listed: bool  # among the candidates, or allowed beside them
    probability: float
    sequence_s: tuple[float, ...]


def list_colourings(group: list[Character]) -> ListedColourings:
    colours = frozenset(colour for candidate in group for colour in candidate.colours)
    return ListedColourings(colours, frozenset(candidate.kind in _KINDS_WITH_FIXED_LIGHT for candidate in group))


def _apply_colouring(pattern: Character, colouring: Colouring) -> Character:
    if colouring.second_colour:
        colours = tuple(sorted((colouring.colours[0], colouring.second_colour), key=COLOURS.index))
        return Character("F", (), colours, pattern.period_s, alternating=True)
    kind = pattern.kind
    if colouring.has_fixed_light:
        kind = "FFl"
    elif colouring.colours == ("Bu", "Y") and not pattern.group:  # the emergency wreck buoy, whatever its timing
        kind = "Fl"
    colour_count = max(len(colouring.colours), 1)
    return replace(
        pattern,
        kind=kind,
        colours=colouring.colours,
        period_s=(pattern.period_s or 0) * colour_count,
        alternating=colour_count > 1,
        letters=pattern.letters if kind == "Mo" else "",
    )


def _is_shown_by(candidate: Character, seen: Character) -> bool:
    """A sector light shows one of its colours."""
    if (candidate.kind in _KINDS_WITH_FIXED_LIGHT, candidate.alternating) != (seen.kind == "FFl", seen.alternating):
        return False
    if seen.alternating:
        return set(seen.colours) == set(candidate.colours)
    return set(seen.colours) <= set(candidate.colours)


def create_belief(rhythm: Rhythm, colouring: Colouring, candidates: Candidates) -> Belief:
    """A character that matches a candidate takes that candidate's label."""
    character = _apply_colouring(rhythm.character, colouring)
    match = next((each for each in candidates.find_group(rhythm) if _is_shown_by(each, character)), None)
    if match:
        character = replace(match, colours=match.colours if match.alternating else character.colours, sequence_s=())
    is_listed = match is not None or candidates.prior_knowledge == "nothing"
    sequence_s = rhythm.sequence_s * max(len(colouring.colours), 1)
    return Belief(character, is_listed, rhythm.probability * colouring.probability, sequence_s)

"""The labels that the simulators can show."""

from buoylight.characters.character import Character
from buoylight.characters.notation import parse
from buoylight.characters.timing import with_timing
from buoylight.errors import InputError
from buoylight.simulate.recipes import LAMP_COLOURS


def parse_simulated_label(label: str) -> Character:
    """The character of `label` with its timing. Raises `InputError` if no simulated lamp can show it."""
    character = with_timing(parse(label))
    if character.kind == "FLFl" or not set(character.colours) <= LAMP_COLOURS.keys():
        raise InputError(f"{character.label} cannot be simulated")
    return character

"""Parse the timing that a chart gives for a light, and check it against the light's label."""

import re
from dataclasses import replace

from buoylight.characters.character import COMPOSITE_KINDS, Character
from buoylight.characters.naming import shape_of
from buoylight.characters.timing import MORSE
from buoylight.errors import InputError

_STEP = re.compile(r"(\()? ?(\d+(?:\.\d+)?) ?(?(1)\))")
_UNCOUNTED_KINDS = ("IQ", "IVQ", "IUQ", "FFl", "FLFl", "Dir", *COMPOSITE_KINDS)
_LIT_FRACTION_BOUNDS = {"Iso": (0.42, 0.58), "Oc": (0.45, 1), "Fl": (0, 0.55), "LFl": (0, 0.55)}
MAX_SEQUENCE_LENGTH = 2000


def _parse_sequence(text: str) -> tuple[float, ...]:
    """Lit and dark seconds, starting lit. Empty if `text` does not alternate between the two."""
    text = re.sub(r"^\((.*\))\)$", r"\1", text.strip())
    steps = [(bool(bracket), float(seconds)) for bracket, seconds in _STEP.findall(text)]
    if not any(is_dark for is_dark, _ in steps):
        steps = [(index % 2 == 1, seconds) for index, (_, seconds) in enumerate(steps)]
    if steps and steps[0][0]:
        steps = steps[1:] + steps[:1]
    alternates = len(steps) % 2 == 0 and all(is_dark == (index % 2 == 1) for index, (is_dark, _) in enumerate(steps))
    return tuple(seconds for _, seconds in steps) if alternates and not _STEP.sub("", text).strip("+, s") else ()


def _count_flashes(character: Character) -> int:
    if character.letters:
        return sum(len(MORSE[letter]) for letter in character.letters)
    group_count = sum(character.group or (1,))
    return group_count + 1 if character.long_flash else group_count


def _find_contradiction(timed: Character) -> str | None:
    """Lists name a timing more freely than the reader does, so only what cannot be both is a contradiction."""
    sequence_s = timed.sequence_s
    flash_count = len(sequence_s) // 2
    is_counted = not (timed.alternating or timed.kind in _UNCOUNTED_KINDS)
    if is_counted and (timed.kind == "F" or flash_count != _count_flashes(timed)):
        return f"it has {flash_count} flashes"
    lit_fraction = sum(sequence_s[::2]) / sum(sequence_s)
    min_fraction, max_fraction = _LIT_FRACTION_BOUNDS.get(timed.kind, (0, 1))
    if not min_fraction <= lit_fraction <= max_fraction and not (timed.kind == "Oc" and timed.group):
        return f"it is lit for {lit_fraction:.0%} of the time"
    if timed.is_continuous_quick and shape_of(timed).named(sequence_s).kind not in ("Q", "VQ", "UQ"):
        return "it is too slow"
    return None


def apply_sequence(character: Character, text: str) -> tuple[Character, str]:
    """`character` with the timing of `text`, and a note. If the two contradict each other, neither timing is kept."""
    if len(text) > MAX_SEQUENCE_LENGTH:
        raise InputError(f"the sequence is longer than the limit of {MAX_SEQUENCE_LENGTH} characters")
    if character.sequence_s:
        sequence_s = character.sequence_s
        text = "+".join(map(str, sequence_s))
    elif not text.strip():
        return character, ""
    elif not (sequence_s := _parse_sequence(text)):
        return character, f"the sequence {text!r} cannot be read"
    try:
        period_s = None if character.is_continuous_quick else character.period_s
        timed = replace(character, sequence_s=sequence_s, period_s=period_s)
        cause = _find_contradiction(timed)
    except InputError as error:
        cause = str(error)
    if cause is None:
        return timed, ""
    note = f"the sequence {text} contradicts {character.label}: {cause}"
    return replace(character, period_s=None, sequence_s=()), note

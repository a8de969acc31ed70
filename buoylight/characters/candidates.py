"""A list of the lights that may be in view: one label a line, with or without its sequence."""

from pathlib import Path

from buoylight.characters.character import Character
from buoylight.characters.notation import parse
from buoylight.characters.timing import with_timing
from buoylight.errors import InputError
from buoylight.io.tables import read_text

MAX_CANDIDATES = 1000


def read_candidates(path: Path) -> list[Character]:
    """Empty lines, and anything after a `#`, are passed over."""
    candidates = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if label := line.partition("#")[0].strip(' \t\xa0",;'):
            try:
                character = parse(label)
                with_timing(character)  # refuses a label that has no period
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
            candidates.append(character)
        if len(candidates) > MAX_CANDIDATES:
            raise InputError(f"{path}: more than the limit of {MAX_CANDIDATES} labels")
    if not candidates:
        raise InputError(f"{path}: holds no label")
    return candidates

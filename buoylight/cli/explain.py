"""`buoylight explain`."""

import sys
from argparse import Namespace
from typing import Any

import numpy as np

from buoylight.characters.character import COLOURS, Character
from buoylight.characters.notation import parse
from buoylight.characters.schedule import lit_at
from buoylight.characters.timing import with_timing
from buoylight.cli.output import print_error, print_json, print_table
from buoylight.errors import InputError
from buoylight.methods.protocol import character_fields

_WIDTH = 60


def _strip(character: Character) -> str:
    """One period, in blocks. A cell is lit if any of its time is, so that no short flash is lost."""
    full, low, dark = "█▄·" if str(sys.stdout.encoding).lower() == "utf-8" else "#=."
    if not character.sequence_s:
        return full * _WIDTH
    times_s = (np.arange(20 * _WIDTH) + 0.5) * sum(character.sequence_s) / (20 * _WIDTH)
    cells = lit_at(character.sequence_s, times_s).reshape(_WIDTH, -1).max(1)
    return "".join(full if lit else low if character.kind in ("FFl", "FLFl", "FIso") else dark for lit in cells)


def _rows(character: Character, record: dict[str, Any]) -> list[list[str]]:
    joint = " then " if character.alternating else ", "
    rows = [["Light", character.label], ["Colour", joint.join(COLOURS[colour] for colour in character.colours)]]
    if character.sequence_s:
        steps = ", ".join(f"{('lit', 'dark')[i % 2]} {seconds:g}" for i, seconds in enumerate(character.sequence_s))
        rows.append(["Seconds", steps + " (usual; lanterns vary)" * (not record["sequence_given"])])
    if character.sequence_s or character.kind == "F":
        rows.append(["One period", _strip(character)])
    return [*rows, ["Meaning", record["meaning"]], ["", ""]]


def main(options: Namespace) -> int:
    failed = False
    for label in options.labels:
        record: dict[str, Any] = {"source": label, "kind": "light"}
        try:
            given = parse(label)
        except InputError as error:
            print_error(str(error))
            failed = True
            if options.json:
                print_json(record | {"status": "error", "reason": str(error)})
            continue
        character = with_timing(given) if given.period_s and given.kind != "Dir" else given
        record |= character_fields(character, options.region)
        record |= {"sequence_s": character.sequence_s or None, "sequence_given": bool(given.sequence_s)}
        if options.json:
            print_json(record)
        else:
            print_table(_rows(character, record))
    return int(failed)

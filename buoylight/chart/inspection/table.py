"""The findings as a CSV table."""

import csv
from collections.abc import Sequence
from pathlib import Path

from buoylight.chart.inspection.reports import Record
from buoylight.io.outputs import atomic_write

COLUMNS = (
    *("number", "name", "finding", "reason", "charted_character", "character", "listed_period_s", "measured_period_s"),
    *("listed_sequence_s", "sequence_s", "missed_flashes", "expected_flashes", "offset_m", "lat", "lon", "time_utc"),
    *("source", "time_s", "watched_s", "vessel_lat", "vessel_lon", "distance_m", "bearing_deg"),
)
_FORMULA_PREFIXES = tuple("=+-@＝＋－＠")


def format_sequence(sequence_s: Sequence[float] | None) -> str:
    """As charts write it, with the eclipses in brackets: 0.3+(2.2)."""
    parts = (f"{round(duration_s, 2):g}" for duration_s in sequence_s or ())
    return "+".join(f"({part})" if index % 2 else part for index, part in enumerate(parts))


def _format_cell(value: object) -> object:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    if isinstance(value, list | tuple):
        return format_sequence(value)
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_PREFIXES):
        return f"'{value}"
    return value


def write_table(path: Path, records: Sequence[Record], overwrite: bool = False) -> None:
    """UTF-8 with a byte order mark, without which Excel misreads names. All text is quoted."""
    with (
        atomic_write(path, overwrite) as temporary_path,
        temporary_path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file).writerow(COLUMNS)
        csv.writer(file, quoting=csv.QUOTE_STRINGS).writerows(
            [_format_cell(record[column]) for column in COLUMNS] for record in records
        )

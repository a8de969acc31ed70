"""A chart as a CSV table."""

from collections.abc import Iterator
from pathlib import Path

from buoylight.chart.entry import Entry
from buoylight.chart.structures import classify_structure
from buoylight.errors import InputError
from buoylight.io.tables import read_table

_ALIASES = {
    "latitude": "lat",
    **dict.fromkeys(("longitude", "long", "lng"), "lon"),
    **dict.fromkeys(("characteristic", "light", "label"), "character"),
    **dict.fromkeys(("range_nm", "range_nmi", "range_km"), "range"),
    **dict.fromkeys(("llnr", "no", "list_number", "light_list_number", "reference"), "number"),
    "sector_start_deg": "sector_start",
    "sector_end_deg": "sector_end",
    "orientation_deg": "orientation",
}
_QUALIFIER_COLUMNS = ("status", "exhibition", "visibility", "category")
_BEARING_COLUMNS = ("sector_start", "sector_end", "orientation")
_OPTIONAL_COLUMNS = ("name", "number", "sequence", "range", "type", "remarks", *_BEARING_COLUMNS, *_QUALIFIER_COLUMNS)
_METRIC_UNITS = ("_km", "metres", "meters")  # the heading "Range (M)" means miles


def read_csv(path: Path, max_bytes: int) -> Iterator[Entry]:
    table = read_table(path, "lat", "lon", "character", aliases=_ALIASES, optional=_OPTIONAL_COLUMNS, limit=max_bytes)
    if table.headings.get("range", "").endswith(_METRIC_UNITS):
        raise InputError(f"{path}: the column 'range' must be in nautical miles, not {table.headings['range']!r}")
    for line_number, row in table:
        yield Entry(
            where=f"line {line_number}",
            name=row.get("name", ""),
            lat=row["lat"],
            lon=row["lon"],
            label=row["character"],
            sequence=row.get("sequence", ""),
            range_nm=row.get("range"),
            sector_start=row.get("sector_start"),
            sector_end=row.get("sector_end"),
            orientation=row.get("orientation"),
            structure=classify_structure(row.get("type", "")),
            qualifiers=[row[column] for column in _QUALIFIER_COLUMNS if column in row],
            remarks=row.get("remarks", ""),
            number=row.get("number", ""),
        )

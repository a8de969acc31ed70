"""Parse a log that is a table with a time, a position and optionally a heading or a course in each row."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from buoylight.chart.geo import Position, compute_legs, degrees, position
from buoylight.chart.navigation.records import COURSE_FIELD, HEADING_FIELD, NO_POSITION, NULL_ISLAND, LogRecords
from buoylight.chart.navigation.timeline import compute_recording_order
from buoylight.chart.navigation.times import parse_times
from buoylight.errors import InputError
from buoylight.io.tables import read_table

# Where a table has several of a column's headings, the first listed is used.
_HEADINGS = {
    "time": "time_utc utc_time utc timestamp time_stamp timestamp_utc datetime date_time datetime_utc date_time_utc "
    "gps_time unix_time epoch time_s seconds elapsed elapsed_s elapsed_time time_ms timestamp_ms epoch_ms elapsed_ms "
    "millis t date",
    "lat": "latitude lat_deg latitude_deg gps_lat gps_latitude",
    "lon": "longitude lng long lon_deg longitude_deg gps_lon gps_longitude",
    "lat_hemisphere": "n_s ns lat_dir lat_ns",
    "lon_hemisphere": "e_w ew lon_dir lon_ew",
    "heading": "true_heading heading_true heading_t hdg_t hdt heading_deg hdg heading_rad",
    "course": "cog_t course_t cog course_over_ground course_deg cog_deg bearing",
}
_ALIASES = {alias: name for name, aliases in _HEADINGS.items() for alias in aliases.split()}
_UNITS_S = {"s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "min": 60, "minutes": 60}
_MAGNETIC_HEADING = re.compile(r"_m(?:ag[a-z]*)?(?:_|$)")
_MIN_MILLISECOND_STEP = 100
_MAX_MILLISECOND_SPEED_M_S = 200.0


class _Row(NamedTuple):
    line: int
    time: str
    date: str
    position: Position
    heading: str
    course: str


def _parse_position(cells: Mapping[str, str]) -> Position:
    return position(cells["lat"] + cells.get("lat_hemisphere", ""), cells["lon"] + cells.get("lon_hemisphere", ""))


def _read_rows(path: Path, limit: int) -> tuple[list[_Row], dict[str, str]]:
    """Return the rows, with NO_POSITION where that is blank or unreadable, and each column's heading."""
    table = read_table(path, "time", "lat", "lon", aliases=_ALIASES, optional=[*_HEADINGS, "date"], limit=limit)
    rows = []
    errors = []
    valid_count = 0
    for line, cells in table:
        point = NO_POSITION
        try:
            point = _parse_position(cells)
            valid_count += 1
        except InputError as error:
            if any(character.isdigit() for character in cells["lat"]):
                errors.append(f"{path}, line {line}: {error}")
        point = NO_POSITION if point == NULL_ISLAND else point
        rows.append(
            _Row(line, cells["time"], cells.get("date", ""), point, cells.get("heading", ""), cells.get("course", ""))
        )
    if len(errors) > valid_count:
        raise InputError(errors[0])
    return rows, table.headings


def _add_headings(records: LogRecords, row: _Row, headings: Mapping[str, str]) -> None:
    for source, text in ((HEADING_FIELD, row.heading), (COURSE_FIELD, row.course)):
        if not text:
            continue
        if _MAGNETIC_HEADING.search(headings[source.name]):
            records.skipped.add(f"with a magnetic {source.name}", row.line)
            continue
        try:
            value = degrees(text.removesuffix("T"))
        except InputError:
            records.skipped.add(f"with an unreadable {source.name}", row.line)
            continue
        if source == COURSE_FIELD and value == -1:  # phones write this for an unknown course
            continue
        is_in_radians = headings[source.name].endswith(("_rad", "_radians"))
        records.add_heading(source, math.degrees(value) if is_in_radians else value)


def _check_time_unit(records: LogRecords) -> None:
    """Refuse bare numbers that are far apart as seconds, and give a possible speed as milliseconds."""
    rows = np.c_[records.times_s, np.reshape(records.positions, (-1, 2))]
    rows = rows[np.isfinite(rows[:, 1])]
    if len(rows) < 2:
        return
    step = np.quantile(np.diff(rows[:, 0]), 0.5, method="lower")
    _, distances_m = compute_legs(rows[:-1, 1:], rows[1:, 1:])
    if step >= _MIN_MILLISECOND_STEP and np.median(distances_m) <= _MAX_MILLISECOND_SPEED_M_S * step / 1000:
        raise InputError(f"times {step:g} apart may be seconds or milliseconds; name the column time_s or time_ms")


def parse_table(path: Path, limit: int) -> LogRecords:
    """A row without a position still contributes its heading, since loggers write each sensor at its own rate."""
    rows, headings = _read_rows(path, limit)
    unit_s = _UNITS_S.get(headings["time"].rpartition("_")[2])
    records = LogRecords()
    try:
        times, dates, lines = ([getattr(row, name) for row in rows] for name in ("time", "date", "line"))
        column = parse_times(times, dates, lines, unit_s, is_utc="utc" in headings["time"])
        records.clock = column.clock
        for index in np.flatnonzero(np.isnan(column.times_s)):
            records.skipped.add("without a readable time", rows[index].line)
        timed = np.flatnonzero(np.isfinite(column.times_s))
        for index in timed[compute_recording_order(column.times_s[timed])]:
            row = rows[index]
            if row.position is NO_POSITION:
                records.skipped.add("without a valid position", row.line)
            records.add_record(row.line, column.times_s[index], row.position)
            _add_headings(records, row, headings)
        if column.has_assumed_unit:
            _check_time_unit(records)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return records

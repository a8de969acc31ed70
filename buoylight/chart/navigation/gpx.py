"""Parse the tracks of a GPX 1.0 or 1.1 file."""

import math
from datetime import UTC

import gpxpy
from gpxpy.gpx import GPXException, GPXTrackPoint

from buoylight.chart.geo import Position
from buoylight.chart.navigation.records import (
    COURSE_FIELD,
    HEADING_FIELD,
    NULL_ISLAND,
    Clock,
    HeadingSource,
    LogRecords,
    SkipCounter,
)
from buoylight.errors import InputError

_SOURCES_BY_TAG = {"heading": HEADING_FIELD, "course": COURSE_FIELD, "bearing": COURSE_FIELD}


def _get_time(point: GPXTrackPoint) -> float:
    """Return Unix time, or infinity if the point has no time. GPX defines a time without an offset as UTC."""
    if point.time is None:
        return math.inf
    return point.time.replace(tzinfo=point.time.tzinfo or UTC).timestamp()


def _get_headings(point: GPXTrackPoint) -> dict[HeadingSource, float]:
    """Read GPX 1.0's `course`, and extension elements of any namespace. Loggers write -1 for an unknown value."""
    values: dict[HeadingSource, float | None] = {COURSE_FIELD: point.course}
    for element in (element for extension in point.extensions for element in extension.iter()):
        if source := _SOURCES_BY_TAG.get(element.tag.rpartition("}")[2].lower()):
            try:
                values[source] = float(element.text or "")
            except ValueError:
                continue
    return {source: value for source, value in values.items() if value is not None and 0 <= value <= 360}


def parse_gpx(text: str) -> LogRecords:
    """Segments are joined in the order of their first times. Routes and waypoints are not a log, and are ignored."""
    try:
        document = gpxpy.parse(text.lstrip())
        segments = [segment.points for track in document.tracks for segment in track.segments if segment.points]
        segments.sort(key=lambda points: min(map(_get_time, points)))
    except (GPXException, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"not valid GPX: {error}") from None
    if not segments:
        raise InputError("the GPX file has no track; routes and waypoints are not a log")
    records = LogRecords(SkipCounter("track point"), clock=Clock.UNIX)
    for number, point in enumerate((point for points in segments for point in points), 1):
        position = Position(point.latitude, point.longitude)
        if point.time is None:
            records.skipped.add("without a time", number)
        elif position == NULL_ISLAND or not (abs(position.lat) <= 90 and abs(position.lon) <= 180):
            records.skipped.add("without a valid position", number)
        else:
            records.add_record(number, _get_time(point), position)
            for source, heading_deg in _get_headings(point).items():
                records.add_heading(source, heading_deg)
    return records

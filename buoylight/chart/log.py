"""The vessel's claimed position and heading at each moment of a video."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from buoylight.chart.geo import Position, wrapped
from buoylight.chart.navigation.headings import COURSE_KINDS, choose_source, collect_headings
from buoylight.chart.navigation.records import Clock, HeadingSource, LogRecords
from buoylight.chart.navigation.table import parse_table
from buoylight.chart.navigation.timeline import MAX_GAP_S, Timeline, build_timeline, build_track
from buoylight.chart.navigation.times import DAY_S
from buoylight.errors import InputError
from buoylight.io.tables import read_bytes, read_text

MAX_LOG_BYTES = 200_000_000
_COMPASS_SD_DEG = 1.0
_COURSE_SD_DEG = 5.0  # leeway and current separate the course over ground from the heading
_MAX_EXTRAPOLATION_S = 1.0
_MAX_START_DELAY_S = 60.0
_GPX_ROOT = re.compile(rb"<gpx[\s>]")
_NMEA_ADDRESS = re.compile(rb"\$[A-Z][A-Z0-9][A-Z]{3},")


@dataclass(frozen=True)
class Log:
    """`places` has rows of (seconds into the video, lat, lon), and `headings` rows of (seconds, true heading).

    Times increase strictly, and angles are unwrapped. A log with a single position holds for all time.
    `origin_s` is the time 0 on the log's `clock`.
    """

    places: np.ndarray
    headings: np.ndarray
    heading_sd_deg: float = _COMPASS_SD_DEG
    heading_source: str | None = None
    heading_is_course: bool = False
    skipped_count: int = 0
    warnings: tuple[str, ...] = ()
    clock: Clock = Clock.RELATIVE
    origin_s: float = 0.0

    @classmethod
    def at_rest(cls, at: Position, heading_deg: float | None = None) -> Log:
        return cls(np.array([[0, *at]]), np.array([] if heading_deg is None else [0, heading_deg]).reshape(-1, 2))

    @property
    def is_at_rest(self) -> bool:
        return len(self.places) == 1

    def overlaps_start(self) -> bool:
        """Whether the log has begun a minute into the video, and has not ended before the video starts."""
        return bool(self.places[0, 0] < _MAX_START_DELAY_S and self.places[-1, 0] > 0)

    def shift(self, offset_s: float) -> Log:
        """The same log for a video that starts `offset_s` later."""
        places = _shift_and_unwrap(self.places, offset_s)
        headings = _shift_and_unwrap(self.headings, offset_s)
        return replace(self, places=places, headings=headings, origin_s=self.origin_s + offset_s)

    def align(self, start_unix_s: float) -> Log:
        """The same log for a video that starts at `start_unix_s`. A log without dates takes the nearest day."""
        if self.is_at_rest:
            return replace(self, clock=Clock.UNIX, origin_s=start_unix_s)
        assert self.clock is not Clock.RELATIVE
        offset_s = start_unix_s - self.origin_s
        if self.clock is Clock.UTC_TIME_OF_DAY:
            offset_s -= DAY_S * round((offset_s - self.places[[0, -1], 0].mean()) / DAY_S)
        return replace(self.shift(offset_s), clock=Clock.UNIX, origin_s=start_unix_s)

    def get_utc(self, time_s: float) -> datetime | None:
        """The date is meaningless unless the `clock` is UNIX."""
        return None if self.clock is Clock.RELATIVE else datetime.fromtimestamp(self.origin_s + time_s, UTC)

    def get_time_fields(self, time_s: float) -> dict[str, str]:
        """The `time_utc` field of a record in ISO 8601, with a date if that is known; empty without a clock."""
        if (utc := self.get_utc(time_s)) is None:
            return {}
        text = utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        return {"time_utc": text if self.clock is Clock.UNIX else text.partition("T")[2]}

    def get_heading_fields(self) -> dict[str, Any]:
        """The fields of a fix record that name the heading source; empty if the heading was given directly."""
        if self.heading_source is None:
            return {}
        return {"heading_source": self.heading_source, "heading_is_course": self.heading_is_course}

    def covers(self, time_s: float, max_extrapolation_s: float = _MAX_EXTRAPOLATION_S) -> bool:
        """Whether `time_s` lies within the positions and any headings, and not in a gap of either."""
        if len(self.places) < 2:
            return self.is_at_rest
        series = (rows[:, 0] for rows in (self.places, self.headings) if len(rows))
        return all(_covers_time(times_s, time_s, max_extrapolation_s) for times_s in series)

    def place(self, time_s: float) -> Position:
        lat, lon = (np.interp(time_s, self.places[:, 0], self.places[:, column]) for column in (1, 2))
        return Position(float(lat), float(wrapped(lon)))

    def heading_deg(self, time_s: float) -> float:
        return float(np.interp(time_s, *self.headings.T))


def _covers_time(times_s: np.ndarray, time_s: float, max_extrapolation_s: float) -> bool:
    index = int(np.searchsorted(times_s, time_s))
    before_s, after_s = times_s.take([index - 1, index], mode="clip")
    is_in_range = times_s[0] - max_extrapolation_s <= time_s <= times_s[-1] + max_extrapolation_s
    return bool(is_in_range and after_s - before_s <= MAX_GAP_S)


@contextmanager
def _prefix_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _parse_records(path: Path) -> LogRecords:
    """The content decides the format, because NMEA logs have no customary file extension."""
    data = read_bytes(path, MAX_LOG_BYTES).replace(b"\0", b"")  # serial lines insert NUL, and so does UTF-16
    if not data.strip():
        raise InputError(f"{path}: the log is empty")
    if _GPX_ROOT.search(data):
        from buoylight.chart.navigation.gpx import parse_gpx

        text = read_text(path, MAX_LOG_BYTES)
        with _prefix_errors(path):
            return parse_gpx(text)
    if _NMEA_ADDRESS.search(data):
        from buoylight.chart.navigation.nmea import parse_nmea

        return parse_nmea(data)
    return parse_table(path, MAX_LOG_BYTES)


def _list_warnings(
    records: LogRecords, timeline: Timeline, source: HeadingSource | None, compass_names: list[str]
) -> Iterator[str]:
    if records.skipped.counts:
        yield records.skipped.format_summary()
    if locations := timeline.clock_change_locations:
        yield f"corrected {len(locations)} jump(s) of the clock (first at {records.skipped.unit} {locations[0]})"
    if source is None:
        yield "the log has neither a heading nor a steady course"
    elif source.kind in COURSE_KINDS:
        yield f"the course over ground ({source.name}) stands in for the heading"
    elif len(compass_names) > 1:
        yield f"heading from {source.name}; --heading-source chooses among {', '.join(compass_names)}"


def _shift_and_unwrap(rows: np.ndarray, start_s: float) -> np.ndarray:
    """Return `rows` with times from `start_s` and the last column unwrapped.

    The result is column-major, so that NumPy searches a column without copying it.
    """
    rows = np.array(rows, order="F")
    rows[:, 0] -= start_s
    rows[:, -1] = np.unwrap(rows[:, -1], period=360)
    return rows


def build_log(records: LogRecords, heading_source: str | None = None) -> Log:
    """Time 0 is the first valid position. Where the clock was changed, its last setting is taken as right."""
    timeline = build_timeline(records)
    track = build_track(records, timeline)
    if len(track) < 2:
        detail = f"; {records.skipped.format_summary()}" if records.skipped.counts else ""
        raise InputError(f"holds fewer than two valid positions{detail}")
    track = _shift_and_unwrap(track, 0)
    series = collect_headings(records, timeline, track)
    source = choose_source(series, heading_source)
    start_s = track[0, 0]
    is_course = source is not None and source.kind in COURSE_KINDS
    compass_names = [candidate.name for candidate in series if candidate.kind not in COURSE_KINDS]
    return Log(
        places=_shift_and_unwrap(track, start_s),
        headings=_shift_and_unwrap(series[source], start_s) if source else np.empty((0, 2)),
        heading_sd_deg=_COURSE_SD_DEG if is_course else _COMPASS_SD_DEG,
        heading_source=source.name if source else None,
        heading_is_course=is_course,
        skipped_count=records.skipped.counts.total(),
        warnings=tuple(_list_warnings(records, timeline, source, compass_names)),
        clock=records.clock,
        origin_s=float(start_s + records.times_s[timeline.indices[-1]] - timeline.times_s[-1]),
    )


def load_log(path: str | Path, offset_s: float = 0.0, heading_source: str | None = None) -> Log:
    """Load NMEA 0183, GPX or a table. The video starts `offset_s` after the log's first position.

    `heading_source` is an NMEA address (HEHDT), a sentence type (HDG), "heading", "course" or "track".
    """
    if not math.isfinite(offset_s):
        raise InputError(f"offset_s must be finite, not {offset_s}")
    records = _parse_records(Path(path))
    with _prefix_errors(Path(path)):
        return build_log(records, heading_source).shift(offset_s)

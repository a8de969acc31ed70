"""What every log parser returns: timed positions, heading samples by source, and counts of skipped input."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from buoylight.chart.geo import Position

NO_POSITION = Position(math.nan, math.nan)
NULL_ISLAND = Position(0.0, 0.0)  # loggers write this while the receiver has no fix


class Clock(Enum):
    RELATIVE = auto()  # the origin or the time zone is unknown
    UTC_TIME_OF_DAY = auto()  # seconds from a midnight in UTC
    UNIX = auto()


class HeadingSource(NamedTuple):
    """A series of headings. `name` is an NMEA address such as HEHDT, or equal to `kind` for other formats."""

    name: str
    kind: str


HEADING_FIELD = HeadingSource("heading", "heading")
COURSE_FIELD = HeadingSource("course", "course")


class SkipCounter:
    """Counts skipped input by reason. `unit` says what a location is, such as a line or a track point."""

    def __init__(self, unit: str = "line") -> None:
        self.unit = unit
        self.counts = Counter[str]()
        self.first_locations: dict[str, int] = {}

    def add(self, reason: str, location: int) -> None:
        self.counts[reason] += 1
        self.first_locations.setdefault(reason, location)

    def format_summary(self) -> str:
        parts = (
            f"{count} {reason} (first at {self.unit} {self.first_locations[reason]})"
            for reason, count in self.counts.items()
        )
        return f"skipped {', '.join(parts)}"


@dataclass
class LogRecords:
    """Parallel lists with one entry for each timestamp, in recording order.

    A heading sample is (index of the latest record, true heading in degrees); the index is -1 before the first record.
    `clock` says what `times_s` count from.
    """

    skipped: SkipCounter = field(default_factory=SkipCounter)
    locations: list[int] = field(default_factory=list)
    times_s: list[float] = field(default_factory=list)
    positions: list[Position] = field(default_factory=list)
    headings: dict[HeadingSource, list[tuple[int, float]]] = field(default_factory=lambda: defaultdict(list))
    clock: Clock = Clock.RELATIVE

    def add_record(self, location: int, time_s: float, position: Position) -> None:
        """A position completes the previous record if that has the same time and no position."""
        if self.times_s and self.times_s[-1] == time_s and self.positions[-1] is NO_POSITION:
            self.positions[-1] = position
            return
        self.locations.append(location)
        self.times_s.append(time_s)
        self.positions.append(position)

    def add_heading(self, source: HeadingSource, heading_deg: float) -> None:
        """Attach a heading sample to the latest record."""
        self.headings[source].append((len(self.times_s) - 1, heading_deg))

"""The finding on one aid, and how those of several clips combine."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from buoylight.chart.findings import Finding, get_listed_period_s
from buoylight.chart.geo import wrapped
from buoylight.chart.inspection.flashes import FlashCount
from buoylight.chart.inspection.observations import Observation
from buoylight.chart.lights import ChartedLight
from buoylight.chart.log import Log
from buoylight.methods.protocol import Reading
from buoylight.recognition.trace import LightTrace

Record = dict[str, Any]
_STRUCTURE_DECIMALS = 4  # of a degree, about 10 m
_SAME_DIRECTION_DEG = 20.0
_SAME_DISTANCE_FACTOR = 1.1


@dataclass
class AidReport:
    """`observation` gives the time and the position of the finding. `reason` explains it where its name does not."""

    light: ChartedLight
    finding: Finding
    reason: str | None = None
    observation: Observation | None = None
    watched_s: float = 0.0
    reading: Reading | None = None
    flashes: FlashCount | None = None
    offset_m: float | None = None
    trace: LightTrace | None = None

    def withhold(self, reason: str) -> None:
        self.finding = Finding.NOT_OBSERVED
        self.reason = reason

    def _describe_position(self, log: Log) -> Record:
        if self.observation is None:
            return dict.fromkeys(("time_s", "time_utc", "vessel_lat", "vessel_lon", "distance_m", "bearing_deg"))
        vessel = self.observation.identification.position
        return {
            "time_s": round(self.observation.time_s, 1),
            "time_utc": log.get_time_fields(self.observation.time_s).get("time_utc"),
            "vessel_lat": round(vessel.lat, 6),
            "vessel_lon": round(vessel.lon, 6),
            "distance_m": round(self.observation.aid.distance_m),
            "bearing_deg": round(self.observation.aid.bearing_deg, 1) % 360,
        }

    def fields(self, log: Log) -> Record:
        """As `buoylight inspect --json` prints them. Every field is always present."""
        listed = self.light.character
        reading = self.reading or Reading()
        return {
            "status": "undecided" if self.finding is Finding.NOT_OBSERVED else "decided",
            "number": self.light.number or None,
            "name": self.light.name,
            "finding": self.finding.value,
            "reason": self.reason,
            "charted_character": listed.label,
            "character": reading.character.label if reading.character else None,
            "listed_period_s": get_listed_period_s(listed),
            "measured_period_s": reading.measured_period_s,
            "listed_sequence_s": listed.sequence_s or None,
            "sequence_s": reading.sequence_s,
            "missed_flashes": self.flashes.missed if self.flashes else None,
            "expected_flashes": self.flashes.expected if self.flashes else None,
            "offset_m": None if self.offset_m is None else round(self.offset_m),
            "lat": round(self.light.place.lat, 7),
            "lon": round(self.light.place.lon, 7),
            "watched_s": round(self.watched_s, 1),
            **self._describe_position(log),
        }


def _has_same_view(dark: Record, lit: Record) -> bool:
    """Whether the aid was dark from where it could be seen at another time. From elsewhere, land may hide it."""
    is_same_direction = abs(wrapped(dark["bearing_deg"] - lit["bearing_deg"])) <= _SAME_DIRECTION_DEG
    return bool(is_same_direction) and dark["distance_m"] <= _SAME_DISTANCE_FACTOR * lit["distance_m"]


def _choose_record(records: list[Record]) -> Record:
    """The most severe finding, and of equal ones the longest watched."""
    if all(record["time_utc"] for record in records):
        records = sorted(records, key=lambda record: record["time_utc"])
    lit = [record for record in records if record["finding"] not in (Finding.DARK, Finding.NOT_OBSERVED)]
    if lit:
        records = [
            record
            for record in records
            if record["finding"] != Finding.DARK
            or record["character"]
            or any(_has_same_view(record, other) for other in lit)
        ]
    chosen = min(records, key=lambda record: (Finding(record["finding"]).rank, -record["watched_s"]))
    last_observed = next((record for record in reversed(records) if record["status"] == "decided"), chosen)
    if chosen["finding"] == Finding.DARK and last_observed["finding"] != Finding.DARK:
        return chosen | {
            "finding": Finding.INTERMITTENT.value,
            "reason": f"dark here, and lit in {last_observed['source']}",
        }
    return chosen


def _get_structure(record: Record) -> tuple:
    return record["name"], round(record["lat"], _STRUCTURE_DECIMALS), round(record["lon"], _STRUCTURE_DECIMALS)


def merge_records(records: Iterable[Record]) -> list[Record]:
    """Return one of the `records` of all clips for each light: the faults first, and then by distance.

    An aid with several lights has a record for each that was observed, and a single one if none was.
    """
    by_light: dict[tuple, list[Record]] = {}
    for record in records:
        key = record["name"], record["lat"], record["lon"], record["charted_character"]
        by_light.setdefault(key, []).append(record)
    chosen = list(map(_choose_record, by_light.values()))
    chosen.sort(key=lambda record: (Finding(record["finding"]).rank, record["distance_m"] or math.inf))
    merged = []
    structures = set()
    for record in chosen:
        if record["status"] == "decided" or _get_structure(record) not in structures:
            merged.append(record)
        structures.add(_get_structure(record))
    return merged

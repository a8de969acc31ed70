"""Parse an NMEA 0183 log.

pynmea2 verifies checksums and names the fields. Their values are validated here, because its conversions turn a
missing hemisphere into 0 degrees and its `is_valid` rejects the RMC of NMEA 4.10.
"""

import bisect
import re
from collections import defaultdict
from datetime import date
from typing import NamedTuple

import pynmea2

from buoylight.chart.geo import Position
from buoylight.chart.navigation.records import NULL_ISLAND, Clock, HeadingSource, LogRecords, SkipCounter
from buoylight.chart.navigation.times import DAY_S, HOUR_S, UNIX_EPOCH_DAY, resolve_days

# A sentence with fewer fields is truncated. The counts are those of the oldest version that has the sentence.
_MIN_FIELD_COUNTS = {
    "RMC": 11,
    "GGA": 12,
    "GNS": 9,
    "GLL": 4,
    "ZDA": 4,
    "VTG": 4,
    "THS": 2,
    "HDT": 2,
    "HDG": 5,
    "HDM": 2,
    "VHW": 4,
}
# Anything may stand between sentences. An address that starts with P is proprietary, as in Garmin's PGRMC.
_SENTENCE = re.compile(
    rb"\$([A-OQ-Z][A-Z0-9])(%b),[A-Za-z0-9.,+ -]{0,300}(?:\*[0-9A-Fa-f]{0,2})?" % "|".join(_MIN_FIELD_COUNTS).encode()
)
_GNSS_TALKERS = ("GP", "GN", "GL", "GA", "GB", "BD", "GQ", "QZ", "GI")  # one receiver switches between these
_GNSS_DEVICE = "GNSS"
_CLOCK = re.compile(r"([01]\d|2[0-3])([0-5]\d)((?:[0-5]\d|60)(?:\.\d*)?)")
_COORDINATE = re.compile(r"(\d{0,3}?)([0-5]\d(?:\.\d*)?|60\.0*)")
_ANGLE = re.compile(r"[+-]?\d+\.?\d*")

Fields = dict[str, str]


class THS(pynmea2.TalkerSentence):
    """True heading and status. Defining the class registers it with pynmea2, which lacks it."""

    fields = (("Heading", "heading"), ("Mode indicator", "mode"))


class _PositionReport(NamedTuple):
    sequence: int
    line: int
    clock_s: float
    reference_s: float | None  # the device's latest time with a date
    position: Position


class _HeadingReport(NamedTuple):
    sequence: int
    line: int
    heading_deg: float
    variation_deg: float | None  # 0 for a true heading; None until the log has given a variation


def _parse_clock(text: str) -> float:
    if not (match := _CLOCK.fullmatch(text)):
        raise ValueError(f"invalid time {text!r}")
    return int(match[1]) * HOUR_S + int(match[2]) * 60 + float(match[3])


def _parse_coordinate(text: str, hemisphere: str, hemispheres: tuple[str, str], limit_deg: int) -> float:
    """Parse dddmm.mm. `hemispheres` names the positive one first."""
    match = _COORDINATE.fullmatch(text)
    if not match or hemisphere not in hemispheres:
        raise ValueError(f"invalid coordinate {text!r} {hemisphere!r}")
    value_deg = int(match[1] or 0) + float(match[2]) / 60
    if value_deg > limit_deg:
        raise ValueError(f"coordinate {text!r} exceeds {limit_deg} degrees")
    return value_deg if hemisphere == hemispheres[0] else -value_deg


def _parse_angle(text: str) -> float:
    if not _ANGLE.fullmatch(text) or abs(float(text)) > 360:
        raise ValueError(f"invalid angle {text!r}")
    return float(text)


def _parse_correction(text: str, direction: str) -> float | None:
    """Parse a deviation or a variation, east positive. Return None if it is blank or has no direction."""
    if not text or direction not in ("E", "W"):
        return None
    magnitude_deg = abs(_parse_angle(text))
    return magnitude_deg if direction == "E" else -magnitude_deg


def _has_fix(kind: str, fields: Fields) -> bool:
    if not fields["lat"] or not fields["lon"]:
        return False
    if kind == "GGA":
        return fields["gps_qual"].strip("0") != ""
    if kind == "GNS":
        return fields["mode_indicator"].strip("N") != ""
    return fields["status"] != "V" and "N" not in (fields.get("mode_indicator"), fields.get("faa_mode"))


class _NmeaParser:
    """Collects positions by device and headings by source. `sequence` numbers the sentences."""

    def __init__(self) -> None:
        self.skipped = SkipCounter()
        self.positions = defaultdict[str, list[_PositionReport]](list)
        self.headings = defaultdict[HeadingSource, list[_HeadingReport]](list)
        self.course_sources: dict[tuple[str, str], HeadingSource] = {}
        self.references_s: dict[str, float] = {}
        self.zda_clock_s: float | None = None
        self.variation_deg: float | None = None
        self.first_variation_deg: float | None = None
        self.sequence = 0
        self.line = 0

    def feed_sentence(self, text: str, line: int) -> None:
        self.sequence += 1
        self.line = line
        try:
            self._dispatch_sentence(pynmea2.parse(text))
        except pynmea2.ChecksumError:
            self.skipped.add("with a wrong checksum", line)
        except ValueError, OverflowError:
            self.skipped.add("truncated or malformed", line)

    def _dispatch_sentence(self, sentence: pynmea2.TalkerSentence) -> None:
        kind = sentence.sentence_type
        if len(sentence.data) < _MIN_FIELD_COUNTS[kind]:
            raise ValueError(f"{kind} has only {len(sentence.data)} fields")
        fields = dict.fromkeys(sentence.name_to_idx, "")
        fields.update(zip(sentence.name_to_idx, map(str.strip, sentence.data), strict=False))
        device = _GNSS_DEVICE if sentence.talker in _GNSS_TALKERS else sentence.talker
        source = HeadingSource(sentence.talker + kind, kind)
        match kind:
            case "RMC" | "GGA" | "GNS" | "GLL":
                self._read_position(source, device, fields)
            case "ZDA":
                self._read_date(device, fields)
            case "VTG" if fields["faa_mode"] != "N":
                self._read_course(source, device, fields["true_track"], fields["spd_over_grnd_kts"])
            case "VHW" if fields["heading_true"]:
                self._add_heading(source, _parse_angle(fields["heading_true"]), 0)
            case "VHW" if fields["heading_magnetic"]:
                self._add_heading(source, _parse_angle(fields["heading_magnetic"]), self.variation_deg)
            case "THS" | "HDT" | "HDG" | "HDM":
                self._read_compass(source, fields)

    def _read_date(self, device: str, fields: Fields) -> None:
        if fields["timestamp"]:
            self.zda_clock_s = _parse_clock(fields["timestamp"])
            if fields["year"]:
                day = date(int(fields["year"]), int(fields["month"]), int(fields["day"]))
                self._set_date(device, day, self.zda_clock_s)

    def _set_date(self, device: str, day: date, clock_s: float) -> None:
        if day.year < 100:
            day = day.replace(year=day.year + 2000)
        self.references_s[device] = (day.toordinal() - UNIX_EPOCH_DAY) * DAY_S + clock_s

    def _read_position(self, source: HeadingSource, device: str, fields: Fields) -> None:
        position = NULL_ISLAND
        if _has_fix(source.kind, fields):
            lat = _parse_coordinate(fields["lat"], fields["lat_dir"], ("N", "S"), 90)
            lon = _parse_coordinate(fields["lon"], fields["lon_dir"], ("E", "W"), 180)
            position = Position(lat, lon)
        if position == NULL_ISLAND:
            self.skipped.add("without a valid position", self.line)
            return
        clock_s = _parse_clock(fields["timestamp"]) if fields["timestamp"] else self.zda_clock_s
        if clock_s is None:
            self.skipped.add("without a time", self.line)
            return
        if source.kind == "RMC":
            if fields["datestamp"].strip("0"):
                day, month, year = (int(fields["datestamp"][start : start + 2]) for start in (0, 2, 4))
                self._set_date(device, date(2000 + year, month, day), clock_s)
            self._set_variation(_parse_correction(fields["mag_variation"], fields["mag_var_dir"]))
            self._read_course(source, device, fields["true_course"], fields["spd_over_grnd"])
        reference_s = self.references_s.get(device)
        self.positions[device].append(_PositionReport(self.sequence, self.line, clock_s, reference_s, position))

    def _read_course(self, source: HeadingSource, device: str, course: str, speed: str) -> None:
        is_at_rest = bool(speed) and float(speed) == 0
        if course and not is_at_rest:
            self._add_heading(self.course_sources.setdefault((device, source.kind), source), _parse_angle(course), 0)

    def _read_compass(self, source: HeadingSource, fields: Fields) -> None:
        if not fields["heading"] or fields.get("mode") == "V":
            self.skipped.add("without a valid heading", self.line)
            return
        heading_deg = _parse_angle(fields["heading"])
        if source.kind == "HDG":
            self._set_variation(_parse_correction(fields["variation"], fields["var_dir"]))
            heading_deg += _parse_correction(fields["deviation"], fields["dev_dir"]) or 0
        self._add_heading(source, heading_deg, self.variation_deg if source.kind in ("HDG", "HDM") else 0)

    def _set_variation(self, variation_deg: float | None) -> None:
        if variation_deg is not None:
            self.variation_deg = variation_deg
        if self.first_variation_deg is None:
            self.first_variation_deg = variation_deg

    def _add_heading(self, source: HeadingSource, heading_deg: float, variation_deg: float | None) -> None:
        self.headings[source].append(_HeadingReport(self.sequence, self.line, heading_deg, variation_deg))

    def _choose_positions(self) -> list[_PositionReport]:
        """Return one device's reports, one for each time. Repeaters lag, so a GNSS receiver counts double."""
        unique_reports = {
            device: [
                report
                for index, report in enumerate(reports)
                if index == 0 or report.clock_s != reports[index - 1].clock_s
            ]
            for device, reports in self.positions.items()
        }
        scores = {
            device: len(reports) * (2 if device == _GNSS_DEVICE else 1) for device, reports in unique_reports.items()
        }
        return unique_reports[max(scores, key=scores.__getitem__)] if scores else []

    def build_records(self) -> LogRecords:
        reports = self._choose_positions()
        is_dated = any(report.reference_s is not None for report in reports)
        records = LogRecords(self.skipped, clock=Clock.UNIX if is_dated else Clock.UTC_TIME_OF_DAY)
        times_s = resolve_days([report.clock_s for report in reports], [report.reference_s for report in reports])
        for report, time_s in zip(reports, times_s, strict=True):
            records.add_record(report.line, time_s, report.position)
        sequences = [report.sequence for report in reports]
        for source, headings in self.headings.items():
            for sequence, line, heading_deg, variation_deg in headings:
                if variation_deg is None:
                    variation_deg = self.first_variation_deg
                if variation_deg is None:
                    self.skipped.add("with a magnetic heading but no variation", line)
                else:
                    record_index = bisect.bisect_right(sequences, sequence) - 1
                    records.headings[source].append((record_index, heading_deg + variation_deg))
        return records


def parse_nmea(data: bytes) -> LogRecords:
    """Sentences of other types than those in `_MIN_FIELD_COUNTS` are ignored, and not counted as skipped."""
    parser = _NmeaParser()
    for line, content in enumerate(data.splitlines(), 1):
        for match in _SENTENCE.finditer(content):
            parser.feed_sentence(match[0].decode("ascii"), line)
    return parser.build_records()

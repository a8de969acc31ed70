"""The lights of a chart, and which of them can be seen from a place."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from buoylight.characters.character import COMPOSITE_KINDS, Character
from buoylight.characters.meaning import AidType, describe_charted_aid
from buoylight.chart.geo import NM_M, Position, bearing_deg, metres_from
from buoylight.chart.sectors import ALL_ROUND, Sector, subtract_arcs

USUAL_RANGE_NM = 5.0  # for a light whose range the chart does not give
UNREADABLE = "that cannot be read"
CANCELLED = "cancelled cells"
_SECTOR_MARGIN_DEG = 1.0
_MIN_LATITUDE_DEGREE_M = 110_500.0


def _compute_margin_deg(distance_m: float, tolerance_m: float) -> float:
    """How far the bearing of a light may change if the ship moves by `tolerance_m`."""
    return _SECTOR_MARGIN_DEG + (math.degrees(math.asin(tolerance_m / distance_m)) if tolerance_m < distance_m else 180)


def _get_range_m(sector: Sector) -> float:
    return NM_M * (sector.range_nm or USUAL_RANGE_NM)


@dataclass(frozen=True)
class ChartedLight:
    name: str
    place: Position
    character: Character
    sectors: tuple[Sector, ...]
    floating: bool  # or not known to stand on the ground
    note: str = ""  # says why the timing is not to be trusted, if it is not
    aid_type: AidType = AidType.UNKNOWN
    uncertain_arcs: tuple[Sector, ...] = ()  # where it may or may not show: occasional, faint or partly obscured
    source: str = field(default="", compare=False)  # the chart file
    number: str = field(default="", compare=False)  # in a light list

    @property
    def range_m(self) -> float:
        return max(map(_get_range_m, self.sectors))

    def is_lit_toward(self, toward_deg: float, distance_m: float, tolerance_m: float) -> bool:
        """Whether a ship within `tolerance_m` of this bearing and distance may be in a sector, whatever its range."""
        margin_deg = _compute_margin_deg(distance_m, tolerance_m)
        return any(sector.contains(toward_deg, margin_deg) for sector in self.sectors)

    def is_expected(self, toward_deg: float, distance_m: float) -> bool:
        """Whether the chart says that it shows there every night, with a margin to the edge of any dark sector."""
        lit = [sector for sector in self.sectors if distance_m <= _get_range_m(sector)]
        dark = subtract_arcs([ALL_ROUND], lit)
        return not any(arc.contains(toward_deg, _SECTOR_MARGIN_DEG) for arc in (*dark, *self.uncertain_arcs))

    def seen_from(self, toward_deg: float, distance_m: float, tolerance_m: float) -> Character | None:
        """Its character, in the colours that it may show a ship within `tolerance_m` of this bearing and distance."""
        margin_deg = _compute_margin_deg(distance_m, tolerance_m)
        colours = [
            colour
            for sector in self.sectors
            if sector.contains(toward_deg, margin_deg) and distance_m <= _get_range_m(sector) + tolerance_m
            for colour in sector.colours
        ]
        if not colours:
            return None
        if self.character.alternating:
            return self.character
        return replace(self.character, colours=tuple(dict.fromkeys(colours)))

    def get_meaning(self, region: str | None = None) -> str:
        return describe_charted_aid(self.aid_type, self.character, region)

    def fields(self, region: str | None = None) -> dict[str, Any]:
        """As `buoylight chart --json` prints them."""
        return {
            "name": self.name,
            "number": self.number or None,
            "lat": round(self.place.lat, 7),
            "lon": round(self.place.lon, 7),
            "character": self.character.label,
            "sequence_s": self.character.sequence_s or None,
            "range_nm": max((sector.range_nm for sector in self.sectors if sector.range_nm), default=None),
            "sectors": [
                {
                    "colour": "".join(colours),
                    "start_deg": round(start, 3),
                    "end_deg": round(end, 3),
                    "range_nm": range_nm,
                }
                for colours, start, end, range_nm in self.sectors
                if (end - start) % 360
            ],
            "meaning": self.get_meaning(region),
            "note": self.note or None,
        }


class InView(NamedTuple):
    light: ChartedLight
    character: Character  # with the colours of the sectors that the ship may be in
    east_north_m: np.ndarray


class Skipped(NamedTuple):
    """A record of the chart `source` that gives no light. `kind` counts it in a summary: "3 racons"."""

    where: str
    kind: str
    reason: str
    source: str = ""

    @property
    def is_error(self) -> bool:
        """Whether the chart may lack a light that shows."""
        return self.kind in (UNREADABLE, CANCELLED)


class Chart:
    def __init__(self, lights: list[ChartedLight], skipped: list[Skipped]) -> None:
        self.lights = lights
        self.skipped = skipped
        self.places = np.array([light.place for light in lights]).reshape(-1, 2)
        self.ranges_m = np.array([light.range_m for light in lights])

    def summary(self) -> str:
        text = f"{len(self.lights)} lights"
        if untrusted_count := sum(1 for light in self.lights if light.note):
            text += f", {untrusted_count} of them with a timing that is not trusted"
        counts = Counter(record.kind for record in self.skipped).most_common()
        if counts:
            text += "; records left out: " + ", ".join(f"{count} {kind}" for kind, count in counts)
        return text

    def visible(self, at: Position, tolerance_m: float = 100) -> list[InView]:
        """The lights that may be seen, by range and sector, from anywhere within `tolerance_m` of `at`."""
        min_distances_m = np.abs(self.places[:, 0] - at.lat) * _MIN_LATITUDE_DEGREE_M
        indices = np.flatnonzero(min_distances_m <= self.ranges_m + tolerance_m)
        offsets_m = metres_from(at, self.places[indices])
        distances_m = np.hypot(*offsets_m.T)
        bearings_deg = bearing_deg(offsets_m)
        in_view = []
        for row in np.flatnonzero(distances_m <= self.ranges_m[indices] + tolerance_m):
            light = self.lights[indices[row]]
            if character := light.seen_from(bearings_deg[row], distances_m[row], tolerance_m):
                in_view.append(InView(light, character, offsets_m[row]))
        return in_view


def fits_colour(seen_colours: Iterable[str], charted: Character) -> bool:
    """Whether the chart lists all of `seen_colours`. Orange and amber look yellow."""
    apparent_colours = {"Y" if colour in ("Or", "Am") else colour for colour in charted.colours}
    return set(seen_colours) <= apparent_colours | set(charted.colours)


def could_be(seen: Character, charted: Character) -> bool:
    """Whether a reading fits a chart's character. Its period may be 10% off."""
    if not fits_colour(seen.colours, charted):
        return False
    if charted.kind == "Dir":
        return True
    in_time = not (seen.period_s and charted.period_s) or abs(seen.period_s / charted.period_s - 1) <= 0.11
    return seen.rhythm == charted.rhythm and (in_time or charted.is_continuous_quick)


def is_steady(character: Character) -> bool:
    return character.kind == "F" and not character.alternating


def is_readable(character: Character) -> bool:
    """Whether the chart gives a rhythm that the reader can name."""
    return not is_steady(character) and character.kind not in ("Dir", *COMPOSITE_KINDS)

"""One record of any chart, as text, and the light that it describes."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from buoylight.characters.character import Character
from buoylight.characters.meaning import AidType
from buoylight.characters.notation import parse_label
from buoylight.chart.geo import degrees, position
from buoylight.chart.lights import ChartedLight
from buoylight.chart.remarks import build_sectors, parse_remarks
from buoylight.chart.sectors import ALL_ROUND, Sector, build_beam, subtract_arcs
from buoylight.chart.sequences import apply_sequence
from buoylight.chart.structures import Structure
from buoylight.errors import InputError

NOT_LIT = "not lit at night"
MAX_RANGE_NM = 200
_RANGE_UNIT = r"\(?(?:nmi|N?M|(?:nautical )?miles?)\)?\.?"
_RANGE = re.compile(rf"(\d{{1,4}}(?:[.,]\d+)?) ?(?:{_RANGE_UNIT})?\.?", re.IGNORECASE)

# Qualifiers are OpenStreetMap's values for a light's status, exhibition, visibility and category.
_QUALIFIER_SYNONYMS = {
    **dict.fromkeys(("exting", "unlit", "destroyed", "discontinued", "abandoned"), "extinguished"),
    **dict.fromkeys(("by_day", "daytime", "day_only"), "day"),
    **dict.fromkeys(("in_fog", "fog_only"), "fog"),
    "not_in_use": "disused",
    "fog_det": "fog_detector",
    "obscd": "obscured",
    "occas": "occasional",
    "dir": "directional",
    "moire": "directional",
    "ldg": "leading",
    "front": "leading",
    "rear": "leading",
    "air_obstruction": "aero",
}
_UNLIT_REASONS = {
    "extinguished": "it is extinguished",
    "disused": "it is not in use",
    "emergency": "it shows only when the main light fails",
    "fog_detector": "it is a fog detector",
}
_EXHIBITION_REASONS = {"day": "it shows by day only", "fog": "it shows in fog only"}
_UNCERTAIN_QUALIFIERS = {
    *("occasional", "intermittent", "periodic", "seasonal", "reserved", "existence_doubtful", "warning", "storm"),
    *("faint", "unintensified", "part_obscured"),
}


class NoLight(InputError):
    """A valid record that describes no light to be seen at night. `kind` counts it in a summary: "3 racons"."""

    def __init__(self, kind: str, reason: str = "") -> None:
        super().__init__(f"{kind}: {reason}" if reason else kind)
        self.kind = kind


@dataclass
class Entry:
    """`sequence` has lit seconds bare and dark ones in brackets. Bearings are from the sea toward the light."""

    where: str
    name: str
    lat: object
    lon: object
    label: str
    sequence: str = ""
    range_nm: object = None
    sector_start: object = None
    sector_end: object = None
    orientation: object = None  # the bearing of a directional light's beam
    structure: Structure = field(default_factory=Structure)
    qualifiers: Sequence[str] = ()  # each may hold several, separated by semicolons or commas
    date_start: str = ""
    date_end: str = ""
    remarks: str = ""
    leading_line_deg: float | None = None
    colour_ranges_nm: Mapping[str, float] = field(default_factory=dict)
    number: str = ""  # in a light list


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value)) or not str(value).strip()


def _parse_range(value: object) -> float | None:
    """Nautical miles, or None for an empty value. Of several ranges, as in 13-9M, the longest."""
    if _is_empty(value):
        return None
    ranges_nm = []
    for part in re.split("[-–/;]", str(value)):
        match = _RANGE.fullmatch(part.strip())
        if match is None:
            raise InputError(f"{value!r} is not a range in nautical miles")
        ranges_nm.append(float(match[1].replace(",", ".")))
    return max(ranges_nm)


def _normalise_qualifiers(texts: Sequence[str]) -> set[str]:
    parts = (part.strip(" .") for text in texts for part in re.split("[;,]", text.lower()))
    words = {re.sub(r"[\s-]+", "_", re.sub(r" \d{4}$", "", part)) for part in parts if part}
    return {_QUALIFIER_SYNONYMS.get(word, word) for word in words}


def _compare_with_today(text: str) -> int:
    """Negative for a past date and positive for a future one. `text` is YYYY[MM[DD]]; anything else gives 0."""
    digits = text.strip().replace("-", "")
    if not re.fullmatch(r"[12]\d{3}(?:\d\d){0,2}", digits) or text.startswith("--"):
        return 0
    return int(digits) - int(date.today().strftime("%Y%m%d")[: len(digits)])  # noqa: DTZ011


def _check_is_lit(entry: Entry, qualifiers: set[str]) -> None:
    reasons = _UNLIT_REASONS if qualifiers & {"night", "24h"} else _UNLIT_REASONS | _EXHIBITION_REASONS
    for qualifier, reason in reasons.items():
        if qualifier in qualifiers:
            raise NoLight(NOT_LIT, reason)
    if _compare_with_today(entry.date_end) < 0:
        raise NoLight(NOT_LIT, f"its end date, {entry.date_end}, has passed")
    if _compare_with_today(entry.date_start) > 0:
        raise NoLight(NOT_LIT, f"its start date, {entry.date_start}, is in the future")


def _parse_arc(entry: Entry, qualifiers: set[str]) -> tuple[Sector | None, list[Sector]]:
    """The arc that the record's bearings give, if any, and the arcs that they leave uncertain."""
    if not (_is_empty(entry.sector_start) and _is_empty(entry.sector_end)):
        return Sector((), degrees(entry.sector_start), degrees(entry.sector_end)), []
    if _is_empty(entry.orientation):
        return None, []
    beam = build_beam(degrees(entry.orientation))
    if "leading" in qualifiers and "directional" not in qualifiers:  # the bearing of its line, not of a beam
        return None, subtract_arcs([ALL_ROUND], [beam])
    return beam, []


def _get_aid_type(structure: Structure, qualifiers: set[str]) -> AidType:
    """The light's own category outranks the structure's type, unless that is a buoyage mark or a lighthouse."""
    if "leading" in qualifiers:
        return AidType.LEADING
    if structure.aid_type in (AidType.UNKNOWN, AidType.MARK, AidType.MINOR_LIGHT, AidType.SPECIAL):
        if "directional" in qualifiers:
            return AidType.DIRECTIONAL
        if "aero" in qualifiers:
            return AidType.AERONAUTICAL
    return structure.aid_type


def extend_colours(character: Character, sectors: Sequence[Sector]) -> Character:
    """`character` with the colours of `sectors` added. An alternating light's colours are a sequence, and stay."""
    colours = dict.fromkeys(colour for sector in sectors for colour in sector.colours)
    added = tuple(colour for colour in colours if colour not in character.colours)
    if character.alternating or not added:
        return character
    return replace(character, colours=character.colours + added)


def parse_obscured_arc(entry: Entry) -> Sector | None:
    """The arc of a record that marks a sector as obscured, with the colours that its label gives, if it has one."""
    if "obscured" not in _normalise_qualifiers(entry.qualifiers):
        return None
    if _is_empty(entry.sector_start) and _is_empty(entry.sector_end):
        raise NoLight(NOT_LIT, "it is obscured")
    colours = parse_label(entry.label).character.colours if entry.label.strip() else ()
    return Sector(colours, degrees(entry.sector_start), degrees(entry.sector_end))


def build_light(entry: Entry, source: str) -> ChartedLight:
    """Raise NoLight for a record that describes something else, and InputError for one that cannot be parsed."""
    if re.match(r"[A-Z]+ ?\([-•·. ]+\)|racon", entry.label.strip(), re.IGNORECASE):
        raise NoLight("racons")
    if not entry.label.strip():
        raise NoLight("without a light character")
    place = position(entry.lat, entry.lon)
    label = parse_label(entry.label)
    remarks = parse_remarks(entry.remarks, label.character, entry.leading_line_deg)
    qualifiers = _normalise_qualifiers([*entry.qualifiers, *label.notes, *remarks.qualifiers])
    _check_is_lit(entry, qualifiers)
    character, note = apply_sequence(label.character, entry.sequence)
    arc, uncertain = _parse_arc(entry, qualifiers)
    if arc:
        sectors = [arc._replace(colours=character.colours)]
    else:
        sectors, uncertain_by_remarks = build_sectors(remarks, character.colours, entry.colour_ranges_nm)
        uncertain += uncertain_by_remarks
    if not sectors:
        raise NoLight(NOT_LIT, "it is obscured")
    has_unknown_beam = "directional" in qualifiers and sectors[0].width_deg == 360
    if has_unknown_beam or qualifiers & _UNCERTAIN_QUALIFIERS:
        uncertain += sectors
    range_nm = _parse_range(entry.range_nm) or label.range_nm
    sectors = [sector._replace(range_nm=sector.range_nm or range_nm) for sector in sectors]
    if any((sector.range_nm or 0) > MAX_RANGE_NM for sector in sectors):
        raise InputError(f"the range is above the limit of {MAX_RANGE_NM} nautical miles")
    return ChartedLight(
        name=" ".join(entry.name.split()),
        place=place,
        character=extend_colours(character, sectors),
        sectors=tuple(sectors),
        floating=entry.structure.floating,
        note=note,
        aid_type=_get_aid_type(entry.structure, qualifiers),
        uncertain_arcs=tuple(uncertain),
        source=source,
        number=" ".join(entry.number.split()),
    )

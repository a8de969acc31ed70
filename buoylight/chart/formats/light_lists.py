"""The List of Lights of the US NGA, as JSON, and the Light List of the US Coast Guard, as XML."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from buoylight.characters.meaning import AidType
from buoylight.chart.entry import Entry
from buoylight.chart.structures import Structure, classify_structure

_NUMBER = r"\d+\.?\d*"
_NGA_KEYS = ("featureNumber", "name", "position", "characteristic", "range", "remarks", "structure")
_LEADING_NAME = re.compile(r"\b(?:Range|Ldg|Leading)\b.{0,12}\b(?:front|rear|light)\b|^\W*Rear\b", re.IGNORECASE)
_FLOATING_NAME = re.compile(r"\b(?:buoy|light ?(?:vessel|ship|float)|lanby)\b", re.IGNORECASE)
_BEARING_FROM_FRONT = re.compile(r"(\d{1,3}(?:\.\d{1,3})?)[°^](?:(\d\d(?:\.\d)?)[`']?)?,? from front", re.IGNORECASE)
# The first letter of a dayboard's code gives its shape or purpose: square, triangle, junction, mid-channel, range.
_DAYBOARD_TYPES = {
    r"S[GR]": AidType.PORT,
    r"T[GR]": AidType.STARBOARD,
    r"J[GR]": AidType.LATERAL,
    r"MR": AidType.SAFE_WATER,
    r"NY": AidType.SPECIAL,
}
_BUOY_TYPES = {
    r"red and white": AidType.SAFE_WATER,
    r"black and red|black with .{0,12}red": AidType.ISOLATED_DANGER,
    r"yellow": AidType.SPECIAL,
    r"(?:red|green)\b": AidType.LATERAL,
}


def _parse_longest_range(text: str) -> float | None:
    return max(map(float, re.findall(_NUMBER, text)), default=None)


def _find_leading_lines(descriptions: Sequence[str]) -> list[float | None]:
    """The bearing of each record's leading line. A rear light states it, and is listed after its front light."""
    bearings_deg = []
    for description in descriptions:
        match = _BEARING_FROM_FRONT.search(" ".join(description.split()))
        bearings_deg.append(float(match[1]) + float(match[2] or 0) / 60 if match else None)
    pairs = itertools.pairwise([*bearings_deg, None])
    return [
        following if own is None and "front" in description.lower() else own
        for description, (own, following) in zip(descriptions, pairs, strict=True)
    ]


def _list_name_qualifiers(name: str) -> list[str]:
    patterns = {"directional": r"\b(?:Directional|Dir)\b", "aero": r"\bAVIATION LIGHT\b"}
    qualifiers = [qualifier for qualifier, pattern in patterns.items() if re.search(pattern, name)]
    return [*qualifiers, "leading"] if _LEADING_NAME.search(name) and "Passing" not in name else qualifiers


def _classify_nga_structure(name: str, description: str) -> Structure:
    """NGA names a buoyage mark in capitals, as in `N. CARDINAL BY, pillar`. Any other beacon is a plain structure."""
    floating_name = _FLOATING_NAME.search(name)
    is_floating = bool(floating_name or _FLOATING_NAME.search(description))
    if not re.search(r"PORT|STARBOARD|CARDINAL|SAFE WATER|ISOLATED|SPECIAL|PREFERRED", description):
        description = re.sub(r"(?i)\bbeacon\b", "structure", description)
        description = re.sub(r"(?i)\b(?:port|starboard|special|range|leading|sector)\b", "", description)
    aid_type = classify_structure(f"{description} {floating_name[0] if floating_name else ''}").aid_type
    return Structure(aid_type, is_floating)


def read_nga(records: list[dict[str, Any]]) -> Iterator[Entry]:
    leading_lines_deg = _find_leading_lines([str(record.get("name") or "") for record in records])
    for record, leading_line_deg in zip(records, leading_lines_deg, strict=True):
        fields = {key: str(record.get(key) or "") for key in _NGA_KEYS}
        label, _, timing = fields["characteristic"].strip().partition("\n")
        period = re.search(r"period ([\d.]+s)", timing)
        steps = re.findall(r"fl\. ([\d.]+)s, ec\. ([\d.]+)s", timing)
        colour_ranges = re.findall(rf"([WRGY])\.? +({_NUMBER})", fields["range"])
        lat, _, lon = fields["position"].strip().partition("\n")
        yield Entry(
            where="no. " + fields["featureNumber"].partition("\n")[0],
            name=fields["name"].strip("- .\n"),
            lat=lat,
            lon=lon,
            label=f"{label} {period[1]}" if period else label,
            sequence="+".join(f"{lit}+({dark})" for lit, dark in steps),
            range_nm=_parse_longest_range(fields["range"]),
            structure=_classify_nga_structure(fields["name"], fields["structure"]),
            qualifiers=_list_name_qualifiers(fields["name"]),
            remarks=fields["remarks"],
            leading_line_deg=leading_line_deg,
            colour_ranges_nm=dict(sorted((colour, float(miles)) for colour, miles in colour_ranges)),  # the longest
            number=" / ".join(filter(None, map(str.strip, fields["featureNumber"].splitlines()))),
        )


def _classify_uscg_structure(name: str, description: str) -> Structure:
    """The Structure field decides whether an aid floats. The name decides only where that field is silent."""
    structure = classify_structure(description)
    if re.search(r"(?i)\b(?:buoy|nun|can|spar|skiff|hull)\b", description):
        is_floating = True
    elif structure.floating:
        is_floating = bool(_FLOATING_NAME.search(name) or not re.search(r"(?i)\b(?:light|range|\w*beacon)\b", name))
    else:
        is_floating = False
    if not is_floating:
        dayboards = (aid_type for code, aid_type in _DAYBOARD_TYPES.items() if re.match(rf"\s*{code}\b", description))
        is_tower = structure.aid_type is AidType.LIGHTHOUSE
        return Structure(next(dayboards, AidType.LIGHTHOUSE if is_tower else AidType.MINOR_LIGHT), floating=False)
    if not _FLOATING_NAME.search(f"{name} {description}") and not description.strip():
        return Structure()
    colours = (aid_type for pattern, aid_type in _BUOY_TYPES.items() if re.search(rf"(?i)\b(?:{pattern})", description))
    return Structure(next(colours, AidType.BUOY))


def read_uscg(root: Element) -> Iterator[Entry]:
    records = []
    for element in root.iter():
        # Microsoft Access escapes the spaces and brackets of a column's name: Aid_x0020_Name.
        names = (re.sub(r"_x[0-9a-f]{4}_|_", "", child.tag.rpartition("}")[2].lower()) for child in element)
        fields = {name: child.text or "" for name, child in zip(names, element, strict=True)}
        if "positionlatitude" in fields:
            records.append(fields)
    descriptions = [f"{fields.get('aidname', '')} {fields.get('location', '')}" for fields in records]
    for fields, leading_line_deg in zip(records, _find_leading_lines(descriptions), strict=True):
        name = fields.get("aidname", "")
        yield Entry(
            where=f"no. {fields.get('llnr', '').strip()}",
            name=name,
            lat=fields["positionlatitude"],
            lon=fields.get("positionlongitude"),
            label=fields.get("characteristic", "").strip(),
            range_nm=_parse_longest_range(fields.get("range", "")),
            structure=_classify_uscg_structure(name, fields.get("structure", "")),
            qualifiers=[*_list_name_qualifiers(name), fields.get("bothnightday", "")],
            remarks=fields.get("remarks", ""),
            number=fields.get("llnr", ""),
            leading_line_deg=leading_line_deg,
        )

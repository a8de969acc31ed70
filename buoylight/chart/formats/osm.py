"""OpenStreetMap's seamark tags, in Overpass JSON, GeoJSON, .osm and .pbf files."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any
from xml.etree.ElementTree import Element

from buoylight.characters.meaning import AidType
from buoylight.chart.entry import Entry
from buoylight.chart.geo import position, wrapped
from buoylight.chart.structures import Structure, classify_structure
from buoylight.errors import InputError

Coordinates = tuple[Any, Any]  # latitude and longitude, not yet validated
_LIGHT_KEY = re.compile(r"seamark:light:(?:(\d+):)?(\w+)")
_QUALIFIER_KEYS = ("status", "exhibition", "visibility", "category")
_BEARING_KEYS = ("sector_start", "sector_end", "orientation")
_BARE_KEYS = ("character", "colour", "group", "period", "sequence", "range", *_BEARING_KEYS, *_QUALIFIER_KEYS)


def _build_label(light: Mapping[str, str]) -> str:
    """The character tag may be a rhythm or a whole label. A tag that repeats a part of it is ignored."""
    character = light.get("character", "").strip()
    group = light.get("group", "").strip("() ")
    if group and "(" not in character:
        character = re.sub(r"(?=\+)|$", lambda _: f"({group})", character, count=1)
    if not character or re.search(r"\d ?s(?![a-z])", character, re.IGNORECASE):
        return character
    colours = re.sub("[;,]", " ", light.get("colour", ""))
    period = re.sub(r" ?\(?s(ec)?\)?$", "", light.get("period", "").strip())
    return f"{character} {colours} {period}s" if period else f"{character} {colours}"


def _classify_tags(tags: Mapping[str, str]) -> Structure:
    seamark_type = tags.get("seamark:type") or tags.get("type", "")
    category = tags.get(f"seamark:{seamark_type}:category", "")
    if seamark_type == "platform":
        seamark_type = "offshore platform"
    if seamark_type.endswith("special_purpose") and "leading" not in category:
        category = ""  # its other categories name a purpose, not a type
    structure = classify_structure(f"{seamark_type} {category}")
    is_lighthouse = tags.get("man_made") == "lighthouse" or "light_support" in tags.get("seamark:landmark:function", "")
    if is_lighthouse and structure.aid_type in (AidType.UNKNOWN, AidType.MINOR_LIGHT):
        return Structure(AidType.LIGHTHOUSE, floating=False)
    return structure


def _build_entries(where: str, raw_tags: Mapping[str, Any], coordinates: Coordinates) -> Iterator[Entry]:
    """One for each numbered light or sector, and one without a character for a seamark that has none."""
    tags = {str(key).strip().lower(): str(value) for key, value in raw_tags.items() if value is not None}
    lights: dict[str, dict[str, str]] = {}
    for key, value in tags.items():
        is_bare = key in _BARE_KEYS and "character" in tags
        if match := _LIGHT_KEY.fullmatch(f"seamark:light:{key}" if is_bare else key):
            lights.setdefault(match[1] or "", {})[match[2]] = value
    common = lights.pop("", {})
    structure = _classify_tags(tags)
    qualifiers = [tags.get("seamark:status", ""), *(key for key in ("disused", "abandoned") if tags.get(key) == "yes")]
    for light in [common | numbered for numbered in lights.values()] or [common]:
        dates = {
            key: light.get(key) or tags.get(f"seamark:{key}", "")
            for key in ("date_start", "date_end", "period_start", "period_end")
        }
        season = ["seasonal"] if dates["period_start"] or dates["period_end"] else []
        has_sector = light.get("sector_start") and light.get("sector_end")
        yield Entry(
            where=where,
            name=tags.get("seamark:name") or tags.get("name") or light.get("reference", ""),
            lat=coordinates[0],
            lon=coordinates[1],
            label=_build_label(light),
            sequence=light.get("sequence", ""),
            range_nm=light.get("range"),
            sector_start=light["sector_start"] if has_sector else None,
            sector_end=light["sector_end"] if has_sector else None,
            orientation=light.get("orientation"),
            structure=structure,
            qualifiers=[*qualifiers, *season, *(light[key] for key in _QUALIFIER_KEYS if key in light)],
            date_start=dates["date_start"],
            date_end=dates["date_end"],
            number=light.get("reference") or tags.get("seamark:reference", ""),
        )


def _compute_centre(vertices: Iterable[Coordinates]) -> Coordinates:
    """The mean of a line's or an area's vertices, which may lie on both sides of longitude 180."""
    distinct = list(dict.fromkeys(vertices))
    if len(distinct) < 2:
        return distinct[0] if distinct else (None, None)
    places = []
    for vertex in distinct:
        try:
            places.append(position(*vertex))
        except InputError:
            return vertex  # reported when its record is parsed
    offsets_deg = wrapped([place.lon - places[0].lon for place in places])
    return round(fmean(place.lat for place in places), 9), round(float(wrapped(places[0].lon + offsets_deg.mean())), 9)


def read_overpass(elements: list[dict[str, Any]]) -> Iterator[Entry]:
    nodes = {element["id"]: (element["lat"], element["lon"]) for element in elements if "lat" in element}
    for element in elements:
        if not element.get("tags"):
            continue
        if "lat" in element or "center" in element:
            points = [element.get("center", element)]
        else:
            points = element.get("geometry", [])
        vertices = [(point["lat"], point["lon"]) for point in points if point]
        vertices = vertices or [nodes[node_id] for node_id in element.get("nodes", []) if node_id in nodes]
        yield from _build_entries(f"{element['type']} {element['id']}", element["tags"], _compute_centre(vertices))


def _flatten_coordinates(coordinates: list) -> list[Coordinates]:
    if coordinates and isinstance(coordinates[0], list):
        return [vertex for part in coordinates for vertex in _flatten_coordinates(part)]
    return [(coordinates[1], coordinates[0])] if coordinates else []


def read_geojson(features: list[dict[str, Any]]) -> Iterator[Entry]:
    for number, feature in enumerate(features, 1):
        properties = feature.get("properties") or {}
        vertices = _flatten_coordinates((feature.get("geometry") or {}).get("coordinates", []))
        yield from _build_entries(f"feature {number}", properties.get("tags") or properties, _compute_centre(vertices))


def _convert_to_overpass(element: Element) -> dict[str, Any]:
    tags = {tag.get("k"): tag.get("v") for tag in element.iter("tag")}
    is_seamark = any(str(key).startswith("seamark:") for key in tags)
    node_ids = [node.get("ref") for node in element.iter("nd")]
    return {**element.attrib, "type": element.tag, "nodes": node_ids, "tags": tags if is_seamark else {}}


def read_xml(root: Element) -> Iterator[Entry]:
    elements = (element for element in root if element.tag in ("node", "way") and element.get("action") != "delete")
    return read_overpass(list(map(_convert_to_overpass, elements)))


def read_pbf(path: Path) -> Iterator[Entry]:
    import osmium

    keys = ("seamark:type", "seamark:light:character", "seamark:light:1:character")
    try:
        source = osmium.FileProcessor(osmium.io.File(str(path), "pbf"), osmium.osm.NODE | osmium.osm.WAY)
        for element in source.with_locations().with_filter(osmium.filter.KeyFilter(*keys)):
            nodes: Any = element.nodes if isinstance(element, osmium.osm.Way) else [element]
            centre = _compute_centre((node.lat, node.lon) for node in nodes if node.location.valid())
            kind = "way" if isinstance(element, osmium.osm.Way) else "node"
            yield from _build_entries(f"{kind} {element.id}", dict(element.tags), centre)
    except RuntimeError as error:
        raise InputError(f"{path}: not a whole OpenStreetMap file: {error}") from None

"""The LIGHTS objects of an S-57 cell, read through GDAL."""

import math
import re
import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio

from buoylight.chart.entry import Entry
from buoylight.chart.formats.s57_updates import Dataset, convert_gdal_errors
from buoylight.chart.structures import Structure, classify_structure

Feature = dict[str, Any]
_WKB_POINT_BYTES = 21
_RHYTHMS = {
    **dict(enumerate(("F", "Fl", "LFl", "Q", "VQ", "UQ", "Iso", "Oc", "IQ", "IVQ", "IUQ", "Mo", "FFl"), 1)),
    **{14: "Fl+LFl", 15: "OcFl", 16: "FLFl", 17: "Al.Oc", 18: "Al.LFl", 19: "Al.Fl", 20: "Al.Fl"},
    **{25: "Q+LFl", 26: "VQ+LFl", 27: "UQ+LFl", 28: "Al", 29: "Al.FFl"},
}
_COLOURS = {1: "W", 3: "R", 4: "G", 5: "Bu", 6: "Y", 9: "Am", 10: "Vi", 11: "Or"}
_QUALIFIERS = {
    "EXCLIT": {2: "day", 3: "fog"},
    "STATUS": {2: "occasional", 4: "disused", 5: "periodic", 6: "reserved", 11: "extinguished"}
    | {18: "existence_doubtful"},
    "LITVIS": {3: "faint", 5: "unintensified", 7: "obscured", 8: "part_obscured"},
    "CATLIT": {1: "directional", 4: "leading", 5: "aero", 6: "air_obstruction", 7: "fog_detector"}
    | {12: "front", 13: "rear", 16: "moire", 17: "emergency"},
}
_MARK_FUNCTIONS = {"LAT": "lateral", "CAR": "cardinal", "ISD": "isolated danger", "SAW": "safe water", "SPP": "special"}
# The object classes that carry lights. Of several at one position, the first in this order gives the type.
_CARRIERS = {
    **{f"BOY{code}": f"buoy {function}" for code, function in _MARK_FUNCTIONS.items()},
    **{f"BCN{code}": f"beacon {function}" for code, function in _MARK_FUNCTIONS.items()},
    **{"BOYINB": "buoy installation", "LITVES": "light vessel", "LITFLT": "light float"},
    **{"OFSPLF": "offshore platform", "LNDMRK": "landmark", "BUISGL": "building", "PILPNT": "pile"},
    **dict.fromkeys(("MORFAC", "PYLONS", "SILTNK", "DAYMAR"), "structure"),
}
_CARRIER_CATEGORIES = {
    "CATLAM": {1: "port", 2: "starboard", 3: "preferred channel to starboard", 4: "preferred channel to port"},
    "CATCAM": {1: "north", 2: "east", 3: "south", 4: "west"},
    "CATSPM": {15: "lanby", 16: "leading"},
    "CATLMK": {17: "tower", 19: "windmotor"},
    "FUNCTN": {33: "lighthouse"},
    "CATMOR": {7: "buoy special"},
}


def _read_features(path: Path, layer: str) -> Iterator[Feature]:
    """Missing attributes are left out. "layer" holds the object class, and "place" the position of a point."""
    metadata, _, geometries, columns = pyogrio.raw.read(path, layer=layer)
    for geometry, *values in zip(geometries, *columns, strict=True):
        feature: Feature = {"layer": layer}
        for name, value in zip(metadata["fields"], values, strict=True):
            if value is not None and not (isinstance(value, float) and math.isnan(value)):
                feature[name] = value
        if geometry is not None and len(geometry) == _WKB_POINT_BYTES:
            feature["place"] = struct.unpack("<dd" if geometry[0] else ">dd", geometry[5:])[::-1]
        yield feature


def _get_codes(feature: Feature, attribute: str) -> list[int]:
    """GDAL returns an enumeration as an integer, a float or an array of strings."""
    return [int(code) for value in np.ravel(feature.get(attribute, ())) for code in re.findall(r"^\d+", str(value))]


def _translate_codes(feature: Feature, tables: Mapping[str, Mapping[int, str]]) -> list[str]:
    return [words[code] for name, words in tables.items() for code in _get_codes(feature, name) if code in words]


def _build_label(light: Feature) -> str:
    """SIGGRP has one pair of brackets for each part of the rhythm: `(6)(1)` for Q(6)+LFl, and `()(2)` for FFl(2)."""
    if "LITCHR" not in light:
        return ""
    rhythm = _RHYTHMS.get(int(light["LITCHR"]), f"LITCHR {light['LITCHR']}")
    groups = [f"({group})" for group in re.findall(r"[\w+]+", light.get("SIGGRP", "").replace(" ", ""))]
    if "+" in rhythm and groups:
        rhythm = rhythm.replace("+", f"{groups.pop(0)}+")
    elif rhythm.endswith("Mo"):
        groups = groups[:1]
    colours = " ".join(_COLOURS.get(code, f"COLOUR {code}") for code in _get_codes(light, "COLOUR"))
    period = f"{light['SIGPER']:g}s" if light.get("SIGPER") else ""
    return f"{rhythm}{''.join(groups)} {colours} {period}"


def _classify_carrier(carrier: Feature) -> Structure:
    if not carrier:
        return Structure(floating=False)  # a buoy is always an object of its own
    return classify_structure(" ".join([_CARRIERS[carrier["layer"]], *_translate_codes(carrier, _CARRIER_CATEGORIES)]))


def _build_entry(light: Feature, carriers: list[Feature]) -> Entry:
    carrier = carriers[0] if carriers else {}
    attributes = carrier | light  # the dates of a buoy hold for its light
    qualifiers = _translate_codes(light, _QUALIFIERS)
    if attributes.get("PERSTA") or attributes.get("PEREND"):
        qualifiers.append("seasonal")
    lat, lon = light.get("place", (None, None))
    has_sector = "SECTR1" in light and "SECTR2" in light
    return Entry(
        where=f"LIGHTS {light['RCID']}",
        name=next((feature["OBJNAM"] for feature in (light, *carriers) if feature.get("OBJNAM")), ""),
        lat=lat,
        lon=lon,
        label=_build_label(light),
        sequence=light.get("SIGSEQ", ""),
        range_nm=light.get("VALNMR"),
        sector_start=light["SECTR1"] if has_sector else None,
        sector_end=light["SECTR2"] if has_sector else None,
        orientation=light.get("ORIENT"),
        structure=_classify_carrier(carrier),
        qualifiers=qualifiers,
        date_start=light.get("DATSTA") or carrier.get("DATSTA", ""),
        date_end=light.get("DATEND") or carrier.get("DATEND", ""),
    )


def read_cell(cell: Dataset) -> list[Entry]:
    """A light's carriers are the objects that refer to it or, if there are none, those at its position."""
    carriers_by_key = defaultdict(list)
    with convert_gdal_errors(cell.source):
        layers = set(pyogrio.list_layers(cell.path)[:, 0])
        if "LIGHTS" not in layers:
            return []
        lights = list(_read_features(cell.path, "LIGHTS"))
        for layer in filter(layers.__contains__, _CARRIERS):
            for carrier in _read_features(cell.path, layer):
                for key in (*carrier.get("LNAM_REFS", ()), carrier.get("place")):
                    carriers_by_key[key].append(carrier)
    return [
        _build_entry(light, carriers_by_key[light.get("LNAM", "")] or carriers_by_key[light.get("place", ())])
        for light in lights
    ]

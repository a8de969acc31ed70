"""A plan of lights, with the fixes and the claimed positions, as a picture or as GeoJSON."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from anyascii import anyascii

from buoylight.chart.fix import Fix
from buoylight.chart.geo import Position, metres_from, wrapped
from buoylight.chart.lights import ChartedLight
from buoylight.chart.naming import Naming
from buoylight.chart.pilot import Pilot
from buoylight.io.outputs import write_file
from buoylight.io.pictures import INK
from buoylight.scene.layout import place_labels

_SIDE_PX = 900
_MARGIN_PX = 130
_MIN_SPAN_M = 200
_SEA, _LINE, _TEXT = (16, 28, 44), (60, 78, 98), (205, 212, 220)
_FIX, _CLAIM, _FAULT = (90, 190, 255), (230, 130, 255), (255, 160, 40)
_MAX_LABEL_COUNT = 60
_MAX_NAME_LENGTH = 24
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_FONT_SCALE = 0.42
_LINE_HEIGHT_PX = 14
_SECTOR_RADIUS_PX = 22
_LABEL_CLEARANCE_PX = 6

Colour = tuple[int, int, int]


def _draw_text(picture: np.ndarray, text: str, origin: tuple[int, int], colour: Colour = _TEXT) -> None:
    cv2.putText(picture, text, origin, _FONT, _FONT_SCALE, colour, 1, cv2.LINE_AA)


def _get_colour(colours: Sequence[str]) -> Colour:
    return INK.get(colours[0], _TEXT)


def _list_label_lines(light: ChartedLight, naming: Naming | None) -> list[tuple[str, Colour]]:
    """A long name keeps its end, which holds its number. OpenCV's font has only ASCII."""
    name = "".join(filter(str.isprintable, anyascii(light.name)))
    if len(name) > _MAX_NAME_LENGTH:
        name = f"...{name[-_MAX_NAME_LENGTH:]}"
    lines = [(name, _TEXT), (light.character.label, _get_colour(light.character.colours))]
    if naming and naming.is_fault:
        lines.append((naming.remark, _FAULT))
    return [line for line in lines if line[0]]


def _draw_labels(picture: np.ndarray, points: list[list[int]], labels: list[list[tuple[str, Colour]]]) -> None:
    """A label that fits nowhere is omitted."""
    sizes = [
        (max(cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)[0][0] for text, _ in lines), _LINE_HEIGHT_PX * len(lines))
        for lines in labels
    ]
    corners = place_labels([(x, y) for x, y in points], sizes, (_SIDE_PX, _SIDE_PX), _LABEL_CLEARANCE_PX)
    for point, lines, size, corner in zip(points, labels, sizes, corners, strict=True):
        if corner:
            cv2.line(picture, point, np.clip(point, corner, np.add(corner, size)).tolist(), _TEXT, 1, cv2.LINE_AA)
            for row, (text, colour) in enumerate(lines, 1):
                _draw_text(picture, text, (corner[0], corner[1] + row * _LINE_HEIGHT_PX - 3), colour)


def _draw_sectors(picture: np.ndarray, light: ChartedLight, point: list[int]) -> None:
    for sector in light.sectors:
        if sector.width_deg < 360:
            start_deg = sector.start_deg + 90  # OpenCV's angles start at east, and sectors are bearings from the sea
            axes = _SECTOR_RADIUS_PX, _SECTOR_RADIUS_PX
            colour = _get_colour(sector.colours)
            cv2.ellipse(picture, point, axes, 0, start_deg, start_deg + sector.width_deg, colour, 2, cv2.LINE_AA)


def _draw_legend(picture: np.ndarray, pixels_per_metre: float, has_claims: bool, has_fixes: bool) -> None:
    bar_m = 10 ** math.floor(math.log10(_SIDE_PX / 3 / pixels_per_metre))
    cv2.line(picture, (20, _SIDE_PX - 20), (20 + round(bar_m * pixels_per_metre), _SIDE_PX - 20), _TEXT, 2)
    _draw_text(picture, f"{bar_m / 1000:g} km. North is up. Not for navigation.", (20, _SIDE_PX - 30))
    if has_claims:
        _draw_text(picture, "x  claimed position", (20, 24), _CLAIM)
    if has_fixes:
        _draw_text(picture, "+  fix, with its 95% ellipse", (20, 44), _FIX)


def draw_plan(
    lights: Sequence[ChartedLight],
    fixes: Sequence[Fix] = (),
    at: Position | None = None,
    namings: Mapping[ChartedLight, Naming] | None = None,
) -> np.ndarray:
    """North is up. Arcs are sectors, and lines run from the last fix to its lights. `namings` add their findings."""
    claims = list(filter(None, [at, *(fix.claimed for fix in fixes)]))
    fixes = [fix for fix in fixes if fix.solution]
    positions = [light.place for light in lights] + [fix.position for fix in fixes] + claims
    picture = np.full((_SIDE_PX, _SIDE_PX, 3), _SEA, np.uint8)
    if not positions:
        return picture
    origin = positions[len(positions) // 2]
    offsets_m = metres_from(origin, positions)
    centre_m = (offsets_m.min(0) + offsets_m.max(0)) / 2
    scale = (_SIDE_PX - 2 * _MARGIN_PX) / max(np.ptp(offsets_m, axis=0).max(), _MIN_SPAN_M)

    def project(points: Sequence[Position]) -> list[list[int]]:
        return ((metres_from(origin, points) - centre_m) * [scale, -scale] + _SIDE_PX / 2).round().astype(int).tolist()

    for fix in fixes[-1:]:
        for end in project([light.place for light in fix.lights]):
            cv2.line(picture, project([fix.position])[0], end, _LINE, 1, cv2.LINE_AA)
    points = project([light.place for light in lights])
    is_detailed = len(lights) <= _MAX_LABEL_COUNT
    if is_detailed:
        _draw_labels(picture, points, [_list_label_lines(light, (namings or {}).get(light)) for light in lights])
    for light, point in zip(lights, points, strict=True):
        cv2.circle(picture, point, 4 if is_detailed else 2, _get_colour(light.character.colours), -1, cv2.LINE_AA)
        if is_detailed:
            _draw_sectors(picture, light, point)
    for point in project(claims):
        cv2.drawMarker(picture, point, _CLAIM, cv2.MARKER_TILTED_CROSS, 10, 2)
    for fix in fixes:
        cv2.polylines(picture, [np.array(project(fix.compute_ellipse()), np.int32)], True, _FIX, 1, cv2.LINE_AA)
        cv2.drawMarker(picture, project([fix.position])[0], _FIX, cv2.MARKER_CROSS, 6)
    _draw_legend(picture, scale, bool(claims), bool(fixes))
    return picture


def fix_plan(pilot: Pilot) -> np.ndarray:
    """The lights that were named or missed, faults first; or if there are none, those in view of the claimed track."""
    namings = {naming.light: naming for naming in pilot.list_namings() if naming.light}
    lights = sorted(namings, key=lambda light: not namings[light].is_fault)
    return draw_plan(lights or list(dict(pilot.list_in_view())), pilot.fixes, namings=namings)


def _clip_ring(ring: list[list[float]], meridian_deg: float, side: int) -> list[list[float]]:
    """Return the part of a closed convex ring of [lon, lat] that is east (`side` 1) or west (-1) of a meridian."""
    points = []
    for start, end in itertools.pairwise(ring):
        if side * (start[0] - meridian_deg) >= 0:
            points.append(start)
        if (start[0] - meridian_deg) * (end[0] - meridian_deg) < 0:
            fraction = (meridian_deg - start[0]) / (end[0] - start[0])
            points.append([meridian_deg, start[1] + fraction * (end[1] - start[1])])
    return [*points, points[0]]


def _build_ellipse_geometry(fix: Fix) -> dict[str, Any]:
    """An ellipse that crosses longitude 180 is cut in two there, as RFC 7946, section 3.1.9, recommends."""
    centre_deg = float(wrapped(fix.position.lon))
    ring = [[centre_deg + float(wrapped(lon - centre_deg)), lat] for lat, lon in fix.compute_ellipse()]
    if all(abs(lon) <= 180 for lon, _ in ring):
        return {"type": "Polygon", "coordinates": [ring]}
    side = 1 if centre_deg > 0 else -1
    near = _clip_ring(ring, side * 180, -side)
    far = [[lon - side * 360, lat] for lon, lat in _clip_ring(ring, side * 180, side)]
    return {"type": "MultiPolygon", "coordinates": [[near], [far]]}


def write_geojson(path: Path, fixes: Sequence[Fix], overwrite: bool = False) -> None:
    """Write each fix as a point, and as the outline of its 95% ellipse."""
    features = [
        {"type": "Feature", "geometry": geometry, "properties": fix.fields()}
        for fix in fixes
        if fix.solution
        for geometry in ({"type": "Point", "coordinates": fix.position[::-1]}, _build_ellipse_geometry(fix))
    ]
    write_file(path, json.dumps({"type": "FeatureCollection", "features": features}).encode(), overwrite)

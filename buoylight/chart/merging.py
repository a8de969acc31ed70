"""Combine the records of one light, and the lights of overlapping charts."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from buoylight.characters.meaning import AidType
from buoylight.chart.entry import extend_colours
from buoylight.chart.geo import Position
from buoylight.chart.lights import ChartedLight
from buoylight.chart.sectors import ALL_ROUND, Sector, subtract_arcs

EARTH_RADIUS_M = 6_371_000.0
SAME_POSITION_M = 30.0  # charts of different scales place one light up to so far apart
SAME_NAME_M = 200.0  # the tolerance for lights that also have the same name
Point = tuple[float, float, float]


def _get_light_key(light: ChartedLight) -> tuple:
    character = light.character
    alternating_colours = character.colours if character.alternating else ()
    return light.name, light.place, character.rhythm, character.period_s, character.sequence_s, alternating_colours


def _merge_group(lights: Sequence[ChartedLight]) -> ChartedLight:
    first = lights[0]
    sectors = tuple(dict.fromkeys(sector for light in lights for sector in light.sectors))
    character = extend_colours(first.character, sectors)
    aid_type = next((light.aid_type for light in lights if light.aid_type is not AidType.UNKNOWN), AidType.UNKNOWN)
    has_sector_colours = len(set(character.colours)) > 1 and not character.alternating
    if has_sector_colours and aid_type in (AidType.UNKNOWN, AidType.MARK, AidType.MINOR_LIGHT):
        aid_type = AidType.SECTOR
    uncertain_arcs = tuple(dict.fromkeys(arc for light in lights for arc in light.uncertain_arcs))
    return replace(first, character=character, sectors=sectors, aid_type=aid_type, uncertain_arcs=uncertain_arcs)


def _remove_obscured_arcs(light: ChartedLight, arcs: Sequence[Sector]) -> ChartedLight:
    """An arc with colours hides only those colours: a subsidiary light may cover the main light's dark sector."""
    sectors = []
    for sector in light.sectors:
        hiding_arcs = [arc for arc in arcs if not arc.colours or set(arc.colours) & set(sector.colours)]
        sectors += subtract_arcs([sector], hiding_arcs)
    return replace(light, sectors=tuple(sectors))


def merge_records(
    lit: Iterable[ChartedLight], obscured: Iterable[ChartedLight], obscured_arcs: Mapping[Position, Sequence[Sector]]
) -> list[ChartedLight]:
    """Join the sectors that a chart lists one by one, and remove `obscured_arcs` from the lights at each position.

    A light that has only `obscured` records is kept as uncertain outside them, where the chart says nothing.
    """
    groups = defaultdict(list)
    for light in lit:
        groups[_get_light_key(light)].append(light)
    lit_places = {group[0].place for group in groups.values()}
    for light in (light for light in obscured if light.place not in lit_places):
        all_round = light.sectors[0]._replace(start_deg=0.0, end_deg=0.0)
        groups[_get_light_key(light)].append(replace(light, sectors=(all_round,), uncertain_arcs=(ALL_ROUND,)))
    lights = []
    for group in groups.values():
        light = _merge_group(group)
        if arcs := obscured_arcs.get(light.place):
            light = _remove_obscured_arcs(light, arcs)
        if light.sectors:
            lights.append(light)
    return lights


def _to_cartesian(place: Position) -> Point:
    """Metres from the centre of a spherical Earth, which have no seam at longitude 180."""
    lat, lon = map(math.radians, place)
    axis_distance_m = EARTH_RADIUS_M * math.cos(lat)
    return axis_distance_m * math.cos(lon), axis_distance_m * math.sin(lon), EARTH_RADIUS_M * math.sin(lat)


def _list_nearby_cells(point: Point, radius_m: float) -> list[tuple[int, ...]]:
    """The cells of a spatial hash that lie within `radius_m` of `point`, which is at most SAME_NAME_M."""
    cell_size_m = 2 * SAME_NAME_M
    indices = ({int((value - radius_m) // cell_size_m), int((value + radius_m) // cell_size_m)} for value in point)
    return list(itertools.product(*indices))


def _is_same_light(first: ChartedLight, second: ChartedLight, distance_m: float) -> bool:
    has_same_name = bool(first.name) and first.name.casefold() == second.name.casefold()
    periods_s = {first.character.period_s, second.character.period_s} - {None}
    return (
        distance_m <= (SAME_NAME_M if has_same_name else SAME_POSITION_M)
        and first.character.rhythm == second.character.rhythm
        and len(periods_s) <= 1
        and not set(first.character.colours).isdisjoint(second.character.colours)
    )


def _fill_missing_fields(light: ChartedLight, duplicate: ChartedLight) -> ChartedLight:
    if light.aid_type is AidType.UNKNOWN:
        light = replace(light, aid_type=duplicate.aid_type, floating=light.floating and duplicate.floating)
    if all(sector.width_deg == 360 for sector in light.sectors) and duplicate.sectors[0].width_deg < 360:
        light = replace(
            light, character=duplicate.character, sectors=duplicate.sectors, uncertain_arcs=duplicate.uncertain_arcs
        )
    return replace(light, name=light.name or duplicate.name, number=light.number or duplicate.number)


def merge_charts(charts: Sequence[Sequence[ChartedLight]]) -> list[ChartedLight]:
    """The lights of all `charts`. A light on several counts once, as the first gives it; the others fill its gaps."""
    if len(charts) == 1:
        return list(charts[0])
    lights: list[ChartedLight] = []
    grid = defaultdict[tuple[int, ...], list[tuple[int, Point]]](list)
    for chart in charts:
        points = [_to_cartesian(light.place) for light in chart]
        pairs = sorted(
            (distance_m, new_index, index)
            for new_index, point in enumerate(points)
            for cell in _list_nearby_cells(point, SAME_NAME_M)
            for index, other_point in grid.get(cell, ())
            if (distance_m := math.dist(point, other_point)) <= SAME_NAME_M
            and _is_same_light(lights[index], chart[new_index], distance_m)
        )
        duplicate_indices = set()
        matched_indices = set()
        for _, new_index, index in pairs:  # nearest first, and each light once
            if new_index not in duplicate_indices and index not in matched_indices:
                lights[index] = _fill_missing_fields(lights[index], chart[new_index])
                duplicate_indices.add(new_index)
                matched_indices.add(index)
        for new_index, point in enumerate(points):
            if new_index not in duplicate_indices:
                grid[_list_nearby_cells(point, 0)[0]].append((len(lights), point))
                lights.append(chart[new_index])
    return lights

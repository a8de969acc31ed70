"""Load one or more charts, of any supported format, as one `Chart`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from buoylight.chart.entry import NOT_LIT, Entry, NoLight, build_light, parse_obscured_arc
from buoylight.chart.formats import exchange_sets, light_lists, osm, typed
from buoylight.chart.geo import Position, position
from buoylight.chart.lights import UNREADABLE, Chart, ChartedLight, Skipped
from buoylight.chart.merging import merge_charts, merge_records
from buoylight.chart.sectors import Sector
from buoylight.errors import InputError
from buoylight.io.tables import parse_xml, read_text

MAX_CHART_BYTES = 200_000_000
MAX_OBSCURED_ARCS = 100  # at one position
_JSON_READERS = {"ngalol": light_lists.read_nga, "elements": osm.read_overpass, "features": osm.read_geojson}


def _read_json(path: Path, text: str) -> Iterable[Entry]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    members = document if isinstance(document, dict) else {}
    for key, read_records in _JSON_READERS.items():
        if isinstance(members.get(key), list) and all(isinstance(record, dict) for record in members[key]):
            return read_records(members[key])
    if members.get("type") == "Feature":
        return osm.read_geojson([document])
    raise InputError(f"{path}: this JSON is not GeoJSON, an Overpass export or an NGA List of Lights")


def _read_entries(path: Path) -> Iterator[Entry]:
    """The records of a chart that is not S-57."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        if path.suffix.lower() == ".pbf":
            yield from osm.read_pbf(path)
            return
        text = read_text(path, MAX_CHART_BYTES).lstrip()
        if text.startswith("<"):
            root = parse_xml(path, text)
            yield from osm.read_xml(root) if root.tag == "osm" else light_lists.read_uscg(root)
        elif text.startswith("{") or path.suffix.lower().endswith("json"):
            yield from _read_json(path, text)
        else:
            del text  # the table reader decodes the file itself
            yield from typed.read_csv(path, MAX_CHART_BYTES)
    except (AttributeError, KeyError, TypeError, IndexError, RecursionError) as error:
        raise InputError(f"{path}: a record is not built as its format demands ({error})") from None


def _build_lights(source: str, entries: Iterable[Entry]) -> tuple[list[ChartedLight], list[Skipped]]:
    """Every record becomes part of a light, or a `Skipped` that says why not."""
    lit = list[ChartedLight]()
    obscured = list[ChartedLight]()
    obscured_arcs = defaultdict[Position, list[Sector]](list)
    skipped = []
    for entry in entries:
        try:
            arc = parse_obscured_arc(entry)
            if arc is None:
                lit.append(build_light(entry, source))
                continue
            arcs = obscured_arcs[position(entry.lat, entry.lon)]
            if len(arcs) == MAX_OBSCURED_ARCS:
                raise InputError(f"more than the limit of {MAX_OBSCURED_ARCS} obscured sectors at one position")
            arcs.append(arc)
            if entry.label.strip():
                obscured.append(build_light(entry, source))
        except InputError as error:
            kind = error.kind if isinstance(error, NoLight) else UNREADABLE
            skipped.append(Skipped(" ".join([entry.where, *entry.name.split()]), kind, str(error), source))
    return merge_records(lit, obscured, obscured_arcs), skipped


def _check_has_lights(source: str, lights: list[ChartedLight], skipped: list[Skipped]) -> None:
    """A chart whose lights are all unlit at night is valid, and empty."""
    if not lights and not any(record.kind == NOT_LIT for record in skipped):
        first = f"; the first record, {skipped[0].where}: {skipped[0].reason}" if skipped else ""
        raise InputError(f"{source}: holds no light{first}")


def _load_cells(paths: list[Path]) -> tuple[list[list[ChartedLight]], list[Skipped]]:
    """The lights of each S-57 cell under `paths`, largest scale first. One path may hold the updates for another."""
    from buoylight.chart.formats import s57, s57_updates  # GDAL takes a moment to import

    charts = []
    skipped = []
    with s57_updates.stage_cells(paths) as (cells, cancellations):
        for cell in cells:
            lights, cell_skipped = _build_lights(cell.source, s57.read_cell(cell))
            charts.append(lights)
            skipped += cell_skipped
    return charts, skipped + cancellations


def list_chart_files(*paths: str | Path) -> list[Path]:
    """Every file that `load_chart(*paths)` reads, such as the update files of a cell. Opens none of them."""
    files = []
    for path in map(Path, paths):
        files += exchange_sets.list_files(path) if exchange_sets.is_s57_path(path) else [path]
    return list(dict.fromkeys(files))


def load_chart(*paths: str | Path) -> Chart:
    """Merge the charts at `paths`. A light that several of them hold counts once."""
    if not paths:
        raise InputError("load_chart needs at least one path")
    sources = {Path(path): str(path) for path in paths}
    cell_paths = list(filter(exchange_sets.is_s57_path, sources))
    charts = []
    skipped = []
    for path in sources:
        if path not in cell_paths:
            lights, new_skipped = _build_lights(sources[path], _read_entries(path))
            _check_has_lights(sources[path], lights, new_skipped)
            charts.append(lights)
            skipped += new_skipped
        elif path == cell_paths[0]:
            cell_charts, new_skipped = _load_cells(cell_paths)
            charts += cell_charts
            skipped += new_skipped
    lights = merge_charts(charts)
    _check_has_lights(", ".join(sources.values()), lights, skipped)
    return Chart(lights, skipped)

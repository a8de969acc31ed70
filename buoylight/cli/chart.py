"""`buoylight chart`."""

from argparse import Namespace
from typing import Any

import numpy as np

from buoylight.chart.drawing import draw_plan
from buoylight.chart.geo import NM_M, Position, bearing_deg, metres_from, parse_position
from buoylight.chart.lights import Chart, ChartedLight
from buoylight.chart.load import list_chart_files, load_chart
from buoylight.cli.output import print_error, print_json, print_table
from buoylight.errors import InputError
from buoylight.io.outputs import check_outputs
from buoylight.io.pictures import write_picture

_MAX_LISTED_ERRORS = 10  # more are only counted, unless --skipped is given


def _format_row(record: dict[str, Any]) -> list[str]:
    row = [record["name"], record["character"], f"{record['lat']:.5f}, {record['lon']:.5f}"]
    if "distance_nm" in record:
        row += [f"{record['distance_nm']:.2f} M", f"{record['bearing_deg']:05.1f}"]
    sectors = ", ".join("{colour} {start_deg:g}-{end_deg:g}".format_map(sector) for sector in record["sectors"])
    range_text = f"{record['range_nm']:g} M" if record["range_nm"] else ""
    return [*row, range_text, "; ".join(filter(None, [sectors, record["note"]]))]


def _select_nearby(chart: Chart, at: Position, within_nm: float | None) -> list[tuple[ChartedLight, dict[str, float]]]:
    """The lights within `within_nm` of `at`, or else those visible from it, nearest first, with their offsets."""
    offsets_m = metres_from(at, chart.places)
    distances_nm = np.hypot(*offsets_m.T) / NM_M
    visible = {in_view.light for in_view in chart.visible(at)}
    selected = []
    for index in np.argsort(distances_nm):
        light = chart.lights[index]
        if distances_nm[index] <= within_nm if within_nm else light in visible:
            distance_nm = round(float(distances_nm[index]), 3)
            toward_deg = round(float(bearing_deg(offsets_m[index])), 1)
            selected.append((light, {"distance_nm": distance_nm, "bearing_deg": toward_deg}))
    return selected


def _print_skipped(chart: Chart, sources: str, list_all: bool) -> None:
    errors = [record for record in chart.skipped if record.is_error]
    if list_all or len(errors) <= _MAX_LISTED_ERRORS:
        for record in chart.skipped if list_all else errors:
            print_error(f"{record.source}, {record.where}: {record.reason}")
    hint = " (--skipped lists them)" if chart.skipped and not list_all else ""
    print_error(f"{sources}: {chart.summary()}{hint}")


def main(options: Namespace) -> int:
    if options.within is not None and not (options.at and options.within > 0):
        raise InputError("--within needs --at, and a distance above 0")
    check_outputs(list_chart_files(*options.files), pictures=[options.plot], overwrite=options.overwrite)
    at = parse_position(options.at) if options.at else None
    chart = load_chart(*options.files)
    selected = _select_nearby(chart, at, options.within) if at else [(light, {}) for light in chart.lights]
    records = (
        {"source": light.source, "kind": "light"} | light.fields(options.region) | offset for light, offset in selected
    )
    if options.json:
        for record in records:
            print_json(record)
    elif selected:
        offset_headings = ["Distance", "Bearing"] if at else []
        headings = ["Name", "Light", "Position", *offset_headings, "Range", "Sectors and notes"]
        print_table([headings, *map(_format_row, records)])
    _print_skipped(chart, ", ".join(map(str, options.files)), options.skipped)
    if options.plot:
        write_picture(options.plot, draw_plan([light for light, _ in selected], at=at), overwrite=options.overwrite)
    return 0

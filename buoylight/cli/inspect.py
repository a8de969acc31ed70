"""`buoylight inspect`."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from dataclasses import fields

import cv2

from buoylight.api import scan
from buoylight.chart.findings import Finding, Tolerances
from buoylight.chart.inspection.clip import inspect_clip
from buoylight.chart.inspection.page import encode_evidence, render_inspection_page
from buoylight.chart.inspection.reports import merge_records
from buoylight.chart.inspection.table import format_sequence, write_table
from buoylight.chart.load import list_chart_files
from buoylight.cli.archive import process_sources
from buoylight.cli.output import Record, make_error_record, print_error, print_json, print_line, print_table, progress
from buoylight.cli.piloting import open_pilot, pilot_for
from buoylight.errors import InputError
from buoylight.io.outputs import check_outputs, write_file
from buoylight.io.sources import Feed
from buoylight.io.streams import is_remote
from buoylight.methods.runtime import PACKAGED
from buoylight.scene.report import REPORT_SUFFIXES
from buoylight.scene.result import validate_suffix

_HEADERS = ["No.", "Aid", "Finding", "Listed", "Seen", "Timing", "Missed", "Remark"]


def _inspect_file(options: Namespace, show_frames: bool, file: str) -> list[Record]:
    """Return a record for each aid, and one of the kind `clip` with the track and any warnings."""
    cv2.setNumThreads(1)
    try:
        feed = Feed(file, options.fps)
        with open_pilot(options, file) as pilot, progress(feed, " frames", show_frames) as frames:
            assert pilot
            model = options.model or PACKAGED
            reports, track, result = inspect_clip(file, pilot, model, options.fps, mask=options.mask, first_pass=frames)
    except InputError as error:
        return [make_error_record(file, str(error))]
    records = []
    for report in reports:
        records.append({"source": file, "kind": "aid"} | report.fields(pilot.log))
        if report.trace:
            records[-1]["evidence"] = encode_evidence(report.trace)
    warnings = [feed.video.warning, *(f"at {time_s:.0f} s: {text}" for time_s, text in result.notices)]
    if alarms := [fix.fields() for fix in result.fixes if fix.solution and not fix.is_consistent]:
        warnings.append(f"the lights put the vessel {alarms[-1]['offset_m']:.0f} m from the given position")
    warnings = [f"{file}: {warning}" for warning in warnings if warning]
    return [*records, {"source": file, "kind": "clip", "status": "decided", "track": track, "warnings": warnings}]


def _format_row(record: Record) -> list[str]:
    finding = Finding(record["finding"])
    missed = "{missed_flashes} of {expected_flashes}".format_map(record) if record["expected_flashes"] else ""
    period = f"{record['measured_period_s']:.2f} s" if record["measured_period_s"] else ""
    offset = f"{abs(record['offset_m'])} m off" if finding is Finding.OFF_STATION else ""
    return [
        record["number"] or "",
        record["name"],
        finding.text.upper() if finding.is_fault else finding.text,
        f"{record['charted_character']} {format_sequence(record['listed_sequence_s'])}",
        record["character"] or "",
        format_sequence(record["sequence_s"]) or period,
        missed,
        "; ".join(filter(None, [offset, record["reason"]])),
    ]


def _print_aids(aids: Sequence[Record], as_json: bool) -> None:
    """The table only counts the aids that were never in the frame."""
    if as_json:
        for record in aids:
            print_json({name: value for name, value in record.items() if name != "evidence"})
        return
    if rows := [_format_row(record) for record in aids if record["time_s"] is not None]:
        print_table([_HEADERS, *rows])
    reasons = [record["reason"] for record in aids if record["time_s"] is None]
    for reason in dict.fromkeys(reasons):
        print_line(f"Not observed: {reasons.count(reason)}, {reason}")


def main(options: Namespace) -> int:
    for path, suffixes in ((options.report, REPORT_SUFFIXES), (options.table, (".csv",))):
        if path:
            validate_suffix(path, suffixes)
    inputs = [*options.files, options.nav, options.lens, options.model, options.mask, *list_chart_files(*options.chart)]
    check_outputs(inputs, [], [options.report, options.table], options.overwrite)
    if any(map(is_remote, options.files)):
        raise InputError("inspect reads recordings; for a camera or a stream, use scan --chart")
    if options.heading is None and options.nav is None:
        raise InputError("inspect needs the camera's direction: give --heading DEG, or --nav LOG")
    values = {field.name: getattr(options, field.name) for field in fields(Tolerances)}
    options.tolerances = Tolerances(**{name: value for name, value in values.items() if value is not None})
    options.pilot = pilot_for(options)
    scan([], model=options.model or PACKAGED, mask=options.mask)  # refuse bad options once
    with closing(process_sources(_inspect_file, options)) as results:
        records = list(results)
    errors = [record for record in records if record["status"] == "error"]
    clips = [record for record in records if record["kind"] == "clip"]
    warnings = [record["reason"] for record in errors] + [warning for clip in clips for warning in clip["warnings"]]
    for warning in warnings:
        print_error(warning)
    aids = merge_records(record for record in records if record["kind"] == "aid")
    if clips and options.table:
        write_table(options.table, aids, options.overwrite)
    if clips and options.report:
        page = render_inspection_page(aids, [clip["track"] for clip in clips], options.tolerances, warnings)
        write_file(options.report, page.encode(), options.overwrite)
    _print_aids([*aids, *errors] if options.json else aids, options.json)
    return 1 if errors else 0

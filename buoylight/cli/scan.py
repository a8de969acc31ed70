"""`buoylight scan`."""

from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import cv2

from buoylight.api import scan
from buoylight.cli.archive import process_sources
from buoylight.cli.chart_text import format_fix
from buoylight.cli.output import Record, make_error_record, print_error, print_json, print_line, progress
from buoylight.cli.piloting import open_pilot, pilot_for
from buoylight.cli.process import handle_stop_signals
from buoylight.cli.verdicts import format_verdict, print_records
from buoylight.errors import InputError
from buoylight.io.outputs import check_outputs
from buoylight.io.pictures import write_picture
from buoylight.io.sources import Feed
from buoylight.io.streams import is_remote, public_name
from buoylight.methods.runtime import PACKAGED
from buoylight.scene.report import REPORT_SUFFIXES
from buoylight.scene.result import Scan, light_fields, validate_suffix
from buoylight.scene.sighting import Sighting
from buoylight.scene.trace_files import TRACE_SUFFIXES

_MAX_NOTICE_COUNT = 4  # in a recording's warning


def _format_row(record: Record) -> list[str]:
    track_cells = [str(record["id"]), f"{record['x']:.0f}, {record['y']:.0f}"] if "id" in record else ["", ""]
    return [record["source"], *track_cells, *format_verdict(record)]


def _format_notice(time_s: float, text: str) -> str:
    return f"at {time_s:.1f} s, {text}"


def _list_warnings(result: Scan, feed: Feed) -> list[str]:
    """A live source's notices have been printed already."""
    notices = [] if feed.live else [_format_notice(*notice) for notice in result.notices]
    if len(notices) > _MAX_NOTICE_COUNT:
        notices[_MAX_NOTICE_COUNT:] = [f"{len(notices) - _MAX_NOTICE_COUNT} more such notices are in --report"]
    return [*filter(None, [feed.video.warning]), *notices]


class _LivePrinter:
    """Prints each change of a live source's lights, and each fix and notice, as it happens."""

    def __init__(self, options: Namespace, feed: Feed, pilot: Any) -> None:
        self.options = options
        self.feed = feed
        self.pilot = pilot
        self.printed_states: dict[tuple, tuple] = {}

    @staticmethod
    def _get_key(record: Record) -> tuple:
        return record["kind"], record.get("id", record.get("name", record.get("time_s")))

    @staticmethod
    def _get_state(record: Record) -> tuple:
        return tuple(map(record.get, ("status", "character", "state", "charted", "name", "finding")))

    def __call__(self, event: Any) -> None:
        fields = light_fields(event, self.pilot) if isinstance(event, Sighting) else event.fields()
        is_light = "time_s" not in fields
        record = {"source": self.feed.video.name, "kind": "light" if is_light else "fix"} | fields
        key = self._get_key(record)
        if not self.feed.live or (self.options.stop_early and key in self.printed_states):
            return
        self.printed_states[key] = self._get_state(record)
        if self.options.json:
            print_json(record)
        else:
            print_line("  ".join(_format_row(record)[1:]) if is_light else format_fix(record))

    def print_notice(self, time_s: float, text: str) -> None:
        if self.feed.live:
            print_error(f"{self.feed.video.name}: {_format_notice(time_s, text)}")

    def should_print(self, record: Record) -> bool:
        """The final table repeats every record. JSON lines repeat none."""
        return not self.options.json or self.printed_states.get(self._get_key(record)) != self._get_state(record)


def _write_outputs(result: Scan, options: Namespace, source_name: str) -> None:
    if options.traces:
        result.save_traces(options.traces, options.overwrite)
    if options.report:
        result.save_report(options.report, options.overwrite, source_name)
    if options.plot and result.view is not None:
        result.plot(options.plot, overwrite=options.overwrite)
    if result.pilot and options.fix_out:
        from buoylight.chart.drawing import write_geojson

        write_geojson(options.fix_out, result.fixes, options.overwrite)
    if result.pilot and options.fix_plot:
        from buoylight.chart.drawing import fix_plan

        write_picture(options.fix_plot, fix_plan(result.pilot), options.overwrite)


def _scan_source(options: Namespace, show_frames: bool, source: str) -> list[Record]:
    cv2.setNumThreads(1)
    name = public_name(source)
    model = options.model or PACKAGED
    try:
        feed = Feed(source, options.fps, print_error)
        with (
            open_pilot(options, source) as pilot,
            handle_stop_signals(lambda _: feed.stop()) if is_remote(source) else nullcontext(),
            progress(feed, " frames", show_frames and not is_remote(source)) as frames,
        ):
            printer = _LivePrinter(options, feed, pilot)
            result = scan(
                frames,
                options.among,
                options.stop_early,
                model,
                options.out,
                printer,
                pilot,
                region=options.region,
                overwrite=options.overwrite,
                mask=options.mask,
                warn=printer.print_notice,
            )
    except InputError as error:
        return [make_error_record(name, str(error))]
    if feed.dropped:
        print_error(f"{name}: dropped {feed.dropped} frames to keep up")
    lights = result.lights() or [{"status": "undecided", "reason": "no light"}]
    records = [{"source": name, "kind": "light"} | light for light in lights]
    if result.clutter_count:
        clutter = {"kind": "clutter", "status": "undecided", "reason": "clutter", "count": result.clutter_count}
        records.append({"source": name} | clutter)
    records += [{"source": name, "kind": "fix"} | fix.fields() for fix in result.fixes]
    if warnings := _list_warnings(result, feed):
        records[-1]["warning"] = f"{name}: {'; '.join(warnings)}"
    try:
        _write_outputs(result, options, name)
    except InputError as error:
        records.append(make_error_record(name, str(error)))
    return list(filter(printer.should_print, records))


def _list_inputs(options: Namespace) -> list[str | Path | None]:
    inputs = [*options.files, options.nav, options.lens, options.among, options.model, options.mask]
    if options.chart:
        from buoylight.chart.load import list_chart_files

        inputs += list_chart_files(*options.chart)
    return inputs


def main(options: Namespace) -> int:
    pictures = [options.plot, options.fix_plot]
    others = [options.out, options.fix_out, options.report, options.traces]
    for path, suffixes in ((options.report, REPORT_SUFFIXES), (options.traces, TRACE_SUFFIXES)):
        if path:
            validate_suffix(path, suffixes)
    if options.nmea_out and "://" not in options.nmea_out:
        others.append(Path(options.nmea_out))
    check_outputs(_list_inputs(options), pictures, others, options.overwrite)
    if len(options.files) > 1 and (any(pictures + others) or options.nmea_out or any(map(is_remote, options.files))):
        raise InputError("outputs, cameras and streams take one source at a time")
    options.pilot = pilot_for(options)
    scan([], options.among, model=options.model or PACKAGED, mask=options.mask)  # refuse bad options once
    return print_records(process_sources(_scan_source, options), options.json, ["Source", "Id", "At"], _format_row)

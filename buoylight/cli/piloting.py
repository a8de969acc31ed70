"""The chart options of `read`, `scan` and `inspect`, and the pilot that they give for each source."""

import math
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from buoylight.cli.output import print_error
from buoylight.errors import InputError
from buoylight.io.streams import is_remote, public_name

if TYPE_CHECKING:
    from buoylight.chart.log import Log
    from buoylight.chart.pilot import Pilot, PilotUpdate

_REQUIREMENTS = {
    **dict.fromkeys(("at", "nav", "heading", "fov", "lens", "fix_out", "fix_plot", "nmea_out"), "chart"),
    "heading_source": "nav",
}
_CONFLICTS = (("chart", "among"), ("at", "nav"), ("heading", "nav"), ("fov", "lens"), ("nav_offset", "clock_offset"))
_MAXIMUM_ERRORS = {"heading_error": 20, "mount_error": 20, "focal_error": 50}
_RECORDING_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".avi", ".webm")


def _format_option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _validate_options(given: dict[str, Any]) -> None:
    for name, required in _REQUIREMENTS.items():
        if name in given and required not in given:
            raise InputError(f"{_format_option(name)} needs --{required}")
    for first, second in _CONFLICTS:
        if first in given and second in given:
            raise InputError(f"give {_format_option(first)} or {_format_option(second)}, not both")
    if given.keys() & {"fov", "lens", "fix_out", "fix_plot"} and not given.keys() & {"heading", "nav"}:
        raise InputError("a fix needs --heading or --nav")
    for name in given.keys() & {"heading", "mount", "nav_offset", "clock_offset"}:
        if not abs(given[name]) < 1e9:
            raise InputError(f"{_format_option(name)} cannot be {given[name]}")
    for name in given.keys() & _MAXIMUM_ERRORS:
        if not 0 < given[name] <= _MAXIMUM_ERRORS[name]:
            limits = f"above 0 and at most {_MAXIMUM_ERRORS[name]}"
            raise InputError(f"{_format_option(name)} cannot be {given[name]}; it must be {limits}")
    if "nav_offset" in given and len(given["files"]) > 1:
        raise InputError("--nav-offset is for one video; several are matched to the log by their recording times")


def _is_live(source: str) -> bool:
    """An HTTP address that names a video file is a recording."""
    name = public_name(source).lower()
    return is_remote(source) and not (name.startswith("http") and name.endswith(_RECORDING_SUFFIXES))


def _has_live_navigation(given: dict[str, Any]) -> bool:
    """A log beside a live source is followed as it grows, unless --nav-offset says where in it the video starts."""
    from buoylight.chart.navigation.addresses import parse_address

    is_source_live = all(map(_is_live, given["files"]))
    if address := parse_address(given["nav"]):
        if not is_source_live or "nav_offset" in given:
            raise InputError(f"{address}: live data goes with a camera or a stream, and without --nav-offset")
        return True
    if is_source_live and not Path(given["nav"]).exists():
        raise InputError(f"{given['nav']}: no such file")
    return is_source_live and "nav_offset" not in given


class PilotFactory:
    """Holds what all sources share: the `given` options, the chart, the lens and any finished log."""

    def __init__(self, given: dict[str, Any]) -> None:
        from buoylight.chart.geo import parse_position
        from buoylight.chart.lens import load_lens, pinhole
        from buoylight.chart.load import load_chart
        from buoylight.chart.log import load_log

        self.given = given
        self.is_live = "nav" in given and _has_live_navigation(given)
        self.position = parse_position(given["at"]) if "at" in given else None
        self.log = None
        if "nav" in given and not self.is_live:
            self.log = load_log(given["nav"], given.get("nav_offset", 0), given.get("heading_source"))
            if not len(self.log.headings) and given.keys() & {"fov", "lens"}:
                raise InputError(f"{given['nav']}: no fix is possible: {'; '.join(self.log.warnings)}")
            for warning in self.log.warnings:
                print_error(f"{given['nav']}: {warning}")
        self.lens = None
        if given.keys() & {"fov", "lens"}:
            self.lens = load_lens(given["lens"]) if "lens" in given else pinhole(given["fov"])
        self.chart_names = ", ".join(map(str, given["chart"]))
        self.chart = load_chart(*given["chart"])
        if any(skipped.is_error for skipped in self.chart.skipped):
            print_error(f"{self.chart_names}: {self.chart.summary()}")

    def _align_log(self, log: Log, source: str, start_unix_s: float | None) -> Log:
        """A single video whose recording time is of no use starts with the log. One of several is refused."""
        from buoylight.chart.navigation.records import Clock

        is_single = len(self.given["files"]) == 1
        if "nav_offset" in self.given or (is_single and (start_unix_s is None or log.clock is Clock.RELATIVE)):
            return log
        if start_unix_s is None:
            raise InputError(f"{source}: has no recording time to match the log by; give it alone, with --nav-offset")
        if log.clock is Clock.RELATIVE:
            raise InputError(f"{self.given['nav']}: its times are not known to be UTC; name their column time_utc")
        aligned = log.align(start_unix_s)
        recorded = f"{source}: recorded at {aligned.get_time_fields(0)['time_utc']}"
        if aligned.overlaps_start():
            if is_single:
                print_error(f"{recorded}, which is {-aligned.places[0, 0]:.1f} s into the log")
            return aligned
        if not is_single or "clock_offset" in self.given:
            raise InputError(f"{recorded}, which the log does not cover; --clock-offset corrects the camera's clock")
        print_error(f"{recorded}, which the log does not cover; it is taken to start with the log (see --nav-offset)")
        return log

    def create_log(self, source: str) -> Log:
        """The finished log, or the position at rest, on the clock of `source`."""
        from buoylight.chart.log import Log
        from buoylight.chart.navigation.metadata import read_metadata

        start_unix_s, recorded_position = read_metadata(source)
        if start_unix_s is not None:
            start_unix_s += self.given.get("clock_offset", 0)
        if self.log:
            return self._align_log(self.log, source, start_unix_s)
        position = self.position or recorded_position
        if position is None:
            raise InputError(
                f"{public_name(source)}: --chart needs the ship's position, which the video does not state: "
                "give --at LAT,LON or, except for read, --nav LOG"
            )
        log = Log.at_rest(position, self.given.get("heading"))
        return log if start_unix_s is None else log.align(start_unix_s)


def pilot_for(options: Namespace) -> PilotFactory | None:
    """Validate the chart options and load their files. Return None without a chart."""
    given = {name: value for name, value in vars(options).items() if value is not None}
    _validate_options(given)
    return PilotFactory(given) if "chart" in given else None


def _follow_system_clock(pilot: Pilot) -> None:
    """Give a live video without navigation data the time of this computer, less the smallest delay of any frame."""
    start_unix_s = math.inf

    def align_log(update: PilotUpdate) -> None:
        nonlocal start_unix_s
        start_unix_s = min(start_unix_s, time.time() - update.snapshot.time_s)
        pilot.log = pilot.log.align(start_unix_s)

    pilot.listeners.append(align_log)


@contextmanager
def open_pilot(options: Namespace, source: str) -> Iterator[Pilot | None]:
    """Yield the pilot for `source`, or None without a chart. Live data flows in and out during the block."""
    factory: PilotFactory | None = options.pilot
    if factory is None:
        yield None
        return
    from buoylight.chart.camera import MOUNT_STD_DEG
    from buoylight.chart.navigation.live import LiveLog
    from buoylight.chart.navigation.senders import open_sender
    from buoylight.chart.pilot import Pilot

    given = factory.given
    with ExitStack() as stack:
        log = (
            LiveLog(given["nav"], given.get("heading_source"), print_error)
            if factory.is_live
            else factory.create_log(source)
        )
        send = None
        if "nmea_out" in given:
            send = stack.enter_context(open_sender(given["nmea_out"], options.overwrite, print_error))
        if isinstance(log, LiveLog):
            stack.enter_context(log)
        pilot = Pilot(
            factory.chart,
            log,
            factory.lens,
            given.get("mount", 0),
            mount_std_deg=given.get("mount_error", MOUNT_STD_DEG),
            focal_std=given["focal_error"] / 100 if "focal_error" in given else None,
            heading_std_deg=given.get("heading_error"),
            tolerances=given.get("tolerances"),
        )
        if send:
            from buoylight.chart.targets import TargetSender

            pilot.listeners.append(TargetSender(pilot, send))
        if _is_live(source) and pilot.log.is_at_rest:
            _follow_system_clock(pilot)
        if len(pilot.log.places) and not pilot.candidates():
            print_error(f"{factory.chart_names}: no rhythmic light on it can be seen from the starting position")
        yield pilot

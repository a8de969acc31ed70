"""The subcommands and options of `buoylight`."""

import argparse
from pathlib import Path

from buoylight import __version__

# The keys of `VOYAGES`, which takes too long to import for `--help`.
_SCENE_KINDS = (
    *("harbour", "turn", "near", "black", "bridge", "clutter", "handheld", "town"),
    *("passing", "changes", "lighthouse", "flood", "rare", "dusk", "rough"),
)


def _parse_box(text: str) -> tuple[int, ...]:
    parts = [part.strip() for part in text.split(",")]
    if len(parts) != 4 or not all(part.isdecimal() for part in parts) or not all(map(int, parts[2:])):
        raise argparse.ArgumentTypeError("give X,Y,W,H in whole pixels, as in 640,300,64,64")
    return tuple(map(int, parts))


def _parse_position(text: str) -> tuple[int, ...]:
    parts = [part.strip() for part in text.split(",")]
    if len(parts) != 2 or not all(part.isdecimal() for part in parts):
        raise argparse.ArgumentTypeError("give X,Y in whole pixels, as in 640,300")
    return tuple(map(int, parts))


def _parse_natural_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number, 0 or more")
    return int(text)


def _add_bearing_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("the vessel and the camera (need --chart)")
    group.add_argument("--heading", type=float, metavar="DEG", help="the true heading of a ship at rest")
    group.add_argument(
        "--nav", metavar="LOG", help="NMEA 0183, GPX or CSV; or live, tcp://, udp://, gpsd:// or a growing file"
    )
    group.add_argument("--nav-offset", type=float, metavar="S", help="the video starts so long after the log")
    group.add_argument("--clock-offset", type=float, metavar="S", help="add this to each video's recording time")
    group.add_argument(
        "--heading-source", metavar="NAME", help="the log's heading source, such as HEHDT, HDG or course"
    )
    group.add_argument("--fov", type=float, metavar="DEG", help="the horizontal field of view (default: estimate it)")
    group.add_argument("--lens", type=Path, metavar="FILE", help="or a calibration from OpenCV or ROS")
    group.add_argument("--mount", type=float, metavar="DEG", help="the camera points so far right of the bow")
    group.add_argument(
        "--heading-error", type=float, metavar="DEG", help="the heading's standard deviation (default: 1)"
    )
    group.add_argument("--mount-error", type=float, metavar="DEG", help="that of the mounting angle (default: 3)")
    group.add_argument(
        "--focal-error", type=float, metavar="PERCENT", help="that of the focal length (default: 7.5; with --lens, 1)"
    )


def _add_inspect_options(inspect: argparse.ArgumentParser) -> None:
    inspect.add_argument("files", nargs="+", metavar="FILE", help="a video, or a folder of frames")
    inspect.add_argument("--report", type=Path, metavar="FILE", help="write the map and the evidence: .html")
    inspect.add_argument("--table", type=Path, metavar="FILE", help="write one row for each aid: .csv")
    inspect.add_argument("--mask", type=Path, metavar="IMAGE", help="its white region hides what is behind")
    tolerances = inspect.add_argument_group("tolerances")
    for name, unit, subject in (
        ("period", "percent", "of the listed period (default: 4)"),
        ("flash", "s", "of a listed flash or eclipse (default: 0.25)"),
        ("position", "m", "across the line of sight (default: 50)"),
        ("missed", "percent", "of the flashes (default: 20)"),
    ):
        tolerances.add_argument(
            f"--{name}-tolerance", dest=f"{name}_{unit}", type=float, metavar=unit.upper(), help=subject
        )


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="buoylight", description="Read navigation lights from night video.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    read = commands.add_parser("read", help="read one light from each cropped video")
    read.add_argument("files", nargs="+", metavar="FILE", help="a video, or a folder of frames")
    read.add_argument("--method", choices=["reader", "cnn-gru", "baseline"], default="reader")
    read.add_argument("--box", type=_parse_box, metavar="X,Y,W,H", help="read this part of the frame")

    scan = commands.add_parser("scan", help="find and read every rhythmic light in view")
    scan.add_argument("files", nargs="+", metavar="SOURCE", help="a video, a folder of frames, a URL or camera:0")
    scan.add_argument("--out", type=Path, metavar="FILE", help="write an annotated video: .mp4, .mov, .mkv or .webm")
    scan.add_argument("--plot", type=Path, metavar="FILE", help="write an overview picture: .png or .jpg")
    scan.add_argument("--report", type=Path, metavar="FILE", help="write the evidence on each light: .html")
    scan.add_argument("--traces", type=Path, metavar="FILE", help="write samples and transitions: .csv, .json, .jsonl")
    scan.add_argument("--mask", type=Path, metavar="IMAGE", help="exclude the region that is white in this picture")

    inspect = commands.add_parser("inspect", help="check each charted aid in recordings against the chart")
    _add_inspect_options(inspect)

    for command in (read, scan):
        command.add_argument(
            "--among", metavar="paper|LABEL|FILE", help="the paper's 20 labels, one label, or a file of one a line"
        )
        command.add_argument("--stop-early", action="store_true", help="report the first verdict, not the final one")
    for command in (read, scan, inspect):
        command.add_argument("--fps", type=float, help="frame rate of a folder of frames or a file without timestamps")
        command.add_argument(
            "--jobs", type=_parse_natural_number, default=0, metavar="N", help="files at a time (default: one a core)"
        )
        command.add_argument("--ray", metavar="ADDRESS", help="spread the files over a Ray cluster")
        command.add_argument("--journal", type=Path, metavar="FILE", help="keep finished results here, and skip them")
        command.add_argument("--model", type=Path, metavar="FOLDER", help="a model of your own, such as build/export")
        command.add_argument(
            "--chart",
            type=Path,
            action="append",
            required=command is inspect,
            metavar="FILE",
            help="take its lights in view as the prior; may repeat",
        )
        command.add_argument("--at", metavar="LAT,LON", help="the claimed position (default: the video's own)")

    _add_bearing_options(scan)
    _add_bearing_options(inspect)
    fix = scan.add_argument_group("the fix and the named lights (need --chart)")
    fix.add_argument("--nmea-out", metavar="ADDRESS", help="send lights and fix as targets: tcp://, udp:// or a file")
    fix.add_argument("--fix-out", type=Path, metavar="FILE", help="write the fixes as GeoJSON")
    fix.add_argument("--fix-plot", type=Path, metavar="FILE", help="draw them: .png or .jpg")

    chart = commands.add_parser("chart", help="list the lights that a chart holds")
    chart.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="S-57 cell, exchange set or its zip, OpenStreetMap, NGA JSON, USCG XML or CSV",
    )
    chart.add_argument("--at", metavar="LAT,LON", help="only those visible from here, by range and sector")
    chart.add_argument("--within", type=float, metavar="MILES", help="or all so near to it")
    chart.add_argument("--plot", type=Path, metavar="FILE", help="draw them: .png or .jpg")
    chart.add_argument("--skipped", action="store_true", help="say of each record that was left out why")

    explain = commands.add_parser("explain", help="show the timing and the meaning of a character")
    explain.add_argument("labels", nargs="+", metavar="LABEL", help="such as 'Fl(2)G.5s'")

    simulate = commands.add_parser("simulate", help="make a simulated video of a light, or of a whole harbour")
    simulate.add_argument("labels", nargs="*", metavar="LABEL", help="one for a cropped view; with --scene, any number")
    simulate.add_argument(
        "--scene",
        nargs="?",
        const="harbour",
        choices=_SCENE_KINDS,
        metavar="KIND",
        help=f"a whole view to scan: {', '.join(_SCENE_KINDS)} (default: harbour)",
    )
    simulate.add_argument(
        "--sea", choices=["still", "calm", "moderate", "rough"], default="calm", help="still is the paper's generator"
    )
    simulate.add_argument("--seconds", type=float, help="default: three periods, and at least 30")

    plant = commands.add_parser("plant", help="add simulated lights to your own video, with their ground truth")
    plant.add_argument("file", metavar="FILE", help="a video, or a folder of frames")
    plant.add_argument("labels", nargs="*", metavar="LABEL", help="default: five common characters")
    plant.add_argument(
        "--position",
        type=_parse_position,
        action="append",
        default=[],
        metavar="X,Y",
        help="a light's pixel in the first frame, once for each light (default: pixels that stay in view)",
    )
    plant.add_argument("--truth", type=Path, metavar="FILE", help="the ground truth (default: as --out, with .csv)")
    plant.add_argument(
        "--sea", choices=["calm", "moderate", "rough"], default="calm", help="sets brightness, flicker and waves"
    )
    plant.add_argument("--fps", type=float, help="frame rate of a folder of frames or a file without timestamps")

    for command in (simulate, plant):
        command.add_argument("--out", type=Path, required=True, metavar="FILE", help=".mp4, .mov, .mkv or .webm")
        command.add_argument("--seed", type=_parse_natural_number, default=0)

    for command in (read, scan, inspect, chart, explain):
        command.add_argument("--region", type=str.upper, choices=["A", "B"], help="the IALA buoyage region")
    for command in (scan, inspect, chart, simulate, plant):
        command.add_argument("--overwrite", action="store_true", help="replace output files that already exist")
    for command in commands.choices.values():
        command.add_argument("--json", action="store_true", help="print one JSON object a line")
    return parser

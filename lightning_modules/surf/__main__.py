"""`python -m lightning_modules.surf`: from surf video to frames, labels and rides."""

import argparse
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from buoylight.cli.output import print_json, print_line, print_table, progress
from buoylight.cli.process import run_command
from buoylight.errors import InputError
from buoylight.io.encoding import check_video_name, write_video
from buoylight.io.outputs import check_outputs, translate_write_errors, write_file
from buoylight.io.pictures import write_picture
from lightning_modules.detection.labelbox import convert_to_coco
from lightning_modules.detection.media import is_image, print_status, read_frames
from lightning_modules.detection.subsampling import subsample_frames
from lightning_modules.imports import ROOT
from lightning_modules.surf.cameras import CAMERAS, HOME, projected
from lightning_modules.surf.frames import LABEL_FPS
from lightning_modules.surf.scene import Scene
from lightning_modules.surf.shipped import WEIGHTS_PATH

_SIMULATED_SIZE = (768, 288)
_SIMULATED_FPS = 16
_MAX_DURATION_S = 3600
_MIN_WIDTH_PX = 32
_MAX_WIDTH_PX = 4096
_MIN_FPS = 4
_RATE_TOLERANCE = 0.05
_RATE_CHECK_FRAME_INDEX = 8
_PAIR = r"\s*(-?\d+\.?\d*)\s*,\s*(-?\d+\.?\d*)\s*"


def _read_ride_frames(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    """Refuse an image or a time-lapse video, in which a surfer cannot be tracked."""
    if is_image(path):
        raise InputError(f"{path}: is an image, and rides need a video")
    for index, (time_s, pixels) in enumerate(read_frames(path)):
        if index == _RATE_CHECK_FRAME_INDEX and index / time_s < (1 - _RATE_TOLERANCE) * _MIN_FPS:
            raise InputError(f"{path}: has {index / time_s:.1f} frames a second, and rides need {_MIN_FPS}")
        yield time_s, pixels


def _parse_ground_point(text: str) -> list[float]:
    if not (match := re.fullmatch(f"{_PAIR}={_PAIR}", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not X,Y=X,Y: a pixel, and its position on the water in metres")
    return [float(number) for number in match.groups()]


def extract_frames(options: argparse.Namespace) -> None:
    """Cut a video into frames to label, 2 a second."""
    if not 0 < options.fps <= 1000:
        raise InputError("--fps must be above 0, and at most 1000")
    with translate_write_errors(options.out):
        options.out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=options.out, prefix=".") as temporary_directory:
            temporary_paths = []
            for index, (_, pixels) in enumerate(subsample_frames(read_frames(options.video), options.fps)):
                name = f"{options.video.stem}_{index:06}.jpg"
                check_outputs([options.video], [options.out / name], overwrite=options.overwrite)
                temporary_paths.append(Path(temporary_directory, name))
                write_picture(temporary_paths[-1], pixels)
            for path in temporary_paths:  # only now, so that a failure leaves the existing frames unchanged
                write_file(options.out / path.name, path.read_bytes(), overwrite=options.overwrite)
                path.unlink()
    print_status(f"wrote {len(temporary_paths)} frames to {options.out}")


def convert_labels(options: argparse.Namespace) -> None:
    """Turn a Labelbox export into COCO."""
    check_outputs([options.export], [], [options.out], overwrite=options.overwrite)
    coco, omitted_counts = convert_to_coco(options.export, options.images, options.keep_skipped)
    write_file(options.out, json.dumps(coco).encode(), overwrite=options.overwrite)
    print_status(f"wrote {len(coco['annotations'])} boxes on {len(coco['images'])} pictures to {options.out}")
    for kind, count in omitted_counts.items():
        print_status(f"left out {count} {kind}")


def simulate_video(options: argparse.Namespace) -> None:
    """Make a simulated surf video, and print four ground points for it."""
    if not 0 < options.seconds <= _MAX_DURATION_S or options.seed < 0:
        raise InputError(f"--seconds must be above 0 and at most {_MAX_DURATION_S}, and --seed at least 0")
    check_outputs([], [], [options.out], overwrite=options.overwrite)
    scene = Scene(options.camera, options.seed, options.seconds, _SIMULATED_SIZE)
    frames = progress(scene.frames(_SIMULATED_FPS), " frames", True)
    write_video(options.out, frames, _SIMULATED_FPS, overwrite=options.overwrite)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * _SIMULATED_SIZE
    points = np.hstack([corners, projected(scene.waves.to_water, corners)])
    print_line("--ground " + " ".join("{:g},{:g}={:.1f},{:.1f}".format(*point) for point in points))


def list_rides(options: argparse.Namespace) -> None:
    """List the rides in a video from a fixed camera."""
    check_outputs([options.video, options.weights], [], [options.out, options.table], overwrite=options.overwrite)
    if options.out:
        check_video_name(options.out)
    if options.width is not None and not _MIN_WIDTH_PX <= options.width <= _MAX_WIDTH_PX:
        raise InputError(f"--width must be from {_MIN_WIDTH_PX} to {_MAX_WIDTH_PX}")

    from lightning_modules.detection.folding import fold_batch_norms  # the other commands need no PyTorch
    from lightning_modules.detection.loading import load_detector
    from lightning_modules.detection.resnet_detector import ResNetDetector
    from lightning_modules.surf.drawing import draw_rides
    from lightning_modules.surf.ride_rule import find_rides
    from lightning_modules.surf.rides import fit_ground_homography, measure_rides
    from lightning_modules.surf.search import detect_surfers
    from lightning_modules.surf.yolo import Yolo

    homography = fit_ground_homography(*np.hsplit(np.array(options.ground), 2)) if options.ground else None
    network = load_detector(options.weights, ResNetDetector, Yolo)
    fold_batch_norms(network)
    rides = find_rides(detect_surfers(network, _read_ride_frames(options.video), options.width))
    unit = "m" if options.ground else "px"
    table = measure_rides(rides, homography).rename(columns={"length": f"length_{unit}", "speed": f"speed_{unit}_s"})
    table = table.astype(float).round(2).reset_index()
    if options.json:
        for row in json.loads(table.to_json(orient="records")):
            print_json({"source": str(options.video)} | row)
    else:
        print_table([table.columns, *table.itertuples(index=False)] if rides else [["No ride was found."]])
    if options.table:
        write_file(options.table, table.to_csv(index=False).encode(), overwrite=options.overwrite)
    if options.out:
        frames = draw_rides(read_frames(options.video, report_damage=False), rides)
        write_video(options.out, frames, preset="ultrafast", overwrite=options.overwrite)


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m lightning_modules.surf", description=__doc__.partition(": ")[2])
    commands = parser.add_subparsers(required=True)
    runs = {"rides": list_rides, "simulate": simulate_video, "frames": extract_frames, "labelbox": convert_labels}
    rides, simulate, frames, labels = parsers = [
        commands.add_parser(name, help=run.__doc__, description=run.__doc__) for name, run in runs.items()
    ]
    for subparser, run in zip(parsers, runs.values(), strict=True):
        subparser.set_defaults(run=run)
        subparser.add_argument("--overwrite", action="store_true", help="replace existing output files")
    rides.add_argument("video", type=Path)
    rides.add_argument("--out", type=Path, metavar="VIDEO", help="write the video with its rides drawn")
    rides.add_argument("--table", type=Path, metavar="CSV", help="write the table")
    rides.add_argument(
        "--ground", type=_parse_ground_point, nargs=4, metavar="X,Y=X,Y", help="four pixels, and where they are"
    )
    rides.add_argument("--width", type=int, metavar="PX", help="scale to this width (default: by the surfers' size)")
    rides.add_argument("--weights", type=Path, default=ROOT / WEIGHTS_PATH, metavar="FILE")
    rides.add_argument("--json", action="store_true", help="print one JSON object for each ride")
    simulate.add_argument("--out", type=Path, required=True, metavar="VIDEO")
    simulate.add_argument("--camera", choices=CAMERAS, default=HOME)
    simulate.add_argument("--seconds", type=float, default=20)
    simulate.add_argument("--seed", type=int, default=9_000_000)
    frames.add_argument("video", type=Path)
    frames.add_argument("--out", type=Path, required=True, metavar="DIRECTORY")
    frames.add_argument("--fps", type=float, default=LABEL_FPS)
    labels.add_argument("export", type=Path)
    labels.add_argument("--images", type=Path, required=True, metavar="DIRECTORY")
    labels.add_argument("--out", type=Path, required=True, metavar="JSON")
    labels.add_argument("--keep-skipped", action="store_true", help="take skipped pictures to show no surfer")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _build_parser().parse_args(arguments)
    return run_command(lambda: options.run(options))


if __name__ == "__main__":
    sys.exit(main())

"""`python -m lightning_modules.train`: fine-tune a detector on your own annotated images."""

import argparse
import logging
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from buoylight.cli.output import print_table
from buoylight.cli.process import run_command
from buoylight.errors import InputError
from buoylight.io.outputs import check_outputs, translate_write_errors
from lightning_modules.detection.annotations import IGNORED, read_annotations
from lightning_modules.detection.formats.records import Annotated
from lightning_modules.detection.media import print_status

_OUTPUT_NAMES = ("weights.pt", "scores.json", "precision_recall.png", "errors.jpg")
_MIN_SIZE_PX = 64
_MAX_SIZE_PX = 2560


def map_classes(records: Sequence[Annotated], specifications: Sequence[str]) -> dict[str, list[str]]:
    """Map each class of the detector to its names in `records`. A specification is NAME or NAME=ALIAS,ALIAS.

    Without specifications every name is a class. With them, all other names are background.
    """
    names = {box.name.strip().casefold(): box.name.strip() for record in records for box in record.boxes}
    if not specifications:
        return {names[key]: [key] for key in sorted(names)}
    classes: dict[str, list[str]] = {}
    remaining = set(names)
    for specification in specifications:
        class_name, _, aliases = specification.partition("=")
        for alias in aliases.split(",") if aliases else [class_name]:
            key = alias.strip().casefold()
            if key not in remaining:
                cause = "is listed twice" if key in names else f"is not among {', '.join(sorted(names.values()))}"
                raise InputError(f"--class {specification}: {alias!r} {cause}")
            remaining.remove(key)
            classes.setdefault(class_name.strip(), []).append(key)
    classes.setdefault(IGNORED, []).extend(sorted(remaining))
    return classes


def _train_detector(options: argparse.Namespace) -> None:
    if options.steps is not None and options.steps < 1:
        raise InputError(f"--steps must be at least 1, got {options.steps}")
    if options.size is not None and not _MIN_SIZE_PX <= options.size <= _MAX_SIZE_PX:
        raise InputError(f"--size must be from {_MIN_SIZE_PX} to {_MAX_SIZE_PX}, got {options.size}")
    records = read_annotations(options.annotations)
    classes = map_classes(records, options.classes)
    with translate_write_errors(options.out):
        options.out.mkdir(parents=True, exist_ok=True)
    output_paths = [options.out / name for name in _OUTPUT_NAMES]
    input_paths = [options.weights, *(record.path for record in records)]
    check_outputs(input_paths, [], output_paths, overwrite=options.overwrite)

    from lightning_modules.detection.user_training import OutputPaths, train_and_report  # takes seconds

    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    with warnings.catch_warnings(), redirect_stdout(sys.stderr):  # Lightning draws its progress on standard output
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        figures = train_and_report(
            records,
            classes,
            OutputPaths(*output_paths),
            long_side_px=options.size,
            step_count=options.steps,
            start_path=options.weights,
            keep_split=options.keep_split,
            overwrite=options.overwrite,
        )
    rows = [
        [name, "no objects" if row["ap"] is None else f"{row['ap']:.2f}", row["found"], row["missed"], row["false"]]
        for name, row in figures["classes"].items()
    ]
    print_table([["class", "AP@0.5", "found", "missed", "false"], *rows])
    print_status(
        f"wrote {', '.join(_OUTPUT_NAMES)} to {options.out}; counts are at --confidence {figures['confidence']}"
    )


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m lightning_modules.train", description=__doc__.partition(": ")[2])
    parser.add_argument("annotations", type=Path, help="in YOLO, COCO, Pascal VOC or Label Studio format")
    parser.add_argument("--out", type=Path, required=True, metavar="DIRECTORY")
    parser.add_argument(
        "--class",
        dest="classes",
        action="append",
        default=[],
        metavar="NAME[=ALIAS,...]",
        help="a class to detect, and its names in the annotations; may repeat (default: every annotated class)",
    )
    parser.add_argument("--steps", type=int, metavar="N", help="of 8 images (default: 200 to 5000, by the data set)")
    parser.add_argument("--size", type=int, metavar="PX", help="the longer side (default: 384, more for small objects)")
    parser.add_argument("--weights", type=Path, metavar="FILE", help="start from this checkpoint instead of ImageNet")
    parser.add_argument("--keep-split", action="store_true", help="train on YOLO's `train`, and test on the rest")
    parser.add_argument("--overwrite", action="store_true", help="replace existing output files")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _build_parser().parse_args(arguments)
    return run_command(lambda: _train_detector(options))


if __name__ == "__main__":
    sys.exit(main())

"""`python -m lightning_modules.detect`: draw the boats in images or videos."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from buoylight.cli.output import print_error, print_json
from buoylight.cli.process import run_command
from buoylight.errors import InputError
from buoylight.io.encoding import write_video
from buoylight.io.outputs import check_outputs, translate_write_errors
from buoylight.io.pictures import write_picture
from lightning_modules.detection.media import is_image, print_status, read_frames
from lightning_modules.detection.pictures import Detections, letterboxed
from lightning_modules.detection.propagation import DetectedFrame, detect_in_frames

_DEFAULT_CONFIDENCE = 0.5
_DETR_FPS = 1.0
_RESNET_FPS = 4.0
_MAX_FPS = 1000
_MAX_LONG_SIDE_PX = 2560


def load_network(weights_path: Path | None) -> Any:
    """Return the network in `weights_path`, or DETR without one. Only this step imports PyTorch."""
    from lightning_modules.detection.detr import load_detr
    from lightning_modules.detection.folding import fold_batch_norms
    from lightning_modules.detection.loading import load_detector
    from lightning_modules.detection.resnet_detector import ResNetDetector
    from lightning_modules.lipschitz.group_sort_detector import GroupSortDetector
    from lightning_modules.lipschitz.retinanet import RetinaNet

    network_types = ResNetDetector, GroupSortDetector, RetinaNet
    network = load_detector(weights_path, *network_types) if weights_path else load_detr()
    fold_batch_norms(network)
    return network


def detect_objects(
    network: Any, pixels: np.ndarray, confidence: float, zoom: int = 1, two_views: bool = False
) -> Detections:
    """Return boxes in the coordinates of `pixels`. The network sees them at `zoom` times its usual size."""
    from lightning_modules.detection.inference import detect
    from lightning_modules.detection.views import detect_at_size, detect_in_two_views

    if hasattr(network, "long_side_px"):
        detect_in_image = detect_in_two_views if two_views else detect_at_size
        detections = detect_in_image(network, pixels, min(zoom * network.long_side_px, _MAX_LONG_SIDE_PX))
    else:  # the slim RetinaNet was trained on a canvas of one size
        resized, factors = letterboxed(pixels, (zoom * network.size[0], zoom * network.size[1]))
        (detections,) = detect(network, [resized])
        detections = detections._replace(boxes=detections.boxes / factors).clip_to(pixels)
    return detections.select(detections.scores >= confidence)


def _print_boxes(path: Path, frame: DetectedFrame, class_names: Sequence[str]) -> None:
    for box, label, score in zip(*frame.detections, strict=True):
        record = {
            "source": str(path),
            "time_s": round(frame.time_s, 3),
            "box": box.round(1).tolist(),
            "label": class_names[label],
            "confidence": round(float(score), 3),
            "propagated": frame.is_propagated,
        }
        print_json(record)


def _draw_frames(network: Any, path: Path, options: argparse.Namespace) -> Iterator[tuple[float, np.ndarray]]:
    from lightning_modules.detection.drawing import draw_boxes
    from lightning_modules.detection.resnet_detector import ResNetDetector

    is_resnet = isinstance(network, ResNetDetector)
    checkpoint_fps = _RESNET_FPS if is_resnet else None  # a slim network is fast enough for every frame
    fps = options.fps or (checkpoint_fps if options.weights else _DETR_FPS)
    two_views = is_resnet and is_image(path)
    detect_in_image = partial(
        detect_objects, network, confidence=options.confidence, zoom=options.zoom, two_views=two_views
    )
    for frame in detect_in_frames(read_frames(path), detect_in_image, fps):
        if options.json:
            _print_boxes(path, frame, network.classes)
        yield frame.time_s, draw_boxes(frame.pixels, frame.detections, network.classes)


def _prepare_outputs(options: argparse.Namespace) -> list[Path]:
    """Create the output directory, and return the validated output path of each input file."""
    output_paths = [options.out / (path.stem + (".jpg" if is_image(path) else ".mp4")) for path in options.files]
    with translate_write_errors(options.out):
        options.out.mkdir(parents=True, exist_ok=True)
    check_outputs([*options.files, options.weights], [], output_paths, overwrite=options.overwrite)
    return output_paths


def _process_files(options: argparse.Namespace) -> int:
    """Write each file with its boxes. A file that fails sets the exit status, and does not stop the others."""
    if not 0 <= options.confidence <= 1:
        raise InputError(f"--confidence must be from 0 to 1, got {options.confidence:g}")
    if options.fps is not None and not 0 < options.fps <= _MAX_FPS:
        raise InputError(f"--fps must be above 0 and at most {_MAX_FPS}, got {options.fps:g}")
    cv2.setNumThreads(1)
    output_paths = _prepare_outputs(options)
    network = load_network(options.weights)
    status = 0
    for path, output_path in zip(options.files, output_paths, strict=True):
        frames = _draw_frames(network, path, options)
        try:
            if is_image(path):
                ((_, pixels),) = frames
                write_picture(output_path, pixels, overwrite=options.overwrite)
            else:
                write_video(output_path, frames, preset="ultrafast", overwrite=options.overwrite)
            print_status(f"wrote {output_path}")
        except InputError as error:
            print_error(str(error))
            status = 1
    return status


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m lightning_modules.detect", description=__doc__.partition(": ")[2])
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, required=True, metavar="DIRECTORY")
    parser.add_argument(
        "--weights",
        type=Path,
        metavar="FILE",
        help="a checkpoint of this project (default: download facebook/detr-resnet-50, 167 MB, which finds no buoys)",
    )
    parser.add_argument("--confidence", type=float, default=_DEFAULT_CONFIDENCE, metavar="P", help="default: 0.5")
    parser.add_argument("--zoom", type=int, choices=range(1, 17), default=1, metavar="N", help="for small objects")
    parser.add_argument(
        "--fps",
        type=float,
        metavar="N",
        help="detect N times a second and follow the boxes in between (default: 1, or 4 with a ResNet checkpoint)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object for each box")
    parser.add_argument("--overwrite", action="store_true", help="replace existing output files")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _build_parser().parse_args(arguments)
    return run_command(lambda: _process_files(options))


if __name__ == "__main__":
    sys.exit(main())

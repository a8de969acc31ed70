"""What the detector commands share: reading images and videos with progress, and reporting on standard error."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from buoylight.cli.output import plain, print_error, progress
from buoylight.io.video import Video
from lightning_modules.detection.pictures import SUFFIXES, read_pixels


def print_status(text: str) -> None:
    print(plain(text), file=sys.stderr)


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_frames(path: Path, report_damage: bool = True) -> Iterator[tuple[float, np.ndarray]]:
    """Yield (seconds, RGB pixels). An image is one frame at time 0."""
    if is_image(path):
        yield 0.0, read_pixels(path)
        return
    video = Video(path)
    yield from progress(video, " frames", shown=True)
    if report_damage and video.warning:
        print_error(f"{path}: {video.warning}")

"""The colours that lights are drawn in, and pictures as files."""

from pathlib import Path
from typing import Any

from buoylight.io.outputs import check_picture_name, write_file

INK = {"R": (255, 110, 90), "G": (90, 235, 180), "W": (245, 245, 245), "Y": (255, 215, 70), "Bu": (120, 170, 255)}


def encoded(rgb: Any, suffix: str) -> bytes:
    import cv2  # not needed to check a name

    return cv2.imencode(suffix, rgb[..., ::-1])[1].tobytes()


def write_picture(path: Path, rgb: Any, overwrite: bool = False) -> None:
    check_picture_name(path)
    write_file(path, encoded(rgb, path.suffix.lower()), overwrite)

"""The records that every annotation parser returns, and the conversion of their values."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from buoylight.errors import InputError

MAX_ANNOTATION_BYTES = 1_000_000_000
_MAX_MAGNITUDE = 1e20  # admits any 64-bit id, and keeps the arithmetic on coordinates from overflowing
NORMALIZED = (1.0, 1.0)  # the `Annotated.size` of coordinates that are fractions of the image


class Box(NamedTuple):
    location: str  # the file and the line or object, for error messages
    name: str
    corners: Sequence[float]  # left, top, right, bottom
    is_ignored: bool = False  # COCO's `iscrowd` or VOC's `difficult`


class Annotated(NamedTuple):
    """One image and its boxes. `size` is the width and height that the corners refer to, if the file states them."""

    path: Path
    boxes: list[Box]
    size: tuple[float, float] | None = None
    video: str = ""
    subset: str = ""  # the key of a YOLO data set that lists the image, such as "train"


def parse_numbers(location: str, values: Iterable[object]) -> list[float]:
    """Convert `values` to finite floats. A comma is a decimal separator."""
    numbers = []
    for value in values:
        try:
            number = float(str(value).replace(",", "."))
        except ValueError:
            number = math.nan
        if not abs(number) < _MAX_MAGNITUDE:
            raise InputError(f"{location}: expected a number below {_MAX_MAGNITUDE:g}, got {str(value)[:40]!r}")
        numbers.append(number)
    return numbers


def parse_size(location: str, width: object, height: object) -> tuple[float, float] | None:
    """Return None if `width` or `height` is missing or below 1: tools write 0 for an unknown size."""
    width_px, height_px = parse_numbers(location, [width or 0, height or 0])
    return (width_px, height_px) if min(width_px, height_px) >= 1 else None


def parse_flag(location: str, value: object) -> bool:
    text = str(value).strip().lower()
    if text in ("", "none", "false", "no", "unspecified"):
        return False
    return text in ("true", "yes") or parse_numbers(location, [value]) != [0]


def get_polygon_bounds(coordinates: Sequence[float]) -> list[float]:
    """Return left, top, right and bottom of the vertices x1, y1, x2, y2, ..."""
    xs, ys = coordinates[::2], coordinates[1::2]
    return [min(xs), min(ys), max(xs), max(ys)]

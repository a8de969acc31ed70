"""Parse YOLO label files.

A row is `class x y width height` or `class x1 y1 x2 y2 x3 y3 ...` (a polygon, or an oriented box's four corners).
Ultralytics' `save_txt` may append a confidence, a track id, or both in that order. One appended value makes the
number of values after the class odd. Two look like one more vertex, and only the last value tells them apart: a
coordinate is at most 1, and a track id is written as an integer.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from buoylight.errors import InputError
from buoylight.io.tables import read_text
from lightning_modules.detection.formats.records import Box, get_polygon_bounds, parse_numbers

_BOX_VALUE_COUNT = 4
_TRIANGLE_VALUE_COUNT = 6


class Row(NamedTuple):
    location: str
    class_id: float
    values: list[float]
    ends_in_integer: bool  # the last value is written without a decimal point

    @property
    def can_be_polygon(self) -> bool:
        return len(self.values) >= _TRIANGLE_VALUE_COUNT and len(self.values) % 2 == 0

    @property
    def has_certain_track_id(self) -> bool:
        return self.can_be_polygon and self.values[-1].is_integer() and self.values[-1] > 1

    @property
    def is_ambiguous(self) -> bool:
        """Whether the row ends in `0` or `1`, which is a track id or a vertex on the image's border."""
        return self.can_be_polygon and self.ends_in_integer and self.values[-1] <= 1


def read_rows(file: Path, has_keypoints: bool) -> list[Row]:
    """With `has_keypoints`, the values after the box are key points, and are dropped."""
    rows = []
    for number, line in enumerate(read_text(file).splitlines(), 1):
        text = line.partition("#")[0].replace(";", " ")
        if "." in text:  # then a comma is no decimal separator
            text = text.replace(",", " ")
        if not (tokens := text.split()):
            continue
        location = f"{file}, line {number}"
        class_id, *values = parse_numbers(location, tokens)
        if len(values) < _BOX_VALUE_COUNT:
            raise InputError(f"{location}: expected a class and at least 4 coordinates, got {line.strip()!r}")
        if has_keypoints:
            values = values[:_BOX_VALUE_COUNT]
        rows.append(Row(location, class_id, values, tokens[-1].isdecimal()))
    return rows


def infer_track_ids(rows: Sequence[Row]) -> bool:
    """Return whether the ambiguous ones of a data set's `rows` end in a track id, judging by the other rows."""
    ambiguous = [row for row in rows if row.is_ambiguous]
    if not ambiguous:
        return False
    certain = {row.has_certain_track_id for row in rows if row.can_be_polygon and not row.is_ambiguous}
    if len(certain) == 1:
        return certain.pop()
    if len(ambiguous) == len(rows) > 1:  # one object, tracked through every frame
        return True
    if not certain and all(len(row.values) > _TRIANGLE_VALUE_COUNT for row in ambiguous):
        return False
    last_value = ambiguous[0].values[-1]
    raise InputError(
        f"{ambiguous[0].location}: the last value {last_value:g} is either a track id or a polygon's y coordinate; "
        f"remove the track id, or write the coordinate as {last_value:.1f}"
    )


def convert_row(row: Row, class_names: Mapping[float, str], has_track_ids: bool) -> Box:
    if row.class_id not in class_names:
        raise InputError(f"{row.location}: class id {row.class_id:g} is not among the {len(class_names)} class names")
    coordinates = row.values
    if len(coordinates) % 2:
        coordinates = coordinates[:-1]
    elif row.has_certain_track_id or (row.is_ambiguous and has_track_ids):
        coordinates = coordinates[:-2]
    if len(coordinates) == _BOX_VALUE_COUNT:
        x, y, width, height = coordinates
        corners = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    else:
        corners = get_polygon_bounds(coordinates)
    return Box(row.location, class_names[row.class_id], corners)

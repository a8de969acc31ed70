"""Parse Label Studio's own JSON export: a list of tasks, with coordinates in percent of the image."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from buoylight.errors import InputError
from lightning_modules.detection.formats.files import ImageIndex, parse_path
from lightning_modules.detection.formats.records import (
    NORMALIZED,
    Annotated,
    Box,
    get_polygon_bounds,
    parse_numbers,
    parse_size,
)
from lightning_modules.detection.frame_names import UPLOAD_PREFIX
from lightning_modules.detection.pictures import SUFFIXES

_PERCENT = 100


def _get_image_name(location: str, data: dict[str, Any]) -> str:
    """Return the path in the task's image URL. Local storage puts that path in the query parameter `d`."""
    for url in (urlsplit(value) for value in data.values() if isinstance(value, str)):
        name = parse_qs(url.query).get("d", [unquote(url.path)])[0]
        if name.lower().endswith(SUFFIXES):
            return name
    raise InputError(f"{location}: 'data' names no image")


def _parse_vertices(location: str, region: dict[str, Any]) -> np.ndarray:
    """Return (vertices, 2) in percent. A rectangle is rotated clockwise about its top left corner, in pixel space."""
    value = region["value"]
    if "points" in value:
        return np.array([parse_numbers(location, point) for point in value["points"]])
    left, top, width, height = parse_numbers(location, [value[key] for key in ("x", "y", "width", "height")])
    offsets = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    if value.get("rotation"):
        (angle_rad,) = np.radians(parse_numbers(location, [value["rotation"]]))
        size_px = parse_size(location, region.get("original_width"), region.get("original_height"))
        if size_px is None:
            raise InputError(f"{location}: a rotated rectangle needs 'original_width' and 'original_height'")
        rotation = np.array([(np.cos(angle_rad), np.sin(angle_rad)), (-np.sin(angle_rad), np.cos(angle_rad))])
        offsets = (offsets * size_px) @ rotation / size_px
    return offsets + (left, top)


def _parse_boxes(location: str, regions: list[dict[str, Any]]) -> list[Box]:
    """Convert the labelled rectangles and polygons. Key points, brush masks and choices have no box."""
    boxes = []
    for region in regions:
        value = region.get("value", {})
        names = value.get("rectanglelabels") or value.get("polygonlabels") or value.get("labels")
        if names and ("height" in value or "points" in value):
            vertices = _parse_vertices(location, region) / _PERCENT
            boxes.append(Box(location, str(names[0]), get_polygon_bounds(vertices.ravel().tolist())))
    return boxes


def parse_label_studio(path: Path, tasks: list[Any], image_index: ImageIndex) -> list[Annotated]:
    """Use each task's last annotation. Tasks that were skipped or never labelled are left out."""
    annotated = []
    for number, task in enumerate(tasks, 1):
        if not (isinstance(task, dict) and "data" in task and "annotations" in task):
            raise InputError(f"{path}: neither a COCO file nor Label Studio's full JSON export (item {number})")
        location = f"{path}, task {task.get('id', number)}"
        annotations = [annotation for annotation in task["annotations"] if not annotation.get("was_cancelled")]
        if not annotations:
            continue
        name = _get_image_name(location, task["data"])
        if name not in image_index:  # the user may have the original files, without the upload prefix
            name = UPLOAD_PREFIX.sub("", parse_path(name).name)
        boxes = _parse_boxes(location, annotations[-1]["result"])
        annotated.append(Annotated(image_index.find_image(name, path), boxes, NORMALIZED))
    return annotated

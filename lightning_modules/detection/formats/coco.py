"""Parse COCO's object detection format."""

from pathlib import Path
from typing import Any

from buoylight.errors import InputError
from lightning_modules.detection.formats.files import ImageIndex
from lightning_modules.detection.formats.records import (
    Annotated,
    Box,
    get_polygon_bounds,
    parse_flag,
    parse_numbers,
    parse_size,
)


def _format_id(value: object) -> str:
    """Give 7, 7.0 and "7" the same text, and None the empty text."""
    return "" if value is None else str(value).strip().removesuffix(".0")


def _index_by_id(path: Path, document: dict[str, Any], key: str) -> dict[str, Any]:
    records: dict[str, Any] = {}
    for record in document[key]:
        if records.setdefault(_format_id(record["id"]), record) != record:
            raise InputError(f"{path}: duplicate id {record['id']!r} in {key!r}")
    return records


def _parse_corners(location: str, annotation: dict[str, Any]) -> list[float]:
    """Return the corners of `bbox`, or the bounds of the `segmentation` polygons if `bbox` is missing."""
    bbox, polygons = annotation.get("bbox"), annotation.get("segmentation")
    if not bbox and polygons and isinstance(polygons, list):
        return get_polygon_bounds(parse_numbers(location, (value for polygon in polygons for value in polygon)))
    if not isinstance(bbox, list) or len(bbox) != 4:
        raise InputError(f"{location}: expected 'bbox' as [left, top, width, height], got {str(bbox)[:80]}")
    left, top, width, height = parse_numbers(location, bbox)
    return [left, top, left + width, top + height]


def parse_coco(path: Path, document: dict[str, Any], image_index: ImageIndex) -> list[Annotated]:
    for key in ("images", "categories", "annotations"):
        if not isinstance(document.get(key), list):
            raise InputError(f"{path}: not a COCO file: the list {key!r} is missing")
    images = _index_by_id(path, document, "images")
    categories = _index_by_id(path, document, "categories")
    boxes: dict[str, list[Box]] = {image_id: [] for image_id in images}
    for number, annotation in enumerate(document["annotations"], 1):
        location = f"{path}, annotation {annotation.get('id', number)}"
        image_id = _format_id(annotation.get("image_id"))
        category_id = _format_id(annotation.get("category_id"))
        if image_id not in images:
            raise InputError(f"{location}: image_id {image_id!r} is not in 'images'")
        if category_id not in categories:
            raise InputError(f"{location}: category_id {category_id!r} is not in 'categories'")
        is_ignored = any(parse_flag(location, annotation.get(key)) for key in ("iscrowd", "ignore"))
        name = str(categories[category_id]["name"])
        boxes[image_id].append(Box(location, name, _parse_corners(location, annotation), is_ignored))
    return [
        Annotated(
            image_index.find_image(image["file_name"], path),
            boxes[image_id],
            parse_size(f"{path}, image {image_id}", image.get("width"), image.get("height")),
            _format_id(image.get("video_id")),
        )
        for image_id, image in images.items()
    ]

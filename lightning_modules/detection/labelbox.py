"""Turn a Labelbox export, in the old JSON or in NDJSON, into COCO. Pictures are local files, never links."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from buoylight.errors import InputError
from buoylight.io.tables import read_text
from lightning_modules.detection.formats.files import ImageIndex
from lightning_modules.detection.formats.records import MAX_ANNOTATION_BYTES
from lightning_modules.detection.pictures import read_pixels

_UPLOAD_PREFIX = re.compile(r".*[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}-")
_SPACE = re.compile(r"\s*")


class _Row(NamedTuple):
    name: str
    objects: list[dict[str, Any]] | None  # None if it was skipped or never labelled
    size: tuple[int, int] | None


def _parse_records(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder()
    offset = 0
    while (space := _SPACE.match(text, offset)) and space.end() < len(text):
        value, offset = decoder.raw_decode(text, space.end())
        yield from value if isinstance(value, list) else [value]


def _parse_row(record: dict[str, Any]) -> _Row:
    if "data_row" in record:
        row, media = record["data_row"], record.get("media_attributes") or {}
        name, link = row.get("external_id") or row.get("global_key"), row.get("row_data")
        labels = [label for project in record["projects"].values() for label in project["labels"]]
        labels = [label for label in labels if not label.get("performance_details", {}).get("skipped")]
        objects = labels[-1]["annotations"]["objects"] if labels else None
    else:
        name, link, media = record.get("External ID"), record["Labeled Data"], record.get("Media Attributes") or {}
        label = record["Label"]
        if label == "Skip" or record.get("Skipped"):
            objects = None
        elif "objects" in label or "classifications" in label:
            objects = label.get("objects", [])
        else:  # the oldest form lists outlines under each class
            objects = [
                {"name": title} | item for title, items in label.items() for item in items if isinstance(item, dict)
            ]
    size = (media["width"], media["height"]) if "width" in media else None
    return _Row(name or _UPLOAD_PREFIX.sub("", unquote(urlsplit(link).path)), objects, size)


def _parse_box(item: dict[str, Any]) -> list[float] | None:
    if box := item.get("bbox") or item.get("bounding_box"):
        return [float(box[side]) for side in ("left", "top", "width", "height")]
    if isinstance(outline := item.get("geometry") or item.get("polygon"), list):
        xs, ys = ([float(point[axis]) for point in outline] for axis in "xy")
        return [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
    return None


def convert_to_coco(
    export_path: Path, images_directory: Path, keep_skipped: bool = False
) -> tuple[dict[str, Any], Counter[str]]:
    """Return the COCO data, and counts of what was omitted. Of several labels on one picture, the last is used."""
    text = read_text(export_path, MAX_ANNOTATION_BYTES)
    omitted_counts = Counter[str]()
    try:
        rows = [_parse_row(record) for record in _parse_records(text)]
        boxes = [[(item.get("name") or item["title"], _parse_box(item)) for item in row.objects or ()] for row in rows]
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{export_path}: not a Labelbox export ({type(error).__name__}: {error})") from None
    image_index = ImageIndex(images_directory)
    by_file = {}
    for row, image_boxes in zip(rows, boxes, strict=True):
        if row.objects is None and not keep_skipped:
            omitted_counts["pictures that were skipped or not labelled"] += 1
        else:
            by_file[image_index.find_image(row.name, export_path)] = row.size, image_boxes
    images = []
    annotations: list[dict[str, Any]] = []
    category_ids: dict[str, int] = {}
    for image_id, (file, (size, image_boxes)) in enumerate(by_file.items(), 1):
        width, height = size or read_pixels(file).shape[1::-1]
        name = file.relative_to(images_directory).as_posix()
        images.append({"id": image_id, "file_name": name, "width": width, "height": height})
        for title, box in image_boxes:
            if not (isinstance(title, str) and title.strip() and all(map(math.isfinite, box or ()))):
                raise InputError(f"{export_path}: an object on {name} has no class, or a box that is no number")
            if box is None:
                omitted_counts["points, lines and masks"] += 1
                continue
            ids = {
                "id": len(annotations) + 1,
                "image_id": image_id,
                "category_id": category_ids.setdefault(title.strip(), len(category_ids) + 1),
            }
            annotations.append(ids | {"bbox": box, "area": box[2] * box[3], "iscrowd": 0})
    if not annotations:
        raise InputError(f"{export_path}: holds no box")
    categories = [{"id": category_id, "name": name} for name, category_id in category_ids.items()]
    return {"images": images, "annotations": annotations, "categories": categories}, omitted_counts

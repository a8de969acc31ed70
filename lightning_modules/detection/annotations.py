"""Read a labelled data set in YOLO, COCO, Pascal VOC or Label Studio format, and load its images."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import yaml

from buoylight.errors import InputError
from buoylight.io.tables import read_text
from lightning_modules.detection.formats.coco import parse_coco
from lightning_modules.detection.formats.files import ImageIndex, get_dataset_root, list_files
from lightning_modules.detection.formats.label_studio import parse_label_studio
from lightning_modules.detection.formats.records import MAX_ANNOTATION_BYTES, NORMALIZED, Annotated
from lightning_modules.detection.formats.voc import read_voc
from lightning_modules.detection.formats.yolo import read_yolo
from lightning_modules.detection.formats.yolo_config import (
    CLASS_FILE_NAMES,
    YoloConfig,
    find_class_file,
    read_class_file,
    read_config,
)
from lightning_modules.detection.pictures import (
    Picture,
    Size,
    letterboxed,
    read_orientation,
    read_pixels,
    resize_long_side,
)

IGNORED = "ignore"
_MAX_OVERHANG = 0.05  # fraction of the image's side: labelling tools let boxes extend past the border
_ASPECT_RATIO_TOLERANCE = 0.02
_COCO_FILE_PATTERNS = ("_annotations.coco.json", "instances_*.json")  # one file per subset
_LABEL_STUDIO_NOTES = "notes.json"
# The EXIF orientations that swap the axes, and whether each then mirrors x and y.
_MIRRORED_AXES = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


def _read_json(path: Path, image_index: ImageIndex) -> list[Annotated]:
    try:
        document = json.loads(read_text(path, MAX_ANNOTATION_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
    if isinstance(document, list):
        return parse_label_studio(path, document, image_index)
    return parse_coco(path, document, image_index)


def _read_directory(directory: Path) -> list[Annotated]:
    """Detect the format from the files in `directory`."""
    if annotated := read_voc(directory):
        return annotated
    configs = [file for file in list_files(directory, ".yaml", ".yml") if file.parent == directory]
    if len(configs) > 1:
        raise InputError(f"{directory}: contains {configs[0].name} and {configs[1].name}; name one of them")
    if configs:
        return read_yolo(read_config(configs[0]))
    if class_file := find_class_file(directory):
        return read_yolo(YoloConfig(class_file, directory, read_class_file(class_file), subsets={}))
    json_files = list_files(directory, ".json")
    coco_files = [file for file in json_files if any(map(file.match, _COCO_FILE_PATTERNS))]
    if not coco_files and len(json_files) > 1:
        raise InputError(f"{directory}: contains {json_files[0].name} and {json_files[1].name}; name one of them")
    image_index = ImageIndex(get_dataset_root(directory))
    return [record for file in coco_files or json_files for record in _read_json(file, image_index)]


def _read_source(source: Path) -> list[Annotated]:
    if source.is_dir():
        return _read_directory(source)
    if source.name in (*CLASS_FILE_NAMES, _LABEL_STUDIO_NOTES) and (class_file := find_class_file(source.parent)):
        root = source.parent.parent if source.parent.name == "labels" else source.parent
        return read_yolo(YoloConfig(class_file, root, read_class_file(class_file), subsets={}))
    if source.suffix.lower() == ".json":
        return _read_json(source, ImageIndex(get_dataset_root(source.parent)))
    return read_yolo(read_config(source))


def read_annotations(source: Path) -> list[Annotated]:
    """Read YOLO's .yaml, a COCO or Label Studio .json, or the directory of an export in any of the formats."""
    if not source.exists():
        raise InputError(f"{source}: no such file or directory")
    try:
        annotated = _read_source(source)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{error.filename or source}: {error.strerror}") from None
    except KeyError as error:
        raise InputError(f"{source}: a record lacks the key {error}") from None
    except (AttributeError, IndexError, TypeError, ValueError, RecursionError, yaml.YAMLError) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{source}: does not have the structure of its format ({cause})") from None
    if not any(record.boxes for record in annotated):
        raise InputError(f"{source}: contains no box in YOLO, COCO, Pascal VOC or Label Studio format")
    ((path, count),) = Counter(record.path for record in annotated).most_common(1)
    if count > 1:
        raise InputError(f"{source}: {count} image entries refer to {path}; an entry is repeated or its file missing")
    return annotated


def _normalize_corners(record: Annotated, image_size: np.ndarray) -> np.ndarray:
    """Return the corners as (boxes, 4) fractions of the upright image, which measures `image_size`.

    Some tools label the stored pixels and disregard the EXIF orientation. Their `record.size` has the aspect ratio
    of the stored image, and their boxes are rotated as the image is.
    """
    labelled_size = np.array(record.size or image_size)
    corners = np.reshape([box.corners for box in record.boxes], (-1, 2, 2)) / labelled_size
    if record.size == NORMALIZED or _has_same_aspect_ratio(labelled_size, image_size):
        return corners.reshape(-1, 4)
    mirrored_axes = _MIRRORED_AXES.get(read_orientation(record.path))
    if mirrored_axes is None or not _has_same_aspect_ratio(labelled_size[::-1], image_size):
        raise InputError(
            f"{record.path}: is {image_size[0]} x {image_size[1]}, "
            f"but was labelled as {labelled_size[0]:g} x {labelled_size[1]:g}"
        )
    transposed = corners[..., ::-1]
    return np.where(mirrored_axes, 1 - transposed[:, ::-1], transposed).reshape(-1, 4)


def _has_same_aspect_ratio(first_size: np.ndarray, second_size: np.ndarray) -> bool:
    scale_x, scale_y = second_size / first_size
    return bool(np.isclose(scale_y, scale_x, rtol=_ASPECT_RATIO_TOLERANCE))


def list_classes(classes: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the detector's classes in the order of their labels."""
    return [name for name in classes if name != IGNORED]


def load_picture(record: Annotated, classes: Mapping[str, Sequence[str]], size: Size | int) -> Picture:
    """Load the image of `record` with its boxes. `size` is a canvas to letterbox it to, or else its longer side.

    `classes` maps each class of the detector to the annotations' names for it. Names under `ignore` are background.
    """
    class_names = list_classes(classes)
    class_by_alias = {str(alias).casefold(): name for name, aliases in classes.items() for alias in aliases}
    pixels = read_pixels(record.path)
    image_size = np.array(pixels.shape[1::-1])
    corners, labels, ignored_flags = [], [], []
    for box, fractions in zip(record.boxes, _normalize_corners(record, image_size), strict=True):
        class_name = class_by_alias.get(box.name.strip().casefold())
        if class_name is None:
            raise InputError(
                f"{box.location}: the class {box.name!r} is not in params.yaml; list it, if need be under {IGNORED}"
            )
        clipped = fractions.clip(0, 1)
        if not (np.abs(fractions - clipped) <= _MAX_OVERHANG).all() or (clipped[2:] <= clipped[:2]).any():
            rounded = np.round(box.corners, 3).tolist()
            raise InputError(f"{box.location}: the box {rounded} is empty or extends outside {record.path.name}")
        if class_name != IGNORED:
            corners.append(clipped * np.tile(image_size, 2))
            labels.append(class_names.index(class_name))
            ignored_flags.append(box.is_ignored)
    resized, factors = resize_long_side(pixels, size) if isinstance(size, int) else letterboxed(pixels, size)
    boxes = np.reshape(corners, (-1, 4)) * factors
    label_array = np.array(labels, int)
    is_ignored = np.array(ignored_flags, bool)
    return Picture(resized, boxes[~is_ignored], label_array[~is_ignored], boxes[is_ignored], label_array[is_ignored])

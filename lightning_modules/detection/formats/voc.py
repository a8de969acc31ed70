"""Parse Pascal VOC's XML files, in the devkit's layout or in any other."""

from pathlib import Path
from xml.etree.ElementTree import Element

from buoylight.io.tables import parse_xml, read_text
from lightning_modules.detection.formats.files import ImageIndex, get_dataset_root, list_files, parse_path
from lightning_modules.detection.formats.records import Annotated, Box, parse_flag, parse_numbers, parse_size


def _get_text(element: Element, *tags: str) -> str:
    return element.findtext("/".join("{*}" + tag for tag in tags), "").strip()


def _parse_object(location: str, element: Element) -> Box:
    """VOC's coordinates are inclusive pixel indices that start at 1, so pixel `xmin` has its left edge at xmin - 1."""
    values = [_get_text(element, "bndbox", tag) for tag in ("xmin", "ymin", "xmax", "ymax")]
    xmin, ymin, xmax, ymax = parse_numbers(location, values)
    is_difficult = parse_flag(location, _get_text(element, "difficult"))
    return Box(location, _get_text(element, "name"), [xmin - 1, ymin - 1, xmax, ymax], is_difficult)


def _find_image(file: Path, filename: str, image_index: ImageIndex) -> Path:
    """Prefer the image with the stem of `file`, because `filename` is stale after both files were renamed."""
    name = parse_path(filename).name or file.stem
    if file.stem in image_index and (Path(name).stem != file.stem or name not in image_index):
        name = file.stem
    directories = file.parts[len(image_index.root.parts) : -1]
    devkit_directories = ["JPEGImages" if part.lower() == "annotations" else part for part in directories]
    return image_index.find_image("/".join([*devkit_directories, name]), file)


def read_voc(directory: Path) -> list[Annotated]:
    """Read every annotation under `directory`. XML files of another kind are skipped."""
    files = list_files(directory, ".xml")
    if not files:
        return []
    image_index = ImageIndex(get_dataset_root(directory))
    annotated = []
    for file in files:
        root = parse_xml(file, read_text(file).lstrip())
        objects = root.findall("{*}object")
        if not objects and root.tag.rpartition("}")[2].lower() != "annotation":
            continue
        boxes = [_parse_object(f"{file}, object {number}", element) for number, element in enumerate(objects, 1)]
        size = parse_size(f"{file}, size", _get_text(root, "size", "width"), _get_text(root, "size", "height"))
        annotated.append(Annotated(_find_image(file, _get_text(root, "filename"), image_index), boxes, size))
    return annotated

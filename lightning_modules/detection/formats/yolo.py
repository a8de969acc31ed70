"""Read a YOLO data set: list its images, and pair each with its label file."""

import warnings
from pathlib import Path

from buoylight.errors import InputError
from buoylight.io.tables import read_text
from lightning_modules.detection.formats.files import list_files
from lightning_modules.detection.formats.records import MAX_ANNOTATION_BYTES, NORMALIZED, Annotated
from lightning_modules.detection.formats.yolo_config import YoloConfig, find_path
from lightning_modules.detection.formats.yolo_labels import convert_row, infer_track_ids, read_rows
from lightning_modules.detection.pictures import SUFFIXES

_IMAGE_DIRECTORY_NAMES = ("images", "jpegimages")
_NON_LABEL_STEMS = ("classes", "labels", "train", "val", "valid", "test", "readme")
LabelFiles = dict[Path, Path | None]  # each image's label file


def _get_label_directory(image_directory: Path) -> Path:
    """Replace the last `images` in the path by `labels`, as Ultralytics does, if that directory exists."""
    for directory in (image_directory, *image_directory.parents):
        if directory.name.lower() in _IMAGE_DIRECTORY_NAMES:
            for name in ("labels", "Labels"):
                label_directory = directory.with_name(name) / image_directory.relative_to(directory)
                if label_directory.is_dir():
                    return label_directory
            break
    return image_directory


def _find_label_files(images: list[Path]) -> LabelFiles:
    """A label file has the image's stem, and is in the label directory or else beside the image."""
    files_by_directory: dict[Path, dict[str, Path]] = {}
    for directory in {image.parent for image in images}:
        files = [*directory.iterdir(), *_get_label_directory(directory).iterdir()]
        files_by_directory[directory] = {file.stem: file for file in files if file.suffix.lower() == ".txt"}
    return {image: files_by_directory[image.parent].get(image.stem) for image in images}


def _read_directory(directory: Path) -> LabelFiles:
    """Pair the images under `directory` with their label files. A label file without an image is an error."""
    label_files = _find_label_files(list_files(directory, *SUFFIXES))
    paired_files = set(label_files.values())
    label_directory = _get_label_directory(directory)
    for file in list_files(label_directory, ".txt"):
        is_label_file = label_directory != directory or "labels" in file.relative_to(directory).parts
        if is_label_file and file not in paired_files and file.stem.lower() not in _NON_LABEL_STEMS:
            raise InputError(f"{file}: no image named {file.stem!r} for this label file under {directory}")
    return label_files


def _read_image_list(list_file: Path, root: Path) -> list[Path]:
    images = []
    for number, line in enumerate(read_text(list_file, MAX_ANNOTATION_BYTES).splitlines(), 1):
        text = line.strip().strip('"')
        if not text or text.startswith("#"):
            continue
        image = find_path(text, list_file.parent, root)
        if image is None or not image.is_file():
            raise InputError(f"{list_file}, line {number}: the image {text!r} does not exist")
        images.append(image)
    return images


def _read_subset(entries: list[Path], root: Path) -> LabelFiles:
    label_files: LabelFiles = {}
    for entry in entries:
        if entry.is_dir():
            label_files |= _read_directory(entry)
        elif entry.suffix.lower() in SUFFIXES:
            label_files |= _find_label_files([entry])
        else:
            label_files |= _find_label_files(_read_image_list(entry, root))
    return label_files


def _list_images(config: YoloConfig) -> dict[str, LabelFiles]:
    """List the images of each subset. If `config` has none, the subset "" holds those of all labelled directories.

    An image without a label file is a background image. A whole subset or directory without one was never labelled,
    or holds plots, and would teach the detector that its objects are background.
    """
    if not config.subsets:
        label_files = _read_directory(config.root)
        labelled_directories = {image.parent for image, file in label_files.items() if file}
        return {"": {image: file for image, file in label_files.items() if image.parent in labelled_directories}}
    subsets = {}
    for key, entries in config.subsets.items():
        subset = _read_subset(entries, config.root)
        message = f"{config.source}: none of the {len(subset)} images in {key!r} has a label file"
        if any(subset.values()):
            subsets[key] = subset
        elif key == "train":
            raise InputError(message)
        elif subset:
            warnings.warn(f"{message}; skipped", stacklevel=1)
    return subsets


def read_yolo(config: YoloConfig) -> list[Annotated]:
    """Return the images in the order of their paths, each once, with the first subset that lists it."""
    subsets = _list_images(config)
    label_files = {image: file for subset in subsets.values() for image, file in subset.items()}
    subset_keys = {image.absolute(): key for key, subset in reversed(subsets.items()) for image in subset}
    images = {image.absolute(): image for image in label_files}
    rows_by_image = {}
    for _, image in sorted(images.items()):
        file = label_files[image]
        rows_by_image[image] = read_rows(file, config.has_keypoints) if file else []
    has_track_ids = infer_track_ids([row for rows in rows_by_image.values() for row in rows])
    return [
        Annotated(
            image,
            [convert_row(row, config.class_names, has_track_ids) for row in rows],
            NORMALIZED,
            subset=subset_keys[image.absolute()],
        )
        for image, rows in rows_by_image.items()
    ]

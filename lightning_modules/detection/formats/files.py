"""List a data set's files, and find the image that an annotation names."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from buoylight.errors import InputError
from lightning_modules.detection.pictures import SUFFIXES

_MASK_DIRECTORIES = {"segmentationclass", "segmentationobject", "segmentationclassaug"}  # of the VOC devkit


def list_files(root: Path, *suffixes: str) -> list[Path]:
    """List the files under `root` with one of `suffixes`, sorted, without hidden files and directories."""
    files: list[Path] = []
    visited = set()
    for directory, subdirectories, names in root.walk(follow_symlinks=True):
        if directory.resolve() in visited:  # a symbolic link can form a cycle
            subdirectories.clear()
            continue
        visited.add(directory.resolve())
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        files += [directory / name for name in names if not name.startswith(".") and name.lower().endswith(suffixes)]
    return sorted(files)


def parse_path(text: str) -> PurePosixPath:
    """Parse a path that was written on any operating system."""
    return PurePosixPath(text.strip().replace("\\", "/"))


def get_dataset_root(annotation_directory: Path) -> Path:
    """Return the directory to search for images: COCO and VOC keep them beside a directory named `annotations`."""
    directory = annotation_directory if annotation_directory.name else annotation_directory.absolute()
    return directory.parent if directory.name.lower() == "annotations" else annotation_directory


def _normalize_parts(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", part).casefold() for part in parts)


class ImageIndex:
    """The images under `root`, indexed by every trailing part of their paths, with and without the extension.

    Annotations hold paths from another machine, so only the end of such a path can be expected to match.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._by_tail = defaultdict[tuple[str, ...], list[Path]](list)
        self._by_ancestor = dict[tuple[str, ...], dict[Path, list[Path]]]()
        for image in list_files(root, *SUFFIXES):
            if image.parent.name.lower() in _MASK_DIRECTORIES:
                continue
            directories = image.parts[len(root.parts) : -1]
            for name in (image.name, image.stem):
                parts = _normalize_parts([*directories, name])
                for start in range(len(parts)):
                    self._by_tail[parts[start:]].append(image)

    def __contains__(self, name: str) -> bool:
        return _normalize_parts([parse_path(name).name]) in self._by_tail

    def find_image(self, name: str, annotation_file: Path) -> Path:
        """Return the image that matches the longest tail of `name`; of several, the nearest to `annotation_file`."""
        parts = _normalize_parts(parse_path(name).parts)
        tails = (parts[start:] for start in range(len(parts)))
        tail = next((tail for tail in tails if tail in self._by_tail), None)
        if tail is None:
            raise InputError(f"{annotation_file}: no image named {name!r} under {self.root}")
        images = self._by_tail[tail]
        if len(images) > 1:
            images = self._get_nearest_images(tail, annotation_file)
        if len(images) > 1:
            raise InputError(f"{annotation_file}: the image name {name!r} matches both {images[0]} and {images[1]}")
        return images[0]

    def _get_nearest_images(self, tail: tuple[str, ...], annotation_file: Path) -> list[Path]:
        """Return the matches of `tail` beside `annotation_file`, or else under its nearest ancestor that has any."""
        if tail not in self._by_ancestor:
            self._by_ancestor[tail] = defaultdict(list)
            for image in self._by_tail[tail]:
                for ancestor in image.parents:
                    self._by_ancestor[tail][ancestor].append(image)
        by_ancestor = self._by_ancestor[tail]
        matches = (by_ancestor[ancestor] for ancestor in annotation_file.parents if ancestor in by_ancestor)
        images = next(matches, self._by_tail[tail])
        return [image for image in images if image.parent == annotation_file.parent] or images

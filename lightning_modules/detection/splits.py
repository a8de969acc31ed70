"""Split pictures for training, tuning and test, with the frames of one video, and duplicates, on one side."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from buoylight.errors import InputError
from lightning_modules.detection.formats.records import Annotated
from lightning_modules.detection.frame_names import get_original_stems
from lightning_modules.detection.pictures import Picture, mask_ignored_boxes

SHARES = (0.7, 0.1, 0.2)
_NUMBERED = re.compile(r"(?P<video>.*?)[\W_]*(?:frame|img|image|dsc[fn]?)?[\W_]*\d+", re.IGNORECASE)
_NO_VIDEO = re.compile(r"(train|val|valid|test|images|jpegimages|pictures|data)\d*", re.IGNORECASE)
_ALIKE = 0.85  # the correlation of two pictures' detail
_MIN_FRAME_COUNT = 10


class Split(NamedTuple):
    train: list[Picture]
    tune: list[Picture]
    test: list[Picture]


def _get_group_key(record: Annotated, original_stem: str) -> str:
    """Return a key that the frames of one video, and the exported copies of one image, have in common.

    `harbour_0012.jpg` and `harbour/0012.jpg` are frames of `harbour`. `images/frame_0012.jpg` is a frame of an
    unnamed video, whereas `images/IMG_0012.jpg` is a photograph.
    """
    if record.video:
        return record.video
    if numbered := _NUMBERED.fullmatch(original_stem):
        if numbered["video"]:
            return numbered["video"]
        directory_name = record.path.parent.name
        if directory_name and not _NO_VIDEO.fullmatch(directory_name):
            return directory_name
        if "frame" in original_stem.lower():
            return "frame"
    return str(record.path) if original_stem == record.path.stem else f"copy of {original_stem}"


def _detail(pixels: np.ndarray) -> np.ndarray:
    """What tells two views of a horizon apart: the change from left to right, as a unit vector."""
    grey = cv2.resize(
        cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), (33, 24), interpolation=cv2.INTER_AREA
    )
    steps = np.tanh(np.diff(grey).ravel() / 4)
    return steps / (np.linalg.norm(steps) + 1e-6)


def groups(annotated: Sequence[Annotated], pictures: Sequence[Picture]) -> np.ndarray:
    """For each picture, the number of the group that it must stay with."""
    keys = map(_get_group_key, annotated, get_original_stems([record.path for record in annotated]), strict=True)
    first_indices: dict[str, int] = {}
    links = [np.array([(index, first_indices.setdefault(key, index)) for index, key in enumerate(keys)])]
    details = np.array([_detail(picture.pixels) for picture in pictures])
    for start in range(0, len(details), 1000):
        links.append(np.argwhere(details[start : start + 1000] @ details.T > _ALIKE) + [start, 0])
    pairs = np.concatenate(links)
    return connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(pictures),) * 2))[1]


def split(annotated: Sequence[Annotated], pictures: Sequence[Picture]) -> Split:
    """The largest groups first, each to the part that is furthest below its share."""
    numbers, parts = groups(annotated, pictures), Split([], [], [])
    sizes = np.bincount(numbers)
    if len(sizes) < len(parts):
        raise InputError(
            f"{annotated[0].path.parent}: the pictures come from {len(sizes)} video(s), and a fair split needs three; "
            "names that differ only in their last number count as one video"
        )
    for group in np.lexsort((np.random.default_rng(0).random(len(sizes)), -sizes)):
        part = parts[int(np.argmin([len(part) / share for part, share in zip(parts, SHARES, strict=True)]))]
        part += [pictures[n] for n in np.flatnonzero(numbers == group).tolist()]
    return _mask_training_part(parts)


def split_by_time(annotated: Sequence[Annotated], pictures: Sequence[Picture]) -> Split:
    """Split the frames of one video in the order of the last number in their original names: the test comes last.

    Pictures with the same number, such as Roboflow's augmented copies of a frame, are in the same part.
    """
    numbers = [re.findall(r"\d+", stem) for stem in get_original_stems([record.path for record in annotated])]
    indices_by_frame = defaultdict(list)
    for index, numbers_in_name in enumerate(numbers):
        if not numbers_in_name:
            raise InputError(f"{annotated[index].path}: a split by time needs a frame number in each image's name")
        indices_by_frame[int(numbers_in_name[-1])].append(index)
    frames = sorted(indices_by_frame)
    if len(frames) < _MIN_FRAME_COUNT:
        raise InputError(
            f"{annotated[0].path.parent}: a split by time needs {_MIN_FRAME_COUNT} frame numbers, got {len(frames)}"
        )
    ends = np.round(np.cumsum([0, *SHARES]) * len(frames)).astype(int)
    parts = [
        [pictures[index] for frame in frames[start:end] for index in indices_by_frame[frame]]
        for start, end in pairwise(ends)
    ]
    return _mask_training_part(Split(*parts))


def split_by_subset(annotated: Sequence[Annotated], pictures: Sequence[Picture]) -> Split:
    """Keep a YOLO data set's own split: train on `train`, and test on every other subset. `tune` is empty."""
    train = [picture for record, picture in zip(annotated, pictures, strict=True) if record.subset == "train"]
    test = [picture for record, picture in zip(annotated, pictures, strict=True) if record.subset != "train"]
    if not train or not test:
        raise InputError(f"{annotated[0].path.parent}: has no split to keep: YOLO's 'train' subset and another one")
    return _mask_training_part(Split(train, [], test))


def _mask_training_part(parts: Split) -> Split:
    return parts._replace(train=[mask_ignored_boxes(picture) for picture in parts.train])

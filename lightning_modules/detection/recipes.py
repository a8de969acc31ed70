"""Choose the image size, the network and the schedule from the sizes of a data set's objects."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lightning_modules.detection.annotations import load_picture
from lightning_modules.detection.fine_tuning import FineTuning
from lightning_modules.detection.formats.records import Annotated
from lightning_modules.detection.pictures import Picture, areas

_BATCH_SIZE = 8
_DEFAULT_LONG_SIDE_PX = 384
_MAX_LONG_SIDE_PX = 1280
_MIN_MEDIAN_BOX_PX = 24  # the square root of its area
_MAX_SAMPLE_COUNT = 100  # images from which the median is estimated
_MAX_SMALL_SIDE_PX = 80
_SMALL_PERCENTILE = 95
_MAX_EPOCH_COUNT = 5
_MIN_STEPS_PER_EPOCH = 100


class Recipe(NamedTuple):
    """By default, training draws `samples_per_picture` crops from each picture, within `step_range`."""

    architecture: dict[str, Any]  # arguments of `ResNetDetector`
    fit: dict[str, Any]  # fields of `FineTuning`
    samples_per_picture: int
    step_range: tuple[int, int]

    def create_settings(self, picture_count: int, step_count: int | None) -> FineTuning:
        if step_count is None:
            step_count = int(np.clip(self.samples_per_picture * picture_count / _BATCH_SIZE, *self.step_range))
        epoch_count = int(np.clip(step_count // _MIN_STEPS_PER_EPOCH, 1, _MAX_EPOCH_COUNT))
        return FineTuning(epoch_count, math.ceil(step_count / epoch_count), _BATCH_SIZE, **self.fit)


_COMMON_ARCHITECTURE = {"block_type": "basic", "channels": 64, "head_depth": 2}
GENERAL = Recipe(
    architecture=_COMMON_ARCHITECTURE | {"block_counts": (2, 2, 2, 2), "strides": (8, 16, 32, 64), "anchor_scale": 6},
    fit={
        "learning_rate": 0.002,
        "backbone_learning_rate": 0.0002,
        "frozen_stage_count": 1,
        "crop_size": (320, 256),
        "scale_range": (0.6, 1.4),
    },
    samples_per_picture=40,
    step_range=(200, 2200),
)
SMALL_OBJECTS = Recipe(  # they need neither the deep stages nor large crops
    architecture=_COMMON_ARCHITECTURE | {"block_counts": (2, 2, 1), "strides": (8, 16), "anchor_scale": 4},
    fit={
        "learning_rate": 0.003,
        "backbone_learning_rate": 0.0005,
        "frozen_stage_count": 1,
        "crop_size": (160, 96),
        "scale_range": (0.7, 1.3),
    },
    samples_per_picture=120,
    step_range=(500, 5000),
)


def choose_long_side(records: Sequence[Annotated], classes: Mapping[str, Sequence[str]]) -> int:
    """Return the default size, or a larger one if the median object would be too small at that."""
    annotated = [record for record in records if record.boxes]
    sample = annotated[:: math.ceil(len(annotated) / _MAX_SAMPLE_COUNT)]
    boxes = np.concatenate([load_picture(record, classes, _DEFAULT_LONG_SIDE_PX).boxes for record in sample])
    if not len(boxes):
        return _DEFAULT_LONG_SIDE_PX
    scale = max(1.0, _MIN_MEDIAN_BOX_PX / math.sqrt(np.median(areas(boxes))))
    return min(round(scale * _DEFAULT_LONG_SIDE_PX), _MAX_LONG_SIDE_PX)


def choose_recipe(pictures: Sequence[Picture]) -> Recipe:
    boxes = np.concatenate([picture.boxes for picture in pictures])
    long_sides_px = (boxes[:, 2:] - boxes[:, :2]).max(1)
    return SMALL_OBJECTS if np.percentile(long_sides_px, _SMALL_PERCENTILE) <= _MAX_SMALL_SIDE_PX else GENERAL

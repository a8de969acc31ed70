"""Copy-paste augmentation (Dwibedi et al. 2017), which adds examples of rare classes and of small objects."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from lightning_modules.detection.pictures import Picture, areas, overlaps, within_view

_MIN_SOURCE_SIDE_PX = 16
_SIDE_RANGE_PX = (8, 80)  # of a pasted box's longer side
_MARGIN_FRACTION = 0.3  # of that side; the patch fades out over this margin
_MAX_OCCLUSION = 0.1  # the fraction of an existing box that a patch may cover


class _Patch(NamedTuple):
    pixels: np.ndarray
    box: np.ndarray  # in the coordinates of `pixels`
    row_fraction: float  # the box's vertical position in its picture, from 0 at the top to 1


def _extract_patch(picture: Picture, box: np.ndarray) -> _Patch | None:
    """Return `box` with its margin, unless it is too small or another object is in the patch."""
    side_px = (box[2:] - box[:2]).max()
    margins = _MARGIN_FRACTION * side_px * np.array([-1, -1, 1, 1])
    left, top, right, bottom = (box + margins).clip(0).astype(int)
    origin = np.array([left, top, left, top])
    patch = within_view(Picture(picture.pixels[top:bottom, left:right], picture.boxes - origin, picture.labels))
    if side_px < _MIN_SOURCE_SIDE_PX or len(patch.boxes) != 1:
        return None
    return _Patch(patch.pixels, patch.boxes[0], box[1::2].mean() / len(picture.pixels))


def _create_alpha(size: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Return (height, width, 1) weights that are 1 inside `box`, and fall linearly to 0 at the border."""
    columns, rows = (
        np.interp(np.arange(length) + 0.5, [0, start, end, length], [0, 1, 1, 0])
        for length, start, end in zip(size, box[:2], box[2:], strict=True)
    )
    return np.outer(rows, columns)[..., None]


def _blend_patch(source: np.ndarray, destination: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Shift the colours of `source` so that its margin has the mean of `destination` there, which avoids a halo."""
    margin_weights = 1 - alpha
    difference = destination - source.astype(float)
    colour_shift = (margin_weights * difference).sum((0, 1)) / max(margin_weights.sum(), 1)
    return (destination + alpha * (colour_shift - difference)).round().clip(0, 255)


class ObjectPaster:
    """Pastes up to `max_count` objects of `pictures` into a crop. Every class is equally likely."""

    def __init__(self, pictures: Sequence[Picture], max_count: int) -> None:
        self.max_count = max_count
        self.patches_by_label: dict[int, list[_Patch]] = defaultdict(list)
        for picture in pictures:
            for box, label in zip(picture.boxes, picture.labels.tolist(), strict=True):
                if patch := _extract_patch(picture, box):
                    self.patches_by_label[label].append(patch)

    def _paste_object(self, crop: Picture, rng: np.random.Generator) -> Picture:
        """The object is never enlarged, and keeps its vertical position, so that it mostly lands on water."""
        label = int(rng.choice(list(self.patches_by_label)))
        patches = self.patches_by_label[label]
        patch = patches[rng.integers(len(patches))]
        source_size = np.array(patch.pixels.shape[1::-1])
        side_px = np.exp(rng.uniform(*np.log(_SIDE_RANGE_PX)))
        scale = min(side_px / (patch.box[2:] - patch.box[:2]).max(), 1)
        size = np.ceil(scale * source_size).astype(int)
        slack = crop.pixels.shape[1::-1] - size
        corner = (slack * (rng.random(), patch.row_fraction)).astype(int)
        region = np.concatenate([corner, corner + size])
        if slack.min() < 0 or (overlaps(crop.boxes, region) > _MAX_OCCLUSION * areas(crop.boxes)).any():
            return crop
        box = patch.box * np.tile(size / source_size, 2)
        source = cv2.resize(patch.pixels, size.tolist(), interpolation=cv2.INTER_AREA)
        pixels = crop.pixels.copy()
        destination = pixels[region[1] : region[3], region[0] : region[2]]
        destination[:] = _blend_patch(source, destination, _create_alpha(size, box))
        return Picture(pixels, np.vstack([crop.boxes, box + np.tile(corner, 2)]), np.append(crop.labels, label))

    def __call__(self, crop: Picture, rng: np.random.Generator) -> Picture:
        if self.patches_by_label:
            for _ in range(rng.integers(self.max_count + 1)):
                crop = self._paste_object(crop, rng)
        return crop

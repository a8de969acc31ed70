"""A picture with its boxes, and how to move both together."""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from buoylight.errors import InputError

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
Size = tuple[int, int]  # width, height
GREY = 128  # what a picture is padded with
_LEAST_SHARE = 0.4  # of a box that must stay in view


class Picture(NamedTuple):
    """`ignored_boxes` are crowds and difficult objects: neither objects to find nor background."""

    pixels: np.ndarray  # (height, width, 3), 8-bit RGB
    boxes: np.ndarray  # (objects, 4): left, top, right, bottom
    labels: np.ndarray
    ignored_boxes: np.ndarray = np.empty((0, 4))
    ignored_labels: np.ndarray = np.empty(0, int)


class Detections(NamedTuple):
    boxes: np.ndarray
    labels: np.ndarray
    scores: np.ndarray

    def select(self, mask: np.ndarray) -> Detections:
        return Detections(self.boxes[mask], self.labels[mask], self.scores[mask])

    def clip_to(self, pixels: np.ndarray) -> Detections:
        """Cut the boxes at the border of `pixels`, and drop those that are then empty."""
        boxes = self.boxes.clip(0, pixels.shape[1::-1] * 2)
        return self._replace(boxes=boxes).select((boxes[:, 2:] > boxes[:, :2]).all(1))


def read_pixels(path: Path) -> np.ndarray:
    """Upright, as a viewer shows it."""
    if not path.is_file():
        raise InputError(f"{path}: no such picture")
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB) if path.stat().st_size else None
    if pixels is None:
        raise InputError(f"{path}: not a picture, or a damaged one")
    if path.suffix.lower() == ".webp":  # OpenCV 4.11 applies the EXIF orientation in every format but this one
        with Image.open(path) as image:
            return np.array(ImageOps.exif_transpose(image).convert("RGB"))
    return pixels


def read_orientation(path: Path) -> int:
    """Return the EXIF orientation, from 1 (stored upright) to 8."""
    with Image.open(path) as image:
        return image.getexif().get(ExifTags.Base.Orientation, 1)


def mask_ignored_boxes(picture: Picture) -> Picture:
    """Prepare `picture` for training: fill its `ignored_boxes` with grey, except where an ordinary box overlaps them.

    The losses treat every pixel outside `boxes` as background, and would penalize a detection in an unmasked crowd.
    """
    if not len(picture.ignored_boxes):
        return picture
    pixels = picture.pixels.copy()
    for box in picture.ignored_boxes:
        pixels[_get_slices(box)] = GREY
    for box in picture.boxes:
        pixels[_get_slices(box)] = picture.pixels[_get_slices(box)]
    return Picture(pixels, picture.boxes, picture.labels)


def _get_slices(box: np.ndarray) -> tuple[slice, slice]:
    """Return the rows and columns that `box` touches."""
    left, top, right, bottom = box
    return slice(math.floor(top), math.ceil(bottom)), slice(math.floor(left), math.ceil(right))


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).prod(1)


def overlaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The area that each of the `boxes` shares with one more."""
    return (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(1)


def within_view(picture: Picture) -> Picture:
    """Boxes are cut at the border, and dropped if little of them is left."""
    boxes = picture.boxes.clip(0, picture.pixels.shape[1::-1] * 2)
    kept = areas(boxes) > _LEAST_SHARE * areas(picture.boxes)
    return Picture(picture.pixels, boxes[kept], picture.labels[kept])


def letterboxed(pixels: np.ndarray, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """Scaled to fit the top left of a grey picture of this size; and the factors that take boxes there."""
    old = np.array(pixels.shape[1::-1])
    width, height = new = np.maximum(np.round(old * (size / old).min()), 1).astype(int)
    canvas = np.full((size[1], size[0], 3), GREY, np.uint8)
    canvas[:height, :width] = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    return canvas, np.tile(new / old, 2)


def resize_long_side(pixels: np.ndarray, long_side_px: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the image at its own aspect ratio, and the four factors that scale a box with it."""
    old_size = np.array(pixels.shape[1::-1])
    scale = long_side_px / old_size.max()
    new_size = np.maximum(np.round(scale * old_size), 1).astype(int)
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(pixels, new_size.tolist(), interpolation=interpolation), np.tile(new_size / old_size, 2)


def faded(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Half of the time with less colour, and often with none; and half of the time with less contrast."""
    colour, contrast = rng.uniform((-1, 0.4), (3, 1.6)).clip(0, 1).tolist()
    grey = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(pixels, contrast * colour, grey, contrast * (1 - colour), (1 - contrast) * grey.mean())


def jittered(picture: Picture, rng: np.random.Generator, zoom: float) -> Picture:
    """Mirrored half of the time, shifted, and scaled by up to `zoom` either way."""
    size = np.array(picture.pixels.shape[1::-1])
    factors = zoom ** rng.uniform(-1, 1) * np.array([rng.choice([-1, 1]), 1])
    shift = size / 2 * (1 - factors) + size * rng.uniform(-0.08, 0.08, 2)
    move = np.column_stack([np.diag(factors), shift + (factors - 1) / 2])
    pixels = cv2.warpAffine(picture.pixels, move, tuple(size), flags=cv2.INTER_CUBIC, borderValue=(GREY,) * 3)
    moved = np.sort(picture.boxes.reshape(-1, 2, 2) * factors + shift, axis=1).reshape(-1, 4)
    return within_view(Picture(pixels, moved, picture.labels))

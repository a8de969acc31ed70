"""Training samples for fine-tuning: crops of one size, at a random scale, position and colour."""

import math
from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from lightning_modules.detection.pictures import GREY, Picture, within_view

_MAX_ASPECT_CHANGE = 1.2
_OBJECT_CROP_PROBABILITY = 0.6
_BACKGROUND_CANDIDATE_COUNT = 3
_PATCH_RADIUS_PX = 16
_SATURATION_RANGE = (0.4, 1.5)
_CONTRAST_RANGE = (0.65, 1.4)
_CHANNEL_GAIN_STD = 0.04
_MAX_BRIGHTNESS_SHIFT = 30
_MAX_REPEAT_COUNT = 4


def jitter_colours(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Change saturation, contrast, white balance and brightness, with one affine map of RGB."""
    saturation = rng.uniform(*_SATURATION_RANGE)
    contrast = rng.uniform(*_CONTRAST_RANGE)
    gains = rng.normal(1, _CHANNEL_GAIN_STD, (3, 1))
    matrix = contrast * gains * (saturation * np.eye(3) + (1 - saturation) / 3)
    mean_level = np.mean(cv2.mean(pixels)[:3])
    offset = (1 - contrast) * mean_level + rng.uniform(-_MAX_BRIGHTNESS_SHIFT, _MAX_BRIGHTNESS_SHIFT)
    return cv2.transform(pixels, np.column_stack([matrix, np.full(3, offset)]))


def _sample_focus(picture: Picture, rng: np.random.Generator) -> np.ndarray:
    """Return the (x, y) of an object's centre, or of the one with the most local contrast among a few random points.

    False detections arise on clutter such as foam and foliage, which uniform sampling would seldom show.
    """
    if len(picture.boxes) and rng.random() < _OBJECT_CROP_PROBABILITY:
        return rng.choice(picture.boxes).reshape(2, 2).mean(0)
    points = rng.random((_BACKGROUND_CANDIDATE_COUNT, 2)) * picture.pixels.shape[1::-1]
    patches = [cv2.getRectSubPix(picture.pixels, (2 * _PATCH_RADIUS_PX,) * 2, point) for point in points.tolist()]
    return points[np.argmax([cv2.meanStdDev(patch)[1].sum() for patch in patches])]


def sample_crop(
    picture: Picture, rng: np.random.Generator, crop_size: Sequence[int], scale_range: Sequence[float]
) -> Picture:
    """Return a crop of `crop_size` (width, height), mirrored half of the time, that contains `_sample_focus`.

    The scale is log-uniform in `scale_range`. A scaled picture that is smaller than the crop is padded with grey.
    """
    size = np.array(crop_size)
    aspect_change = _MAX_ASPECT_CHANGE ** rng.uniform(-0.5, 0.5)
    scales = np.exp(rng.uniform(*np.log(scale_range))) * np.array([aspect_change, 1 / aspect_change])
    boxes = picture.boxes.reshape(-1, 2, 2) * scales
    slack = size - scales * picture.pixels.shape[1::-1]
    shift = rng.random(2) * size - scales * _sample_focus(picture, rng)
    shift = shift.clip(np.minimum(slack, 0), np.maximum(slack, 0))
    matrix = np.column_stack([np.diag(scales), shift + (scales - 1) / 2])
    pixels = cv2.warpAffine(picture.pixels, matrix, tuple(crop_size), borderValue=(GREY,) * 3)
    boxes += shift
    if rng.random() < 0.5:
        pixels = cv2.flip(pixels, 1)
        boxes[..., 0] = size[0] - boxes[:, ::-1, 0]
    return within_view(Picture(jitter_colours(pixels, rng), boxes.reshape(-1, 4), picture.labels))


def repeat_rare_classes(pictures: Sequence[Picture]) -> list[Picture]:
    """Repeat a picture by the square root of how much rarer its rarest class is than the commonest."""
    picture_counts = Counter(label for picture in pictures for label in set(picture.labels.tolist()))
    max_count = max(picture_counts.values(), default=1)
    repeated = []
    for picture in pictures:
        min_count = min((picture_counts[label] for label in picture.labels.tolist()), default=max_count)
        repeated += [picture] * min(round(math.sqrt(max_count / min_count)), _MAX_REPEAT_COUNT)
    return repeated

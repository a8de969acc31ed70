"""Paint small shapes with soft edges."""

from collections.abc import Sequence

import cv2
import numpy as np

_FINE = 4  # shapes are drawn so much larger, and shrunk


def box_around(polygons: Sequence[np.ndarray]) -> np.ndarray:
    corners = np.concatenate(polygons)
    return np.concatenate([corners.min(0), corners.max(0)])


def paint(pixels: np.ndarray, polygons: Sequence[np.ndarray], colours: Sequence[np.ndarray]) -> np.ndarray:
    """Onto float pixels, in order, as far as they are in view. Gives the whole shape's box."""
    box, (height, width) = box_around(polygons), pixels.shape[:2]
    (left, top), (right, bottom) = np.floor(box[:2]).astype(int), np.ceil(box[2:]).astype(int) + 1
    fine = np.zeros((_FINE * (bottom - top), _FINE * (right - left), 4), np.uint8)
    for polygon, colour in zip(polygons, colours, strict=True):
        points = (16 * (_FINE * (polygon - (left, top)) - 0.5)).astype(np.int32)
        cv2.fillPoly(fine, [points], (*colour.clip(0, 255).tolist(), 255), shift=4)
    sprite = cv2.resize(fine, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
    sprite = sprite[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
    behind = pixels[max(top, 0) :, max(left, 0) :][: sprite.shape[0], : sprite.shape[1]]
    behind += sprite[..., :3] - sprite[..., 3:] / np.float32(255) * behind
    return box

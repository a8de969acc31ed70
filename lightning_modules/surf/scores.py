"""AP and F1 of a surfer detector, with 95% intervals."""

import math
from collections.abc import Sequence

import numpy as np

from lightning_modules.detection.pictures import Detections, Picture
from lightning_modules.detection.scores import Scores, interval, resamples, weighted_f1, weighted_map


def create_block_weights(picture_count: int, block_size: int) -> np.ndarray:
    """Return a row of ones, which is the sample itself, and then `resamples` of blocks of consecutive pictures."""
    draws = resamples(math.ceil(picture_count / block_size)).repeat(block_size, 1)[:, :picture_count]
    return np.vstack([np.ones(picture_count), draws])


def summarise_scores(
    pictures: Sequence[Picture], detections: Sequence[Detections], confidence: float, block_size: int
) -> dict[str, float]:
    """Neighbouring pictures are alike, so the bootstrap draws blocks of `block_size`. F1 is taken at `confidence`."""
    scores = Scores(pictures, detections, 1)
    matches = scores.matches()
    weights = create_block_weights(len(pictures), block_size)
    f1 = weighted_f1(matches, weights, confidence)
    counts = {"pictures": len(pictures), "surfers": sum(len(picture.boxes) for picture in pictures)}
    return counts | interval("map", scores.mean_ap, weighted_map(matches, weights[1:])) | interval("f1", f1[0], f1[1:])


def snap_to_labels(detections: Detections, picture: Picture) -> Detections:
    """Replace each box by the nearest labelled box that contains its centre, if there is one.

    A tight detection inside a loose label is then a hit, and a second detection in the same label is still false.
    """
    boxes = detections.boxes.copy()
    corners = picture.boxes.reshape(-1, 2, 2)
    for box in boxes:
        centre = box.reshape(2, 2).mean(0)
        candidates = corners[((corners[:, 0] <= centre) & (centre <= corners[:, 1])).all(1)]
        if len(candidates):
            box[:] = candidates[np.linalg.norm(candidates.mean(1) - centre, axis=1).argmin()].ravel()
    return detections._replace(boxes=boxes)

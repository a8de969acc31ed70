"""A detector's outcome on each picture, as the rows of an evaluation."""

from collections.abc import Sequence

import numpy as np

from lightning_modules.detection.pictures import Detections, Picture
from lightning_modules.detection.scores import Scores
from lightning_modules.evaluation import Row


def count_outcomes(
    pictures: Sequence[Picture], found: Sequence[Detections], class_count: int, confidence: float
) -> list[Row]:
    """The `verdict` is "found/missed/false" at `confidence`. A picture is `right` with nothing missed or false."""
    matches = Scores(pictures, found, class_count).matches()
    is_confident = matches.score.to_numpy() >= confidence
    is_real = matches.real.to_numpy(bool)
    masks = is_confident & is_real, ~is_confident & is_real, is_confident & ~is_real
    counts = [np.bincount(matches.image.to_numpy(int)[mask], minlength=len(pictures)) for mask in masks]
    return [
        {"verdict": f"{hits}/{misses}/{false}", "right": not (misses or false), "_detections": detections}
        for hits, misses, false, detections in zip(*counts, found, strict=True)
    ]

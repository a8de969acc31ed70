"""Average precision at an overlap of 0.5, by the COCO evaluator, and what its matches say besides."""

import contextlib
import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from lightning_modules.detection.pictures import Detections, Picture

CONFIDENT = 0.5
RECALLS = np.linspace(0, 1, 101)


def _convert_boxes(record: Picture | Detections) -> Iterator[dict[str, Any]]:
    """Yield COCO annotations. An ignored box becomes a crowd, inside which detections are neither true nor false."""
    if isinstance(record, Detections):
        boxes, labels = record.boxes, record.labels
        fields = [{"iscrowd": 0, "score": score} for score in record.scores.tolist()]
    else:
        boxes = np.concatenate([record.boxes.reshape(-1, 4), record.ignored_boxes])
        labels = np.concatenate([record.labels, record.ignored_labels])
        fields = [{"iscrowd": 0}] * len(record.labels) + [{"iscrowd": 1}] * len(record.ignored_labels)
    for (left, top, right, bottom), label, extra in zip(boxes.tolist(), labels.tolist(), fields, strict=True):
        width, height = right - left, bottom - top
        yield {"category_id": label, "bbox": [left, top, width, height], "area": width * height} | extra


def _build_coco(records: Sequence[Picture | Detections], class_count: int) -> COCO:
    annotations: list[dict[str, Any]] = []
    for image_id, record in enumerate(records):
        for annotation in _convert_boxes(record):
            annotations.append(annotation | {"id": len(annotations) + 1, "image_id": image_id})
    coco: Any = COCO()
    images, categories = ([{"id": n} for n in range(count)] for count in (len(records), class_count))
    coco.dataset = {"images": images, "categories": categories, "annotations": annotations}
    coco.createIndex()
    return coco


class Scores:
    """`precision` is (recalls, classes), and NaN for a class with no object."""

    def __init__(self, truths: Sequence[Picture], found: Sequence[Detections], classes: int) -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            self.coco: Any = COCOeval(_build_coco(truths, classes), _build_coco(found, classes), "bbox")
            settings = self.coco.params
            settings.iouThrs, settings.areaRng, settings.maxDets = np.array([0.5]), [[0, np.inf]], [100]
            self.coco.evaluate()
            self.coco.accumulate()
        precision = self.coco.eval["precision"][0, :, :, 0, 0]
        self.precision = np.where(precision < 0, np.nan, precision)
        self.mean_ap = float(np.nanmean(self.precision))

    def matches(self) -> pd.DataFrame:
        """Return a row for each detection, and one with `score` 0 for each object that no detection matched.

        `area` is the object's, if there is one. Ignored boxes, and the detections that they absorb, have no row.
        """
        objects, detections = self.coco.cocoGt.anns, self.coco.cocoDt.anns
        rows = []
        for result in filter(None, self.coco.evalImgs):
            key = result["image_id"], result["category_id"]
            for index, detection_id in enumerate(result["dtIds"]):
                if not result["dtIgnore"][0, index]:
                    object_id = result["dtMatches"][0, index]
                    area = (objects[object_id] if object_id else detections[detection_id])["area"]
                    rows.append((*key, result["dtScores"][index], bool(object_id), area))
            for index, object_id in enumerate(result["gtIds"]):
                if not result["gtIgnore"][index] and not result["gtMatches"][0, index]:
                    rows.append((*key, 0.0, True, objects[object_id]["area"]))
        return pd.DataFrame(rows, columns=["image", "label", "score", "real", "area"])


def weighted_map(matches: pd.DataFrame, weights: np.ndarray, least_score: float = 1e-9) -> np.ndarray:
    """COCO's mAP if each picture counted so many times, for each row of `weights`: (draws, pictures)."""
    by_class = []
    for _, rows in matches.sort_values("score", ascending=False, kind="stable").groupby("label"):
        objects, kept = weights[:, rows.image[rows.real]].sum(1), rows[rows.score >= least_score]
        counts = weights[:, kept.image]
        hits = (counts * kept.real.to_numpy()).cumsum(1)
        precision = np.pad(hits / np.maximum(counts.cumsum(1), 1), ((0, 0), (0, 1)))
        envelope = np.maximum.accumulate(precision[:, ::-1], 1)[:, ::-1]
        by_class.append(
            [
                best[np.searchsorted(so_far / total, RECALLS)].mean() if total else np.nan
                for best, so_far, total in zip(envelope, hits, objects, strict=True)
            ]
        )
    return np.nanmean(by_class, 0)


def resamples(pictures: int, draws: int = 300) -> np.ndarray:
    """Weights for a bootstrap over pictures. They are always the same, so that intervals of ratios are paired."""
    return np.random.default_rng(0).multinomial(pictures, np.full(pictures, 1 / pictures), draws)


def weighted_f1(matches: pd.DataFrame, weights: np.ndarray, confidence: float) -> np.ndarray:
    """F1 of the detections from this confidence up, for each row of `weights`: (draws, pictures)."""
    sure = matches.score >= max(confidence, 1e-9)
    hits, claims, objects = (
        weights[:, matches.image[rows]].sum(1) for rows in (sure & matches.real, sure, matches.real)
    )
    return 2 * hits / np.maximum(claims + objects, 1)


def best_f1(matches: pd.DataFrame) -> tuple[float, float]:
    """The highest F1 at any confidence in steps of 0.05, and that confidence."""
    once = np.ones((1, max(matches.image, default=0) + 1))
    return max((float(weighted_f1(matches, once, step / 20)[0]), step / 20) for step in range(1, 20))


def interval(name: str, value: float, draws: np.ndarray) -> dict[str, float]:
    low, high = np.percentile(draws, [2.5, 97.5])
    return {name: value, f"{name}_low": low, f"{name}_high": high}

"""What `python -m lightning_modules.train` reports on the test pictures: scores, curves and the worst errors."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from lightning_modules.detection.pictures import Detections, Picture
from lightning_modules.detection.scores import RECALLS, Scores, interval, resamples, weighted_map

_SHEET_COLUMN_COUNT = 3
_SHEET_PICTURE_COUNT = 12
_TILE_INCHES = (5, 3.6)
_TRUE_COLOUR = "#00E5FF"
_DETECTED_COLOUR = "#FFB000"


def _count_errors(matches: pd.DataFrame, confidence: float) -> pd.DataFrame:
    """Add the boolean columns `found`, `missed` and `false` to the rows of `Scores.matches`."""
    is_confident = matches.score >= confidence
    return matches.assign(
        found=is_confident & matches.real, missed=~is_confident & matches.real, false=is_confident & ~matches.real
    )


def tabulate_scores(scores: Scores, class_names: Sequence[str], image_count: int, confidence: float) -> dict[str, Any]:
    """Return the mAP@0.5 with its 95% interval, and each class's AP and counts. A class without objects has no AP."""
    matches = _count_errors(scores.matches(), confidence)
    by_class = {}
    for label, name in enumerate(class_names):
        ap = float(scores.precision[:, label].mean())
        counts = {column: int(matches[column][matches.label == label].sum()) for column in ("found", "missed", "false")}
        by_class[name] = {"ap": None if math.isnan(ap) else round(ap, 4), **counts}
    draws = weighted_map(matches, resamples(image_count))
    figures = interval("map", scores.mean_ap, draws[np.isfinite(draws)])
    rounded = {name: round(float(value), 4) for name, value in figures.items()}
    return {"test_images": image_count, **rounded, "confidence": confidence, "classes": by_class}


def _encode_figure(figure: Figure, file_format: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format)
    return buffer.getvalue()


def plot_precision_recall(scores: Scores, class_names: Sequence[str]) -> bytes:
    """Return a PNG with a curve for each class that has objects."""
    figure = Figure((6, 4.5), layout="constrained")
    axes = figure.subplots()
    is_scored = np.isfinite(scores.precision[0])
    labels = [f"{name}, AP {ap:.2f}" for name, ap in zip(class_names, scores.precision.mean(0), strict=True)]
    lines = axes.plot(RECALLS, scores.precision[:, is_scored])
    legend = axes.legend(lines, np.array(labels)[is_scored].tolist())
    for text in legend.get_texts():
        text.set_parse_math(False)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02), title="Test images, IoU 0.5")
    return _encode_figure(figure, "png")


def _draw_rectangles(axes: Axes, boxes: np.ndarray, texts: Sequence[str], colour: str, is_text_above: bool) -> None:
    for (left, top, right, bottom), text in zip(boxes, texts, strict=True):
        axes.add_patch(Rectangle((left - 0.5, top - 0.5), right - left, bottom - top, fill=False, edgecolor=colour))
        y, alignment = (top, "bottom") if is_text_above else (bottom, "top")
        axes.text(left, y, text, color=colour, fontsize=7, va=alignment, clip_on=True, parse_math=False)


def plot_worst_errors(
    pictures: Sequence[Picture],
    file_names: Sequence[str],
    detections: Sequence[Detections],
    class_names: Sequence[str],
    confidence: float,
) -> bytes:
    """Return a JPEG of the pictures with the most missed objects and false detections at `confidence`."""
    matches = _count_errors(Scores(pictures, detections, len(class_names)).matches(), confidence)
    counts = matches.groupby("image")[["missed", "false"]].sum()
    totals = counts.sum(axis=1)
    worst_indices = totals[totals > 0].nlargest(_SHEET_PICTURE_COUNT).index
    row_count = max(1, math.ceil(len(worst_indices) / _SHEET_COLUMN_COUNT))
    figure = Figure((_TILE_INCHES[0] * _SHEET_COLUMN_COUNT, _TILE_INCHES[1] * row_count), layout="constrained")
    title = f"Blue: annotated. Orange: detected with a confidence of {confidence:g} or more."
    figure.suptitle(title if len(worst_indices) else f"No errors at a confidence of {confidence:g}.")
    names = np.array(class_names if len(class_names) > 1 else [""])
    for position, index in enumerate(worst_indices, 1):
        axes = figure.add_subplot(row_count, _SHEET_COLUMN_COUNT, position)
        picture = pictures[index]
        confident = detections[index].select(detections[index].scores >= confidence)
        axes.imshow(picture.pixels)
        _draw_rectangles(axes, picture.boxes, names[picture.labels].tolist(), _TRUE_COLOUR, is_text_above=False)
        texts = [f"{name} {score:.2f}" for name, score in zip(names[confident.labels], confident.scores, strict=True)]
        _draw_rectangles(axes, confident.boxes, texts, _DETECTED_COLOUR, is_text_above=True)
        summary = f"{counts.missed[index]} missed, {counts['false'][index]} false"
        axes.set_title(f"{file_names[index]}\n{summary}", fontsize=9, parse_math=False)
        axes.set_axis_off()
    return _encode_figure(figure, "jpeg")

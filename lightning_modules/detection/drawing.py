"""Draw labelled boxes on an image."""

from collections.abc import Sequence

import numpy as np
import supervision

from lightning_modules.detection.pictures import Detections

_COLOURS = ("#28BEFF", "#EB6EFF", "#FFEB5A", "#FFFFFF")  # supervision draws BGR, so on RGB pixels these are reversed
_ROWS_PER_LINE_WIDTH = 500
_TEXT_SCALE = 0.4


def draw_boxes(pixels: np.ndarray, detections: Detections, class_names: Sequence[str]) -> np.ndarray:
    """Return a copy of `pixels` with each box, its class name, and its score unless that is NaN."""
    line_width = max(1, round(len(pixels) / _ROWS_PER_LINE_WIDTH))
    palette = supervision.ColorPalette.from_hex(list(_COLOURS))
    boxes = supervision.Detections(detections.boxes.reshape(-1, 4), class_id=detections.labels.astype(int))
    texts = [
        class_names[label] if np.isnan(score) else f"{class_names[label]} {score:.2f}"
        for label, score in zip(detections.labels, detections.scores, strict=True)
    ]
    label_annotator = supervision.LabelAnnotator(
        palette,
        text_color=supervision.Color.BLACK,
        text_scale=_TEXT_SCALE * line_width,
        text_thickness=line_width,
        text_padding=2 * line_width,
        smart_position=True,
    )
    drawn = supervision.BoxAnnotator(palette, line_width).annotate(pixels.copy(), boxes)
    return label_annotator.annotate(drawn, boxes, texts)

"""Test-time augmentation: detect in several views of one image, and fuse the boxes."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torchvision.ops import batched_nms, box_iou

from lightning_modules.detection.inference import detect
from lightning_modules.detection.pictures import Detections, resize_long_side

_MIRRORED_SCALE = 0.8
_FUSION_IOU = 0.5


def detect_at_size(network: nn.Module, pixels: np.ndarray, long_side_px: float) -> Detections:
    """Return boxes in the coordinates of `pixels`, which the network sees with a longer side of `long_side_px`."""
    resized, factors = resize_long_side(pixels, round(long_side_px))
    (detections,) = detect(network, [resized])
    return detections._replace(boxes=detections.boxes / factors).clip_to(pixels)


def fuse_detections(views: Sequence[Detections]) -> Detections:
    """Merge the boxes that overlap, as weighted boxes fusion does (Solovyev et al. 2021).

    A merged box is the mean of its members, weighted by their scores. Its score is the mean over the views of the best
    member from each, so a box that only one view has loses rank.
    """
    boxes, labels, scores = (torch.from_numpy(np.concatenate(values)) for values in zip(*views, strict=True))
    if not len(boxes):
        return views[0]
    kept = batched_nms(boxes.float(), scores.float(), labels, _FUSION_IOU)
    is_member = (box_iou(boxes[kept], boxes) > _FUSION_IOU) & (labels[kept, None] == labels)
    weights = scores.where(is_member, 0).numpy()  # (merged boxes, boxes)
    weights_by_view = np.split(weights, np.cumsum([len(view.scores) for view in views[:-1]]), 1)
    fused_scores = np.mean([view_weights.max(1, initial=0) for view_weights in weights_by_view], 0)
    fused = Detections(weights @ boxes.numpy() / weights.sum(1, keepdims=True), labels[kept].numpy(), fused_scores)
    return fused.select(np.argsort(-fused_scores, stable=True))


def detect_in_two_views(network: nn.Module, pixels: np.ndarray, long_side_px: float) -> Detections:
    """Fuse the detections at `long_side_px` with those in a smaller mirror image."""
    mirrored = detect_at_size(network, pixels[:, ::-1], _MIRRORED_SCALE * long_side_px)
    mirrored.boxes[:, [0, 2]] = pixels.shape[1] - mirrored.boxes[:, [2, 0]]
    return fuse_detections([detect_at_size(network, pixels, long_side_px), mirrored])

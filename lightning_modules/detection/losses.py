"""Anchor assignment and losses for a dense detector. They work on whole batches, with shapes (B, M, A, C).

B counts images, M the objects of the image that has most, A anchors and C classes. Boxes are corners in pixels.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

_CANDIDATES_PER_LEVEL = 9
_FOCAL_EXPONENT = 2
_BOX_LOSS_WEIGHT = 2.0
_EPSILON = 1e-6


def _compute_area(top_left: Tensor, bottom_right: Tensor) -> Tensor:
    sides = (bottom_right - top_left).clamp(min=0)
    return sides[..., 0] * sides[..., 1]


def compute_overlaps(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """Return the IoU and the GIoU of two tensors of boxes, which broadcast against each other."""
    first_min, first_max = first.split(2, -1)
    second_min, second_max = second.split(2, -1)
    intersection = _compute_area(first_min.maximum(second_min), first_max.minimum(second_max))
    union = _compute_area(first_min, first_max) + _compute_area(second_min, second_max) - intersection + _EPSILON
    hull = _compute_area(first_min.minimum(second_min), first_max.maximum(second_max)) + _EPSILON
    iou = intersection / union
    return iou, iou - (hull - union) / hull


def _get_centres(boxes: Tensor) -> Tensor:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def assign_anchors(anchors_by_level: Sequence[Tensor], boxes: Tensor) -> tuple[Tensor, Tensor]:
    """Return whether each anchor is positive, and the index of its object: both (B, A). Empty `boxes` are padding.

    This is adaptive training sample selection (Zhang et al. 2020). An object's candidates are the nearest anchors of
    each level. Those are positive whose centre is in the box and whose IoU is a standard deviation above the
    candidates' mean. The nearest anchor of the best level is always positive, so that no object is too small to learn.
    """
    anchors = torch.cat(list(anchors_by_level))
    objects = boxes[:, :, None]  # (B, M, 1, 4)
    iou, _ = compute_overlaps(objects, anchors)  # (B, M, A)
    offsets = (_get_centres(anchors) - _get_centres(objects)).abs()
    is_inside = (2 * offsets < objects[..., 2:] - objects[..., :2]).all(-1)
    distances = offsets.square().sum(-1)
    nearest_by_level = []
    first_index = 0
    for level in distances.split([len(level) for level in anchors_by_level], -1):
        count = min(_CANDIDATES_PER_LEVEL, level.shape[-1])
        nearest_by_level.append(level.topk(count, largest=False).indices + first_index)
        first_index += level.shape[-1]
    candidates = torch.cat(nearest_by_level, -1)
    candidate_iou = iou.gather(-1, candidates)
    threshold = candidate_iou.mean(-1, keepdim=True) + candidate_iou.std(-1, keepdim=True)
    is_selected = (candidate_iou >= threshold) & is_inside.gather(-1, candidates)
    nearest = torch.stack([indices[..., 0] for indices in nearest_by_level], -1)
    best = nearest.gather(-1, iou.gather(-1, nearest).argmax(-1, keepdim=True))
    is_match = torch.zeros_like(is_inside).scatter(-1, candidates, is_selected).scatter(-1, best, True)
    best_iou, object_indices = iou.where(is_match, 0).max(1)
    return best_iou > 0, object_indices


def compute_losses(
    logits: Tensor, predicted_boxes: Tensor, anchors_by_level: Sequence[Tensor], targets: Sequence[dict[str, Tensor]]
) -> dict[str, Tensor]:
    """Return the quality focal loss (Li et al. 2020) of `logits` (B, A, C), and the GIoU loss of the boxes (B, A, 4).

    The target of a positive anchor's score is the IoU of its predicted box, so scores rank boxes by their accuracy.
    """
    boxes = pad_sequence([target["boxes"].reshape(-1, 4) for target in targets], batch_first=True)
    labels = pad_sequence([target["labels"] for target in targets], batch_first=True)
    boxes = functional.pad(boxes, (0, 0, 0, 1))  # M is at least 1, even in a batch without objects
    labels = functional.pad(labels, (0, 1))
    is_positive, object_indices = assign_anchors(anchors_by_level, boxes)
    iou, giou = compute_overlaps(predicted_boxes, boxes.take_along_dim(object_indices[..., None], 1))
    quality = iou.detach().where(is_positive, 0)
    expected = torch.zeros_like(logits).scatter(-1, labels.gather(1, object_indices)[..., None], quality[..., None])
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, expected, reduction="none")
    focal_loss = cross_entropy * (logits.sigmoid() - expected).abs() ** _FOCAL_EXPONENT
    positive_count = is_positive.sum().clamp(min=1)
    box_loss = (1 - giou).where(is_positive, 0)
    return {"classes": focal_loss.sum() / positive_count, "boxes": _BOX_LOSS_WEIGHT * box_loss.sum() / positive_count}

"""YOLO's three output layers: how their numbers become boxes, and their loss."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import one_hot
from torchvision.ops import batched_nms, box_convert, generalized_box_iou_loss

STRIDES = (32, 16, 8)
_ALIKE = 0.45  # an anchor that overlaps an object's shape by so much answers for it, and so does the best one
_BOX_WEIGHT = 3.0
_LEAST_SCORE, _MOST_BOXES, _SAME_OBJECT = 0.02, 100, 0.3


class Heads(nn.Module):
    """For each cell and anchor: t_x, t_y, t_w, t_h, objectness, and one number for each class."""

    anchors: Tensor

    def __init__(self, widths: Sequence[int], classes: int, anchors: Sequence[Sequence[float]]) -> None:
        super().__init__()
        self.arguments = {"widths": widths, "classes": classes, "anchors": anchors}
        self.layers = nn.ModuleList(nn.Conv2d(width, 3 * (5 + classes), 1) for width in widths)
        self.register_buffer("anchors", torch.tensor(anchors).float().view(len(STRIDES), 3, 2), persistent=False)
        for name, values in self.layers.state_dict().items():
            if name.endswith("bias"):
                values.view(3, -1)[:, 4] = -7  # nearly every cell is empty

    def raw(self, features: Sequence[Tensor]) -> list[Tensor]:
        """For each scale: (pictures, rows, columns, anchors, numbers)."""
        outputs = (layer(x).permute(0, 2, 3, 1) for layer, x in zip(self.layers, features, strict=True))
        return [output.unflatten(3, (3, -1)) for output in outputs]

    def chosen(self, scale: int, raw: Tensor, where: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Corners and class logits at (picture, row, column, anchor): b_x = σ(t_x) + c_x, and b_w = p_w exp(t_w)."""
        numbers = raw[*where]
        centres = (numbers[:, :2].sigmoid() + torch.stack([where[2], where[1]], 1)) * STRIDES[scale]
        sides = numbers[:, 2:4].clamp(max=6).exp() * self.anchors[scale, where[3]]
        return torch.cat([centres - sides / 2, centres + sides / 2], 1), numbers[:, 5:]

    def _losses(self, raws: list[Tensor], targets: list[dict[str, Tensor]]) -> dict[str, Tensor]:
        boxes, labels = (torch.cat([target[key] for target in targets]) for key in ("boxes", "labels"))
        pictures = torch.repeat_interleave(boxes.new_tensor([len(target["labels"]) for target in targets]).long())
        centres, sides = box_convert(boxes, "xyxy", "cxcywh").split(2, 1)
        shared = torch.minimum(sides[:, None, None], self.anchors).prod(-1)
        alike = shared / (sides.prod(-1)[:, None, None] + self.anchors.prod(-1) - shared)
        answers = alike >= alike.amax((1, 2), keepdim=True).clamp(max=_ALIKE)
        giou = objectness = classes = boxes.new_zeros(())
        for scale, raw in enumerate(raws):
            objects, anchors = answers[:, scale].nonzero(as_tuple=True)
            columns, rows = (centres[objects] / STRIDES[scale]).long().T
            where = pictures[objects], rows.clamp(0, raw.shape[1] - 1), columns.clamp(0, raw.shape[2] - 1), anchors
            present = raw.new_zeros(raw.shape[:4]).index_put_(where, raw.new_ones(()))
            objectness = objectness + cross_entropy(raw[..., 4], present, reduction="sum")
            if len(objects):
                found, logits = self.chosen(scale, raw, where)
                giou = giou + generalized_box_iou_loss(found, boxes[objects], "sum")
                wanted = one_hot(labels[objects], logits.shape[1]).float()
                classes = classes + cross_entropy(logits, wanted, reduction="sum")
        count = answers.sum().clamp(1)
        return {"giou": giou / count, "others": (objectness + classes) / (_BOX_WEIGHT * count)}

    def _detections(self, raws: list[Tensor]) -> list[dict[str, Tensor]]:
        parts = []
        for scale, raw in enumerate(raws):
            objectness = raw[..., 4].sigmoid()
            where = (objectness > _LEAST_SCORE).nonzero(as_tuple=True)
            corners, logits = self.chosen(scale, raw, where)
            share, label = logits.sigmoid().max(1)
            parts.append((where[0], corners, label, objectness[where] * share))
        pictures, boxes, labels, scores = map(torch.cat, zip(*parts, strict=True))
        found = []
        for picture in range(len(raws[0])):
            own = (pictures == picture).nonzero()[:, 0]
            kept = own[batched_nms(boxes[own], scores[own], labels[own], _SAME_OBJECT)[:_MOST_BOXES]]
            found.append({"boxes": boxes[kept], "labels": labels[kept], "scores": scores[kept]})
        return found

    def forward(self, features: Sequence[Tensor], targets: list[dict[str, Tensor]] | None = None) -> Any:
        raws = self.raw(features)
        return self._detections(raws) if targets is None else self._losses(raws, targets)

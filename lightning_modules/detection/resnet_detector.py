"""RetinaNet on an ImageNet ResNet, with one anchor for each cell."""

import math
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import FeaturePyramidNetwork, batched_nms, box_iou

from lightning_modules.detection.backbone import FIRST_STRIDE, IMAGENET_MEAN, IMAGENET_STD, ResNetBackbone
from lightning_modules.detection.losses import compute_losses

_PRIOR_PROBABILITY = 0.01
_OFFSET_SCALE = 0.25  # of the box head's outputs
_MAX_LOG_SCALE = 4.0
_MIN_SCORE = 0.02
_MAX_CANDIDATES = 1000
_MAX_DETECTIONS = 300
_NMS_IOU = 0.45
_VOTING_IOU = 0.5


class _Head(nn.Module):
    """Convolutions that all pyramid levels share. Each level has its own batch normalisation."""

    def __init__(self, channels: int, depth: int, level_count: int, output_count: int, bias: float) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Conv2d(channels, channels, 3, padding=1, bias=False) for _ in range(depth))
        self.norms = nn.ModuleList(nn.BatchNorm2d(channels) for _ in range(level_count * depth))
        self.activation = nn.ReLU(inplace=True)
        self.output = nn.Conv2d(channels, output_count, 3, padding=1)
        nn.init.normal_(self.output.weight, std=0.01)
        nn.init.constant_(self.output.get_parameter("bias"), bias)

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        """Return (images, anchors, outputs)."""
        outputs = []
        norms = iter(self.norms)
        for x in levels:
            for convolution in self.convolutions:
                x = self.activation(next(norms)(convolution(x)))
            outputs.append(self.output(x).flatten(2))
        return torch.cat(outputs, 2).transpose(1, 2)


def _create_anchors(level: Tensor, stride: int, side_px: float) -> Tensor:
    """Return a square around the centre of each cell of `level`, row by row: (cells, 4)."""
    rows, columns = (torch.arange(count, device=level.device) for count in level.shape[2:])
    cells = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1).reshape(-1, 2)
    centres = stride * (cells + 0.5)
    return torch.cat([centres - side_px / 2, centres + side_px / 2], 1)


def _decode_boxes(offsets: Tensor, anchors: Tensor) -> Tensor:
    """RetinaNet's parametrisation: `offsets` shift an anchor's centre, and scale its sides exponentially."""
    shifts, log_scales = (_OFFSET_SCALE * offsets).split(2, -1)
    sides = anchors[:, 2:] - anchors[:, :2]
    centres = anchors[:, :2] + sides * (0.5 + shifts)
    half_sides = sides / 2 * log_scales.clamp(max=_MAX_LOG_SCALE).exp()
    return torch.cat([centres - half_sides, centres + half_sides], -1)


def _select_detections(logits: Tensor, boxes: Tensor) -> list[dict[str, Tensor]]:
    """Apply non-maximum suppression to the best candidates of each image, on the CPU.

    A box that is kept becomes the mean of the candidates of its class that overlap it, weighted by their squared
    scores. This is box voting (Gidaris and Komodakis 2015).
    """
    class_count = logits.shape[2]
    scores, indices = logits.flatten(1).sigmoid().topk(min(_MAX_CANDIDATES, logits[0].numel()))
    boxes = boxes.take_along_dim(indices[..., None] // class_count, 1)
    detections = []
    for candidates in zip(boxes.cpu(), scores.cpu(), indices.cpu() % class_count, strict=True):
        corners, confidences, labels = (values[candidates[1] >= _MIN_SCORE] for values in candidates)
        kept = batched_nms(corners, confidences, labels, _NMS_IOU)[:_MAX_DETECTIONS]
        is_voter = (box_iou(corners[kept], corners) > _VOTING_IOU) & (labels[kept, None] == labels)
        weights = functional.normalize(confidences.square().where(is_voter, 0), p=1)
        detections.append({"boxes": weights @ corners, "labels": labels[kept], "scores": confidences[kept]})
    return detections


class ResNetDetector(nn.Module):
    """It is called as torchvision's detectors are. Images are scaled beforehand, to a longer side of `long_side_px`.

    `strides` are those of the pyramid's levels. Levels beyond the backbone's last stage are pooled from it.
    An anchor's side is `anchor_scale` times its level's stride.
    """

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        classes: Sequence[str],
        long_side_px: int,
        block_type: str,
        block_counts: Sequence[int],
        strides: Sequence[int],
        channels: int,
        head_depth: int,
        anchor_scale: float,
    ) -> None:
        super().__init__()
        self.classes = list(classes)
        self.long_side_px = long_side_px
        self.strides = list(strides)
        self.anchor_scale = anchor_scale
        self._architecture = {
            "block_type": block_type,
            "block_counts": list(block_counts),
            "strides": self.strides,
            "channels": channels,
            "head_depth": head_depth,
            "anchor_scale": anchor_scale,
        }
        self.first_stage = int(math.log2(strides[0] / FIRST_STRIDE))
        self.backbone = ResNetBackbone(block_type, block_counts)
        self.pyramid = FeaturePyramidNetwork(self.backbone.stage_channels[self.first_stage :], channels)
        prior_logit = math.log(_PRIOR_PROBABILITY / (1 - _PRIOR_PROBABILITY))
        self.class_head = _Head(channels, head_depth, len(strides), len(classes), prior_logit)
        self.box_head = _Head(channels, head_depth, len(strides), 4, 0.0)
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN)[:, None, None], persistent=False)
        self.register_buffer("std", torch.tensor(IMAGENET_STD)[:, None, None], persistent=False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def get_arguments(self) -> dict[str, Any]:
        """Return the constructor's arguments, which a checkpoint stores beside the weights."""
        return {"classes": self.classes, "long_side_px": self.long_side_px, **self._architecture}

    def _stack_images(self, images: Sequence[Tensor]) -> Tensor:
        """Normalise the images, and pad them with the mean colour to a common multiple of the backbone's stride."""
        stride = FIRST_STRIDE * 2 ** (len(self.backbone.stage_names) - 1)
        height, width = (stride * math.ceil(max(image.shape[axis] for image in images) / stride) for axis in (1, 2))
        batch = self.mean.expand(len(images), -1, height, width).contiguous(memory_format=torch.channels_last)
        for padded, image in zip(batch, images, strict=True):
            padded[:, : image.shape[1], : image.shape[2]] = image
        return batch.sub_(self.mean).div_(self.std)

    def forward(self, images: Sequence[Tensor], targets: Sequence[dict[str, Tensor]] | None = None) -> Any:
        """Return the losses if there are `targets`, and else the detections in each image."""
        stages = self.backbone(self._stack_images(images))[self.first_stage :]
        levels = list(self.pyramid(OrderedDict(enumerate(stages))).values())
        while len(levels) < len(self.strides):
            levels.append(functional.avg_pool2d(levels[-1], 2, ceil_mode=True))
        logits = self.class_head(levels)
        offsets = self.box_head(levels)
        anchors_by_level = [
            _create_anchors(level, stride, self.anchor_scale * stride)
            for level, stride in zip(levels, self.strides, strict=True)
        ]
        boxes = _decode_boxes(offsets, torch.cat(anchors_by_level))
        if targets is None:
            return _select_detections(logits, boxes)
        return compute_losses(logits, boxes, anchors_by_level, targets)

"""YOLOv3-SPP at any width: Darknet-53, spatial pyramid pooling, and three scales (Redmon and Farhadi 2018).

Layers are registered in Darknet's order, which is how a .weights file stores them.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from lightning_modules.surf.heads import STRIDES, Heads

FULL_WIDTHS, FULL_DEPTHS = (32, 64, 128, 256, 512, 1024), (1, 2, 8, 8, 4)
COCO_ANCHORS = ((116, 90), (156, 198), (373, 326), (30, 61), (62, 45), (59, 119), (10, 13), (16, 30), (33, 23))


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, eps=1e-6), nn.LeakyReLU(0.1, inplace=True))


def _bottleneck(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(_layer(inputs, width // 2, 1), _layer(width // 2, width, 3))


class _Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def _stage(inputs: int, width: int, depth: int) -> nn.Sequential:
    return nn.Sequential(_layer(inputs, width, 3, 2), *(_Residual(_bottleneck(width, width)) for _ in range(depth)))


class _PyramidPooling(nn.Module):
    """Maxima over 13, 9, 5 and 1 cells. Two windows of 5 make one of 9."""

    def forward(self, x: Tensor) -> Tensor:
        pooled = [x]
        for _ in range(3):
            pooled.insert(0, functional.max_pool2d(pooled[0], 5, 1, 2))
        return torch.cat(pooled, 1)


class _Fusion(nn.Module):
    """Adds to a frame's features what it makes of them and of the neighbours'. At first that is nothing."""

    def __init__(self, width: int, frames: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(_layer(frames * width, width, 1), _layer(width, width, 3))
        self.gate = nn.Parameter(torch.zeros(width, 1, 1))

    def forward(self, now: Tensor, around: Sequence[Tensor]) -> Tensor:
        return now + self.gate * self.layers(torch.cat([now, *around], 1))


class Scale(nn.Module):
    """One of the three: it takes up the coarser scale if there is one, and else it pools."""

    def __init__(self, width: int, coarser: int) -> None:
        super().__init__()
        half = width // 2
        self.lateral = _layer(coarser // 2, half, 1) if coarser else nn.Identity()
        pooling = [] if coarser else [_layer(width, half, 1), _PyramidPooling()]
        self.trunk = nn.Sequential(
            _bottleneck(width + half * bool(coarser), width),
            *pooling,
            _bottleneck(4 * half if pooling else width, width),
            _layer(width, half, 1),
        )
        self.branch = _layer(half, width, 3)

    def forward(self, x: Tensor, coarser: Tensor | None) -> tuple[Tensor, Tensor]:
        if coarser is not None:
            x = torch.cat([functional.interpolate(self.lateral(coarser), scale_factor=2), x], 1)
        trunk = self.trunk(x)
        return self.branch(trunk), trunk


class Yolo(nn.Module):
    """It is called as torchvision's detectors are. `anchors` are nine sizes in pixels, three for each of `STRIDES`.

    With `frames` above 1, a picture's channels are the frame in question and then its neighbours in time. Each
    passes the same first layers alone, since a rider moves further between frames than those can see.
    """

    def __init__(
        self,
        classes: Sequence[str],
        size: Sequence[int],
        widths: Sequence[int] = FULL_WIDTHS,
        depths: Sequence[int] = FULL_DEPTHS,
        anchors: Sequence[Sequence[float]] = COCO_ANCHORS,
        frames: int = 1,
    ) -> None:
        super().__init__()
        self.classes, self.size, self.frames = list(classes), (size[0], size[1]), frames
        self.arguments: dict[str, Any] = {"classes": self.classes, "size": size, "frames": frames}
        self.arguments |= {"widths": widths, "depths": depths, "anchors": anchors}
        self.stem = _layer(3, widths[0], 3)
        self.stages = nn.Sequential(*map(_stage, widths[:-1], widths[1:], depths, strict=True))
        coarse_first = widths[: -len(STRIDES) - 1 : -1]
        self.scales = nn.ModuleList(map(Scale, coarse_first, [0, *coarse_first], strict=False))
        self.heads = Heads(coarse_first, len(classes), anchors)
        self.fusion = _Fusion(widths[-len(STRIDES)], frames) if frames > 1 else None
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def finest(self, frames: Tensor) -> Tensor:
        """The backbone as far as the finest of the three scales."""
        return self.stages[: 1 - len(STRIDES)](self.stem(frames.contiguous().permute(0, 3, 1, 2)))

    def features(self, images: Sequence[Tensor]) -> list[Tensor]:
        """What the three output layers see."""
        now, *others = torch.stack([image.permute(1, 2, 0) for image in images]).split(3, -1)
        finest = self.finest(now)
        with torch.no_grad():
            around = list(map(self.finest, others)) if self.fusion else []
        return self.onward(finest, *around)

    def onward(self, finest: Tensor, *around: Tensor) -> list[Tensor]:
        """The same from what `finest` gives of a frame, and of its neighbours."""
        maps = [self.fusion(finest, around) if self.fusion else finest]
        for stage in self.stages[1 - len(STRIDES) :]:
            maps.append(stage(maps[-1]))
        features, trunk = [], None
        for scale in self.scales:
            branch, trunk = scale(maps.pop(), trunk)
            features.append(branch)
        return features

    def forward(self, images: Sequence[Tensor], targets: list[dict[str, Tensor]] | None = None) -> Any:
        return self.heads(self.features(images), targets)

    def freeze(self) -> Yolo:
        """All but the three output layers (Figure 6)."""
        self.requires_grad_(False).heads.requires_grad_(True)
        return self

    def adapted(self, classes: Sequence[str], frames: int = 1) -> Yolo:
        """A copy for other classes. It starts with this one's boxes, and blind to the other frames."""
        arguments: dict[str, Any] = {**self.arguments, "classes": classes, "frames": frames}
        network, weights = Yolo(**arguments), self.state_dict()
        for name, fresh in network.state_dict().items():
            if name.startswith("heads."):
                fresh.view(3, -1, *fresh.shape[1:])[:, :5] = weights[name].view(3, -1, *fresh.shape[1:])[:, :5]
            elif name in weights:
                fresh.copy_(weights[name])
        return network

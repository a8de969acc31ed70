"""RetinaNet (Figure 4) from torchvision's parts, at any width and with any activation."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize
from torchvision.models import detection, resnet
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.transform import GeneralizedRCNNTransform
from torchvision.ops import Conv2dNormActivation, FeaturePyramidNetwork
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool, LastLevelP6P7

from lightning_modules.lipschitz.group_sort import GroupSort

PIXEL_SD = 0.25
_ACTIVATIONS = {"relu": None, "maxmin": 2, "groupsort4": 4, "groupsort8": 8, "fullsort": 0}


def _slim_stage(inputs: int, outputs: int) -> nn.Module:
    shortcut = Conv2dNormActivation(inputs, outputs, 1, 2, activation_layer=None)
    return nn.Sequential(resnet.BasicBlock(inputs, outputs, 2, shortcut))


class Backbone(nn.Module):
    """A ResNet under a feature pyramid: ResNet-50 if there are no `widths`, and else one block for each."""

    def __init__(self, widths: Sequence[int], channels: int) -> None:
        super().__init__()
        self.out_channels = channels
        if widths:
            self.stem: nn.Sequential = Conv2dNormActivation(3, widths[0], stride=2)
            self.stages = nn.ModuleList(map(_slim_stage, widths, widths[1:], strict=False))
            self.pyramid = FeaturePyramidNetwork(list(widths[1:]), channels, LastLevelMaxPool())
        else:
            whole = resnet.resnet50()
            self.stem = nn.Sequential(whole.conv1, whole.bn1, whole.relu, whole.maxpool, whole.layer1)
            self.stages = nn.ModuleList([whole.layer2, whole.layer3, whole.layer4])
            self.pyramid = FeaturePyramidNetwork([512, 1024, 2048], channels, LastLevelP6P7(channels, channels))

    def forward(self, x: Tensor) -> dict[str, Tensor]:
        x, levels = self.stem(x.contiguous(memory_format=torch.channels_last)), OrderedDict()
        for number, stage in enumerate(self.stages):
            x = levels[str(number)] = stage(x)
        return self.pyramid(levels)


class _AsGiven(GeneralizedRCNNTransform):
    def resize(self, image: Tensor, target: Any = None) -> tuple[Tensor, Any]:
        return image, target


class RetinaNet(detection.RetinaNet):
    """`size` is that of the pictures that it learns from, and `anchors` are the sides in pixels at each level."""

    def __init__(
        self,
        classes: list[str],
        size: list[int],
        activation: str,
        widths: list[int],
        channels: int,
        head_depth: int,
        anchors: list[list[float]],
    ) -> None:
        if activation not in _ACTIVATIONS:
            raise ValueError(f"the activation {activation!r} is not one of {', '.join(_ACTIVATIONS)}")
        generator = AnchorGenerator(anchors, ((0.45, 1.0, 2.2),) * len(anchors))
        limits = {"topk_candidates": 100, "detections_per_img": 40, "nms_thresh": 0.4}
        super().__init__(Backbone(widths, channels), len(classes), anchor_generator=generator, **limits)
        self.classes, self.size = classes, (size[0], size[1])
        self.transform = _AsGiven(0, 0, [0.5] * 3, [PIXEL_SD] * 3)
        for tower in self.head.children():
            tower.conv = tower.conv[:head_depth]
            for layer in tower.conv:  # torchvision's spread of 0.01 suits 256 channels
                nn.init.kaiming_normal_(layer[0].weight)
        if (group := _ACTIVATIONS[activation]) is not None:
            for name, module in list(self.named_modules()):
                if isinstance(module, nn.ReLU):
                    self.set_submodule(name, GroupSort(group))

    def forward(self, images: list[Tensor], targets: list[dict[str, Tensor]] | None = None) -> Any:
        with parametrize.cached():  # the heads serve every level with the same kernels
            return super().forward(images, targets)

"""How Lipschitz a trained RetinaNet is (Equation 1), from pixels on a scale of 0 to 1 to the class logits."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchvision.models.resnet import BasicBlock, Bottleneck
from torchvision.ops.feature_pyramid_network import LastLevelP6P7

from lightning_modules.lipschitz.constraints import convolutions
from lightning_modules.lipschitz.retinanet import PIXEL_SD, RetinaNet


class Gain(NamedTuple):
    reshaped: float  # the largest singular value of the kernel as a matrix, which spectral normalisation sets to 1
    operator: float  # that of the convolution itself


def steepest_slope(function: Callable[[Tensor], Tensor], at: Tensor, steps: int) -> float:
    """The largest singular value of the Jacobian, by power iteration. It approaches the truth from below."""
    at = at.clone().requires_grad_()
    out = function(at)
    dual = torch.zeros_like(out, requires_grad=True)
    (pulled,) = torch.autograd.grad(out, at, dual, create_graph=True)  # linear in `dual`, so its gradient is J v
    direction = torch.randn(at.shape, generator=torch.Generator().manual_seed(0))
    for _ in range(steps):
        (pushed,) = torch.autograd.grad(pulled, dual, direction / direction.norm(), retain_graph=True)
        (direction,) = torch.autograd.grad(out, at, pushed, retain_graph=True)
    return float(pushed.norm())


def operator_norm(convolution: nn.Conv2d, side: int = 16) -> float:
    """The largest singular value over spatial frequencies: exact if the output is `side` wide and wraps around.

    A stride splits the kernel into phases, which act as further channels.
    """
    kernel, (stride, _) = convolution.weight.detach(), convolution.stride
    kernel = nn.functional.pad(kernel, (0, -kernel.shape[3] % stride, 0, -kernel.shape[2] % stride))
    spectrum = torch.fft.rfft2(nn.functional.pixel_unshuffle(kernel, stride), (side, side))
    return float(torch.linalg.matrix_norm(spectrum.permute(2, 3, 0, 1), 2).max())


def gains(network: nn.Module) -> Iterator[Gain]:
    for one in convolutions(network):
        yield Gain(float(torch.linalg.matrix_norm(one.weight.detach().flatten(1), 2)), operator_norm(one))


def upper_bound(network: RetinaNet, normalisation: bool = True, sums: bool = True) -> float:
    """The product of the layers' gains. Leave out the `normalisation`, or the `sums`, to see what they add."""

    def joined(a: float, b: float) -> float:
        return a + b if sums else max(a, b)

    def gain(part: nn.Module | None) -> float:
        if isinstance(part, nn.Conv2d):
            return operator_norm(part)
        if isinstance(part, nn.BatchNorm2d) and normalisation and part.running_var is not None:
            return float((part.weight.detach() / (part.running_var + part.eps).sqrt()).abs().max())
        if isinstance(part, nn.MaxPool2d):
            return 2.0  # a pixel lies in up to four windows
        if isinstance(part, BasicBlock | Bottleneck):
            branch = math.prod(gain(layer) for layer in part.children() if layer is not part.downsample)
            return joined(branch, gain(part.downsample))
        return math.prod(map(gain, part.children())) if part is not None else 1.0

    backbone, levels, merged = network.backbone, [], 0.0
    stem, pyramid = gain(backbone.stem) / (PIXEL_SD if normalisation else 1), backbone.pyramid
    stages = [gain(stage) for stage in backbone.stages]
    for level in reversed(range(len(stages))):
        lateral = stem * math.prod(stages[: level + 1]) * gain(pyramid.inner_blocks[level])
        merged = joined(lateral, 2 * merged)  # doubling each side doubles the norm
        levels.append(merged * gain(pyramid.layer_blocks[level]))
    extra = pyramid.extra_blocks
    levels += [levels[0] * gain(extra.p6), levels[0] * gain(extra)] if isinstance(extra, LastLevelP6P7) else levels[:1]
    return math.hypot(*levels) * gain(network.head.classification_head)


def _logits(network: RetinaNet, pixels: Tensor) -> Tensor:
    return network.head.classification_head(list(network.backbone((pixels - 0.5) / PIXEL_SD).values()))


def lower_bound(network: RetinaNet, pictures: list[Tensor], steps: int = 8) -> float:
    """The steepest slope found at these pictures."""
    return max(steepest_slope(partial(_logits, network), pixels[None], steps) for pixels in pictures)

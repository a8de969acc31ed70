"""Speed up inference by folding each batch normalisation into the convolution before it."""

from itertools import pairwise
from typing import Any

from torch import nn
from torch.nn.utils import fuse_conv_bn_weights

_DEFAULT_EPSILON = 1e-5  # DETR's frozen normalisation does not store its own


def fold_batch_norms(network: nn.Module) -> None:
    """Change `network` in place, after which it cannot be trained.

    A normalisation that is registered directly after a convolution must be applied to its output, as in a ResNet.
    """
    norm: Any
    for parent in list(network.modules()):
        for (_, convolution), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(convolution, nn.Conv2d) and hasattr(norm, "running_var"):
                statistics = norm.running_mean, norm.running_var, getattr(norm, "eps", _DEFAULT_EPSILON)
                convolution.weight, convolution.bias = fuse_conv_bn_weights(
                    convolution.weight, convolution.bias, *statistics, norm.weight, norm.bias
                )
                parent.set_submodule(name, nn.Identity())

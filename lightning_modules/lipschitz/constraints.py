"""Three ways to hold a convolution's kernel, reshaped to a matrix, to singular values of at most 1 (Section 3)."""

from collections.abc import Iterator
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrizations, parametrize

PARSEVAL_BETA = 0.01


def convolutions(network: nn.Module) -> Iterator[nn.Conv2d]:
    return iter([module for module in network.modules() if isinstance(module, nn.Conv2d)])


def tightened(w: Tensor, beta: float) -> Tensor:
    """A step down Equation 3. With a `beta` of one half, it is a step of Björck's iteration."""
    return (1 + beta) * w - beta * (w @ w.T) @ w


class Bjorck(nn.Module):
    """The nearest kernel whose singular values are all 1."""

    def __init__(self, steps: int = 12) -> None:
        super().__init__()
        self.steps = steps

    def forward(self, kernel: Tensor) -> Tensor:
        w = kernel.flatten(1)
        w = w / torch.linalg.matrix_norm(w.detach(), 2)
        for _ in range(self.steps):
            w = tightened(w, 0.5)
        return w.reshape(kernel.shape)


class Parseval(pl.Callback):
    """After each step of the optimiser, one step toward orthonormal kernels."""

    def __init__(self, part: nn.Module) -> None:
        self.convolutions = list(convolutions(part))
        for convolution in self.convolutions:
            nn.init.orthogonal_(convolution.weight)

    @torch.no_grad()
    def on_train_batch_end(self, *_: Any) -> None:
        for kernel in (convolution.weight for convolution in self.convolutions):
            kernel.copy_(tightened(kernel.flatten(1), PARSEVAL_BETA).reshape(kernel.shape))


def constrain(part: nn.Module, how: str) -> list[pl.Callback]:
    """`how` is none, spectral (Equation 2), bjorck or parseval. Gives the callbacks that training then needs."""
    if how not in ("none", "spectral", "bjorck", "parseval"):
        raise ValueError(f"there is no constraint {how!r}")
    for convolution in convolutions(part):
        if how == "spectral":
            parametrizations.spectral_norm(convolution)
        elif how == "bjorck":
            parametrize.register_parametrization(convolution, "weight", Bjorck())
    return [Parseval(part)] if how == "parseval" else []


def bake(network: nn.Module) -> None:
    """Keep the constrained kernels as plain weights, since the constraints cost time in training only."""
    for convolution in convolutions(network):
        if parametrize.is_parametrized(convolution):
            parametrize.remove_parametrizations(convolution, "weight")

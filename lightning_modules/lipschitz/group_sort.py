"""GroupSort (Figure 3): sort each run of `size` channels. A size of 2 is MaxMin, and 0 is FullSort."""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor, nn

_LARGEST_COUNTED = 8


@numba.njit(cache=True, nogil=True)
def _rank(values: np.ndarray, ranks: np.ndarray, group: tuple[int, ...]) -> None:
    """Count, for each value, those of its group that go before it. The tuple's length is known when compiling."""
    size = len(group)
    for number in range(len(values) // size):
        start = np.uint64(number * size)
        for i in range(size):
            rank = 0
            for j in range(size):
                a, b = values[start + np.uint64(j)], values[start + np.uint64(i)]
                rank += (a <= b) if j < i else (a < b)
            ranks[start + np.uint64(i)] = rank


@numba.njit(cache=True, nogil=True)
def _permute(values: np.ndarray, ranks: np.ndarray, out: np.ndarray, group: tuple[int, ...], back: bool) -> None:
    size = len(group)
    for number in range(len(values) // size):
        start = np.uint64(number * size)
        for i in range(size):
            own, ranked = start + np.uint64(i), start + np.uint64(ranks[start + np.uint64(i)])
            out[own if back else ranked] = values[ranked if back else own]


def _flat(x: Tensor) -> np.ndarray:
    """A view of a channels-last tensor."""
    return x.permute(0, 2, 3, 1).reshape(-1).numpy()


class _Permutation(torch.autograd.Function):
    """Moves values to their ranks, or `back` from them. Each way is the other's gradient."""

    @staticmethod
    def forward(context: Any, x: Tensor, ranks: np.ndarray, size: int, back: bool) -> Tensor:
        context.reverse = ranks, size, not back
        out = torch.empty_like(x, memory_format=torch.channels_last)
        _permute(_flat(x.detach()), ranks, _flat(out), (0,) * size, back)
        return out

    @staticmethod
    def backward(context: Any, *gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return _Permutation.apply(gradient[0], *context.reverse), None, None, None


class GroupSort(nn.Module):
    """On a CPU, counting ranks in small groups is many times faster than `torch.sort`."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def forward(self, x: Tensor) -> Tensor:
        size = self.size or x.shape[1]
        if x.shape[1] % size:
            raise ValueError(f"{x.shape[1]} channels do not fall into groups of {size}")
        if not x.is_cpu or size > _LARGEST_COUNTED:
            return x.unflatten(1, (-1, size)).sort(2).values.flatten(1, 2)
        ranks = np.empty(x.numel(), np.uint8)
        _rank(_flat(x.detach()), ranks, (0,) * size)
        return _Permutation.apply(x, ranks, size, False)

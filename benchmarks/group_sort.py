"""Our GroupSort against `torch.sort`, forward and backward, on one thread."""

from collections.abc import Callable
from functools import partial

import torch
from timing import record, seconds
from torch import Tensor

from lightning_modules.lipschitz.group_sort import GroupSort


def plain_sort(size: int, x: Tensor) -> Tensor:
    return x.unflatten(1, (-1, size)).sort(2).values.flatten(1, 2)


def step(sort: Callable[[Tensor], Tensor], x: Tensor) -> None:
    torch.autograd.grad(sort(x), x, x.detach())


def main() -> None:
    torch.set_num_threads(1)
    x = torch.randn(8, 16, 64, 80).to(memory_format=torch.channels_last).requires_grad_()
    figures = {}
    for size in (2, 4, 8):
        ours, plain = (seconds(partial(step, sort, x), 15) for sort in (GroupSort(size), partial(plain_sort, size)))
        figures[f"group_sort.{size}.speedup"] = plain / ours
    record(figures)


if __name__ == "__main__":
    main()

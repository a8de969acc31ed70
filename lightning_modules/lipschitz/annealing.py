"""Move a network's activations from ReLU to GroupSort gradually, during training."""

from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn

from lightning_modules.lipschitz.group_sort import GroupSort


class ActivationAnnealing(pl.Callback):
    """Each GroupSort of `network` computes (1 - w) ReLU(x) + w GroupSort(x), where w rises linearly from 0 to 1.

    So the first step sees the ReLU network, and every step from `step_count` on sees GroupSort alone.
    """

    def __init__(self, network: nn.Module, step_count: int) -> None:
        self.step_count = step_count
        self.weight = 0.0
        activations = [module for module in network.modules() if isinstance(module, GroupSort)]
        self.hooks = [module.register_forward_hook(self._blend_with_relu) for module in activations]

    def _blend_with_relu(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return torch.lerp(inputs[0].relu(), output, self.weight)

    def on_train_batch_start(self, trainer: pl.Trainer, *_: Any) -> None:
        self.weight = min(trainer.global_step / max(self.step_count, 1), 1.0)
        if self.weight == 1:
            for hook in self.hooks:
                hook.remove()

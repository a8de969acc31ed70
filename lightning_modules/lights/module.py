"""The Lightning module that teaches a network the pattern and the colour of a clip."""

import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn

from lightning_modules.fitting import configure_one_cycle

FIRST_LOSS_FRAME = 25


def _cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.cross_entropy(logits.transpose(1, 2), labels[:, None].expand(logits.shape[:2]))


class LightClassifier(pl.LightningModule):
    """Two cross-entropies of equal weight (Section V-C), taken at `loss_times` random frames of each clip."""

    def __init__(self, network: nn.Module, learning_rate: float, steps: int, seed: int, loss_times: int = 1) -> None:
        super().__init__()
        self.network = network
        self.learning_rate, self.steps, self.seed, self.loss_times = learning_rate, steps, seed, loss_times

    def training_step(self, batch: list[Tensor]) -> Tensor:
        images, order, pattern, colour = batch
        torch.manual_seed(self.seed * 1_000_000 + self.global_step)  # dropout and times do not depend on a resume
        times = torch.randint(FIRST_LOSS_FRAME, order.shape[1], (len(order), self.loss_times), device=self.device)
        pattern_logits, colour_logits = self.network(images, order, times)
        loss = _cross_entropy(pattern_logits, pattern) + _cross_entropy(colour_logits, colour)
        self.log("loss", loss, prog_bar=True, on_step=False, on_epoch=True, sync_dist=True)
        return loss

    def is_right(self, batch: list[Tensor]) -> Tensor:
        """Whether the most likely pattern and colour at the last frame are the true ones, for each clip."""
        images, order, pattern, colour = batch
        pattern_logits, colour_logits = self.network(images, order, torch.full_like(order[:, :1], order.shape[1] - 1))
        return (pattern_logits[:, 0].argmax(-1) == pattern) & (colour_logits[:, 0].argmax(-1) == colour)

    def validation_step(self, batch: list[Tensor]) -> None:
        self.log(
            "accuracy", self.is_right(batch).float().mean(), prog_bar=True, batch_size=len(batch[0]), sync_dist=True
        )

    def configure_optimizers(self) -> OptimizerLRScheduler:
        return configure_one_cycle(self, self.learning_rate, self.steps)

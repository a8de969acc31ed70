"""How the surfer study trains: Adam, a rate that decays by epoch, and the epoch with the best F1 kept."""

import math
from dataclasses import dataclass

import pandas as pd
import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn

from lightning_modules.detection.data import Batch
from lightning_modules.detection.module import Validated
from lightning_modules.detection.scores import Scores, best_f1
from lightning_modules.fitting import fit_module


@dataclass(frozen=True)
class Schedule:
    """Half a cosine from `first_rate` to `last_rate` in `epochs`, of which `done` lie behind and `length` are run."""

    epochs: int
    first_rate: float
    last_rate: float
    length: int = 0
    done: int = 0
    warm_up_steps: int = 1

    def rate(self, epoch: float) -> float:
        share = (1 + math.cos(math.pi * min((self.done + epoch) / self.epochs, 1))) / 2
        return self.last_rate + share * (self.first_rate - self.last_rate)


class SurfDetector(Validated):
    def __init__(self, network: nn.Module, schedule: Schedule, classes: int) -> None:
        super().__init__(network, classes)
        self.schedule = schedule

    def training_step(self, batch: Batch) -> Tensor:
        losses = self.network(*batch)
        loss = losses["giou"] + losses["others"]
        self.log_dict({"loss": loss, "giou": losses["giou"]}, on_step=False, on_epoch=True, batch_size=len(batch[1]))
        return loss

    def figures(self, scores: Scores) -> dict[str, float]:
        f1, confidence = best_f1(scores.matches())
        return super().figures(scores) | {"f1": f1, "confidence": confidence}

    def configure_optimizers(self) -> OptimizerLRScheduler:
        schedule = self.schedule
        steps_per_epoch = self.trainer.estimated_stepping_batches // (schedule.length or schedule.epochs)

        def get_learning_rate(step: int) -> float:
            return min((step + 1) / schedule.warm_up_steps, 1) * schedule.rate(step // steps_per_epoch)

        optimizer = torch.optim.Adam(self.parameters(), lr=1.0, fused=True)
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, get_learning_rate)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}


def fit(
    module: SurfDetector, data: pl.LightningDataModule, identity: object, keep_last: bool = False, devices: int = 1
) -> pd.DataFrame:
    """The learning curve, whose column `kept` marks the epoch that the module is left at."""
    schedule = module.schedule
    epochs = schedule.length or schedule.epochs
    best_metric = None if keep_last else "f1"
    history = fit_module(module, data, epochs, (identity, schedule), devices=devices, best_metric=best_metric)
    if keep_last:
        history["kept"] = history.index == history.index[-1]
    return history.assign(epoch=history.epoch + schedule.done)

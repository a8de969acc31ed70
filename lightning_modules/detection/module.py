"""The Lightning module for any detector that behaves as torchvision's do."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import MultiplicativeLR, ReduceLROnPlateau

from lightning_modules.detection.data import Batch
from lightning_modules.detection.inference import as_detections
from lightning_modules.detection.pictures import Detections, Picture
from lightning_modules.detection.scores import Scores

_WARM_UP, _COOL_DOWN = 0.04, 0.35  # shares of all steps


@dataclass(frozen=True)
class Fit:
    """`patience` counts epochs without a better tuning mAP: after so many the rate falls, after twice that it stops."""

    epochs: int
    steps_per_epoch: int
    batch: int
    learning_rate: float
    patience: int
    zoom: float
    threads: int
    devices: int = 1


class Validated(pl.LightningModule):
    """Scores the tuning pictures after each epoch."""

    def __init__(self, network: nn.Module, classes: int) -> None:
        super().__init__()
        self.network, self.classes = network, classes
        self.seen: list[tuple[Picture, Detections]] = []

    def validation_step(self, batch: Batch) -> None:
        for target, found in zip(batch[1], self.network(batch[0]), strict=True):
            truth = Picture(np.empty(0), **{name: tensor.cpu().numpy() for name, tensor in target.items()})
            self.seen.append((truth, as_detections(found)))

    def figures(self, scores: Scores) -> dict[str, float]:
        return {"map": scores.mean_ap}

    def on_validation_epoch_end(self) -> None:
        truths, found = zip(*self.seen, strict=True)
        self.log_dict(self.figures(Scores(truths, found, self.classes)), prog_bar=True, sync_dist=True)
        self.seen.clear()


class Detector(Validated):
    """Adam, a plateau schedule and early stopping. Runs this short also need the rate eased in and out."""

    def __init__(self, network: nn.Module, fit: Fit, classes: int) -> None:
        super().__init__(network, classes)
        self.settings = fit

    def training_step(self, batch: Batch) -> Tensor:
        loss = torch.stack(list(self.network(*batch).values())).sum()
        self.log("loss", loss, prog_bar=True, on_step=False, on_epoch=True, batch_size=len(batch[0]))
        return loss

    def configure_callbacks(self) -> pl.Callback:
        return pl.callbacks.EarlyStopping("map", patience=2 * self.settings.patience + 1, mode="max")

    def configure_optimizers(self) -> Any:
        fit = self.settings
        steps = fit.epochs * math.ceil(fit.steps_per_epoch / fit.devices)

        def eased(step: int) -> float:
            return min(1, (step + 1) / (_WARM_UP * steps), (steps + 1 - step) / (_COOL_DOWN * steps))

        optimizer = torch.optim.Adam(self.parameters(), fit.learning_rate * eased(0), fused=True)
        plateau = ReduceLROnPlateau(optimizer, "max", 0.3, fit.patience)
        easing = MultiplicativeLR(optimizer, lambda step: eased(step) / eased(step - 1))
        return [optimizer], [{"scheduler": plateau, "monitor": "map"}, {"scheduler": easing, "interval": "step"}]

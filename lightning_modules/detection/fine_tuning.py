"""Fine-tune a `ResNetDetector`. The two studies on real images and the `train` command all use this."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor

from lightning_modules.detection.crops import repeat_rare_classes, sample_crop
from lightning_modules.detection.data import Batch, PictureData
from lightning_modules.detection.module import Validated
from lightning_modules.detection.pasting import ObjectPaster
from lightning_modules.detection.pictures import Picture
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.detection.splits import Split
from lightning_modules.fitting import fit_module

Corruption = Callable[[np.ndarray, np.random.Generator], np.ndarray]
_WARM_UP_FRACTION = 0.08
_WEIGHT_DECAY = 0.05
_MAX_GRADIENT_NORM = 10.0


@dataclass(frozen=True)
class FineTuning:
    """The stem and the first `frozen_stage_count` stages keep their weights. `crop_size` is (width, height).

    The learning rates decay to `final_rate_factor` times their value. It is above 0 if another run follows.
    Up to `max_pasted_count` objects of other pictures are pasted into each crop.
    """

    epochs: int
    steps_per_epoch: int
    batch: int
    learning_rate: float
    backbone_learning_rate: float
    frozen_stage_count: int
    crop_size: Sequence[int]
    scale_range: Sequence[float]
    final_rate_factor: float = 0
    max_pasted_count: int = 0
    seed: int = 1

    @property
    def step_count(self) -> int:
        return self.epochs * self.steps_per_epoch


class _FineTuningModule(Validated):
    """AdamW, with a linear warm-up and a linear decay."""

    def __init__(self, network: ResNetDetector, settings: FineTuning) -> None:
        super().__init__(network, len(network.classes))
        self.settings = settings

    def training_step(self, batch: Batch) -> Tensor:
        losses = self.network(*batch)
        loss = losses["classes"] + losses["boxes"]
        self.log("loss", loss, prog_bar=True, on_step=False, on_epoch=True, batch_size=len(batch[0]))
        return loss

    def configure_optimizers(self) -> OptimizerLRScheduler:
        settings = self.settings
        backbone: list[Tensor] = []
        others: list[Tensor] = []
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad:
                (backbone if name.startswith("backbone.") else others).append(parameter)
        groups: list[dict] = [{"params": backbone, "lr": settings.backbone_learning_rate}, {"params": others}]
        optimizer = torch.optim.AdamW(groups, settings.learning_rate, weight_decay=_WEIGHT_DECAY, fused=True)

        def get_rate_factor(step: int) -> float:
            warm_up = (step + 1) / (_WARM_UP_FRACTION * settings.step_count)
            return min(warm_up, 1 - (1 - settings.final_rate_factor) * step / settings.step_count)

        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, get_rate_factor)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}


def compute_checksums(pictures: Sequence[Picture]) -> list[int]:
    return [zlib.crc32(array.tobytes()) for picture in pictures for array in picture]


def _augment(
    settings: FineTuning, paste: ObjectPaster, corrupt: Corruption | None, picture: Picture, rng: np.random.Generator
) -> Picture:
    crop = paste(sample_crop(picture, rng, settings.crop_size, settings.scale_range), rng)
    return crop._replace(pixels=corrupt(crop.pixels, rng)) if corrupt else crop


def fine_tune(
    network: ResNetDetector,
    pictures: Split,
    settings: FineTuning,
    run_description: object = None,
    callbacks: Sequence[pl.Callback] = (),
    corrupt: Corruption | None = None,
) -> pd.DataFrame:
    """Train on `pictures.train`, keep the last weights, and return the learning curve, with the mAP on `pictures.tune`.

    An interrupted run resumes if its data, `settings` and the repr of `run_description` are the same.
    """
    network.train().backbone.freeze_stages(settings.frozen_stage_count)
    balanced = pictures._replace(train=repeat_rare_classes(pictures.train))
    augment = partial(_augment, settings, ObjectPaster(pictures.train, settings.max_pasted_count), corrupt)
    data = PictureData(balanced, settings.batch, settings.steps_per_epoch, settings.seed, augment)
    return fit_module(
        _FineTuningModule(network, settings),
        data,
        settings.epochs,
        (settings, run_description, compute_checksums(pictures.train)),
        callbacks,
        gradient_clip=_MAX_GRADIENT_NORM,
        validate=any(len(picture.boxes) for picture in pictures.tune),
    )

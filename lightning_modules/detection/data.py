"""Batches of pictures. Each sample has its own seed, so a resumed run sees what an unbroken one would."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from lightning_modules.detection.inference import as_tensor
from lightning_modules.detection.pictures import Picture
from lightning_modules.detection.splits import Split

Augmentation = Callable[[Picture, np.random.Generator], Picture]
Batch = tuple[list[Tensor], list[dict[str, Tensor]]]


def batched(pictures: Sequence[Picture]) -> Batch:
    """As torchvision's detectors take them."""
    targets = [
        {
            "boxes": torch.tensor(picture.boxes).float(),
            "labels": torch.tensor(picture.labels).long(),
            "ignored_boxes": torch.tensor(picture.ignored_boxes).float(),
            "ignored_labels": torch.tensor(picture.ignored_labels).long(),
        }
        for picture in pictures
    ]
    return [as_tensor(one.pixels) for one in pictures], targets


class PictureData(pl.LightningDataModule):
    def __init__(
        self, pictures: Split, batch: int, steps_per_epoch: int, seed: int, augment: Augmentation, workers: int = 0
    ) -> None:
        super().__init__()
        self.pictures, self.batch, self.samples = pictures, batch, batch * steps_per_epoch
        self.seed, self.augment, self.workers = seed, augment, workers

    def _batch(self, samples: list[int]) -> Batch:
        train, rngs = self.pictures.train, (np.random.default_rng([self.seed, sample]) for sample in samples)
        return batched([self.augment(train[rng.integers(len(train))], rng) for rng in rngs])

    def train_dataloader(self) -> DataLoader:
        first = self.samples * (self.trainer.current_epoch if self.trainer else 0)
        samples: Any = range(first, first + self.samples)
        return DataLoader(samples, self.batch, collate_fn=self._batch, num_workers=self.workers)

    def val_dataloader(self) -> DataLoader:
        return DataLoader(self.pictures.tune, self.batch, collate_fn=batched)  # type: ignore[arg-type]

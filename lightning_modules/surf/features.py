"""What a frozen network makes of pictures. It is computed once, so that an epoch of its output layers is quick."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from lightning_modules.detection.data import Batch, batched
from lightning_modules.detection.inference import as_detections
from lightning_modules.detection.pictures import Detections, Picture
from lightning_modules.surf.augment import recoloured, turned
from lightning_modules.surf.heads import Heads
from lightning_modules.surf.yolo import Yolo

Key = tuple[str, int]  # a set, and a place in it
_AUGMENTATIONS = {"plain": (), "recoloured": (recoloured,), "turned": (turned, recoloured)}
_BATCH = 16


class Features:
    """Each picture has so many augmented `copies`. With none, nothing is kept and every epoch has its own."""

    def __init__(self, network: Yolo, sets: dict[str, list[Picture]], copies: int) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.network, self.sets, self.copies = network.eval().to(self.device), sets, copies
        self.kept: dict[tuple[Key, str, int], tuple[list[Tensor], dict[str, Tensor]]] = {}

    def keys(self, names: Sequence[str]) -> list[Key]:
        return [(name, number) for name in names for number in range(len(self.sets[name]))]

    def _augmented(self, key: Key, augment: str, copy: int) -> Picture:
        picture, rng = self.sets[key[0]][key[1]], np.random.default_rng([key[1], copy])
        for step in _AUGMENTATIONS[augment]:
            picture = step(picture, rng)
        return picture

    @torch.no_grad()
    def batch(self, keys: Sequence[Key], augment: str = "plain", epoch: int = 0) -> Batch:
        kept = self.kept if self.copies else {}
        wanted = [(key, augment, epoch % self.copies if self.copies else epoch) for key in keys]
        if missing := [one for one in wanted if one not in kept]:
            images, targets = batched([self._augmented(*one) for one in missing])
            scales = self.network.features([image.to(self.device) for image in images])
            maps = [scale.permute(0, 2, 3, 1).half().cpu() for scale in scales]
            kept |= {one: ([scale[n] for scale in maps], targets[n]) for n, one in enumerate(missing)}
        stacks = (torch.stack(scale) for scale in zip(*(kept[one][0] for one in wanted), strict=True))
        return [stack.float().permute(0, 3, 1, 2) for stack in stacks], [kept[one][1] for one in wanted]

    @torch.no_grad()
    def detect(self, heads: Heads, name: str) -> list[Detections]:
        keys = self.keys([name])
        batches = (self.batch(keys[start : start + _BATCH])[0] for start in range(0, len(keys), _BATCH))
        return [as_detections(found) for features in batches for found in heads(features)]


class FeatureData(pl.LightningDataModule):
    def __init__(self, features: Features, sets: Sequence[str], augment: str, batch: int) -> None:
        super().__init__()
        self.features, self.keys, self.augment, self.batch = features, features.keys(sets), augment, batch

    def train_dataloader(self) -> DataLoader:
        epoch = self.trainer.current_epoch if self.trainer else 0
        keys: Any = [self.keys[n] for n in np.random.default_rng(epoch).permutation(len(self.keys))]
        return DataLoader(keys, self.batch, collate_fn=partial(self.features.batch, augment=self.augment, epoch=epoch))

    def val_dataloader(self) -> DataLoader:
        keys: Any = self.features.keys(["dev1"])
        return DataLoader(keys, 4 * self.batch, collate_fn=self.features.batch)

"""Generated clips for training, as a few noisy images and the order in which to show them."""

from collections.abc import Callable, Sequence

import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader, Dataset

from buoylight.simulate.backgrounds import background
from buoylight.simulate.generator import FRAMES, Recipe

# Takes images, their order and a seed, and gives new images and a new order.
Augmentation = Callable[[np.ndarray, np.ndarray, int], tuple[np.ndarray, np.ndarray]]


class Clips(Dataset):
    """A generated clip is two images plus noise, so `copies` noisy versions of each stand for all its frames."""

    def __init__(self, recipes: Sequence[Recipe], copies: int, augment: Augmentation | None = None) -> None:
        self.recipes, self.copies, self.augment = recipes, copies, augment

    def __len__(self) -> int:
        return len(self.recipes)

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray, int, int]:
        recipe = self.recipes[index]
        images = recipe.noisy(np.repeat([False, True], self.copies))
        order = recipe.lit() * self.copies + np.random.default_rng([recipe.seed, 1]).integers(self.copies, size=FRAMES)
        if self.augment:
            images, order = self.augment(images, order, recipe.seed)
        return images, order, recipe.pattern, recipe.colour


class ClipData(pl.LightningDataModule):
    """Each epoch takes the next recipes of `training`, so a resumed run sees what an unbroken one would.

    Each clip has its own seed, so the number of `workers` that render them changes nothing but the speed.
    """

    def __init__(
        self,
        training: Sequence[Recipe],
        validation: Sequence[Recipe],
        batch: int,
        steps: int,
        copies: int,
        augment: Augmentation | None = None,
        workers: int = 0,
    ) -> None:
        super().__init__()
        self.training = training
        self.validation = validation
        self.batch, self.per_epoch, self.copies, self.augment = batch, batch * steps, copies, augment
        self.workers = workers
        for source in {recipe.background for recipe in self.training} if workers else ():
            background(source, "train")  # or each worker of each epoch would paint them anew

    def _loader(self, clips: Clips) -> DataLoader:
        return DataLoader(clips, self.batch, num_workers=self.workers, pin_memory=torch.cuda.is_available())

    def train_dataloader(self) -> DataLoader:
        assert self.trainer is not None
        first = self.trainer.current_epoch * self.per_epoch
        recipes = [self.training[index % len(self.training)] for index in range(first, first + self.per_epoch)]
        return self._loader(Clips(recipes, self.copies, self.augment))

    def val_dataloader(self) -> DataLoader:
        return self._loader(Clips(self.validation, self.copies))

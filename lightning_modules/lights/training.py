"""Train a network on the generated clips, and save it."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from lightning_modules import checkpoints, paths
from lightning_modules.fitting import fit_module, prepare
from lightning_modules.lights.data import Augmentation, ClipData
from lightning_modules.lights.module import LightClassifier
from lightning_modules.lights.recipes import get_recipes
from lightning_modules.params import params

_VALIDATION_CLIP_COUNT = 100


@dataclass(frozen=True)
class Fit:
    """A `fit` entry of params.yaml."""

    seed: int
    epochs: int
    steps_per_epoch: int
    batch: int
    learning_rate: float
    noisy_copies: int
    threads: int
    devices: int = 1


def train_network(
    path: Path,
    network_type: Callable[..., nn.Module],
    arguments: dict[str, Any],
    fit: Fit,
    loss_times: int = 1,
    augment: Augmentation | None = None,
    spread_key: str = "spread",
) -> None:
    """Write the checkpoint to `path`, and the learning curve beside it, with a name that ends in `_history.csv`."""
    prepare(fit.seed, fit.threads)
    network = network_type(**arguments)
    step_count = fit.epochs * math.ceil(fit.steps_per_epoch / fit.devices)
    module = LightClassifier(network, fit.learning_rate, step_count, fit.seed, loss_times)
    training = get_recipes("train", fit.epochs * fit.steps_per_epoch * fit.batch, spread_key)
    validation = get_recipes("tune", _VALIDATION_CLIP_COUNT, spread_key)
    core_count = (os.process_cpu_count() or 1) // fit.devices if torch.cuda.is_available() else fit.threads
    worker_count = max(core_count - 1, 0)
    data = ClipData(training, validation, fit.batch, fit.steps_per_epoch, fit.noisy_copies, augment, worker_count)
    settings = arguments, fit, loss_times, augment and params("augmentations"), training
    history = fit_module(module, data, fit.epochs, settings, devices=fit.devices)
    checkpoints.save(network, arguments, paths.writable(path))
    paths.write_table(history, path.with_name(f"{path.stem}_history.csv"))

"""The one training helper: Lightning's trainer, resumed from the last finished epoch if a run was killed."""

import hashlib
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import pandas as pd
import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import ModelCheckpoint, TQDMProgressBar
from pytorch_lightning.utilities.types import OptimizerLRScheduler

from lightning_modules import paths
from lightning_modules.imports import hash_code


class History(pl.Callback):
    """One row of logged metrics for each epoch, kept in the checkpoint."""

    def __init__(self) -> None:
        self.rows: list[dict[str, float]] = []

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        logged = trainer.callback_metrics
        metrics = {name: round(float(logged[name]), 4) for name in dict.fromkeys(("loss", *logged))}
        self.rows.append({"epoch": len(self.rows) + 1, **metrics})

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self.rows}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.rows = state_dict["rows"]


def prepare(seed: int, threads: int) -> None:
    """Call before the network is made."""
    cv2.setNumThreads(1)
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)


def configure_one_cycle(
    module: pl.LightningModule, learning_rate: float, step_count: int, weight_decay: float = 0.01
) -> OptimizerLRScheduler:
    """AdamW, with a learning rate that peaks at `learning_rate` after 15% of `step_count`."""
    optimizer = torch.optim.AdamW(module.parameters(), learning_rate, weight_decay=weight_decay)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, learning_rate, step_count, pct_start=0.15)
    return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}


def _get_resume_directory(module: pl.LightningModule, data: pl.LightningDataModule, settings: object) -> Path:
    """Named after the settings, the initial weights and the code, so that another run's checkpoint is never loaded."""
    code = hash_code(*sorted({type(part).__module__ for part in (data, *module.modules())}))
    weight_sums = [float(value.sum()) for value in module.state_dict().values()]
    return paths.RESUME / hashlib.sha256(repr((settings, weight_sums, code)).encode()).hexdigest()[:16]


def fit_module(
    module: pl.LightningModule,
    data: pl.LightningDataModule,
    epochs: int,
    settings: object,
    callbacks: Sequence[pl.Callback] = (),
    devices: int = 1,
    gradient_clip: float | None = 1.0,
    best_metric: str | None = None,
    validate: bool = True,
) -> pd.DataFrame:
    """Train `module`, leave it ready to evaluate, and return its learning curve.

    The repr of `settings` must identify the run. With `best_metric`, the module gets the weights of the epoch at which
    that metric was highest, and the column `kept` marks that epoch.
    For several `devices` Lightning starts this program again on each. They share out the samples of every epoch, and
    only the first returns. So a program can do that once.
    """
    directory = _get_resume_directory(module, data, settings)
    options: dict[str, Any] = {"enable_version_counter": False, "save_on_train_epoch_end": True}
    best = ModelCheckpoint(directory, "best", best_metric, mode="max", save_weights_only=True, **options)
    last = ModelCheckpoint(directory, "last", **options)
    history = History()
    trainer = pl.Trainer(
        max_epochs=epochs,
        devices=devices,
        strategy="ddp" if devices > 1 else "auto",
        gradient_clip_val=gradient_clip,
        callbacks=[history, *callbacks, *([best] if best_metric else []), last, TQDMProgressBar(refresh_rate=10)],
        logger=False,
        enable_model_summary=False,
        limit_val_batches=None if validate else 0,
        num_sanity_val_steps=0,
        reload_dataloaders_every_n_epochs=1,
    )
    last_path = directory / "last.ckpt"
    trainer.fit(module, data, ckpt_path=last_path if last_path.exists() else None, weights_only=True)
    if devices > 1:
        trainer.strategy.barrier()
        torch.distributed.destroy_process_group()
        if not trainer.is_global_zero:
            sys.exit()
    curve = pd.DataFrame(history.rows)
    if best_metric:
        checkpoint = torch.load(best.best_model_path, "cpu", weights_only=True)
        module.load_state_dict(checkpoint["state_dict"])
        curve["kept"] = curve.index == checkpoint["epoch"]
    shutil.rmtree(directory)
    module.cpu().eval()
    return curve

"""The runs of the surfer study: the paper's, with only the output layers free, and ours, with all of them."""

import copy
import json
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_modules import paths
from lightning_modules.checkpoints import load, save
from lightning_modules.detection.data import PictureData
from lightning_modules.detection.pictures import Picture
from lightning_modules.detection.splits import Split
from lightning_modules.fitting import prepare
from lightning_modules.params import params
from lightning_modules.surf.augment import varied_surf
from lightning_modules.surf.features import FeatureData, Features
from lightning_modules.surf.footage import CLASSES
from lightning_modules.surf.heads import Heads
from lightning_modules.surf.module import Schedule, SurfDetector, fit
from lightning_modules.surf.yolo import Yolo

FREE = {"still": 1, "temporal": 3}  # the frames that each sees
Trained = tuple[Any, pd.DataFrame]


def checkpoint(run: str) -> Path:
    return paths.trained(f"surf/{run}.pt" if run in (*FREE, "pretrained") else f"surf/frozen/{run}.pt")


def store(trained: Trained, path: Path) -> None:
    save(trained[0], trained[0].arguments, paths.writable(path))
    paths.write_table(trained[1], path.with_suffix(".csv"))


def kept_epoch(history: pd.DataFrame) -> pd.Series:
    return history[history.kept].iloc[0]


def tuned_confidence(run: str) -> float:
    tuned = json.loads(paths.trained("surf/confidence.json").read_text())
    return tuned.get(run) or kept_epoch(pd.read_csv(checkpoint(run).with_suffix(".csv"))).confidence


def starting_point(frames: int = 1) -> Yolo:
    return load(Yolo, checkpoint("pretrained")).adapted(CLASSES, frames)


def _identity(pictures: list[Picture]) -> list[bytes]:
    return [picture.boxes.tobytes() for picture in pictures]


def pseudo_labelled(features: Features, heads: Heads, confidence: float) -> list[Picture]:
    """Section 3.3: the model's own detections take the place of labels."""
    return [
        Picture(picture.pixels, found.boxes[sure], found.labels[sure])
        for picture, found in zip(features.sets["unlabelled"], features.detect(heads, "unlabelled"), strict=True)
        for sure in [found.scores > confidence]
    ]


def transfer(features: Features, run: Mapping[str, Any], start: Trained | None = None) -> Trained:
    """A run that goes on from another keeps its last epoch, and any other its best on dev set 1, as in the paper."""
    settings = params("transfer_yolo")
    schedule = Schedule(**settings["schedule"])
    schedule = replace(
        schedule,
        last_rate=run.get("last_rate", schedule.last_rate),
        length=math.ceil(run.get("share", 1) * schedule.epochs),
        done=int(kept_epoch(start[1]).epoch) if start else 0,
    )
    heads = copy.deepcopy(start[0] if start else features.network.heads).train()
    data = FeatureData(features, run["sets"], run.get("augment", "recoloured"), settings["batch"])
    identity = run, settings, [_identity(features.sets[name]) for name in run["sets"]]
    return heads, fit(SurfDetector(heads, schedule, len(CLASSES)), data, identity, keep_last=bool(start))


def train_free(pictures: Split, frames: int, devices: int = 1) -> Trained:
    """The last epoch is kept: dev set 1 shows too few errors to choose by."""
    settings = params("free_yolo")
    prepare(1, settings["threads"])
    network, workers = starting_point(frames), settings["threads"] - 1
    augment = partial(varied_surf, network.size)
    data = PictureData(pictures, settings["batch"], settings["steps_per_epoch"], 1, augment, workers)
    module = SurfDetector(network, Schedule(**settings["schedule"]), len(CLASSES))
    return network, fit(module, data, (settings, _identity(pictures.train)), keep_last=True, devices=devices)

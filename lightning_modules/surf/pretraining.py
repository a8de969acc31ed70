"""The network that transfer learning starts from: a user's Darknet weights, or our own from a generated task."""

from functools import partial
from pathlib import Path

import pandas as pd

from lightning_modules.detection.data import PictureData
from lightning_modules.detection.splits import Split
from lightning_modules.fitting import prepare
from lightning_modules.params import params
from lightning_modules.surf.augment import varied
from lightning_modules.surf.darknet import load_darknet
from lightning_modules.surf.module import Schedule, SurfDetector, fit
from lightning_modules.surf.playground import CLASSES, playground
from lightning_modules.surf.yolo import Yolo

_COCO = ["person", *(f"COCO class {number}" for number in range(1, 80))]


def pretrained() -> tuple[Yolo, pd.DataFrame]:
    settings, size = params("pretrain_yolo"), params("surf_footage.size")
    if settings["darknet"]:
        return load_darknet(Yolo(_COCO, size), Path(settings["darknet"])), pd.DataFrame(columns=["epoch"])
    prepare(1, settings["threads"])
    window, tune = (size[0] // 2, size[1]), settings["pictures"] // 50 + 1
    pictures = [playground(seed, window) for seed in range(tune + settings["pictures"])]
    split, network = Split(pictures[tune:], pictures[:tune], []), Yolo(CLASSES, size, **settings["network"])
    workers = settings["threads"] - 1
    data = PictureData(split, settings["batch"], settings["steps_per_epoch"], 1, partial(varied, window), workers)
    return network, fit(
        SurfDetector(network, Schedule(**settings["schedule"]), len(CLASSES)),
        data,
        settings,
        devices=settings["devices"],
    )

"""The pictures of the study, and the training of one variant."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from buoylight.errors import InputError
from lightning_modules import paths
from lightning_modules.checkpoints import load, save
from lightning_modules.detection.annotations import list_classes, load_picture, read_annotations
from lightning_modules.detection.data import PictureData
from lightning_modules.detection.module import Detector, Fit
from lightning_modules.detection.pictures import Picture, faded, jittered
from lightning_modules.detection.splits import Split, split
from lightning_modules.fitting import fit_module, prepare
from lightning_modules.imports import hash_code
from lightning_modules.lipschitz import retinanet
from lightning_modules.lipschitz.constraints import bake, constrain
from lightning_modules.lipschitz.corruptions import corrupted_at_random
from lightning_modules.lipschitz.sea_by_day import CLASSES, sea_by_day
from lightning_modules.params import get_split, params

_FIRST_SEEDS = {"train": 0, "tune": 10_000_000, "validation": 20_000_000, "test": 30_000_000}


def _generate_pictures(split_name: str) -> list[Picture]:
    width, height = params("pictures.size")
    count = params(f"pictures.generated.{split_name}")
    return [sea_by_day(_FIRST_SEEDS[split_name] + index, (width, height)) for index in range(count)]


class Source(NamedTuple):
    """`path` is "generated", or names annotations."""

    path: str
    classes: Mapping[str, Sequence[str]]

    @property
    def names(self) -> list[str]:
        return list(CLASSES) if self.path == "generated" else list_classes(self.classes)

    def _load_annotated(self) -> Split:
        width, height = params("pictures.size")
        annotated = read_annotations(Path(self.path))
        return split(annotated, [load_picture(one, self.classes, (width, height)) for one in annotated])

    def load_training_pictures(self) -> Split:
        """The `test` part is empty."""
        if self.path == "generated":
            return Split(_generate_pictures("train"), _generate_pictures("tune"), [])
        return self._load_annotated()._replace(test=[])

    def load_scored_pictures(self) -> list[Picture]:
        """The split that params.yaml names. An annotated set has one part for both tuning and validation."""
        if self.path == "generated":
            return _generate_pictures(get_split())
        parts = self._load_annotated()
        return parts.test if get_split() == "test" else parts.tune


def chosen_source() -> Source:
    return Source(**params("pictures.source"))


def runs() -> dict[str, dict[str, Any]]:
    return params("retinanet_runs") | params("retinanet_second_rounds")


def _get_run_settings(run: str) -> dict[str, Any]:
    try:
        return params(f"retinanet_runs.{run}")
    except InputError:
        return params(f"retinanet_second_rounds.{run}")


def checkpoint(run: str) -> Path:
    return paths.trained(f"retinanet/{run}.pt")


def _augmented(
    variant: Mapping[str, Any], noise: Mapping[str, Any], zoom: float, picture: Picture, rng: np.random.Generator
) -> Picture:
    picture = jittered(picture, rng, zoom)
    pixels = faded(picture.pixels, rng) if variant["fading"] else picture.pixels
    for _ in range(variant["noise"]):
        pixels = corrupted_at_random(pixels, noise["levels"], rng, noise["blur_scale"])
    return picture._replace(pixels=pixels)


def train(run: str, source: Source, path: Path, **changes: Any) -> pd.DataFrame:
    """Train a run that params.yaml names, save it at `path`, and give its learning curve."""
    settings = params("train_retinanet")
    variant, fit = settings["variant"] | _get_run_settings(run), Fit(**settings["fit"] | changes)
    pictures = source.load_training_pictures()
    prepare(variant["seed"], fit.threads)
    arguments = {"classes": source.names, "size": params("pictures.size"), "activation": variant["activation"]}
    arguments |= settings["network"]
    network = retinanet.RetinaNet(**arguments)
    start = [path.with_stem(variant["start"])] if variant["start"] else []
    if start:
        network.load_state_dict(load(retinanet.RetinaNet, *start).state_dict())
    callbacks = [*constrain(network.backbone, variant["backbone"]), *constrain(network.head, variant["heads"])]
    noise = params("corruptions")
    augment = partial(_augmented, variant, noise, fit.zoom)
    data = PictureData(pictures, fit.batch, fit.steps_per_epoch, variant["seed"], augment, fit.threads - 1)
    boxes = [picture.boxes.tobytes() for picture in pictures.train]
    identity = path, arguments, variant, fit, noise, boxes, hash_code(__name__)
    history = fit_module(Detector(network, fit, len(source.names)), data, fit.epochs, identity, callbacks, fit.devices)
    bake(network)
    save(network, arguments, paths.writable(path))
    return history

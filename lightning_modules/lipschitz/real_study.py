"""The runs of the Lipschitz study on real photographs. All continue from one ReLU network, on the same batches.

Weights and detections are kept in the store, so an interrupted study does not repeat a finished run.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from torch import Tensor

from lightning_modules.detection.annotations import list_classes
from lightning_modules.detection.fine_tuning import FineTuning, compute_checksums, fine_tune
from lightning_modules.detection.pictures import Detections, Picture
from lightning_modules.detection.splits import Split
from lightning_modules.detection.views import detect_in_two_views
from lightning_modules.evaluation import compute_checksum
from lightning_modules.fitting import prepare
from lightning_modules.lipschitz.annealing import ActivationAnnealing
from lightning_modules.lipschitz.constraints import bake, constrain
from lightning_modules.lipschitz.corruptions import corrupted, corrupted_at_random
from lightning_modules.lipschitz.group_sort_detector import GroupSortDetector
from lightning_modules.lipschitz.real_base import get_base_weights
from lightning_modules.params import params
from lightning_modules.store import get_version, load_or_compute


def get_last_phase() -> dict[str, Any]:
    """Return the base network's last phase, whose image size and augmentation the runs inherit."""
    return params("boats.base.phases")[-1]


def _corrupt_crop(levels: Mapping[str, float], pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return corrupted_at_random(pixels, {kind: [level] for kind, level in levels.items()}, rng, blur_scale=1)


def _train_variant(
    network: GroupSortDetector, variant: Mapping[str, Any], pictures: Sequence[Picture]
) -> dict[str, Tensor]:
    network.load_state_dict(get_base_weights())
    fit = FineTuning(**get_last_phase()["fit"] | variant["fit"])
    prepare(fit.seed, params("boats.threads"))
    if variant["constraint"] != "none":
        network.normalise_output_kernels()
    annealing = ActivationAnnealing(network, round(variant["annealing_fraction"] * fit.step_count))
    callbacks = [annealing, *constrain(network, variant["constraint"])]
    corrupt = partial(_corrupt_crop, variant["noise"]) if variant["noise"] else None
    fine_tune(network, Split(list(pictures), [], []), fit, variant, callbacks, corrupt)
    bake(network)
    return network.state_dict()


def train_run(run: str, pictures: Sequence[Picture]) -> GroupSortDetector:
    """Return the network of one of `boats.runs`, trained on `pictures`."""
    defaults = params("boats.variant")
    changes = params(f"boats.runs.{run}")
    variant = defaults | changes | {"fit": defaults["fit"] | changes.get("fit", {})}
    variant["noise"] = params("boats.levels") if variant["noise"] else None
    class_names = list_classes(params("boats.source.classes"))
    arguments = {
        "classes": class_names,
        "long_side_px": get_last_phase()["long_side_px"],
        **params("boats.base.network"),
    }
    network = GroupSortDetector(variant["sorted_parts"], variant["group_size"], **arguments)
    key = variant, params("boats.base"), class_names, compute_checksums(pictures)
    train = partial(_train_variant, network, variant, pictures)
    network.load_state_dict(load_or_compute("boats_run", get_version(__name__), key, train))
    return network.eval()


def detect_under_corruption(
    network: GroupSortDetector, pictures: Sequence[Picture], kind: str, level: float
) -> list[Detections]:
    """Every network sees the same corrupted pixels. Pictures differ in shape, so they are not batched."""

    def detect_all() -> list[Detections]:
        prepare(0, params("boats.threads"))
        images = (
            corrupted(picture.pixels, kind, level, np.random.default_rng(index))
            for index, picture in enumerate(pictures)
        )
        return [detect_in_two_views(network, pixels, network.long_side_px) for pixels in images]

    weight_checksums = [compute_checksum(tensor.numpy()) for tensor in network.state_dict().values()]
    key = network.get_arguments(), weight_checksums, compute_checksums(pictures), kind, level
    return load_or_compute("boats_detections", get_version(__name__), key, detect_all)

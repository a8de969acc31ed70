"""Train one of the buoy-light paper's networks at full size for so many epochs, and score it. It wants a GPU.

With `size: full` in params.yaml: `python benchmarks/full_size.py cnn_gru|r3d EPOCHS`.
"""

import os
import sys
import time
from collections.abc import Iterable

import numpy as np
import torch
from timing import record

from buoylight.characters.vocabulary import Vocabulary
from buoylight.methods.decision import PAPER_RULE
from buoylight.simulate.generator import FRAMES, Recipe
from lightning_modules import checkpoints, paths
from lightning_modules.lights.cnn_gru import CnnGru, compute_confidences
from lightning_modules.lights.r3d import R3d
from lightning_modules.lights.recipes import get_recipes
from lightning_modules.lights.recordings import small_clip
from lightning_modules.lights.rule_search import Labels, score
from lightning_modules.lights.stand_in import list_stand_in_trials
from lightning_modules.lights.training import Fit, train_network
from lightning_modules.params import params

VOCABULARY = Vocabulary(**params("vocabulary"))
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def scored(network: torch.nn.Module, clips: Iterable[np.ndarray], labels: Labels) -> dict[str, float]:
    """The CNN-GRU decides by the paper's rule, and R3D-18 after the whole clip."""
    videos = (torch.from_numpy(clip[:FRAMES])[None].to(DEVICE) for clip in clips)
    confidences = [
        compute_confidences(network, one, torch.arange(one.shape[1], device=DEVICE)[None])[0] for one in videos
    ]
    if isinstance(network, CnnGru):
        return score(PAPER_RULE, confidences, labels, np.array(VOCABULARY.periods_s))
    verdicts = [[strand.argmax() for strand in np.split(one[0], [len(VOCABULARY.periods_s)])] for one in confidences]
    return {"accuracy": float(np.equal(verdicts, labels).all(1).mean())}


def main(name: str, epochs: int) -> None:
    if params("size") != "full":
        sys.exit("params.yaml: size must be full")
    settings = params(f"train_{name}")
    fit = Fit(**settings.pop("fit") | {"epochs": epochs, "threads": os.cpu_count()})
    loss_times = settings.pop("loss_times", 1)
    start_s = time.perf_counter()
    network_type = {"cnn_gru": CnnGru, "r3d": R3d}[name]
    path = paths.BUILD / f"{name}.pt"
    train_network(path, network_type, VOCABULARY.sizes | settings, fit, loss_times)
    figures = {"epochs": epochs, "minutes": (time.perf_counter() - start_s) / 60}
    network = checkpoints.load(network_type, path).to(DEVICE)
    recipes = get_recipes("test")
    trials = list_stand_in_trials("test", params("stand_in.clips"))
    stand_in_clips = (small_clip(trial.load_video()) for trial in trials)
    for kind, clips, labels in (
        ("generated", map(Recipe.clip, recipes), [(recipe.pattern, recipe.colour) for recipe in recipes]),
        ("stand_in", stand_in_clips, [VOCABULARY.numbers(trial.truth) for trial in trials]),
    ):
        figures |= {f"{kind}.{key}": value for key, value in scored(network, clips, labels).items()}
    record({f"full.{name}.{key}": value for key, value in figures.items()}, "full_size.json")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))

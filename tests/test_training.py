import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from pytorch_lightning import LightningDataModule

from lightning_modules import checkpoints, paths
from lightning_modules.lights import training
from lightning_modules.lights.cnn_gru import CnnGru
from lightning_modules.lights.module import LightClassifier
from lightning_modules.lights.recipes import get_recipes
from lightning_modules.lights.rule_search import search
from lightning_modules.params import params
from lightning_modules.surf.module import Schedule, SurfDetector
from lightning_modules.surf.module import fit as fit_surf

FIT = training.Fit(seed=1, epochs=3, steps_per_epoch=2, batch=2, learning_rate=0.003, noisy_copies=2, threads=1)
SIZES = {"patterns": 10, "colours": 2}


@pytest.fixture(autouse=True)
def resume_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "RESUME", tmp_path / "resume")
    monkeypatch.setattr(training, "_VALIDATION_CLIP_COUNT", 1)


def train_and_load(directory, fit=FIT):
    training.train_network(directory / "network.pt", CnnGru, SIZES, fit, 4)
    return checkpoints.load(CnnGru, directory / "network.pt"), pd.read_csv(directory / "network_history.csv")


def test_a_killed_run_resumes_to_the_same_weights(monkeypatch, tmp_path):
    unbroken, _ = train_and_load(tmp_path)
    steps, step = [], LightClassifier.training_step

    def dying_once(self, batch):
        steps.append(self.global_step)
        if len(steps) == 4:
            raise RuntimeError("killed")
        return step(self, batch)

    monkeypatch.setattr(LightClassifier, "training_step", dying_once)
    with pytest.raises(RuntimeError, match="killed"):
        train_and_load(tmp_path)
    resumed, history = train_and_load(tmp_path)
    assert steps == [0, 1, 2, 3, 2, 3, 4, 5]
    assert history.epoch.tolist() == [1, 2, 3]
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict())


def test_workers_load_the_same_batches(tmp_path):
    alone, helped = (train_and_load(tmp_path, replace(FIT, epochs=1, threads=n))[1].loss[0] for n in (1, 2))
    assert helped == pytest.approx(alone, abs=1e-3)


class ScriptedDetector(SurfDetector):
    """Records its learning rates and weights, and logs a given F1 for each epoch."""

    def __init__(self, schedule, f1_scores):
        super().__init__(torch.nn.Linear(1, 1), schedule, 1)
        self.f1_scores, self.learning_rates, self.epoch_weights = f1_scores, [], []

    def training_step(self, batch):
        self.learning_rates.append(self.optimizers().param_groups[0]["lr"])
        self.log("loss", loss := self.network(batch).sum(), on_epoch=True, on_step=False)
        return loss

    def on_validation_epoch_end(self):
        self.epoch_weights.append(self.network.weight.item())
        self.log("f1", self.f1_scores[self.current_epoch])

    def validation_step(self, batch):
        pass


def test_the_surf_schedule_and_its_best_epoch():
    schedule = Schedule(epochs=6, first_rate=0.1, last_rate=0.01, length=3, done=1, warm_up_steps=3)
    module = ScriptedDetector(schedule, [0.2, 0.7, 0.7])
    data = LightningDataModule.from_datasets(torch.ones(2, 1), torch.ones(1, 1), batch_size=1)
    history = fit_surf(module, data, "scripted")
    cosine = 0.01 + 0.09 * (1 + np.cos(np.pi * np.array([1, 1, 2, 2, 3, 3]) / 6)) / 2
    assert module.learning_rates == pytest.approx(cosine * [1 / 3, 2 / 3, 1, 1, 1, 1])
    assert history.epoch[history.kept].tolist() == [3]
    assert module.network.weight.item() == module.epoch_weights[1] != module.epoch_weights[2]


SPY = """
import sys
from pathlib import Path
from lightning_modules import paths
from lightning_modules.lights import data, training
from lightning_modules.lights.cnn_gru import CnnGru

folder, take = Path(sys.argv[1]), data.Clips.__getitem__
paths.RESUME, training._VALIDATION_CLIP_COUNT = folder / "resume", 1

def noted(clips, index):
    if len(clips) > 1:
        with (folder / f"seen{training.torch.distributed.get_rank()}").open("a") as file:
            print(clips.recipes[index].seed, file=file)
    return take(clips, index)

data.Clips.__getitem__ = noted
fit = training.Fit(1, 2, 4, 2, 0.003, 2, 1, devices=2)
training.train_network(folder / "network.pt", CnnGru, {"patterns": 10, "colours": 2}, fit, 4)
print("returned after", len((folder / "network_history.csv").read_text().splitlines()) - 1, "epochs")
"""


def test_two_processes_share_out_the_clips(tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    words, environment = [sys.executable, tmp_path / "spy.py", tmp_path], os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(words, capture_output=True, text=True, env=environment, timeout=300, check=False)
    assert done.stdout.count("returned after 2 epochs") == 1, done.stderr[-3000:]
    first, second = (list(map(int, (tmp_path / f"seen{rank}").read_text().split())) for rank in range(2))
    due = [recipe.seed for recipe in get_recipes("train", 16)]
    assert len(first) == len(second) and sorted(first + second) == sorted(set(due))


def test_two_tuning_workers_try_different_rules():
    confidences = list(np.random.default_rng(0).random((3, 120, 12)))
    _, trials = search(confidences, [(0, 0)] * 3, params("tune") | {"workers": 2, "trials": 9})
    assert len(trials) == trials.mean_std.nunique() == 9

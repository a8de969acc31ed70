"""The Lipschitz study on real photographs: the conversion to GroupSort, the paired intervals, and the whole stage."""

from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pandas as pd
import pytest
import torch
import yaml

from lightning_modules.checkpoints import load
from lightning_modules.detect import load_network
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.lipschitz.annealing import ActivationAnnealing
from lightning_modules.lipschitz.comparisons import compare_runs
from lightning_modules.lipschitz.constraints import convolutions
from lightning_modules.lipschitz.evaluation import Outcome
from lightning_modules.lipschitz.group_sort_detector import GroupSortDetector
from lightning_modules.stages import boats


def test_annealing_goes_from_the_relu_network_to_group_sort():
    torch.manual_seed(0)
    base = ResNetDetector(["boat"], 64, "basic", [1, 1], [8, 16], channels=8, head_depth=2, anchor_scale=3)
    network = GroupSortDetector(["backbone", "class_head", "box_head"], 4, **base.get_arguments())
    network.load_state_dict(base.state_dict())
    batch = [torch.rand(3, 64, 64)], [{"boxes": torch.tensor([[8.0, 8, 40, 30]]), "labels": torch.tensor([0])}]

    def compute_losses(detector):
        return [loss.item() for loss in detector(*batch).values()]

    network.normalise_output_kernels()
    sorted_losses = compute_losses(network)
    assert sorted_losses != pytest.approx(compute_losses(base), rel=1e-3)
    annealing = ActivationAnnealing(network, step_count=10)
    assert compute_losses(network) == pytest.approx(compute_losses(base), rel=1e-4)
    annealing.on_train_batch_start(SimpleNamespace(global_step=10))
    assert compute_losses(network) == sorted_losses


def test_a_paired_interval_cancels_what_two_runs_share():
    shared = np.random.default_rng(0).normal(0, 0.05, 300)
    maps = {("a", "clean"): 0.5, ("a", "noise"): 0.3, ("b", "clean"): 0.4, ("b", "noise"): 0.32}
    outcomes = [Outcome(*key, 0, value, 0, value + shared, None, None) for key, value in maps.items()]
    row = compare_runs(outcomes, [["b", "a"]]).set_index("kind").loc["noise"]
    assert [row.map_gain_low, row.map_gain, row.map_gain_high] == pytest.approx([0.02] * 3)
    assert row.retained_gain == pytest.approx(0.32 / 0.4 - 0.3 / 0.5)


def test_the_stage_scores_each_run_and_saves_weights_that_detect_opens(tmp_path, monkeypatch):
    settings = yaml.safe_load(Path("params.yaml").read_text()) | {"size": "smoke"}
    runs = ["relu", "groupsort4_noise"]
    settings["boats"] |= {"runs": {run: settings["boats"]["runs"][run] for run in runs}, "pairs": [runs[::-1]]}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BUOYLIGHT_STORE", "")
    monkeypatch.setattr("os.process_cpu_count", lambda: 1)
    Path("params.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    for subset in ("train", "val"):
        for kind in ("images", "labels"):
            Path("data/boats", kind, subset).mkdir(parents=True)
        cv2.imwrite(f"data/boats/images/{subset}/a.png", np.random.default_rng(0).integers(0, 255, (48, 64, 3), "u1"))
        Path(f"data/boats/labels/{subset}/a.txt").write_text("0 0.3 0.5 0.4 0.4\n1 0.8 0.5 0.2 0.3\n")
    Path("data/boats/boat.yaml").write_text("train: images/train\nval: images/val\nnames: [kayak, buoy]")

    boats.main()
    scores = pd.read_csv("results/boats/scores.csv")
    assert scores.groupby("run", sort=False).size().to_dict() == dict.fromkeys(runs, 4)
    assert scores["map"].tolist() == pytest.approx((scores.boat_ap + scores.buoy_ap) / 2, abs=1e-3)
    weights_path = Path("build/boats/smoke/groupsort4_noise.pt")
    assert load_network(weights_path).classes == ["boat", "buoy"]
    network = load(GroupSortDetector, weights_path)
    norms = [torch.linalg.matrix_norm(layer.weight.flatten(1), 2).item() for layer in convolutions(network)]
    assert norms == pytest.approx([1] * len(norms), abs=0.1)

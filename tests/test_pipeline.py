"""The stages from nothing at smoke size, with a researcher's own method and a user's own recording.

The stage `notebooks` is left to `make repro`, which runs it on the committed results.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
import yaml

from lightning_modules.pipeline.stages import list_stages
from lightning_modules.report.tables import performance

ROOT = Path(__file__).parent.parent
INPUTS = ["results/boats", "results/pleasure_point", ".dvc/config"]
INPUTS += ["dvc.yaml", "data/harbour.csv"]
INPUTS += ["results/peers.csv", "results/real_surf.csv", "results/default_detector.csv"]
OWN_METHOD = """
from buoylight.methods.protocol import Reading

class FirstCandidate:
    def __init__(self, candidates):
        self.reading = Reading(candidates[0], decided_at_s=0.0)

    def feed(self, time_s, frame):
        return self.reading

    def finish(self):
        return self.reading
"""
OWN_ENTRY = {
    "title": "Always the first candidate",
    "factory": "own_method.FirstCandidate",
    "code": "own_method.py",
    "model": "classes.json",
    "sets": ["generated"],
}
# The loss of each smoke-size epoch, as the code that trained the committed checkpoints gave it.
# While these hold, `dvc commit` may stand in for retraining.
PINNED_LOSSES = {
    "train_cnn_gru": [1.3268, 3.034, 3.5816],
    "train_r3d": [3.1891, 3.0581],
    "ablate@general-2": [1.3453, 3.3644, 3.3035],
    "ablate@general-3": [1.1137, 2.9975, 3.434],
    "ablate@dot-1": [1.0472, 3.0703, 3.3606],
    "ablate@augmented-1": [1.2243, 3.0879, 3.6215],
    "ablate@narrow-1": [1.1809, 2.7694, 3.5478],
    "train_at_sea": [3.5554],
    "train_flash_classifier": [4.4433],
    "train_retinanet@relu": [2.8054],
    "train_retinanet@relu_seed2": [2.5988],
    "train_retinanet@relu_seed3": [2.498],
    "train_retinanet@maxmin": [3.6882],
    "train_retinanet@groupsort4": [3.5191],
    "train_retinanet@groupsort8": [4.6718],
    "train_retinanet@bjorck": [4.4166],
    "train_retinanet_on@relu_longer": [1.7955],
    "train_retinanet_on@groupsort4_noise": [1.8817],
    "train_retinanet_on@relu_noise": [1.8241],
    "train_retinanet_on@best": [2.0054],
    "pretrain_yolo": [4.387],
    "transfer_yolo": [3.591, 3.579, 3.631, 3.623, 4.053, 3.659, 3.648, 3.755, 3.591, 3.579],
    "free_yolo@still": [3.416],
    "free_yolo@temporal": [3.416],
}
# These train on H.264 video, whose pixels can differ between processors.
STAGES_ON_ENCODED_VIDEO = ("train_at_sea", "train_flash_classifier", "transfer_yolo", "free_yolo")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("project")
    for name in INPUTS:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, directory / name)
    settings = yaml.safe_load((ROOT / "params.yaml").read_text()) | {"size": "smoke"}
    settings["methods"]["own"] = OWN_ENTRY
    (directory / "params.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    (directory / "own_method.py").write_text(OWN_METHOD)
    (directory / "data/recordings").mkdir()
    shutil.copy(ROOT / "tests/data/v1/clip.mp4", directory / "data/recordings/pier.mp4")
    (directory / "data/recordings/labels.csv").write_text("file,label\npier.mp4,Fl.R.3s\n")
    subprocess.run(["git", "init", "-q"], cwd=directory, check=True)
    search_path = os.pathsep.join(map(str, (ROOT, directory)))
    environment = os.environ | {"PYTHONPATH": search_path, "PYTHON_CPU_COUNT": "1", "OMP_NUM_THREADS": "1"}
    environment |= {"BUOYLIGHT_STORE": "", "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, ROOT / "tests/stage_runner.py", "summarise"]
    done = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-5000:]
    return directory


@pytest.fixture(scope="module")
def traced_stages(project):
    with chdir(project):
        stages = [stage for stage in list_stages() if stage.name != "notebooks"]
        return [(stage, json.loads(Path(f"traces/{stage.name}.json").read_text())) for stage in stages]


def get_relative_paths(names, project):
    """Those of `names` that lie in the project or in its source."""
    files = [file for name in names if (file := (project / name).resolve()).exists()]
    return {file.relative_to(root) for file in files for root in (project, ROOT) if file.is_relative_to(root)}


def is_within(path, parents):
    return any(path.is_relative_to(parent) for parent in parents)


def test_every_stage_writes_its_outputs(project, traced_stages):
    assert [path for stage, _ in traced_stages for path in stage.outputs if not (project / path).exists()] == []
    summary = json.loads((project / "results/summary.json").read_text())
    assert summary["size"] == "smoke" and 0 <= summary["lights.cnn_gru.accuracy"] <= 1
    assert {file.name for file in (project / "build/export").iterdir()} == {
        file.name for file in (ROOT / "buoylight/weights").iterdir()
    }


def test_every_file_that_a_stage_imports_or_reads_is_a_dependency(project, traced_stages):
    undeclared = {}
    hash_reader = next(stage for stage, _ in traced_stages if stage.name == "hash_reader")
    for stage, trace in traced_stages:
        allowed = [*stage.dependencies, *stage.outputs, Path("params.yaml"), Path("build"), Path(".venv")]
        if hash_reader.outputs[0] in stage.dependencies:  # that digest stands for the reader's files
            allowed += hash_reader.dependencies
        used = get_relative_paths(trace["read"] + trace["imported"], project)
        assert used
        used = {path for path in used if path.name != "__init__.py" and "__pycache__" not in path.parts}
        used = {path for path in used if path.parts[0] != "buoylight.egg-info"}
        if paths := {str(path) for path in used if not is_within(path, allowed)}:
            undeclared[stage.name] = paths
    assert undeclared == {}


def test_every_parameter_that_a_stage_reads_is_a_dependency(traced_stages):
    undeclared = {
        (stage.name, key)
        for stage, trace in traced_stages
        for key in trace["keys"]
        if not any(f"{key}.".startswith(f"{declared}.") for declared in stage.parameter_keys)
    }
    assert any(trace["keys"] for _, trace in traced_stages) and undeclared == set()


def test_every_result_that_a_stage_writes_is_an_output(project, traced_stages):
    undeclared = {
        (stage.name, str(path))
        for stage, trace in traced_stages
        for path in get_relative_paths(trace["written"], project)
        if path.is_relative_to("results") and not is_within(path, stage.outputs)
    }
    assert undeclared == set()


def test_the_first_steps_of_every_trained_model_are_pinned(traced_stages):
    losses = {stage.name: trace["losses"] for stage, trace in traced_stages if trace["losses"]}
    assert losses.keys() == PINNED_LOSSES.keys()
    for name, expected in PINNED_LOSSES.items():
        tolerance = 0.02 if name.startswith(STAGES_ON_ENCODED_VIDEO) else 0.005
        assert losses[name] == pytest.approx(expected, abs=tolerance), name


def test_one_entry_adds_a_method(project):
    assert json.loads((project / "results/metrics.json").read_text())["lights.own.accuracy"] == 1 / 4
    with chdir(project):
        assert OWN_ENTRY["title"] in list(performance("generated").Method)


def test_every_method_reads_the_users_recording(project):
    table = pd.read_csv(project / "build/metrics/recordings.csv")
    assert list(table.method) == list(yaml.safe_load((project / "params.yaml").read_text())["methods"])
    assert set(table["clip"]) == {"pier.mp4"}
    assert json.loads((project / "build/summary.json").read_text())["lights.own.recordings.accuracy"] == 1

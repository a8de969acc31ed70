"""The committed pipeline, as DVC sees it in a clone."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from lightning_modules import imports
from lightning_modules.pipeline.dependencies import update_dependencies
from lightning_modules.pipeline.stages import list_stages


def run_dvc(*words):
    done = subprocess.run([sys.executable, "-m", "dvc", *map(str, words)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def stages():
    return list_stages()


def test_the_pipeline_is_up_to_date():
    """Otherwise every newcomer's `make repro` would run stages again."""
    assert json.loads(run_dvc("status", "--json")) == {}


def test_the_listed_imports_are_current():
    text = Path("dvc.yaml").read_text(encoding="utf-8")
    assert update_dependencies(text) == text, "run make deps"


def test_every_output_is_in_git(stages):
    tracked = [Path(name) for name in subprocess.check_output(["git", "ls-files", "results"], text=True).splitlines()]
    outputs = [path for stage in stages for path in stage.outputs]
    assert outputs and [path for path in outputs if not any(file.is_relative_to(path) for file in tracked)] == []


def test_an_edit_to_the_rhythm_model_retrains_nothing(stages):
    rhythm_model = Path("buoylight/recognition/rhythm/kalman.py")
    names = [stage.name for stage in stages if any(map(rhythm_model.is_relative_to, stage.dependencies))]
    assert "hash_reader" in names and "evaluate@cnn_gru" not in names
    assert [name for name in names if name.startswith(("train", "ablate"))] == []


def test_the_readers_evaluations_depend_on_the_digest_of_its_code(stages):
    by_name = {stage.name: stage for stage in stages}
    (digest,) = by_name["hash_reader"].outputs
    assert digest in by_name["evaluate@reader"].dependencies
    assert digest not in by_name["evaluate@cnn_gru"].dependencies


def test_there_are_a_few_dozen_metrics():
    (metrics,) = json.loads(run_dvc("metrics", "show", "--json"))[""]["data"].values()
    assert "lights.cnn_gru.accuracy" in metrics["data"] and len(metrics["data"]) <= 48


def test_the_plots_have_data(tmp_path):
    plots = json.loads(run_dvc("plots", "show", "--json", "--out", tmp_path))
    assert "errors" not in plots and {name.rpartition("::")[2] for name in plots["data"]} == {
        "training",
        "tuning",
        "confusion",
    }


def test_no_output_holds_a_training_time():
    headers = [path.read_text().partition("\n")[0].split(",") for path in Path("results/default").rglob("*.csv")]
    histories = [header for header in headers if header[0] == "epoch"]
    assert histories and not any("seconds" in header for header in histories)


def test_the_code_hash_ignores_comments_and_follows_imports(tmp_path, monkeypatch):
    def get_hash(first_source, second_source):
        (tmp_path / "first.py").write_text(first_source)
        (tmp_path / "second.py").write_text(second_source)
        return imports.hash_code.__wrapped__("first")

    monkeypatch.setattr(imports, "ROOT", tmp_path)
    original = get_hash("def f():\n    import second\n", "x = 1\n")
    assert get_hash('def f():\n    """Text."""\n    import second  # text\n', "\nx = 1\n") == original
    assert get_hash("def f():\n    import second\n", "x = 2\n") != original

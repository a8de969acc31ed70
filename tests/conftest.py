import json
import os
import random
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

from buoylight.characters.vocabulary import Vocabulary
from buoylight.cli import main
from buoylight.simulate.recipes import Spread, draw_recipe

os.environ.setdefault("OMP_NUM_THREADS", "1")  # PyTorch's threads busy-wait when test workers share the cores

ROOT = Path(__file__).parent.parent
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_project_root(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture(autouse=True)
def restore_subnormal_floats():
    """PyTorch and ONNX Runtime leave flush-to-zero set on the thread, under which Hypothesis cannot draw floats."""
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary(**yaml.safe_load((ROOT / "params.yaml").read_text())["vocabulary"])


@pytest.fixture(scope="session")
def recipe_of(vocabulary):
    """A generated clip of a label, with a disc that is easy to see."""

    def make(label, seed=0, **spread):
        index = [character.label for character in vocabulary.characters].index(label)
        return draw_recipe(
            random.Random(seed), vocabulary, index, 900 + seed, "test", Spread(radius_px=(4, 6), **spread)
        )

    return make


@pytest.fixture
def command(capsys):
    """Runs `buoylight ... --json`, and gives its exit status, its records and the lines of its standard error."""

    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err.splitlines()

    return run


def pytest_collection_modifyitems(items):
    """The pipeline takes half of the time, so it starts first, beside the rest."""
    items.sort(key=lambda item: item.path.name != "test_pipeline.py")

"""The paper's baseline, with a template for each timing of each class."""

import json
from functools import cache
from pathlib import Path

from buoylight.characters.character import Character
from buoylight.characters.vocabulary import Vocabulary
from buoylight.methods.baseline import Baseline


@cache
def _load_templates(path: Path) -> list[Character]:
    return Vocabulary(**json.loads(path.read_text(encoding="utf-8"))).timed_characters


def create_baseline(model: Path) -> Baseline:
    return Baseline(_load_templates(model))

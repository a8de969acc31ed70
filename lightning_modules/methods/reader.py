"""The reader, and its variant that classifies flashes by a rule."""

from collections.abc import Sequence
from pathlib import Path

from buoylight.characters.character import Character
from buoylight.methods.reader import Reader
from lightning_modules.lights.hue_rule import classify_by_hue


def create_reader(candidates: Sequence[Character], model: Path) -> Reader:
    return Reader(candidates, model)


def create_with_hue_rule(model: Path) -> Reader:
    return Reader((), model, classifier=classify_by_hue)

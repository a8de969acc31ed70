"""Tuned values for the thresholds of tracking and recognition, by names such as `detection.min_level`."""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any

from buoylight.errors import InputError
from buoylight.recognition.config import RecognitionConfig
from buoylight.tracking.config import TrackingConfig

SETTINGS_FILE = "tracking.json"

type Settings = dict[str, float]


def get_default(name: str) -> Any:
    """The untuned value of a threshold. An unknown name raises `KeyError`."""
    group, _, field = name.partition(".")
    groups = TrackingConfig()._asdict() | RecognitionConfig()._asdict()
    return groups[group]._asdict()[field]


def _convert_value(name: str, value: float) -> float:
    default = get_default(name)
    if not (isinstance(default, int | float) and 0 < value < math.inf):
        raise ValueError(f"{name} is {value!r}, and must name a number and be a positive one")
    return type(default)(value)


@cache
def load_settings(model_directory: Path) -> Settings:
    """A model directory without settings has the defaults."""
    path = model_directory / SETTINGS_FILE
    if not path.exists():
        return {}
    try:
        values = json.loads(path.read_text(encoding="utf-8"))
        return {name: _convert_value(name, value) for name, value in values.items()}
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{path}: holds no valid thresholds ({type(error).__name__}: {error})") from None


def apply_settings[Config: (TrackingConfig, RecognitionConfig)](config: Config, settings: Settings) -> Config:
    """Return `config` with those of `settings` that belong to one of its groups."""
    for name, value in settings.items():
        group, _, field = name.partition(".")
        if group in config._fields:
            config = config._replace(**{group: getattr(config, group)._replace(**{field: value})})
    return config

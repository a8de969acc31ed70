"""Read params.yaml at the size that it names."""

import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from buoylight.errors import InputError

SIZES = ("smoke", "default", "full")
AUDIT_EVENT = "lightning_modules.params"  # raised for each key, so that a test can list the keys that a stage reads


def _select_size(value: Any, size: str) -> Any:
    """A copy of `value` in which each {smoke, default, full} mapping is replaced by its entry for `size`."""
    if isinstance(value, list):
        return [_select_size(item, size) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == set(SIZES):
        return _select_size(value[size], size)
    return {key: _select_size(item, size) for key, item in value.items()}


_parse_yaml = lru_cache(maxsize=1)(yaml.safe_load)


def params(key: str) -> Any:
    """One entry of params.yaml in the working directory. `key` is dotted as in DVC, such as "tune.seed"."""
    value = _parse_yaml(Path("params.yaml").read_text(encoding="utf-8"))
    size = value["size"]
    if size not in SIZES:
        raise InputError(f"params.yaml: size is {size!r}, but must be one of {', '.join(SIZES)}")
    for name in key.split("."):
        if not isinstance(value, dict) or name not in value:
            raise InputError(f"params.yaml: there is no key {key}")
        value = value[name]
    sys.audit(AUDIT_EVENT, key)
    return _select_size(value, size)


def get_split() -> str:
    """The split that the evaluation stages score: test or validation."""
    split = params("split")
    if split not in ("test", "validation"):
        raise InputError(f"params.yaml: split is {split!r}, but must be test or validation")
    return split

"""Open a checkpoint of any of the project's detectors."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from torch import nn

from buoylight.errors import InputError
from lightning_modules.checkpoints import load


def load_detector(path: Path, *network_types: type[nn.Module]) -> Any:
    """Return the network in `path`, which must be of one of `network_types`. A checkpoint does not name its type."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    for network_type in network_types:
        with suppress(InputError):
            return load(network_type, path)
    names = " or a ".join(network_type.__name__ for network_type in network_types)
    raise InputError(f"{path}: not a readable checkpoint of a {names}")

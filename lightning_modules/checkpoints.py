"""Save a network with the arguments that make it, and load it."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import nn

from buoylight.errors import InputError


def save(network: nn.Module, arguments: dict[str, Any], path: Path) -> None:
    """Kernels and matrices are kept at half precision."""
    weights = {name: value.half() if value.ndim > 1 else value for name, value in network.state_dict().items()}
    torch.save({"arguments": arguments, "weights": weights}, path)


def load[Network: nn.Module](network_type: Callable[..., Network], path: Path) -> Network:
    try:
        saved = torch.load(path, "cpu", weights_only=True)
        network = network_type(**saved["arguments"])
        network.load_state_dict(saved["weights"])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except pickle.UnpicklingError, EOFError, LookupError, RuntimeError, TypeError:
        raise InputError(f"{path}: not a checkpoint of a {network_type.__name__}") from None
    return network.eval()

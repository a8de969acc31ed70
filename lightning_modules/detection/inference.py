"""Run a trained detector. This needs no Lightning, which takes seconds to import."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from lightning_modules.detection.pictures import Detections

_BATCH_PIXELS = 350_000


def as_tensor(pixels: np.ndarray) -> Tensor:
    """(3, height, width), from 0 to 1."""
    return torch.from_numpy(pixels).permute(2, 0, 1) / 255


def as_detections(found: dict[str, Tensor]) -> Detections:
    return Detections(*(found[name].cpu().numpy() for name in Detections._fields))


def batch_size(pixels: np.ndarray) -> int:
    """For pictures like this one, which may hold several frames."""
    return max(1, 3 * _BATCH_PIXELS // pixels.size)


@torch.inference_mode()
def detect(network: nn.Module, pictures: Sequence[np.ndarray]) -> list[Detections]:
    count, device = batch_size(pictures[0]), next(network.parameters()).device
    batches = (pictures[start : start + count] for start in range(0, len(pictures), count))
    return [
        as_detections(found) for batch in batches for found in network([as_tensor(one).to(device) for one in batch])
    ]

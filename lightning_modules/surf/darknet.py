"""Load a Darknet .weights file, such as the authors' yolov3-spp.weights."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from buoylight.errors import InputError
from lightning_modules.surf.yolo import Yolo


def _in_file_order(network: Yolo) -> Iterator[Tensor]:
    parts = [part for pair in zip(network.scales, network.heads.layers, strict=True) for part in pair]
    layers = [layer for part in (network.stem, network.stages, *parts) for layer in part.modules()]
    for layer, following in zip(layers, [*layers[1:], None], strict=True):
        if isinstance(layer, nn.Conv2d):
            if layer.bias is not None:
                yield layer.bias
            elif isinstance(following, nn.BatchNorm2d):
                yield from map(following.state_dict().__getitem__, ("bias", "weight", "running_mean", "running_var"))
            yield layer.weight


@torch.no_grad()
def load_darknet(network: Yolo, path: Path) -> Yolo:
    """The header is a version of three integers and a count of pictures, which has 64 bits from version 0.2."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    tensors, version = list(_in_file_order(network)), np.fromfile(path, "<i4", 2).tolist()
    header, counts = 20 if version >= [0, 2] else 16, [tensor.numel() for tensor in tensors]
    if (size := path.stat().st_size) != header + 4 * sum(counts):
        raise InputError(
            f"{path}: has {size:,} bytes, but YOLOv3-SPP of this width with {len(network.classes)} classes "
            f"needs {header + 4 * sum(counts):,}"
        )
    values = torch.from_numpy(np.fromfile(path, "<f4", offset=header))
    if not values.isfinite().all():
        raise InputError(f"{path}: damaged: some weights are not numbers")
    for tensor, stored in zip(tensors, values.split(counts), strict=True):
        tensor.copy_(stored.view(tensor.shape))
    return network.eval()

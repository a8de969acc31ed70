"""A detector with GroupSort in place of ReLU, which takes the weights of a trained `ResNetDetector`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.lipschitz.group_sort import GroupSort


class GroupSortDetector(ResNetDetector):
    """In each of `sorted_parts` (backbone, class_head, box_head), every ReLU is a GroupSort of `group_size`."""

    def __init__(self, sorted_parts: Sequence[str], group_size: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._architecture |= {"sorted_parts": list(sorted_parts), "group_size": group_size}
        for part in map(self.get_submodule, sorted_parts):
            for name, module in list(part.named_modules()):
                if isinstance(module, nn.ReLU):
                    part.set_submodule(name, GroupSort(group_size))

    @torch.no_grad()
    def normalise_output_kernels(self) -> None:
        """Move each output kernel's spectral norm into the batch normalisation before it, which keeps the function.

        Spectral normalisation would otherwise rescale the logits and the box offsets, which no later layer can undo.
        """
        for head in (self.class_head, self.box_head):
            norm = torch.linalg.matrix_norm(head.output.weight.flatten(1), 2)
            head.output.weight.div_(norm)
            depth = len(head.convolutions)
            for parameter in head.norms[depth - 1 :: depth].parameters():
                parameter.mul_(norm)

"""The CNN-GRU as one stateful step, for ONNX."""

import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from buoylight.simulate.generator import SIDE
from lightning_modules import paths
from lightning_modules.lights.cnn_gru import COLOUR_HIDDEN, PATTERN_HIDDEN, CnnGru


class Step(nn.Module):
    def __init__(self, network: CnnGru) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, frame: Tensor, h_pattern: Tensor, h_colour: Tensor, earlier: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One frame (32, 32, 3), both hidden states (1, H), and all earlier states of the pattern strand (T, H)."""
        network = self.network
        x = network.features(frame[None, None])
        h_t, h_colour = network.pattern_gru(x, h_pattern[None])[0], network.colour_gru(x, h_colour[None])[0][0]
        attended = network.attention(h_t, torch.cat([earlier[None], h_t], 1))[0]
        confidences = [network.pattern_head(attended).softmax(-1), network.colour_head(h_colour).softmax(-1)]
        return torch.cat(confidences, -1)[0], h_t[0], h_colour


def export_network(network: CnnGru, model_directory: Path) -> None:
    example = {
        "frame": torch.zeros(SIDE, SIDE, 3, dtype=torch.uint8),
        "h_pattern": torch.zeros(1, PATTERN_HIDDEN),
        "h_colour": torch.zeros(1, COLOUR_HIDDEN),
        "earlier": torch.zeros(5, PATTERN_HIDDEN),
    }
    save_onnx(
        Step(network), example, paths.writable(model_directory / "cnn_gru.onnx"), [None, None, None, {0: "frames"}]
    )


def save_onnx(network: nn.Module, example: dict[str, Tensor], path: Path, dynamic: list | None = None) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            input_names=list(example),
            dynamic_shapes=dynamic,
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of the machine that exported
    program.save(path)

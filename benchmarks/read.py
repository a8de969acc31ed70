"""Time per frame of each method on the same 32 x 32 clips."""

from functools import partial

import cv2
from timing import in_turn, record

from buoylight.api import read
from buoylight.methods.cnn_gru import StatefulNetwork
from buoylight.simulate.generator import attach_times
from lightning_modules.lights.examples import generated_examples


def main() -> None:
    cv2.setNumThreads(1)
    clips = [attach_times(recipe.clip()) for recipe in generated_examples(range(100, 140))]
    ways = {
        "onnx": lambda clip: list(map(StatefulNetwork(), (frame for _, frame in clip))),
        "cnn_gru": partial(read, method="cnn-gru"),
        "baseline": partial(read, method="baseline"),
        "reader": read,
        "reader_among": partial(read, among="paper"),
    }
    figures = dict.fromkeys((f"read.{name}_us" for name in ways), 0.0)
    for clip in clips:
        for name, clip_s in in_turn({name: partial(way, clip) for name, way in ways.items()}, runs=1).items():
            figures[f"read.{name}_us"] += 1e6 * clip_s / sum(map(len, clips))
    figures["read.speedup"] = figures["read.onnx_us"] / figures["read.reader_us"]
    record(figures)


if __name__ == "__main__":
    main()

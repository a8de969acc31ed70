"""The widget of lesson 7, in which three methods read the same simulated clip."""

from dataclasses import replace

import ipywidgets
import numpy as np

from buoylight.api import new_method
from buoylight.characters.notation import parse
from buoylight.methods.cnn_gru import CnnGruMethod, StatefulNetwork, load_card
from buoylight.methods.protocol import Reading
from buoylight.methods.reader import Reader
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.sea import CALM, Footage
from lightning_modules import paths
from lightning_modules.course.widgets import create_slider, show_interactive
from lightning_modules.report.display import show_figure
from lightning_modules.report.style import create_figure, draw_image

_CLIP_SEED = 11
_CLIP_S = 31  # the baseline needs 30 s
_DEFAULT_LIGHT_INDEX = 7

Clip = list[tuple[float, np.ndarray]]
Run = tuple[list[Reading], list[float]]  # for each frame: the reading, and the confidence in the true label


def _run_reader(clip: Clip, label: str) -> Run:
    reader = Reader(load_card(paths.trained("cnn_gru"))[0].characters, paths.trained("reader"))
    readings = []
    confidences = []
    for time_s, frame in clip:
        readings.append(reader.feed(time_s, frame))
        belief = reader.get_belief()
        confidences.append(belief.probability if belief and belief.character.label == label else 0)
    return readings, confidences


def _run_network(clip: Clip, label: str) -> Run:
    model = paths.trained("cnn_gru")
    vocabulary = load_card(model)[0]
    class_index = [character.label for character in vocabulary.characters].index(label)
    pattern_index, colour_index = divmod(class_index, len(vocabulary.colours))
    network = StatefulNetwork(model)
    outputs = []

    def record_output(frame: np.ndarray) -> np.ndarray:
        outputs.append(network(frame))
        return outputs[-1]

    method = CnnGruMethod(model, network=record_output)
    readings = []
    confidences = []
    for time_s, frame in clip:
        readings.append(method.feed(time_s, frame))
        confidences.append(outputs[-1][pattern_index] * outputs[-1][len(vocabulary.patterns) + colour_index])
    return readings, confidences


def _run_baseline(clip: Clip, label: str) -> Run:
    method = new_method("baseline", model=paths.trained("cnn_gru"))
    readings = [method.feed(time_s, frame) for time_s, frame in clip]
    return readings, [1 if reading.character and reading.character.label == label else 0 for reading in readings]


def _draw_confidences(light: str, swell: float, noise: float) -> None:
    sea = replace(CALM, swell=(swell, swell), noise=(noise, noise))
    clip = list(Footage(Lamp.showing(parse(light)), sea, _CLIP_SEED, _CLIP_S))
    times_s, frames = zip(*clip, strict=True)
    figure, ((image_axes, axes),) = create_figure(2.6, 1, 2, width_ratios=[1, 3.5])
    draw_image(image_axes, np.max(frames, 0), "Maximum")
    methods = {"Reader": (_run_reader, "-"), "CNN-GRU": (_run_network, "--"), "Baseline": (_run_baseline, ":")}
    for name, (run_method, line_style) in methods.items():
        readings, confidences = run_method(clip, light)
        verdicts = (
            f"{reading.character.label} at {time_s:.1f} s"
            for time_s, reading in zip(times_s, readings, strict=True)
            if reading.character
        )
        axes.plot(times_s, confidences, line_style, label=f"{name}: {next(verdicts, 'undecided')}")
    axes.set(xlabel="time, s", ylabel=f"confidence in {light}")
    axes.legend(title="First verdicts", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    show_figure(figure)


def compare_methods() -> None:
    """Plot each method's confidence in the true light, with controls for the light, the swell and the noise."""
    labels = [character.label for character in load_card(paths.trained("cnn_gru"))[0].characters]
    show_interactive(
        _draw_confidences,
        light=ipywidgets.Dropdown(options=labels, index=min(_DEFAULT_LIGHT_INDEX, len(labels) - 1)),
        swell=create_slider(0.08, 0, 0.25, 0.01),
        noise=create_slider(3, 0, 15, 1),
    )

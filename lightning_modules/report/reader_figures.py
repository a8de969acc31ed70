"""Figures of the reader: its structure, one reading over time, and its results."""

import itertools
import json
from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from buoylight.io.frames import Frames
from buoylight.methods.reader import Reader
from buoylight.recognition.trace import LightTrace
from lightning_modules import paths
from lightning_modules.report.results import calibration_error, confidence_bins, get_method_titles, rivals, share
from lightning_modules.report.style import PALETTE, create_figure, draw_flow_chart, draw_image

_PRIOR_TITLES = {
    "nothing": "No list (sea simulator)",
    "labels": "A list of labels (sea simulator)",
    "timings": "A list with timings (generator)",
}


def draw_diagram() -> Figure:
    boxes = {
        "Frames": (0.03, 0.5),
        "Track each light,\nmeasure its trace": (0.18, 0.5),
        "Transitions": (0.39, 0.85),
        "Patch of each flash": (0.39, 0.15),
        "Hypothesis bank:\nrhythm": (0.61, 0.85),
        "Flash classifier:\ncolour, lamp or clutter": (0.61, 0.15),
        "Posterior": (0.78, 0.5),
        "A verdict, or\nthe next frame": (0.93, 0.5),
    }
    frames, tracker, transitions, patches, bank, classifier, posterior, verdict = boxes
    rhythm_path = (frames, tracker, transitions, bank, posterior, verdict)
    return draw_flow_chart(boxes, [rhythm_path, (tracker, patches, classifier, posterior)], 1.8)


def _draw_samples(axes: Axes, trace: LightTrace) -> None:
    brightness = np.where(trace.visible, trace.rgb.sum(axis=1), np.nan)
    axes.plot(trace.times_s, brightness, color="0.2", linewidth=0.8, label="samples")
    marker_level = np.nanmax(brightness, initial=0) / 2
    for is_lit, marker, label in ((True, "^", "on"), (False, "v", "off")):
        times_s = [transition.time_s for transition in trace.transitions if transition.lit == is_lit]
        axes.plot(times_s, np.full(len(times_s), marker_level), marker, markersize=4, label=label)


def _draw_posteriors(axes: Axes, beliefs: list[tuple[float, str, float]]) -> None:
    """Each of `beliefs` is a time, the label of the leading character, and its posterior."""
    for label, rows in pd.DataFrame(beliefs, columns=["time_s", "label", "posterior"]).groupby("label", sort=False):
        axes.plot(rows.time_s, rows.posterior, ".", markersize=3, label=label)


def draw_reading(frames: Frames) -> Figure:
    """Plot the samples, transitions and posterior of one track, until the first verdict.

    That is the track with the verdict or, if there is no verdict, the one with the most contrast.
    """
    reader = Reader((), paths.trained("reader"))
    lights = reader.registry.lights
    images = []
    beliefs = defaultdict(list)  # by track id
    for time_s, frame in frames:
        reading = reader.feed(time_s, frame)
        images.append(frame)
        for track_id, light in lights.items():
            if belief := light.recogniser.belief:
                beliefs[track_id].append((time_s, belief.character.label, belief.probability))
        if reading.character:
            break
    else:
        reading = reader.finish()

    figure, grid = create_figure(3.2, 2, 2, width_ratios=[1, 4.6], sharex="col")
    draw_image(grid[0, 0], images[0], "First frame")
    draw_image(grid[1, 0], np.max(images, 0), "Maximum")
    sample_axes, posterior_axes = grid[:, 1]
    agreeing = (light for light in lights.values() if light.recogniser.reading.character == reading.character)
    if chosen := max(agreeing, key=lambda light: light.recogniser.contrast, default=None):
        _draw_samples(sample_axes, chosen.recogniser.create_trace())
        _draw_posteriors(posterior_axes, beliefs[chosen.track_id])
        sample_axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    sample_axes.set(title="The chosen track's samples and transitions", ylabel="brightness")
    threshold = reader.model.thresholds.early[reader.model.candidates.prior_knowledge]
    posterior_axes.axhline(threshold, color="0.5", linestyle=":", label="threshold")
    verdict = f"{reading.character.label} after {time_s:.1f} s" if reading.character else f"undecided, {reading.reason}"
    posterior_axes.set(title=f"Verdict: {verdict}", xlabel="time, s", ylabel="posterior")
    posterior_axes.set(xlim=(0, time_s + 0.3), ylim=(0, 1.06))
    posterior_axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, markerscale=3)
    return figure


def draw_threshold_sweep() -> Figure:
    sweep = pd.read_csv(paths.trained("reader_sweep.csv")).query("set in ['generated', 'paper', 'open']")
    thresholds = json.loads(paths.trained("reader/reader.json").read_text())["early"]
    figure, ((axes,),) = create_figure(2.8)
    for (prior, rows), line_style in zip(sweep.groupby("known"), ("-", "--", "-."), strict=False):
        (line,) = axes.plot(rows.mean_s, 100 * rows.wrong, line_style, label=_PRIOR_TITLES[prior])
        chosen = rows[np.isclose(rows.threshold, thresholds[prior])]
        axes.plot(chosen.mean_s, 100 * chosen.wrong, "o", color=line.get_color())
    axes.set(xlabel="mean time to decide, s", ylabel="wrong verdicts, % of tuning clips", ylim=(0, None))
    axes.legend(title="The reader is given", frameon=False)
    return figure


def draw_reliability() -> Figure:
    titles = {"belief": "Beliefs before a verdict", "first": "First verdicts"}
    figure, (row,) = create_figure(3.2, 1, 2, sharey=True)
    for axes, (moment, title) in zip(row, titles.items(), strict=True):
        for _, rows in confidence_bins(moment):
            accuracy, low, high = share(rows.right, rows["clip"].nunique())
            axes.plot([rows.confidence.mean()] * 2, [low, high], color=PALETTE[0])
            axes.plot(rows.confidence.mean(), accuracy, "o", color=PALETTE[0], markersize=4)
        axes.axline((1, 1), slope=1, color="0.6", linestyle=":")
        axes.set(title=f"{title}: calibration error {calibration_error(moment):.3f}", xlabel="stated confidence")
    row[0].set_ylabel("accuracy, with 95% interval")
    return figure


def draw_error_against_time() -> Figure:
    titles = get_method_titles()
    markers = itertools.cycle("sv^DoPX<>")
    figure, ((axes,),) = create_figure(3.4)
    for name, rows in rivals().groupby("method", sort=False):
        error, low, high = 100 * np.array(share(~rows.right))
        margins = np.abs([[error - low], [high - error]])
        colour = "black" if name == "reader" else None
        axes.errorbar(
            rows.seconds.mean(), error, margins, fmt=next(markers), color=colour, label=titles.get(name, name)
        )
    axes.set(xlabel="mean time to decide, s", ylabel="wrong or undecided, %", xlim=(0, None), ylim=(0, None))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return figure

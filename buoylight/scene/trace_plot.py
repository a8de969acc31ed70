"""Plot traces as SVG: the three channels against time, above the observed and the fitted flashes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from buoylight.recognition.trace import LightTrace
from buoylight.scene.pages import render_page

PLOT_WIDTH = 840  # of the time axis, in SVG units
_CURVE_HEIGHT = 80
_MAX_DURATION_S = 120.0
_AFTER_LAST_TRANSITION_S = 30.0
_MAX_STEP_S = 1.0  # a curve is not drawn across a longer gap
_TICK_STEPS_S = (1, 2, 5, 10, 20)
_MAX_TICK_COUNT = 12


class TracePlot(NamedTuple):
    """The geometry of one plot, in SVG units. A bar is its left edge and its width."""

    title: str
    curves: list[str]  # path data for red, green and blue
    observed_bars: list[tuple[float, float]]
    fitted_bars: list[tuple[float, float]]
    invisible_bars: list[tuple[float, float]]
    ticks: list[tuple[float, str]]


def _format_path(xs: np.ndarray, ys: np.ndarray, starts_segment: np.ndarray) -> str:
    commands = np.where(starts_segment, "M", "L")
    return "".join(f"{command}{x:.1f} {y:.0f}" for command, x, y in zip(commands, xs, ys, strict=True))


def _list_invisible_intervals(times_s: np.ndarray, visible: np.ndarray) -> np.ndarray:
    changes = np.flatnonzero(np.diff(visible, prepend=True, append=True))
    return times_s[np.minimum(changes, len(times_s) - 1)].reshape(-1, 2)


def _list_lit_intervals(trace: LightTrace) -> np.ndarray:
    edges_s = [transition.time_s for transition in trace.transitions]
    if edges_s and not trace.transitions[0].lit:
        edges_s.insert(0, trace.times_s[0])
    if len(edges_s) % 2:
        edges_s.append(trace.times_s[-1])
    return np.reshape(edges_s, (-1, 2))


def create_trace_plot(trace: LightTrace, title: str = "") -> TracePlot:
    """A long trace shows the `_MAX_DURATION_S` that end shortly after its last transition."""
    end_s = trace.times_s[-1]
    if trace.transitions and end_s - trace.times_s[0] > _MAX_DURATION_S:
        end_s = min(end_s, trace.transitions[-1].time_s + _AFTER_LAST_TRANSITION_S)
    start_s = max(trace.times_s[0], end_s - _MAX_DURATION_S)
    end_s = max(end_s, start_s + 1)

    def scale_time(times_s: np.ndarray) -> np.ndarray:
        return np.interp(times_s, (start_s, end_s), (0, PLOT_WIDTH)).round(1)

    def list_bars(intervals_s: np.ndarray) -> list[tuple[float, float]]:
        return [(left, round(right - left, 1)) for left, right in scale_time(intervals_s).tolist() if right > left]

    indices = np.flatnonzero(trace.visible & (trace.times_s >= start_s) & (trace.times_s <= end_s))
    times_s = trace.times_s[indices]
    rgb = trace.rgb[indices]
    heights = np.interp(rgb, (rgb.min(initial=0), rgb.max(initial=1e-6)), (_CURVE_HEIGHT, 0))
    starts_segment = (np.diff(indices, prepend=-2) > 1) | (np.diff(times_s, prepend=-np.inf) > _MAX_STEP_S)
    step_s = next(step_s for step_s in _TICK_STEPS_S if (end_s - start_s) / step_s <= _MAX_TICK_COUNT)
    ticks_s = np.arange(np.ceil(start_s / step_s) * step_s, end_s, step_s)
    return TracePlot(
        title,
        [_format_path(scale_time(times_s), channel, starts_segment) for channel in heights.T],
        list_bars(_list_lit_intervals(trace)),
        list_bars(np.reshape(trace.fitted_flashes_s, (-1, 2))),
        list_bars(_list_invisible_intervals(trace.times_s, trace.visible)),
        [(x, f"{time_s:.0f} s") for x, time_s in zip(scale_time(ticks_s).tolist(), ticks_s, strict=True)],
    )


def render_trace_svg(plots: Sequence[TracePlot]) -> str:
    """Return an SVG document with `plots`, one below the other."""
    return render_page("traces.svg", plots=plots)

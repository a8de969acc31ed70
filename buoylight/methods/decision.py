"""The decision algorithm of Section V-D: when has the network seen enough?"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from buoylight.simulate.generator import FPS


@dataclass(frozen=True)
class Rule:
    """The seven parameters of Table V."""

    confidence_pattern: float
    confidence_colour: float
    slope_pattern: float
    slope_colour: float
    mean_std: float
    time_threshold: float  # in periods of the leading pattern
    roll: int  # frames


PAPER_RULE = Rule(0.66, 0.79, -0.13, -0.08, 0.017, 1.9, 68)


class Verdicts(NamedTuple):
    """One entry for each window of `roll` frames."""

    fires: np.ndarray
    pattern: np.ndarray
    colour: np.ndarray
    confidence: np.ndarray


def _rolling_mean(values: np.ndarray, roll: int) -> np.ndarray:
    sums = values.cumsum(0)
    sums[roll:] -= sums[:-roll].copy()
    return sums[roll - 1 :] / roll


def apply_rule(rule: Rule, confidences: np.ndarray, periods_s: np.ndarray, frames_before: int = 0) -> Verdicts:
    """Judge every window of `confidences`: (frames, patterns + colours), at least `roll` frames.

    The slope is the leader's change in confidence across the window. The standard deviation over the window is
    averaged over all outputs.
    """
    patterns, values = len(periods_s), confidences.astype(float)
    mean = _rolling_mean(values, rule.roll)
    std = np.sqrt(np.abs(_rolling_mean(values**2, rule.roll) - mean**2))
    slope = values[rule.roll - 1 :] - values[: len(mean)]
    window = np.arange(len(mean))
    pattern, colour = mean[:, :patterns].argmax(1), mean[:, patterns:].argmax(1)
    in_pattern, in_colour = mean[window, pattern], mean[window, patterns + colour]
    fires = (
        (in_pattern >= rule.confidence_pattern)
        & (in_colour >= rule.confidence_colour)
        & (slope[window, pattern] >= rule.slope_pattern)
        & (slope[window, patterns + colour] >= rule.slope_colour)
        & (std.mean(1) <= rule.mean_std)
        & (frames_before + rule.roll + window >= rule.time_threshold * FPS * periods_s[pattern])
    )
    return Verdicts(fires, pattern, colour, in_pattern * in_colour)

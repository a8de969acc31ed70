"""Tell whether a light with a known rhythm is still showing it."""

from collections.abc import Sequence

import numpy as np

from buoylight.recognition.config import DecisionConfig
from buoylight.recognition.history import LightState
from buoylight.recognition.transitions import Transition, get_lit_mask

_FAILED_RATIO = 0.15  # of the lit, or the dark, time that the rhythm predicts
_WORKING_RATIO = 0.5
_BLACK_LEVEL = 8  # keeps the ratio of two dark patches near 1


def get_failure_window_s(period_s: float, config: DecisionConfig) -> float:
    return config.failure_periods * period_s + config.failure_margin_s


def is_covered(patch: np.ndarray, backgrounds: Sequence[np.ndarray], config: DecisionConfig) -> bool:
    """Whether the 8-bit `patch` is far brighter or darker than all `backgrounds` of the light's flashes were.

    Something then stands in front of the light, so its missing flashes do not show that it has failed.
    """
    if not backgrounds:
        return False
    level = np.median(patch) + _BLACK_LEVEL
    usual_levels = np.median(np.reshape(backgrounds, (len(backgrounds), -1)), axis=1) + _BLACK_LEVEL
    return not usual_levels.min() / config.min_cover_ratio < level < usual_levels.max() * config.min_cover_ratio


def classify_activity(
    times_s: np.ndarray, transitions: Sequence[Transition], sequence_s: Sequence[float], previous: LightState
) -> LightState:
    """Return `ACTIVE`, `DARK` or `STEADY`, from the fraction of `times_s` at which the light was lit.

    Between `_FAILED_RATIO` and `_WORKING_RATIO` the state stays `previous`, so one glint does not revive a lamp.
    """
    duty_cycle = sum(sequence_s[::2]) / sum(sequence_s)
    lit_fraction = get_lit_mask(transitions, times_s).mean()
    lit_ratio = lit_fraction / duty_cycle
    dark_ratio = (1 - lit_fraction) / (1 - duty_cycle)
    if lit_ratio < _FAILED_RATIO:
        return LightState.DARK
    if dark_ratio < _FAILED_RATIO:
        return LightState.STEADY
    return LightState.ACTIVE if min(lit_ratio, dark_ratio) >= _WORKING_RATIO else previous

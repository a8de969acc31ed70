"""The evidence behind one light's reading, for users to inspect, plot and save."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from buoylight.recognition.transitions import Transition


class RunnerUp(NamedTuple):
    """The likeliest explanation other than the verdict."""

    label: str
    probability: float


@dataclass(frozen=True, eq=False)
class LightTrace:
    """One light's samples, with the transitions found in them and the rhythm fitted to those."""

    times_s: np.ndarray  # (samples,)
    rgb: np.ndarray  # (samples, 3): linear light above the local background
    variance: np.ndarray  # (samples,): of the sum of the channels
    visible: np.ndarray  # (samples,)
    xy: np.ndarray  # (samples, 2): the position in the frame, in pixels
    transitions: tuple[Transition, ...] = ()
    fitted_flashes_s: tuple[tuple[float, float], ...] = ()  # start and end, while the light was active
    expected_flash_count: int = 0  # fitted flashes during which the light was visible
    missed_flash_count: int = 0  # those of them that did not show
    thumbnail: np.ndarray | None = None  # a flash, as 8-bit RGB
    runner_up: RunnerUp | None = None

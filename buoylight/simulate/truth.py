"""The ground truth about one light in a video."""

import math
from dataclasses import dataclass

import numpy as np

from buoylight.characters.character import Character
from buoylight.io.frames import Box

_BORDER_PX = 4  # a light nearer than this to the frame's edge is out of view


@dataclass(frozen=True, eq=False)
class LightTruth:
    """A light's final `character`, and its position `xy` and state at each of `times_s`.

    `states` holds the values of `LightState` as text, or is empty if they are unknown.
    """

    character: Character
    times_s: np.ndarray
    xy: np.ndarray
    states: np.ndarray

    @property
    def final_state(self) -> str | None:
        return str(self.states[-1]) if len(self.states) else None

    def interpolate_xy(self, time_s: float) -> tuple[float, float]:
        x, y = (float(np.interp(time_s, self.times_s, coordinates)) for coordinates in self.xy.T)
        return x, y

    def compute_box(self, frame_size: tuple[int, int], margin_px: int = 20) -> Box:
        """The fixed window that holds the light's whole path with `margin_px` around it, clipped to the frame."""
        path_xy = self.xy.clip(0, frame_size)
        left, top = (math.floor(value) for value in (path_xy.min(0) - margin_px).clip(0))
        right, bottom = (math.ceil(value) for value in (path_xy.max(0) + margin_px).clip(0, frame_size))
        return Box(left, top, right - left, bottom - top)


def is_in_view(xy: np.ndarray, frame_size: tuple[int, int]) -> np.ndarray:
    return ((xy >= _BORDER_PX) & (xy <= np.array(frame_size) - _BORDER_PX)).all(-1)


def compute_states(lamp_states: np.ndarray, is_hidden: np.ndarray, is_inside: np.ndarray) -> np.ndarray:
    """What an observer should report in each frame: the lamp's own state only while the lamp can be seen."""
    return np.select([~is_inside, is_hidden], ["out_of_view", "hidden"], lamp_states)

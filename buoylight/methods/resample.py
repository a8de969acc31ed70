"""The paper's methods expect 32 x 32 pixels at 25 frames a second. This makes any video look so."""

import cv2
import numpy as np

from buoylight.simulate.generator import FPS, FRAMES, SIDE


class Resampler:
    def __init__(self) -> None:
        self.ticks = 0
        self.held: np.ndarray | None = None

    def __call__(self, time_s: float, frame: np.ndarray) -> list[np.ndarray]:
        """The small frames that have come due: none if the video is faster, and the last one again across a gap."""
        due = round(time_s * FPS) + 1 - self.ticks
        if due <= 0:
            return []
        small = cv2.resize(frame, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        repeats = [] if self.held is None else [self.held] * min(due - 1, FRAMES)
        self.ticks, self.held = self.ticks + due, small
        return [*repeats, small]

"""What is fixed in the frame: masts and an overlay."""

import time

import cv2
import numpy as np

_MAST_WIDTHS = (0.008, 0.025)  # of the frame's width
_MAST_LEVEL = 0.001  # in linear light
_CLOCK_START_S = 21 * 3600
_TEXT_RGB = (230, 230, 230)
_DOT_RGB = (255, 30, 30)


class Masts:
    """Vertical bars, spread across a frame of `width_px` columns."""

    def __init__(self, count: int, width_px: int, rng: np.random.Generator) -> None:
        self._lefts_px = np.rint(width_px * (np.arange(count) + rng.uniform(0.4, 0.6, count)) / count).astype(int)
        self._rights_px = self._lefts_px + np.ceil(width_px * rng.uniform(*_MAST_WIDTHS, count)).astype(int)

    def is_covering(self, x_px: np.ndarray) -> np.ndarray:
        columns = np.rint(x_px)[..., None]
        return ((columns >= self._lefts_px) & (columns < self._rights_px)).any(-1)

    def draw_on_view(self, view: np.ndarray) -> None:
        for left_px, right_px in zip(self._lefts_px, self._rights_px, strict=True):
            view[:, left_px:right_px] = _MAST_LEVEL


def draw_overlay(frame: np.ndarray, time_s: float) -> None:
    """Draw a clock, and a recording indicator that blinks once a second, into an 8-bit `frame`."""
    height, width = frame.shape[:2]
    clock = time.strftime("%H:%M:%S", time.gmtime(_CLOCK_START_S + time_s))
    cv2.putText(frame, clock, (10, height - 10), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _TEXT_RGB, 1, cv2.LINE_AA)
    if time_s % 1 < 0.5:
        cv2.circle(frame, (width - 20, 20), 4, _DOT_RGB, -1, cv2.LINE_AA)

"""The camera's recent motion, as it moves any point of the frame."""

from bisect import bisect_left
from collections import deque

import numpy as np

from buoylight.tracking.images import IDENTITY

_DURATION_S = 60.0


class CameraPath:
    """Holds the homography between each pair of consecutive frames, for the last minute."""

    def __init__(self) -> None:
        self._lost_times_s: deque[float] = deque()  # of the frames whose homography is unreliable
        self._times_s: deque[float] = deque()
        self._homographies: deque[np.ndarray] = deque()

    def append(self, time_s: float, homography: np.ndarray, is_lost: bool = False) -> None:
        if is_lost:
            self._lost_times_s.append(time_s)
        self._times_s.append(time_s)
        self._homographies.append(homography)
        while self._times_s[0] < time_s - _DURATION_S:
            if self._lost_times_s and self._lost_times_s[0] == self._times_s[0]:
                self._lost_times_s.popleft()
            self._times_s.popleft()
            self._homographies.popleft()

    @property
    def start_s(self) -> float:
        return self._times_s[0]

    def measure_lost_fraction(self, since_s: float) -> float:
        """The fraction of the frames from `since_s` on in which the camera was lost."""
        lost_count = len(self._lost_times_s) - bisect_left(self._lost_times_s, since_s)
        return lost_count / max(len(self._times_s) - bisect_left(self._times_s, since_s), 1)

    def compute_displacements(self, xy: np.ndarray, times_s: np.ndarray) -> np.ndarray:
        """How far the scene has moved past the frame position `xy` between `start_s` and each of `times_s`: (n, 2)."""
        projected = np.array(self._homographies) @ np.append(xy, 1)
        path = np.cumsum(projected[:, :2] / projected[:, 2:] - xy, 0)
        return np.stack([np.interp(times_s, self._times_s, column) for column in path.T], 1)

    def compose_since(self, time_s: float) -> np.ndarray:
        """The homography from the frame at `time_s` to the latest one."""
        composed = IDENTITY
        for frame_s, homography in zip(reversed(self._times_s), reversed(self._homographies), strict=True):
            if frame_s <= time_s:
                break
            composed = homography if composed is IDENTITY else composed.dot(homography)
        return composed

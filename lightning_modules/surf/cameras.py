"""Five simulated surf cameras. On the water, x runs along the shore and y out to sea, in metres."""

from typing import NamedTuple

import numpy as np

from lightning_modules.detection.pictures import Size


class Camera(NamedTuple):
    elevation_deg: float
    yaw_deg: float
    distance_m: float
    view_m: float  # the width in view at that distance
    water: tuple[int, int, int]
    glare: float
    rocks: int

    def homography(self, size: Size) -> np.ndarray:
        """From the water to pixels. Its third row gives the distance."""
        down, yaw = np.radians([self.elevation_deg, self.yaw_deg])
        focal_px = size[0] * self.distance_m / self.view_m
        lens = np.array([[focal_px, 0, size[0] / 2], [0, focal_px, size[1] / 2], [0, 0, 1]])
        tilt = np.array([[1, 0, 0], [0, -np.sin(down), 0], [0, np.cos(down), self.distance_m]])
        return lens @ tilt @ np.array([[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])


CAMERAS = {
    "point": Camera(12, 10, 130, 30, (70, 110, 120), 0.3, 0),
    "reef": Camera(8, -20, 80, 28, (45, 125, 150), 0.5, 2),
    "cove": Camera(15, 0, 220, 32, (100, 115, 110), 0.1, 1),
    "beach": Camera(11, 25, 120, 34, (110, 145, 125), 0.8, 0),
    "cliff": Camera(26, -35, 160, 34, (45, 85, 125), 0.4, 4),
}
HOME, AWAY, UNSEEN = "point", ("reef", "cove"), ("beach", "cliff")


def projected(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    moved = points @ homography[:, :2].T + homography[:, 2]
    return moved[..., :2] / moved[..., 2:]

"""Find the point sources that do not flash. A chart needs them to tell a light that is stuck on from a dark one."""

from dataclasses import dataclass
from itertools import count

import cv2
import numpy as np

from buoylight.tracking.camera_path import CameraPath
from buoylight.tracking.config import SteadyConfig
from buoylight.tracking.images import ReducedFrame, compute_squared_distances, transform_points

_BACKGROUND_KERNEL = np.ones((9, 9), np.uint8)  # larger than a point source
_PEAK_KERNEL = np.ones((5, 5), np.uint8)


@dataclass
class SteadySource:
    key: int
    xy: np.ndarray
    since_s: float  # it has been found in every update since then


def find_point_sources(rgb: np.ndarray, config: SteadyConfig) -> np.ndarray:
    """The positions of the brightest local maxima of a top-hat filter, with shape (n, 2)."""
    red, green, blue = cv2.split(cv2.GaussianBlur(rgb, (3, 3), 0))
    contrast = cv2.morphologyEx(cv2.max(cv2.max(red, green), blue), cv2.MORPH_TOPHAT, _BACKGROUND_KERNEL)
    is_peak = (contrast > config.min_level) & (contrast >= config.peak_fraction * cv2.dilate(contrast, _PEAK_KERNEL))
    _, _, _, centroids = cv2.connectedComponentsWithStats(is_peak.view(np.uint8))
    xy = np.asarray(centroids[1:], float)
    columns, rows = xy.round().astype(int).T
    return xy[np.argsort(contrast[rows, columns])[::-1][: config.max_count]]


class SteadySourceTracker:
    """Links point sources between updates, which may be many frames apart, by their nearest neighbours."""

    def __init__(self, config: SteadyConfig) -> None:
        self._config = config
        self._sources: list[SteadySource] = []
        self._time_s = 0.0
        self._keys = count(1)

    def update(self, frame: ReducedFrame, path: CameraPath) -> list[SteadySource]:
        """Return the sources that have lasted for `min_duration_s`."""
        config = self._config
        xy = find_point_sources(frame.rgb, config)
        previous = self._sources
        previous_xy = np.reshape([source.xy for source in previous], (-1, 2))
        distances = compute_squared_distances(xy, transform_points(path.compose_since(self._time_s), previous_xy))
        self._sources = []
        for position, row in zip(xy, distances, strict=True):
            if len(row) and row.min() < config.max_step_px**2:
                nearest = row.argmin()
                self._sources.append(SteadySource(previous[nearest].key, position, previous[nearest].since_s))
                distances[:, nearest] = np.inf
            else:
                self._sources.append(SteadySource(next(self._keys), position, frame.time_s))
        self._time_s = frame.time_s
        return [source for source in self._sources if frame.time_s - source.since_s >= config.min_duration_s]

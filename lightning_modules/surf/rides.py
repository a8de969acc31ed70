"""Measure rides, in pixels or on the water."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np
import pandas as pd

from buoylight.errors import InputError
from lightning_modules.surf.cameras import projected
from lightning_modules.surf.tracks import Track

COLUMNS = ["start_s", "duration_s", "length", "direction_deg", "speed"]
_MIN_AREA_RATIO = 1e-3  # of the smallest to the largest triangle of the ground points
_SECONDS_PER_DEGREE = 3  # of the polynomial that smooths a path
_MAX_DEGREE = 8


def fit_ground_homography(points_px: np.ndarray, points_m: np.ndarray) -> np.ndarray:
    """Return the homography that takes four pixels to their positions on the water, less the mean of those."""
    orientations = []
    for points in (np.array(points_px, float), np.array(points_m, float)):
        areas = np.array([np.linalg.det(np.c_[triangle, np.ones(3)]) for triangle in itertools.combinations(points, 3)])
        if not np.abs(areas).min() > _MIN_AREA_RATIO * np.abs(areas).max():
            raise InputError("--ground: three of the four points lie on one line")
        orientations.append(np.sign(areas))
    if abs(orientations[0] @ orientations[1]) != len(orientations[0]):
        raise InputError("--ground: the points lie in another order on the water than in the picture")
    centred_m = points_m - np.mean(points_m, 0)  # map coordinates are too large for single precision
    homography = cv2.getPerspectiveTransform(np.array(points_px, np.float32), np.array(centred_m, np.float32))
    return homography * np.sign(homography[2] @ (*points_px[0], 1))


def measure_path(times_s: np.ndarray, positions: np.ndarray, step_s: float) -> dict[str, float]:
    """Measure a smooth curve through `positions`, each of which covers `step_s`. Direction is clockwise from y."""
    start_s = max(times_s[0] - step_s / 2, 0)
    end_s = times_s[-1] + step_s / 2
    duration_s = end_s - start_s
    degree = min(1 + int(duration_s / _SECONDS_PER_DEGREE), len(times_s) - 1, _MAX_DEGREE)
    polynomials = [np.polynomial.Chebyshev.fit(times_s, axis, degree) for axis in positions.T]
    curve = np.array([polynomial(np.linspace(start_s, end_s)) for polynomial in polynomials])
    length = np.hypot(*np.diff(curve)).sum()
    direction_deg = np.degrees(np.arctan2(*curve[:, -1] - curve[:, 0])) % 360
    return dict(zip(COLUMNS, (start_s, duration_s, length, direction_deg, length / duration_s), strict=True))


def measure_rides(rides: Sequence[Track], homography: np.ndarray | None = None) -> pd.DataFrame:
    """Lengths are in metres with `homography`, and else in pixels with y upward. Above the horizon they are NaN."""
    rows = []
    for ride in rides:
        positions = ride.feet * (1, -1) if homography is None else projected(homography, ride.feet)
        row = measure_path(ride.times_s, positions, float(np.median(np.diff(ride.times_s))))
        if homography is not None and (ride.feet @ homography[2, :2] + homography[2, 2] <= 0).any():
            row |= dict.fromkeys(("length", "direction_deg", "speed"), np.nan)
        rows.append(row)
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="ride"), COLUMNS)

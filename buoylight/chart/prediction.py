"""Where the charted lights should appear, given the vessel's position and the camera's calibration."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from buoylight.characters.character import Character
from buoylight.chart.geo import bearing_deg, wrapped
from buoylight.chart.in_view import POSITION_TOLERANCE_M
from buoylight.chart.lights import ChartedLight, InView
from buoylight.chart.resection import (
    FOCAL,
    HEADING,
    MIN_DISTANCE_M,
    Solution,
    compute_jacobians,
    get_light_std_m,
    rescale_angles,
)
from buoylight.chart.snapshot import TrackSnapshot
from buoylight.chart.view import View

_EDGE_MARGIN_STDS = 2.5
_MIN_EDGE_MARGIN_DEG = 1.0
_MIN_SLOPE_TRACKS = 4


class PredictedAid(NamedTuple):
    light: ChartedLight
    character: Character  # with the colours that it may show toward the vessel
    distance_m: float
    bearing_deg: float
    angle_deg: float  # right of the axis of the nominal lens
    pose_std_deg: float  # of the bearing, from the vessel's position and the calibration
    is_in_frame: bool  # by a safe margin
    is_in_range: bool  # and in a lit sector, give or take the vessel's position
    is_expected: bool  # whether the chart says that it shows here every night

    @property
    def std_deg(self) -> float:
        """With the aid's own swing."""
        return math.hypot(self.pose_std_deg, math.degrees(get_light_std_m(self.light) / self.distance_m))

    @property
    def is_due(self) -> bool:
        return self.is_in_frame and self.is_expected


def compute_true_bearing_deg(view: View, pose: Solution | None, angle_deg: float) -> float:
    """Convert an angle from the axis of the nominal lens. Without a `pose`, heading and lens are taken as given."""
    state = pose.state if pose else np.zeros(4)
    return float(view.heading_deg - state[HEADING] + rescale_angles(angle_deg, state[FOCAL])) % 360


def predict_aids(view: View, lights: Sequence[InView], pose: Solution) -> list[PredictedAid]:
    """Return one entry for each of `lights`, whose offsets are from the claimed position."""
    offsets_m = np.array([light.east_north_m for light in lights]).reshape(-1, 2) - pose.state[:2]
    distances_m = np.maximum(np.hypot(*offsets_m.T), MIN_DISTANCE_M)
    bearings_deg = bearing_deg(offsets_m)
    angles_deg = wrapped(bearings_deg - view.heading_deg + pose.state[HEADING])
    jacobians = compute_jacobians(offsets_m[:, 0], offsets_m[:, 1], distances_m**2, angles_deg)
    pose_stds_deg = np.sqrt(((jacobians @ pose.covariance) * jacobians).sum(-1))
    left_deg, right_deg = rescale_angles(view.edges_deg, pose.state[FOCAL])
    clearances_deg = np.minimum(angles_deg - left_deg, right_deg - angles_deg)
    nominal_angles_deg = rescale_angles(angles_deg, -pose.state[FOCAL])
    aids = []
    for index, (light, _, _) in enumerate(lights):
        toward_deg = float(bearings_deg[index])
        distance_m = float(distances_m[index])
        character = light.seen_from(toward_deg, distance_m, POSITION_TOLERANCE_M)
        std_deg = math.hypot(pose_stds_deg[index], math.degrees(get_light_std_m(light) / distance_m))
        is_in_frame = bool(clearances_deg[index] > max(_EDGE_MARGIN_STDS * std_deg, _MIN_EDGE_MARGIN_DEG))
        aids.append(
            PredictedAid(
                light=light,
                character=character or light.character,
                distance_m=distance_m,
                bearing_deg=toward_deg,
                angle_deg=float(nominal_angles_deg[index]),
                pose_std_deg=float(pose_stds_deg[index]),
                is_in_frame=is_in_frame,
                is_in_range=character is not None,
                is_expected=is_in_frame and light.is_expected(toward_deg, distance_m),
            )
        )
    return aids


def fit_horizon(tracks: Sequence[TrackSnapshot]) -> np.polynomial.Polynomial:
    """The image row of the aids as a function of the column: a line through `tracks`, level if they are few."""
    xs_px = np.array([track.x for track in tracks])
    ys_px = np.array([track.y for track in tracks])
    if len(np.unique(xs_px)) < _MIN_SLOPE_TRACKS:
        return np.polynomial.Polynomial([np.median(ys_px)])
    return np.polynomial.Polynomial.fit(xs_px, ys_px, 1)

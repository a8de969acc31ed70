"""The measurement model of a fix, and its least-squares solution for given matches of bearings to charted lights.

The state is x = (east, north, h, f): the vessel's offset from the claimed position in metres, the error of the camera's
heading in degrees, and the natural logarithm of the true focal length over the nominal one. A light at L that appears
at the angle a from the axis of the nominal lens, while the camera's heading is given as H, has the residual

    r = H - h + atan(exp(-f) tan a) - bearing(L - (east, north)),    var r = bearing_std^2 + (light_std / distance)^2.

The prior of x is Gaussian with mean 0. The compass error and the mounting error enter only through their sum h.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from buoylight.characters.character import Character
from buoylight.chart.geo import wrapped
from buoylight.chart.lights import ChartedLight, InView, could_be

SWING_STD_M = 15.0  # of a buoy about its charted position
SURVEY_STD_M = 4.0  # of a beacon's charted position
GNSS_STD_M = 10.0  # of an honest claimed position
CHI2_95 = 5.991  # with two degrees of freedom
CLUTTER_SPACING_DEG = 400.0  # an uncharted light with a given character appears once in so many degrees
_EASY_RANGE_FRACTION = 0.35  # beyond this part of its nominal range, the odds of seeing a light fall as 1 / distance^2
MIN_DISTANCE_M = 30.0
UNMATCHED = -1
HEADING, FOCAL = 2, 3  # indices into the state
_MAX_STEP = np.array([500.0, 500.0, 180.0, 0.3])  # of one Gauss-Newton iteration
_CONVERGED_STEP = 0.002  # as a fraction of _MAX_STEP


class Bearing(NamedTuple):
    character: Character
    heading_deg: float  # of the camera, as given
    angle_deg: float  # right of the axis of the nominal lens
    std_deg: float  # without the errors of heading and focal length, which all bearings share


class Prior(NamedTuple):
    """The standard deviations of the state."""

    position_m: float
    heading_deg: float
    log_focal: float

    def get_precision(self) -> np.ndarray:
        return np.array([self.position_m, self.position_m, self.heading_deg, self.log_focal]) ** -2.0


class Solution(NamedTuple):
    state: np.ndarray  # (4,)
    covariance: np.ndarray  # (4, 4)
    matches: np.ndarray  # for each bearing, the index of its light, or UNMATCHED
    log_evidence: float  # the log-odds of these matches against none
    chi2: float  # the weighted sum of squares of the residuals and of the state

    @property
    def match_count(self) -> int:
        return int(np.count_nonzero(self.matches != UNMATCHED))

    @property
    def error_m(self) -> float:
        """The semi-major axis of the position's 95% ellipse."""
        return compute_semi_major_axis_m(self.covariance[:2, :2])

    def compute_squared_distance(self, east_north_m: np.ndarray) -> np.ndarray:
        """The squared Mahalanobis distance of the position to one point or to rows of points."""
        offsets_m = east_north_m - self.state[:2]
        return np.einsum("...i,ij,...j", offsets_m, np.linalg.inv(self.covariance[:2, :2]), offsets_m)


class Hypotheses(NamedTuple):
    """The fields of several solutions, stacked along a first axis."""

    states: np.ndarray
    covariances: np.ndarray
    matches: np.ndarray
    log_evidence: np.ndarray
    chi2: np.ndarray

    @property
    def match_counts(self) -> np.ndarray:
        return np.count_nonzero(self.matches != UNMATCHED, axis=1)

    def select(self, indices: np.ndarray) -> Hypotheses:
        return Hypotheses(*(field[indices] for field in self))

    def get_best(self) -> Solution:
        index = self.log_evidence.argmax()
        return Solution(*(field[index] for field in self))


class Residuals(NamedTuple):
    """For pairs of a bearing and a light."""

    values_deg: np.ndarray
    variances: np.ndarray
    jacobians: np.ndarray  # -dr/dx, along a last axis
    visibility_odds: np.ndarray  # that the light is seen at its distance, relative to a near one

    def compute_gains(self) -> np.ndarray:
        return compute_match_gain(self.values_deg, self.variances) + np.log(self.visibility_odds)


def concatenate_hypotheses(*groups: Hypotheses) -> Hypotheses:
    return Hypotheses(*map(np.concatenate, zip(*groups, strict=True)))


def compute_semi_major_axis_m(position_covariance: np.ndarray) -> float:
    return math.sqrt(CHI2_95 * np.linalg.eigvalsh(position_covariance)[-1])


def rescale_angles(angles_deg: np.ndarray | float, log_focal: np.ndarray | float) -> np.ndarray:
    """Convert the angles of the nominal lens to those of one with exp(`log_focal`) times its focal length."""
    angles = np.radians(angles_deg)
    return np.degrees(np.arctan2(np.sin(angles), np.cos(angles) * np.exp(log_focal)))


def compute_jacobians(
    east_m: np.ndarray, north_m: np.ndarray, squared_distances: np.ndarray, angles_deg: np.ndarray
) -> np.ndarray:
    """Return -dr/dx along a new last axis, for lights at these offsets from the vessel and angles from the axis."""
    jacobians = np.ones((*east_m.shape, 4))
    jacobians[..., 0] = np.degrees(-north_m / squared_distances)
    jacobians[..., 1] = np.degrees(east_m / squared_distances)
    jacobians[..., FOCAL] = np.degrees(np.sin(2 * np.radians(angles_deg)) / 2)
    return jacobians


def get_light_std_m(light: ChartedLight) -> float:
    return SWING_STD_M if light.floating else SURVEY_STD_M


def compute_match_gain(residuals_deg: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The log-odds that a bearing is that of a charted light, against an uncharted one."""
    return np.log(CLUTTER_SPACING_DEG / np.sqrt(2 * np.pi * variances)) - residuals_deg**2 / variances / 2


class Resection:
    """`bearings` and the `lights` that they may belong to. `candidates` lists the lights that fit each character."""

    def __init__(self, bearings: Sequence[Bearing], lights: Sequence[InView]) -> None:
        self.headings_deg = np.array([bearing.heading_deg for bearing in bearings])
        self.angles_deg = np.array([bearing.angle_deg for bearing in bearings])
        self.stds_deg = np.array([bearing.std_deg for bearing in bearings])
        self.light_positions_m = np.array([light.east_north_m for light in lights]).reshape(-1, 2)
        self.light_stds_m = np.array([get_light_std_m(light.light) for light in lights])
        self.light_ranges_m = np.array([light.light.range_m for light in lights])
        indices_by_character: dict[Character, list[int]] = {}
        for index, light in enumerate(lights):
            indices_by_character.setdefault(light.character, []).append(index)
        candidates = {
            seen: [i for charted, indices in indices_by_character.items() if could_be(seen, charted) for i in indices]
            for seen in {bearing.character for bearing in bearings}
        }
        self.candidates = [np.array(candidates[bearing.character], int) for bearing in bearings]
        self.matchable_count = sum(1 for indices in self.candidates if len(indices))

    def compute_visibility_odds(self, light_indices: np.ndarray, squared_distances: np.ndarray) -> np.ndarray:
        squared_ranges = (_EASY_RANGE_FRACTION * self.light_ranges_m[light_indices]) ** 2
        return squared_ranges / np.maximum(squared_distances, squared_ranges)

    def compute_residuals(
        self, states: np.ndarray, bearing_indices: np.ndarray | int, light_indices: np.ndarray
    ) -> Residuals:
        """`states` is (H, 4), and the indices broadcast to (H, N)."""
        east_m = self.light_positions_m[light_indices, 0] - states[:, [0]]
        north_m = self.light_positions_m[light_indices, 1] - states[:, [1]]
        squared_distances = np.maximum(east_m**2 + north_m**2, MIN_DISTANCE_M**2)
        angles_deg = rescale_angles(self.angles_deg[bearing_indices], states[:, [FOCAL]])
        measured_deg = self.headings_deg[bearing_indices] - states[:, [HEADING]] + angles_deg
        residuals_deg = wrapped(measured_deg - np.degrees(np.arctan2(east_m, north_m)))
        variances = self.stds_deg[bearing_indices] ** 2
        variances = variances + np.degrees(self.light_stds_m[light_indices]) ** 2 / squared_distances
        jacobians = compute_jacobians(east_m, north_m, squared_distances, angles_deg)
        visibility_odds = self.compute_visibility_odds(light_indices, squared_distances)
        return Residuals(residuals_deg, variances, jacobians, visibility_odds)

    def fit(self, states: np.ndarray, matches: np.ndarray, prior: Prior, max_iterations: int = 12) -> Hypotheses:
        """Run Gauss-Newton from each row of `states` with that row of `matches`. The evidence is Laplace's."""
        columns = np.flatnonzero((matches != UNMATCHED).any(0))
        is_matched = matches[:, columns] != UNMATCHED
        precision = prior.get_precision()
        is_converged = False
        for iteration in range(max_iterations + 1):
            residuals = self.compute_residuals(states, columns, matches[:, columns])
            residuals_deg, variances, jacobians, _ = residuals
            weights = np.where(is_matched, 1 / variances, 0)
            weighted = (jacobians * weights[..., None]).mT
            information = np.diag(precision) + weighted @ jacobians
            if is_converged or iteration == max_iterations:
                break
            gradients = weighted @ residuals_deg[..., None] - (precision * states)[..., None]
            steps = np.linalg.solve(information, gradients)[..., 0]
            relative_steps = np.abs(steps / _MAX_STEP).max(1, keepdims=True)
            states = states + steps / np.maximum(relative_steps, 1)
            is_converged = bool((relative_steps < _CONVERGED_STEP).all())
        prior_chi2 = states**2 @ precision
        log_occam_factors = (np.log(precision).sum() - np.linalg.slogdet(information)[1]) / 2
        gains = residuals.compute_gains().sum(1, where=is_matched)
        chi2 = prior_chi2 + (weights * residuals_deg**2).sum(1)
        return Hypotheses(states, np.linalg.inv(information), matches, gains - prior_chi2 / 2 + log_occam_factors, chi2)

    def refit(self, solution: Solution, prior: Prior) -> Solution:
        """The same matches under another prior."""
        return self.fit(solution.state[None], solution.matches[None], prior).get_best()

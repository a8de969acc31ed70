"""Decide whether the matches of bearings to lights give a position, and whether it contradicts the claimed one."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from buoylight.chart.geo import Position, bearing_deg, moved
from buoylight.chart.lights import ChartedLight
from buoylight.chart.matching import search_area, search_at_claim
from buoylight.chart.resection import (
    CHI2_95,
    GNSS_STD_M,
    Hypotheses,
    Prior,
    Resection,
    Solution,
    compute_semi_major_axis_m,
)

SEARCH_RADIUS_M = 2600.0
CHI2_ALARM = 13.82  # with two degrees of freedom, 99.9%
CHI2_DISTINCT = 25.0  # five standard deviations away is another position
MIN_LIGHT_COUNT = 3
MAX_ERROR_M = 500.0  # a larger 95% semi-axis is no fix
_MIN_MATCHED_FRACTION = 0.6  # of the bearings that have a candidate
_SAME_POSITION_ERRORS = 2.0  # in units of the 95% semi-major axis
_MIN_POSTERIOR = 0.995
_ALARM_PRIOR_FACTOR = 3.0  # an alarm must stand even if heading and focal length are so much less certain than stated
_ELLIPSE_VERTEX_COUNT = 48

TOO_FEW_LIGHTS = "too few lights"
TOO_FEW_MATCHES = "too few lights match the chart"
POOR_GEOMETRY = "poor geometry"
AMBIGUOUS = "the lights fit more than one position"
INSEPARABLE = "the lights cannot separate the position from the field of view and the mounting angle"


class FixDecision(NamedTuple):
    """Either a `solution` or the `reason` why there is none.

    `hypotheses` are those to name the lights by; None if there is no fix and the claimed position is in doubt.
    """

    hypotheses: Hypotheses | None
    solution: Solution | None = None
    is_consistent: bool = True
    reason: str | None = None


def _compute_claim_odds(solution: Solution) -> float:
    """The Bayes factor for these matches of an honest claimed position over one anywhere in the search area.

    It is the posterior density at the claimed position over the prior density there (the Savage-Dickey ratio).
    It counts against chance, which seldom gives a match exactly there, but never against another position.
    """
    covariance = solution.covariance[:2, :2] + GNSS_STD_M**2 * np.eye(2)
    chi2 = solution.state[:2] @ np.linalg.solve(covariance, solution.state[:2])
    return SEARCH_RADIUS_M**2 / math.sqrt(np.linalg.det(covariance)) * math.exp(-chi2 / 2)


def _is_same_position(best: Solution, hypotheses: Hypotheses) -> np.ndarray:
    """Without one of its lights, a solution may leave a thin ellipse sideways, and still be no other position."""
    positions_m = hypotheses.states[:, :2]
    is_near = np.hypot(*(positions_m - best.state[:2]).T) <= _SAME_POSITION_ERRORS * best.error_m
    is_near |= best.compute_squared_distance(positions_m) <= CHI2_DISTINCT
    return is_near & (hypotheses.match_counts >= MIN_LIGHT_COUNT)


def _widen_covariance(best: Solution, variants: Hypotheses) -> Solution:
    """Give `best` the second moments of all `variants` about it, so that its ellipse allows for a doubtful match."""
    weights = np.exp(variants.log_evidence - np.logaddexp.reduce(variants.log_evidence))
    offsets = variants.states - best.state
    moments = variants.covariances + offsets[:, :, None] * offsets[:, None, :]
    return best._replace(covariance=np.tensordot(weights, moments, 1))


def _compute_posterior(best: Solution, hypotheses: Hypotheses, log_unexplored: float) -> float:
    """The probability of the position of `best`, against other positions and against chance.

    A hypothesis with too few matches to give a position counts as chance.
    """
    is_position = hypotheses.match_counts >= MIN_LIGHT_COUNT
    is_here = _is_same_position(best, hypotheses)
    log_chance = np.logaddexp.reduce([0, log_unexplored, *hypotheses.log_evidence[~is_position]])
    log_chance -= math.log1p(_compute_claim_odds(best))
    log_total = np.logaddexp.reduce([log_chance, *hypotheses.log_evidence[is_position]])
    return math.exp(np.logaddexp.reduce(hypotheses.log_evidence[is_here]) - log_total)


def _explain_large_error(solution: Solution) -> str:
    """Tell a geometry that is poor in any case from one that would do with an exact calibration."""
    calibrated_covariance = np.linalg.inv(np.linalg.inv(solution.covariance)[:2, :2])
    return POOR_GEOMETRY if compute_semi_major_axis_m(calibrated_covariance) > MAX_ERROR_M else INSEPARABLE


def _test_claim(resection: Resection, found: Hypotheses, at_claim: Hypotheses, claim_prior: Prior) -> FixDecision:
    """The claimed position is contradicted only if two tests agree.

    Holding the vessel there must raise chi-square by CHI2_ALARM. And no explanation that leaves it there may have more
    evidence than the fix: neither a calibration that is worse than stated, nor a light that is off station.
    """
    best = found.get_best()
    variants = found.select(_is_same_position(best, found))
    best = _widen_covariance(best, variants)
    if resection.refit(best, claim_prior).chi2 - best.chi2 <= CHI2_ALARM:
        return FixDecision(at_claim, best)
    _, heading_std_deg, log_focal_std = (_ALARM_PRIOR_FACTOR * std for std in claim_prior)
    alternatives = search_at_claim(resection, Prior(GNSS_STD_M, heading_std_deg, log_focal_std))
    alternative = alternatives.get_best()
    if alternative.log_evidence > best.log_evidence:
        reason = AMBIGUOUS if alternative.match_count < best.match_count else INSEPARABLE
        return FixDecision(alternatives, reason=reason)
    return FixDecision(variants, best, is_consistent=False)


def decide_fix(resection: Resection, heading_std_deg: float, log_focal_std: float) -> FixDecision:
    """The two standard deviations are the priors of the camera's heading and of its log focal length."""
    claim_prior = Prior(GNSS_STD_M, heading_std_deg, log_focal_std)
    at_claim = search_at_claim(resection, claim_prior)
    if len(resection.candidates) < MIN_LIGHT_COUNT:
        return FixDecision(at_claim, reason=TOO_FEW_LIGHTS)
    found, log_unexplored = search_area(resection, claim_prior._replace(position_m=SEARCH_RADIUS_M), at_claim)
    best = found.get_best()
    if best.match_count < max(MIN_LIGHT_COUNT, _MIN_MATCHED_FRACTION * resection.matchable_count):
        reason = TOO_FEW_MATCHES
    elif best.error_m > MAX_ERROR_M:
        reason = _explain_large_error(best)
    elif _compute_posterior(best, found, log_unexplored) < _MIN_POSTERIOR:
        reason = AMBIGUOUS
    else:
        return _test_claim(resection, found, at_claim, claim_prior)
    log_anywhere = np.logaddexp.reduce([log_unexplored, *found.log_evidence])
    is_claim_plausible = np.logaddexp.reduce(at_claim.log_evidence) > log_anywhere
    return FixDecision(at_claim if is_claim_plausible else None, reason=reason)


@dataclass(frozen=True)
class Fix:
    """A position at `time_s`, or the `reason` why there is none. `claimed` is None if no position was claimed."""

    time_s: float
    claimed: Position | None
    solution: Solution | None = None
    is_consistent: bool = True
    lights: tuple[ChartedLight, ...] = ()
    reason: str | None = None
    extra_fields: dict[str, Any] = field(default_factory=dict)  # the clock, the heading source and the calibration

    @property
    def position(self) -> Position:
        assert self.claimed and self.solution
        return moved(self.claimed, self.solution.state[:2])

    def compute_ellipse(self) -> list[Position]:
        """The closed outline of the 95% ellipse, anticlockwise."""
        assert self.claimed and self.solution
        angles = np.linspace(0, math.tau, _ELLIPSE_VERTEX_COUNT, endpoint=False)
        root = np.linalg.cholesky(CHI2_95 * self.solution.covariance[:2, :2])
        offsets_m = self.solution.state[:2] + np.c_[np.cos(angles), np.sin(angles)] @ root.T
        outline = [moved(self.claimed, offset_m) for offset_m in offsets_m]
        return [*outline, outline[0]]

    def fields(self) -> dict[str, Any]:
        """As `buoylight scan --json` prints them."""
        if self.solution is None:
            return {"status": "undecided", "reason": self.reason, "time_s": round(self.time_s, 1)} | self.extra_fields
        variances, axes = np.linalg.eigh(self.solution.covariance[:2, :2])
        return {
            "status": "decided",
            "time_s": round(self.time_s, 1),
            "lat": round(self.position.lat, 6),
            "lon": round(self.position.lon, 6),
            "error_m": round(self.solution.error_m, 1),
            "error_across_m": round(math.sqrt(CHI2_95 * variances[0]), 1),
            "error_bearing_deg": round(float(bearing_deg(axes[:, 1])) % 180),
            "offset_m": round(float(np.hypot(*self.solution.state[:2])), 1),
            "consistent": self.is_consistent,
            "lights": len(self.lights),
            **self.extra_fields,
        }

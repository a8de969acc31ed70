"""Pair tracks with charted aids that they do not match: an aid that shows wrongly, is off station or burns steadily."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from buoylight.chart.geo import wrapped
from buoylight.chart.lights import ChartedLight, could_be, fits_colour, is_steady
from buoylight.chart.matching import GATE_CHI2
from buoylight.chart.prediction import PredictedAid, compute_true_bearing_deg, fit_horizon
from buoylight.chart.resection import CLUTTER_SPACING_DEG, Solution, compute_match_gain
from buoylight.chart.snapshot import TrackSnapshot
from buoylight.chart.view import View

_OFF_STATION_STD_M = 150.0
_MAX_OFF_STATION_M = 500.0
_MAX_RESIDUAL_DEG = 45.0
_DIFFERENCE_LOG_ODDS = -1.0  # for each of rhythm and colour in which a light differs from the chart
_UNDECIDED_LOG_ODDS = -1.5
_MIN_STUCK_ODDS = 1.0  # that a steady light is the aid and not a shore light; the alternative is that the aid is dark
_MIN_CONFIRMATION_ODDS = 3.0  # the same for a charted fixed light
_HORIZON_BAND_DEG = 3.0  # an aid appears at most so far above or below the line through the named ones
_MIN_BUOY_HEIGHT_STD_DEG = 0.3
_MIN_BEACON_HEIGHT_STD_DEG = 1.0

Pair = tuple[int, int]  # the indices of a track and of an aid


class Association(NamedTuple):
    """A track that is `aid`. `offset_m` is how far right of its charted position it lies, across the line of sight."""

    aid: PredictedAid
    offset_m: float
    offset_std_m: float


def has_never_flashed(track: TrackSnapshot) -> bool:
    return track.state == "steady" and track.reading.character is None


class Associator:
    """Collects `associations` by track key. A track or a light in `used_keys` or `used_lights` takes no more."""

    def __init__(self, view: View, aids: Sequence[PredictedAid], pose: Solution) -> None:
        self.view = view
        self.aids = aids
        self.tracks = [line.track for line in view.sight_lines]
        self.associations: dict[int, Association] = {}
        self.used_keys: set[int] = set()
        self.used_lights: set[ChartedLight] = set()
        bearings_deg = np.array([compute_true_bearing_deg(view, pose, line.angle_deg) for line in view.sight_lines])
        self._stds_deg = np.array([line.std_deg for line in view.sight_lines])
        self._residuals_deg = wrapped(bearings_deg[:, None] - np.array([aid.bearing_deg for aid in aids]))
        self._variances = self._stds_deg[:, None] ** 2 + np.array([aid.std_deg for aid in aids]) ** 2
        self._is_in_gate = self._residuals_deg**2 < GATE_CHI2 * self._variances

    def associate(self, track_index: int, aid_index: int) -> None:
        aid = self.aids[aid_index]
        key = self.tracks[track_index].key
        offset_m = aid.distance_m * math.sin(math.radians(self._residuals_deg[track_index, aid_index]))
        std_m = aid.distance_m * math.radians(math.hypot(aid.pose_std_deg, self._stds_deg[track_index]))
        self.associations[key] = Association(aid, offset_m, std_m)
        self.used_keys.add(key)
        self.used_lights.add(aid.light)

    def _is_free(self, track_index: int, aid_index: int) -> bool:
        aid = self.aids[aid_index]
        is_used = self.tracks[track_index].key in self.used_keys or aid.light in self.used_lights
        return aid.is_in_range and not is_used

    def _list_free_pairs(self, is_near: np.ndarray, is_track_selected: Sequence[bool]) -> Iterator[Pair]:
        for track_index, aid_index in np.argwhere(is_near).tolist():
            if is_track_selected[track_index] and self._is_free(track_index, aid_index):
                yield track_index, aid_index

    def _associate_greedily(self, log_odds: dict[Pair, float]) -> None:
        for pair in sorted(log_odds, key=log_odds.__getitem__, reverse=True):
            if log_odds[pair] > 0 and self._is_free(*pair):
                self.associate(*pair)

    def _compute_gain(self, pair: Pair, extra_std_deg: float = 0) -> float:
        return float(compute_match_gain(self._residuals_deg[pair], self._variances[pair] + extra_std_deg**2))

    def _has_charted_colour(self, pair: Pair) -> bool:
        colour = self.tracks[pair[0]].colour
        return colour is not None and fits_colour([colour], self.aids[pair[1]].character)

    def _score_flashing(self, pair: Pair) -> float:
        track = self.tracks[pair[0]]
        seen = track.reading.character
        aid = self.aids[pair[1]]
        if seen and could_be(seen, aid.character):
            return self._compute_gain(pair, math.degrees(_OFF_STATION_STD_M / aid.distance_m))
        if not self._is_in_gate[pair]:
            return -math.inf
        if seen is None:
            is_possible = not is_steady(aid.character) and (track.colour is None or self._has_charted_colour(pair))
            return self._compute_gain(pair) + _UNDECIDED_LOG_ODDS if is_possible else -math.inf
        similarities = [seen.rhythm == aid.character.rhythm, fits_colour(seen.colours, aid.character)]
        return self._compute_gain(pair) + _DIFFERENCE_LOG_ODDS * similarities.count(False)

    def associate_flashing(self) -> None:
        """The charted character in another position; or in the charted position, another character or no verdict."""
        residuals_deg = np.abs(self._residuals_deg)
        offsets_m = np.radians(residuals_deg) * np.array([aid.distance_m for aid in self.aids])
        is_near = (offsets_m < _MAX_OFF_STATION_M) & (residuals_deg < _MAX_RESIDUAL_DEG)
        pairs = self._list_free_pairs(is_near, [not has_never_flashed(track) for track in self.tracks])
        self._associate_greedily({pair: self._score_flashing(pair) for pair in pairs})

    def _measure_heights(self) -> tuple[np.ndarray, float]:
        """Return each track's angle below the line through the named lights, and their own scatter about it."""
        is_named = np.array([track.key in self.associations for track in self.tracks], bool)
        if not is_named.any():
            return np.zeros(len(self.tracks)), math.inf
        horizon = fit_horizon([track for track in self.tracks if track.key in self.associations])
        heights_deg = np.array([track.y - horizon(track.x) for track in self.tracks]) * self.view.pixel_deg
        return heights_deg, float(np.sqrt(np.mean(heights_deg[is_named] ** 2)))

    def associate_steady(self) -> None:
        """A steady light is an aid only if a shore light of its colour is unlikely to stand there by chance."""
        heights_deg, scatter_deg = self._measure_heights()
        is_selected = [
            has_never_flashed(track) and abs(height_deg) < _HORIZON_BAND_DEG
            for track, height_deg in zip(self.tracks, heights_deg, strict=True)
        ]
        colours = [track.colour for track, selected in zip(self.tracks, is_selected, strict=True) if selected]
        log_odds = {}
        for pair in filter(self._has_charted_colour, self._list_free_pairs(self._is_in_gate, is_selected)):
            aid = self.aids[pair[1]]
            other_count = colours.count(self.tracks[pair[0]].colour) - 0.5  # Jeffreys' estimate from the others
            spacing_deg = np.ptp(self.view.edges_deg) / other_count
            odds = math.exp(self._compute_gain(pair)) * spacing_deg / CLUTTER_SPACING_DEG
            if math.isfinite(scatter_deg):
                min_std_deg = _MIN_BUOY_HEIGHT_STD_DEG if aid.light.floating else _MIN_BEACON_HEIGHT_STD_DEG
                std_deg = math.hypot(scatter_deg, min_std_deg)
                density = 1 / (math.pi * std_deg * (1 + (heights_deg[pair[0]] / std_deg) ** 2))  # Cauchy's
                odds *= 2 * _HORIZON_BAND_DEG * density
            log_odds[pair] = math.log(odds / (_MIN_CONFIRMATION_ODDS if is_steady(aid.character) else _MIN_STUCK_ODDS))
        self._associate_greedily(log_odds)

"""Which detection belongs to which track.

A detection at z with colour c, strength s and modulation m has, under a track, the log-likelihood

    log(p t(z; prediction) + (1 - p) t(z; aperture)) + log L(c) + log L(s) + log L(m),

where p is its `passing_probability`, and each L is a likelihood ratio against an unrelated light. t is a Student
density, whose tails cover a buoy that changes course in an eclipse. The alternative for every detection is a new track,
whose density is `birth_density_per_px2` plus that of the recent new tracks nearby that look alike. So among clutter
that resembles its light, a track accepts only a close match.
"""

import math

import numpy as np

from buoylight.compilation import compile_inner, compile_kernel
from buoylight.tracking.config import TrackerConfig

_DEGREES_OF_FREEDOM = 4
_MAX_APPEARANCE_RATIO = 20.0
_CLUTTER_VARIANCE = 4.0  # of the appearance of clutter, relative to that of one light
_CLUTTER_WEIGHT = 2.0  # of a birth that looks exactly alike
_CLUTTER_RADIUS_PX = 24
_MAX_PRIOR_HIT_COUNT = 8
_MIN_MODE_PROBABILITY = 0.03  # that a light is passing, or moored, whatever it has done so far


@compile_inner
def _compute_student_kernel(squared_error: float, variance: float) -> float:
    """The two-dimensional Student density, scaled to 1 at its peak."""
    root = 1 / (1 + squared_error / (variance * _DEGREES_OF_FREEDOM))
    return root * root * root


@compile_inner
def _compute_density(offset_x: float, offset_y: float, variance: float) -> float:
    return _compute_student_kernel(offset_x * offset_x + offset_y * offset_y, variance) / (2 * math.pi * variance)


@compile_kernel
def compute_position_densities(track: np.void, x: float, y: float, measurement_std_px: float) -> tuple[float, float]:
    """The density of a detection at (`x`, `y`) if the light of `track` is passing, and if it is moored."""
    variance = measurement_std_px * measurement_std_px + track["radius_px"] * track["radius_px"] / 4
    passing = _compute_density(x - track["x"], y - track["y"], variance + track["position_variance"])
    moored = _compute_density(x - track["aperture_x"], y - track["aperture_y"], variance + track["aperture_variance"])
    return passing, moored


@compile_inner
def _compare_appearance(detection: np.void, other: np.void, variance: float, config: TrackerConfig) -> float:
    """L(c) L(s) L(m), scaled to 1 at its peak. `other` is a track or a detection, and `variance` widens all three."""
    colour_error = 0.0
    for channel in range(3):
        difference = (detection["colour"][channel] - other["colour"][channel]) / config.colour_std
        colour_error += difference * difference
    strength_error = math.log(detection["strength"] / other["strength"]) / config.log_strength_std
    modulation_error = (detection["modulation"] - other["modulation"]) / config.modulation_std
    similarity = _compute_student_kernel(colour_error, variance)
    similarity *= _compute_student_kernel(strength_error * strength_error, variance)
    return similarity * _compute_student_kernel(modulation_error * modulation_error, variance)


@compile_kernel
def compute_priorities(
    tracks: np.ndarray, detections: np.ndarray, births: np.ndarray, config: TrackerConfig
) -> np.ndarray:
    """Return (tracks, detections): 0 where a new track is likelier, and else the likelihood ratio against it.

    That ratio is multiplied by a prior that favours tracks of more hits. `births` are the recent detections
    that belonged to no track.
    """
    priorities = np.empty((len(tracks), len(detections)))
    for column in range(len(detections)):
        detection = detections[column]
        x = detection["x"]
        y = detection["y"]
        birth_count = -_CLUTTER_WEIGHT  # one may have been this very light
        for index in range(len(births)):
            birth = births[index]
            if abs(birth["x"] - x) < _CLUTTER_RADIUS_PX and abs(birth["y"] - y) < _CLUTTER_RADIUS_PX:
                birth_count += _CLUTTER_WEIGHT * _compare_appearance(detection, birth, _CLUTTER_VARIANCE, config)
        birth_density = config.birth_density_per_px2 + max(birth_count, 0.0) / (2 * _CLUTTER_RADIUS_PX) ** 2
        for row in range(len(tracks)):
            track = tracks[row]
            passing, moored = compute_position_densities(track, x, y, config.measurement_std_px)
            weight = min(max(track["passing_probability"], _MIN_MODE_PROBABILITY), 1 - _MIN_MODE_PROBABILITY)
            ratio = (moored + weight * (passing - moored)) / birth_density
            ratio *= _MAX_APPEARANCE_RATIO * _compare_appearance(detection, track, 1.0, config)
            hit_count = min(track["hit_count"], _MAX_PRIOR_HIT_COUNT)
            priorities[row, column] = ratio * hit_count * hit_count if ratio > 1 else 0.0
    return priorities


def associate_detections(
    tracks: np.ndarray, detections: np.ndarray, births: np.ndarray, config: TrackerConfig
) -> dict[int, int]:
    """Assign pairs greedily. Returns the index of a track for the index of each detection that has one."""
    priorities = compute_priorities(tracks, detections, births, config)
    rows, columns = priorities.nonzero()
    candidates = zip(priorities[rows, columns].tolist(), rows.tolist(), columns.tolist(), strict=True)
    pairs: dict[int, int] = {}
    assigned_rows = set()
    for _, row, column in sorted(candidates, reverse=True):
        if column not in pairs and row not in assigned_rows:
            pairs[column] = row
            assigned_rows.add(row)
    return pairs

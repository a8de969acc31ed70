"""Tests for tracks that have a rhythm and are no light: overlays, lights behind a mast, reflections and looms."""

from typing import NamedTuple

import numpy as np

_AXES = np.array([[1, 0], [0, 1], [0.7, 0.7], [0.7, -0.7]])  # normals of the occluding edges that are tried


class ArtefactConfig(NamedTuple):
    """Lengths are in pixels of the reduced frame."""

    min_camera_motion_px: float = 1.0  # the standard deviation below which position is no evidence
    max_lost_fraction: float = 0.2  # of the frames; with more, the camera's path is no evidence either
    max_fixed_motion_ratio: float = 0.35  # of an overlay's motion to the scene's
    min_occluded_fraction: float = 0.7  # simulated lamps among masts reach 0.6
    min_synchrony: float = 0.7  # the fraction of a secondary source's transitions that its lamp shares
    synchrony_tolerance_s: float = 0.2
    max_secondary_ratio: float = 0.6  # of a secondary source's contrast to its lamp's
    halo_radii: float = 6.0  # the reach of a lamp's halo and loom, in its radii
    reflection_slope: float = 0.3  # the half width of a reflection for each pixel below its lamp
    max_dimming_modulation: float = 0.9  # a light that loses more of its brightness goes dark
    min_dimming_count: int = 2  # of distant sources that dim together with a light, for that to be the scene's doing
    min_dimming_distance_px: float = 60.0
    min_recurring_count: int = 6  # of the sources that repeat with a light's period, for that to be the scene's
    min_recurring_fraction: float = 0.15  # of all sources that changed for longer than that period
    min_recurrence: float = 0.6  # the fraction of such a source's transitions that recur
    recurrence_tolerance_s: float = 0.06


def _measure_spread(xy: np.ndarray) -> float:
    return float(np.median(np.linalg.norm(xy - np.median(xy, 0), axis=1)))


def is_fixed_in_frame(lit_xy: np.ndarray, scene_xy: np.ndarray, config: ArtefactConfig) -> bool:
    """Whether a source stayed at its frame position `lit_xy`, while the scene behind it moved by `scene_xy`."""
    if not len(lit_xy):
        return False
    scene_spread = _measure_spread(scene_xy)
    has_moved = scene_spread > config.min_camera_motion_px
    return has_moved and _measure_spread(lit_xy) < config.max_fixed_motion_ratio * scene_spread


def is_occluded_in_turn(is_lit: np.ndarray, scene_xy: np.ndarray, config: ArtefactConfig) -> bool:
    """Whether the camera's position `scene_xy` explains `is_lit`, as when a steady light swings behind a mast.

    The samples are sorted along an axis. The rarer state is explained if one interval of that axis holds nearly all
    of its samples and few others, which is a maximum subarray of +1 and -1.
    """
    is_rarer = is_lit if is_lit.mean() < 0.5 else ~is_lit
    for positions in _AXES @ scene_xy.T:
        if positions.std() > config.min_camera_motion_px:
            sums = np.cumsum(np.r_[0, np.where(is_rarer[np.argsort(positions)], 1, -1)])
            if (sums - np.minimum.accumulate(sums)).max() > config.min_occluded_fraction * is_rarer.sum():
                return True
    return False


def is_within_reach(offset_xy: np.ndarray, lamp_radius_px: float, config: ArtefactConfig) -> bool:
    """Whether a point at `offset_xy` from a lamp lies in its halo, or on the water below it."""
    x, y = offset_xy
    halo_px = config.halo_radii * lamp_radius_px
    return bool(y > -halo_px and abs(x) < halo_px + config.reflection_slope * max(y, 0))

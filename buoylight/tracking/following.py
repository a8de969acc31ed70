"""Keep each track's aperture on its light from frame to frame.

A track remembers a patch of the scene without its light. The *excess* of a frame over that background is projected on
the light's hue. Where it peaks near the aperture, the light is lit and the aperture moves to its centroid; otherwise
the background adapts. This finds flashes that are too brief or too faint to be detected anew, and it keeps a faint
light apart from a brighter steady neighbour, which is part of the background.

While the light is dark, the aperture moves with whatever structure the background has. That corrects for parallax,
and follows a lamp that keeps a fixed light between its flashes.
"""

import math

import numpy as np

from buoylight.compilation import compile_inner, compile_kernel
from buoylight.tracking.config import FollowingConfig
from buoylight.tracking.images import (
    MAX_PATCH_RADIUS_PX,
    PATCH_CENTRE,
    PATCH_PX,
    PATCH_SHAPE,
    get_pitch,
    sample_patch,
    transform_point,
)

_OFF_HUE_NOISE_LEVEL = 4.0
_TEXTURE_MARGIN_PX = 3
_MAX_TEXTURE_GROWTH = 2.0
_MAX_ERROR_PX2 = 0.7  # a mismatch as large as that of this squared shift is a change, not a shift
_EDGE_DAMPING = 0.05
_CENTROID_FRACTION = 0.5  # of the peak; only the excess above it counts in the centroid
_MAX_ANCHOR_OFFSET_PX = 1.5  # in the patch; the background is moved when the aperture is farther from its centre


def reset_background(track: np.void, image: np.ndarray, to_image: np.ndarray) -> None:
    """Take the background of `track` from the reduced frame `image`. `to_image` maps the tracker's frame to that."""
    track["texture"] = 0.0
    track["anchor_x"] = track["aperture_x"]
    track["anchor_y"] = track["aperture_y"]
    track["pitch_px"] = pitch_px = get_pitch(track["radius_px"])
    x, y = transform_point(to_image, track["anchor_x"], track["anchor_y"])
    sample_patch(image, x, y, pitch_px, track["background"])


@compile_inner
def _measure_excess(
    track: np.void, image: np.ndarray, patch: np.ndarray, config: FollowingConfig, excess: np.ndarray
) -> float:
    """Fill `excess` within the search radius of the aperture, and with 0 elsewhere. Returns its peak."""
    background = track["background"]
    hue = track["hue"]
    hue_energy = hue[0] * hue[0] + hue[1] * hue[1] + hue[2] * hue[2]
    radius_px = min(track["radius_px"] / track["pitch_px"], MAX_PATCH_RADIUS_PX) + config.search_radius_px
    centre_x = PATCH_CENTRE + (track["aperture_x"] - track["anchor_x"]) / track["pitch_px"]
    centre_y = PATCH_CENTRE + (track["aperture_y"] - track["anchor_y"]) / track["pitch_px"]
    peak = 0.0
    for row in range(1, PATCH_PX - 1):
        for column in range(1, PATCH_PX - 1):
            excess[row, column] = 0.0
            if (column - centre_x) * (column - centre_x) + (row - centre_y) * (row - centre_y) > radius_px * radius_px:
                continue
            x = track["anchor_x"] + (column - PATCH_CENTRE) * track["pitch_px"]
            y = track["anchor_y"] + (row - PATCH_CENTRE) * track["pitch_px"]
            if min(x, y, image.shape[1] - 1 - x, image.shape[0] - 1 - y) < 0:
                continue
            along = energy = above = below = before = after = 0.0
            for channel in range(3):
                level = background[row, column, channel]
                difference = patch[row, column, channel] - level
                along += hue[channel] * difference
                energy += difference * difference
                above += hue[channel] * (background[row - 1, column, channel] - level)
                below += hue[channel] * (background[row + 1, column, channel] - level)
                before += hue[channel] * (background[row, column - 1, channel] - level)
                after += hue[channel] * (background[row, column + 1, channel] - level)
            if along > 0:
                off_hue = math.sqrt(max(energy / hue_energy - along * along / (hue_energy * hue_energy), 0.0))
                penalty = 2 * max(off_hue - config.max_off_hue_ratio * along / hue_energy - _OFF_HUE_NOISE_LEVEL, 0.0)
                along -= config.misalignment_px * max(above, below, before, after, 0.0)
                excess[row, column] = along / hue_energy - penalty
                peak = max(peak, excess[row, column])
    return peak


@compile_inner
def _register_background(track: np.void, patch: np.ndarray, config: FollowingConfig) -> tuple[float, float]:
    """Return the shift of `patch` against the background, by one damped Lucas-Kanade step.

    It is zero if the structure has changed, or is new since the last flash, as when a vessel passes.
    """
    background = track["background"]
    energy_xx = energy_xy = energy_yy = error_x = error_y = error_energy = 0.0
    for row in range(_TEXTURE_MARGIN_PX, PATCH_PX - _TEXTURE_MARGIN_PX + 1):
        for column in range(_TEXTURE_MARGIN_PX, PATCH_PX - _TEXTURE_MARGIN_PX + 1):
            for channel in range(3):
                gradient_x = (background[row, column + 1, channel] - background[row, column - 1, channel]) / 2
                gradient_y = (background[row + 1, column, channel] - background[row - 1, column, channel]) / 2
                error = background[row, column, channel] - patch[row, column, channel]
                energy_xx += gradient_x * gradient_x
                energy_xy += gradient_x * gradient_y
                energy_yy += gradient_y * gradient_y
                error_x += error * gradient_x
                error_y += error * gradient_y
                error_energy += error * error
    texture = energy_xx + energy_yy
    if track["is_lit"] or not track["texture"]:
        track["texture"] = texture
    if track["is_lit"] or texture > _MAX_TEXTURE_GROWTH * track["texture"] or error_energy > _MAX_ERROR_PX2 * texture:
        return 0.0, 0.0
    damping = config.min_texture_ratio * track["strength"]
    energy_xx += damping * damping + texture * _EDGE_DAMPING
    energy_yy += damping * damping + texture * _EDGE_DAMPING
    scale = 1 / (energy_xx * energy_yy - energy_xy * energy_xy)
    return scale * (energy_yy * error_x - energy_xy * error_y), scale * (energy_xx * error_y - energy_xy * error_x)


@compile_inner
def _move_background(track: np.void, image: np.ndarray, right: int, down: int, patch: np.ndarray) -> None:
    """Move the anchor by whole pixels of the patch. What comes into the patch is taken from `image`."""
    background = track["background"]
    track["anchor_x"] += right * track["pitch_px"]
    track["anchor_y"] += down * track["pitch_px"]
    sample_patch(image, track["anchor_x"], track["anchor_y"], track["pitch_px"], patch)
    for row in range(max(-down, 0), min(PATCH_PX - down, PATCH_PX)):
        for column in range(max(-right, 0), min(PATCH_PX - right, PATCH_PX)):
            for channel in range(3):
                patch[row, column, channel] = background[row + down, column + right, channel]
    _blend_background(track, patch, 0.0, 1.0)


@compile_inner
def _blend_background(track: np.void, patch: np.ndarray, old_weight: float, new_weight: float) -> None:
    background = track["background"]
    for row in range(PATCH_PX):
        for column in range(PATCH_PX):
            for channel in range(3):
                old_level = background[row, column, channel]
                background[row, column, channel] = (
                    np.float32(old_weight) * old_level + np.float32(new_weight) * patch[row, column, channel]
                )


@compile_kernel
def follow_lights(
    tracks: np.ndarray, image: np.ndarray, step_s: float, level_gain: float, config: FollowingConfig
) -> None:
    """Set `is_lit` and the aperture of each track from the reduced frame `image`.

    `step_s` is the time since the previous frame, and `level_gain` the ratio of this frame's exposure to that one's.
    """
    patch = np.empty(PATCH_SHAPE, np.float32)
    excess = np.empty((PATCH_PX, PATCH_PX))
    for index in range(len(tracks)):
        track = tracks[index]
        if not track["is_in_view"]:
            track["is_lit"] = False
            continue
        pitch_px = track["pitch_px"]
        sample_patch(image, track["anchor_x"], track["anchor_y"], pitch_px, patch)
        peak = _measure_excess(track, image, patch, config, excess)
        min_fraction = config.off_fraction if track["is_lit"] else config.on_fraction
        track["is_lit"] = min_fraction < peak / track["strength"] < config.max_fraction
        shift_x, shift_y = _register_background(track, patch, config)
        drift_x = 0.0 if track["is_lit"] else track["drift_x"] + shift_x * pitch_px
        drift_y = 0.0 if track["is_lit"] else track["drift_y"] + shift_y * pitch_px
        if drift_x * drift_x + drift_y * drift_y < config.max_drift_px * config.max_drift_px:
            track["drift_x"] = drift_x
            track["drift_y"] = drift_y
            track["anchor_x"] += shift_x * pitch_px
            track["anchor_y"] += shift_y * pitch_px
            track["aperture_x"] += shift_x * pitch_px
            track["aperture_y"] += shift_y * pitch_px
        rate = 0.0 if track["is_lit"] else min(step_s / config.background_time_constant_s, 1.0)
        _blend_background(track, patch, (1 - rate) * level_gain, rate)
        if not track["is_lit"]:
            continue
        mass = offset_x = offset_y = 0.0
        for row in range(1, PATCH_PX - 1):
            for column in range(1, PATCH_PX - 1):
                weight = max(excess[row, column] - _CENTROID_FRACTION * peak, 0.0)
                mass += weight
                offset_x += weight * (column - PATCH_CENTRE)
                offset_y += weight * (row - PATCH_CENTRE)
        offset_x /= mass
        offset_y /= mass
        track["aperture_x"] = track["anchor_x"] + offset_x * pitch_px
        track["aperture_y"] = track["anchor_y"] + offset_y * pitch_px
        if max(abs(offset_x), abs(offset_y)) > _MAX_ANCHOR_OFFSET_PX:
            _move_background(track, image, int(offset_x), int(offset_y), patch)

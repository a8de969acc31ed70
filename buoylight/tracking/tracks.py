"""The state of a track, and its Kalman filter.

The filter has a constant velocity, which is relative to the scene. Both axes share one 2 x 2 covariance,
[[position_variance, covariance], [covariance, velocity_variance]]. A light that is dark cannot be measured, so a track
also keeps its *aperture*: where the light was last seen, fixed in the scene. A moored light returns at its aperture,
and a passing one at the filter's prediction. `passing_probability` tells which this light has tended to do.
"""

import math

import numpy as np

from buoylight.compilation import compile_kernel
from buoylight.tracking.images import PATCH_SHAPE, transform_point

TRACK_DTYPE = np.dtype(
    [
        ("id", int),
        ("x", float),
        ("y", float),
        ("velocity_x", float),
        ("velocity_y", float),
        ("position_variance", float),
        ("covariance", float),
        ("velocity_variance", float),
        ("aperture_x", float),
        ("aperture_y", float),
        ("aperture_variance", float),  # of the position of a moored light
        ("passing_probability", float),  # the probability that it returns at the prediction, and not at the aperture
        ("radius_px", float),  # this and the next four are running means over its detections
        ("strength", float),
        ("modulation", float),
        ("colour", float, 3),  # the absolute change, as a unit vector
        ("score", float),  # the log ratio of strength to detection threshold
        ("hit_count", int),
        ("seen_s", float),  # when it was last detected or lit
        ("hue", float, 3),  # lit minus dark at its latest detection, scaled so that the largest channel is 1
        ("anchor_x", float),  # the centre of `background`, fixed in the scene
        ("anchor_y", float),
        ("pitch_px", int),  # between the pixels of `background`
        ("background", np.float32, PATCH_SHAPE),  # what the scene looks like while the light is dark
        ("texture", float),  # the gradient energy of `background` when the light was last lit
        ("drift_x", float),  # by which `background` has moved against the scene since then
        ("drift_y", float),
        ("is_lit", bool),
        ("is_in_view", bool),
        ("is_retained", bool),  # whether it is exempt from pruning
    ],
    align=True,
)
_OUTSIDE_STDS = 2.0  # by which a prediction must lie outside the frame for the light to be out of view


@compile_kernel
def predict_tracks(
    tracks: np.ndarray,
    homography: np.ndarray,
    step_s: float,
    diffusion_px2_s: float,
    parallax_px_s: float,
    width: int,
    height: int,
    velocity_diffusion_px2_s3: float,
    border_px: float,
) -> None:
    """Move `tracks` on by `step_s`, into a frame of `width` and `height` that `homography` maps the previous one to."""
    for index in range(len(tracks)):
        track = tracks[index]
        x, y = transform_point(homography, track["x"], track["y"])
        track["x"] = x = x + step_s * track["velocity_x"]
        track["y"] = y = y + step_s * track["velocity_y"]
        track["anchor_x"], track["anchor_y"] = transform_point(homography, track["anchor_x"], track["anchor_y"])
        aperture_x, aperture_y = transform_point(homography, track["aperture_x"], track["aperture_y"])
        track["aperture_x"] = aperture_x
        track["aperture_y"] = aperture_y
        if not track["is_lit"]:
            track["velocity_variance"] = max(track["velocity_variance"], parallax_px_s * parallax_px_s)
        growth = 2 * track["covariance"] + step_s * track["velocity_variance"] + diffusion_px2_s
        track["position_variance"] += step_s * growth
        track["covariance"] += step_s * track["velocity_variance"]
        track["velocity_variance"] += step_s * velocity_diffusion_px2_s3
        track["aperture_variance"] += step_s * diffusion_px2_s
        margin_px = _OUTSIDE_STDS * math.sqrt(track["position_variance"])
        has_left = track["passing_probability"] >= 0.5 and min(x, y, width - 1 - x, height - 1 - y) < -margin_px
        inside_px = min(aperture_x, aperture_y, width - 1 - aperture_x, height - 1 - aperture_y)
        is_inside = inside_px >= (-0.5 if track["is_lit"] else border_px)
        track["is_in_view"] = is_inside and not has_left


@compile_kernel
def correct_tracks(tracks: np.ndarray, time_s: float, measurement_std_px: float, timeout_s: float) -> None:
    """The Kalman update of each lit track with the position of its aperture."""
    measurement_variance = measurement_std_px * measurement_std_px
    for index in range(len(tracks)):
        track = tracks[index]
        if not track["is_lit"]:
            if time_s - track["seen_s"] > timeout_s:  # a lamp that has failed stays where it was
                track["velocity_x"] = track["velocity_y"] = 0.0
            continue
        innovation_x = track["aperture_x"] - track["x"]
        innovation_y = track["aperture_y"] - track["y"]
        innovation_variance = track["position_variance"] + measurement_variance
        position_gain = track["position_variance"] / innovation_variance
        velocity_gain = track["covariance"] / innovation_variance
        track["x"] += position_gain * innovation_x
        track["y"] += position_gain * innovation_y
        track["velocity_x"] += velocity_gain * innovation_x
        track["velocity_y"] += velocity_gain * innovation_y
        track["velocity_variance"] -= velocity_gain * track["covariance"]
        track["covariance"] *= 1 - position_gain
        track["position_variance"] *= 1 - position_gain
        track["aperture_variance"] = measurement_variance
        track["seen_s"] = time_s

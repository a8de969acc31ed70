"""Fit the homography between a keyframe and a later frame to the matched landmarks.

With (x, y) and (x', y') measured from the frame's centre in units of half its width, the model is linear in

    x' - x = tx + (zoom + stretch) x + (shear - roll) y - (px x + py y) x'
    y' - y = ty + (shear + roll) x + (zoom - stretch) y - (px x + py y) y'.

It is solved by iteratively reweighted least squares, with each landmark's information and a Geman-McClure weight.
Gaussian priors hold all but the translation near 0. So one landmark gives a translation, landmarks on the horizon give
roll and zoom too, and only a full view gives the rest.
"""

import math

import numpy as np

from buoylight.compilation import compile_inner, compile_kernel
from buoylight.tracking.config import MotionConfig
from buoylight.tracking.images import transform_point

_PARAMETER_COUNT = 8  # tx, ty, zoom, roll, stretch, shear, px, py
_ITERATION_COUNT = 3
_FIRST_SCALE_FACTOR = 3.0  # the robust loss narrows from this multiple of its scale to 1
_TRANSLATION_PRECISION = 0.02  # in landmarks; it holds a direction that no landmark measures


@compile_inner
def _compute_robust_weight(landmark: np.void, error_x: float, error_y: float, scale_px: float) -> float:
    squared_error = landmark["information_xx"] * error_x * error_x + landmark["information_yy"] * error_y * error_y
    squared_error += 2 * landmark["information_xy"] * error_x * error_y
    root = 1 / (1 + squared_error / (scale_px * scale_px))
    return root * root


@compile_inner
def _solve_in_place(system: np.ndarray) -> None:
    """Gauss-Jordan elimination of a positive definite matrix, whose extra last column becomes the solution."""
    for pivot in range(_PARAMETER_COUNT):
        for row in range(_PARAMETER_COUNT):
            factor = system[row, pivot] / system[pivot, pivot] if row != pivot else 1 - 1 / system[pivot, pivot]
            for column in range(pivot, _PARAMETER_COUNT + 1):
                system[row, column] -= factor * system[pivot, column]


@compile_kernel
def fit_homography(
    landmarks: np.ndarray, homography: np.ndarray, width: int, height: int, config: MotionConfig
) -> tuple[float, float]:
    """Replace the expected `homography` by the fitted one, and set each landmark's `weight` and `residual_px`.

    Returns the *support*, which is the weighted number of landmarks: its mean over both axes, and its least value along
    any direction.
    """
    count = len(landmarks)
    centre_x = width / 2
    centre_y = height / 2
    errors = np.empty((count, 2))
    for index in range(count):
        landmark = landmarks[index]
        x, y = transform_point(homography, float(landmark["key_x"]), float(landmark["key_y"]))
        errors[index, 0] = landmark["x"] - x
        errors[index, 1] = landmark["y"] - y

    # The fit starts from the one landmark's error that most others share.
    best_votes = offset_x = offset_y = 0.0
    for candidate in range(count):
        votes = 0.0
        for index in range(count if landmarks[candidate]["information_xx"] else 0):
            landmark = landmarks[index]
            error_x = errors[index, 0] - errors[candidate, 0]
            error_y = errors[index, 1] - errors[candidate, 1]
            weight = _compute_robust_weight(landmark, error_x, error_y, 2 * config.residual_scale_px)
            votes += weight * landmark["reliability"] * (landmark["information_xx"] + landmark["information_yy"])
        if votes > best_votes:
            best_votes = votes
            offset_x = errors[candidate, 0]
            offset_y = errors[candidate, 1]

    expected_x, expected_y = transform_point(homography, centre_x, centre_y)
    system = np.empty((_PARAMETER_COUNT, _PARAMETER_COUNT + 1))
    design = np.empty((2, _PARAMETER_COUNT + 1))  # of one landmark; the last column is its displacement
    support_xx = support_xy = support_yy = 0.0
    for iteration in range(_ITERATION_COUNT):
        for row in range(_PARAMETER_COUNT):
            for column in range(_PARAMETER_COUNT + 1):
                system[row, column] = 0.0
            ratio = config.residual_scale_px / (centre_x * (config.rotation_std if row < 4 else config.distortion_std))
            system[row, row] = ratio * ratio / 4 if row >= 2 else _TRANSLATION_PRECISION
        system[0, _PARAMETER_COUNT] = _TRANSLATION_PRECISION * (expected_x - centre_x)
        system[1, _PARAMETER_COUNT] = _TRANSLATION_PRECISION * (expected_y - centre_y)
        scale_px = config.residual_scale_px * (_FIRST_SCALE_FACTOR - iteration)
        support_xx = support_xy = support_yy = 0.0
        for index in range(count):
            landmark = landmarks[index]
            weight = _compute_robust_weight(
                landmark, errors[index, 0] - offset_x, errors[index, 1] - offset_y, scale_px
            )
            landmark["weight"] = weight if landmark["information_xx"] else 0.0
            support_xx += weight * landmark["information_xx"]
            support_xy += weight * landmark["information_xy"]
            support_yy += weight * landmark["information_yy"]
            weight *= landmark["reliability"]
            x = landmark["key_x"] / centre_x - 1
            y = (landmark["key_y"] - centre_y) / centre_x
            new_x = landmark["x"] / centre_x - 1
            new_y = (landmark["y"] - centre_y) / centre_x
            design_x = (1.0, 0.0, x, -y, x, y, -x * new_x, -y * new_x, centre_x * (new_x - x))
            design_y = (0.0, 1.0, y, x, -y, x, -x * new_y, -y * new_y, centre_x * (new_y - y))
            for column in range(_PARAMETER_COUNT + 1):
                design[0, column] = design_x[column]
                design[1, column] = design_y[column]
            for row in range(_PARAMETER_COUNT):
                along_x = design[0, row] * landmark["information_xx"] + design[1, row] * landmark["information_xy"]
                along_y = design[0, row] * landmark["information_xy"] + design[1, row] * landmark["information_yy"]
                for column in range(_PARAMETER_COUNT + 1):
                    system[row, column] += weight * (along_x * design[0, column] + along_y * design[1, column])
        _solve_in_place(system)
        _write_homography(system, centre_x, centre_y, homography)
        offset_x = offset_y = 0.0
        for index in range(count):
            landmark = landmarks[index]
            x, y = transform_point(homography, float(landmark["key_x"]), float(landmark["key_y"]))
            errors[index, 0] = error_x = landmark["x"] - x
            errors[index, 1] = error_y = landmark["y"] - y
            landmark["residual_px"] = math.sqrt(error_x * error_x + error_y * error_y)
    support = (support_xx + support_yy) / 2
    half_difference = (support_xx - support_yy) / 2
    return support, support - math.sqrt(half_difference * half_difference + support_xy * support_xy)


@compile_inner
def _write_homography(system: np.ndarray, centre_x: float, centre_y: float, homography: np.ndarray) -> None:
    """Convert the solved parameters, which are in pixels at the frame's edge, to a matrix that maps pixels."""
    zoom = system[2, _PARAMETER_COUNT] / centre_x
    roll = system[3, _PARAMETER_COUNT] / centre_x
    stretch = system[4, _PARAMETER_COUNT] / centre_x
    shear = system[5, _PARAMETER_COUNT] / centre_x
    perspective_x = system[6, _PARAMETER_COUNT] / (centre_x * centre_x)
    perspective_y = system[7, _PARAMETER_COUNT] / (centre_x * centre_x)
    homography[0, 0] = 1 + zoom + stretch + centre_x * perspective_x
    homography[0, 1] = shear - roll + centre_x * perspective_y
    homography[0, 2] = system[0, _PARAMETER_COUNT] + centre_x
    homography[1, 0] = shear + roll + centre_y * perspective_x
    homography[1, 1] = 1 + zoom - stretch + centre_y * perspective_y
    homography[1, 2] = system[1, _PARAMETER_COUNT] + centre_y
    homography[2, 0] = perspective_x
    homography[2, 1] = perspective_y
    homography[2, 2] = 1.0
    for row in range(3):  # so far it maps offsets from the centre
        homography[row, 2] -= homography[row, 0] * centre_x + homography[row, 1] * centre_y

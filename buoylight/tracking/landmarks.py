"""Choose landmarks in a keyframe, and find them again in a later frame.

A landmark is a window T of the keyframe. It is matched by the method of Lucas and Kanade: the window I of the later
frame is modelled as I(p) = gain * T(p - d) + offset, which is linearised in the shift d. With G the gradients of T less
their projections on T and on a constant, and H = sum(G G'), each iteration moves the window by

    d = -inv(H) sum(G I) / gain.

The covariance of the result is that of the noise, proportional to inv(H), plus a floor. A landmark's *information* is
the inverse of that covariance in units of the floor, H inv(H + damping). It is the identity for a clear corner or lamp,
has rank one on a straight edge, and is near zero on faint texture.
"""

import math

import cv2
import numpy as np

from buoylight.compilation import compile_kernel
from buoylight.tracking.config import MotionConfig
from buoylight.tracking.images import compute_squared_distances, transform_point

LANDMARK_DTYPE = np.dtype(
    [
        ("cell", int),  # the index of its grid cell
        ("key_x", int),  # in the keyframe
        ("key_y", int),
        ("reliability", float),  # the mean `weight` of its cell's earlier landmarks
        ("x", float),  # this and the rest describe its latest match
        ("y", float),
        ("information_xx", float),  # all three are 0 if it did not match
        ("information_xy", float),
        ("information_yy", float),
        ("contrast_ratio", float),
        ("mean_ratio", float),
        ("weight", float),  # in the robust fit
        ("residual_px", float),
    ]
)
GRID_SHAPE = (6, 12)  # the largest
_MIN_CELL_PX = 12
_HALF_WINDOW_PX = 5
_WINDOW_PX = 2 * _HALF_WINDOW_PX + 1
_WINDOW_AREA = _WINDOW_PX**2
_MARGIN_PX = _HALF_WINDOW_PX + 1
_MIN_SEPARATION_PX = 8
_MAX_ITERATION_COUNT = 6
_MAX_STEP_PX = 2.0
_ONE = np.uintp(1)  # an unsigned index needs no check for a negative value
_CONVERGED_PX = 0.1
_DAMPING_PER_VARIANCE = 90.0  # for noise that is correlated over 8 pixels, and a floor of 0.3 pixels


def find_landmarks(grey: np.ndarray, min_strength: float) -> np.ndarray:
    """Return the strongest corner of each grid cell that has one, as an array of `LANDMARK_DTYPE`."""
    inner_shape = np.array(grey.shape) - 2 * _MARGIN_PX
    row_count, column_count = np.minimum(inner_shape // _MIN_CELL_PX, GRID_SHAPE).tolist()
    if min(row_count, column_count) < 1:
        return np.zeros(0, LANDMARK_DTYPE)
    cell_height = inner_shape[0] // (2 * row_count)  # at half size
    cell_width = inner_shape[1] // (2 * column_count)
    half_size = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    strengths = cv2.cornerMinEigenVal(half_size, 3)[_MARGIN_PX // 2 :, _MARGIN_PX // 2 :]
    strengths = strengths[: row_count * cell_height, : column_count * cell_width]
    strengths = strengths.reshape(row_count, cell_height, column_count, cell_width).swapaxes(1, 2)
    strengths = strengths.reshape(row_count * column_count, -1)
    peaks = strengths.max(1)
    cells = np.argsort(-peaks)[: np.count_nonzero(peaks > min_strength)]
    cell_rows, cell_columns = np.divmod(cells, column_count)
    rows, columns = np.divmod(strengths.argmax(1)[cells], cell_width)
    xy = 2 * np.stack([cell_columns * cell_width + columns, cell_rows * cell_height + rows], 1) + _MARGIN_PX
    # A lamp on the border of several cells must count once, or it could outvote the rest of a sparse scene.
    is_near = compute_squared_distances(xy, xy) < _MIN_SEPARATION_PX**2
    is_first = ~np.tril(is_near, -1).any(1)
    landmarks = np.zeros(np.count_nonzero(is_first), LANDMARK_DTYPE)
    landmarks["cell"] = cells[is_first]
    landmarks["key_x"], landmarks["key_y"] = xy[is_first].T
    return landmarks


@compile_kernel
def match_landmarks(
    keyframe: np.ndarray, grey: np.ndarray, landmarks: np.ndarray, expected: np.ndarray, config: MotionConfig
) -> None:
    """Find each of `landmarks` in `grey`, starting where the homography `expected` puts it."""
    window = np.empty((4, _WINDOW_AREA))  # T, its two gradients, and I
    for index in range(len(landmarks)):
        landmark = landmarks[index]
        landmark["information_xx"] = landmark["information_xy"] = landmark["information_yy"] = 0.0
        key_mean = mean_x = mean_y = 0.0
        for window_row in range(_WINDOW_PX):
            row = np.uintp(landmark["key_y"] + window_row - _HALF_WINDOW_PX)
            for window_column in range(_WINDOW_PX):
                column = np.uintp(landmark["key_x"] + window_column - _HALF_WINDOW_PX)
                offset = np.uintp(window_row * _WINDOW_PX + window_column)
                window[0, offset] = keyframe[row, column]
                window[1, offset] = (float(keyframe[row, column + _ONE]) - keyframe[row, column - _ONE]) / 2
                window[2, offset] = (float(keyframe[row + _ONE, column]) - keyframe[row - _ONE, column]) / 2
        for pixel in range(_WINDOW_AREA):
            key_mean += window[0, pixel] / _WINDOW_AREA
            mean_x += window[1, pixel] / _WINDOW_AREA
            mean_y += window[2, pixel] / _WINDOW_AREA
        key_energy = 1.0
        along_x = along_y = 0.0
        for pixel in range(_WINDOW_AREA):
            window[0, pixel] -= key_mean
            key_energy += window[0, pixel] ** 2
            along_x += window[0, pixel] * window[1, pixel]
            along_y += window[0, pixel] * window[2, pixel]
        hessian_xx = hessian_yy = float(_WINDOW_AREA) / 4  # damps the steps along an edge
        hessian_xy = 0.0
        for pixel in range(_WINDOW_AREA):
            window[1, pixel] -= mean_x + along_x / key_energy * window[0, pixel]
            window[2, pixel] -= mean_y + along_y / key_energy * window[0, pixel]
            hessian_xx += window[1, pixel] ** 2
            hessian_xy += window[1, pixel] * window[2, pixel]
            hessian_yy += window[2, pixel] ** 2

        x, y = transform_point(expected, float(landmark["key_x"]), float(landmark["key_y"]))
        correlation = 0.0
        for _ in range(_MAX_ITERATION_COUNT):
            left = x - _HALF_WINDOW_PX
            top = y - _HALF_WINDOW_PX
            if min(left, top) < 0 or left + _WINDOW_PX >= grey.shape[1] or top + _WINDOW_PX >= grey.shape[0]:
                correlation = 0.0
                break
            across = left - int(left)
            down = top - int(top)
            total = squares = covariance = error_x = error_y = 0.0
            for window_row in range(_WINDOW_PX):
                row = np.uintp(top + window_row)
                for window_column in range(_WINDOW_PX):
                    column = np.uintp(left) + np.uintp(window_column)
                    upper = (1 - across) * grey[row, column] + across * grey[row, column + _ONE]
                    lower = (1 - across) * grey[row + _ONE, column] + across * grey[row + _ONE, column + _ONE]
                    window[3, np.uintp(window_row * _WINDOW_PX + window_column)] = upper + down * (lower - upper)
            for pixel in range(_WINDOW_AREA):
                level = window[3, pixel]
                total += level
                squares += level * level
                covariance += level * window[0, pixel]
                error_x += level * window[1, pixel]
                error_y += level * window[2, pixel]
            gain = math.sqrt((squares - total * total / _WINDOW_AREA + 1) / key_energy)
            correlation = covariance / (gain * key_energy)
            landmark["contrast_ratio"] = gain
            landmark["mean_ratio"] = (total / _WINDOW_AREA + 1) / (key_mean + 1)
            scale = 1 / (gain * (hessian_xx * hessian_yy - hessian_xy * hessian_xy))
            step_x = scale * (hessian_xy * error_y - hessian_yy * error_x)
            step_y = scale * (hessian_xy * error_x - hessian_xx * error_y)
            step_px = math.sqrt(step_x * step_x + step_y * step_y)
            fraction = _MAX_STEP_PX / max(step_px, _MAX_STEP_PX)
            x += fraction * step_x
            y += fraction * step_y
            if step_px < _CONVERGED_PX:
                break

        landmark["x"] = x
        landmark["y"] = y
        if correlation > config.min_correlation:
            variance = key_energy * (1 - correlation * correlation) / _WINDOW_AREA
            damping = _DAMPING_PER_VARIANCE * (variance + config.noise_level * config.noise_level)
            scale = damping / ((hessian_xx + damping) * (hessian_yy + damping) - hessian_xy * hessian_xy)
            landmark["information_xx"] = 1 - scale * (hessian_yy + damping)
            landmark["information_xy"] = scale * hessian_xy
            landmark["information_yy"] = 1 - scale * (hessian_xx + damping)

"""Flat pictures at different depths, which the camera sees in perspective and whose water ripples."""

import cv2
import numpy as np

from buoylight.compilation import compile_inner, compile_kernel
from buoylight.simulate.smooth_noise import SmoothNoise

_RIPPLE_PERIODS_S = (0.7, 3.0)
_RIPPLE_CELL_RAD = (0.05, 0.006)  # the width and height of one ripple
_RIPPLE_SWAY_RAD = 0.006  # at a strength of 1, as is the next
_RIPPLE_CONTRAST = 0.9
_EDGE_PX = 1.01  # keeps the four pixels of a bilinear sample inside the picture


@compile_inner
def _interpolate_channel(values: np.ndarray, corners: tuple, weights: tuple, channel: np.uint64) -> np.float32:
    upper = weights[0] * values[corners[0] + channel] + weights[1] * values[corners[1] + channel]
    return upper + weights[2] * values[corners[2] + channel] + weights[3] * values[corners[3] + channel]


@compile_kernel
def _composite_rows(
    view: np.ndarray, first_row: int, picture: np.ndarray, to_picture: np.ndarray, ripples: np.ndarray, sway_px: float
) -> None:
    """Draw the premultiplied RGBA `picture`, or an opaque RGB one, over the frame's rows from `first_row` on.

    `to_picture` is the homography from the frame. `ripples` covers the last rows of `picture`; each of its values
    shifts a pixel sideways and changes its brightness. Sampling is bilinear, and the border is replicated.
    Indices are unsigned, which spares the checks for wraparound.
    """
    height, width, channel_count = picture.shape
    waterline = height - len(ripples)
    values = picture.ravel()
    column_stride = np.uint64(channel_count)
    row_stride = np.uint64(width * channel_count)
    zero, one = np.float32(0), np.float32(1)
    max_x, max_y = np.float32(width - _EDGE_PX), np.float32(height - _EDGE_PX)
    xs = np.empty(view.shape[1], np.float32)
    ys = np.empty(view.shape[1], np.float32)
    x_step = np.float32(to_picture[0, 0])
    y_step = np.float32(to_picture[1, 0])
    depth_step = np.float32(to_picture[2, 0])
    for row in range(len(view)):
        start_x = np.float32(to_picture[0, 1] * (first_row + row) + to_picture[0, 2])
        start_y = np.float32(to_picture[1, 1] * (first_row + row) + to_picture[1, 2])
        start_depth = np.float32(to_picture[2, 1] * (first_row + row) + to_picture[2, 2])
        for column in range(len(xs)):  # a separate loop, which the compiler vectorises
            offset = np.float32(np.int32(column))
            scale = one / (depth_step * offset + start_depth)
            xs[column] = min(max((x_step * offset + start_x) * scale, zero), max_x)
            ys[column] = min(max((y_step * offset + start_y) * scale, zero), max_y)
        for column in range(len(xs)):
            x = xs[column]
            top = np.uint32(ys[column])
            gain = one
            if top >= waterline:
                ripple = ripples[np.uint32(top - waterline), np.uint32(x)]
                x = min(max(x + np.float32(sway_px) * ripple, zero), max_x)
                gain = max(one + np.float32(_RIPPLE_CONTRAST) * ripple, zero)
            across = x - np.floor(x)
            down = ys[column] - np.floor(ys[column])
            upper = top * row_stride + np.uint32(x) * column_stride
            corners = upper, upper + column_stride, upper + row_stride, upper + row_stride + column_stride
            weights = (one - across) * (one - down), across * (one - down), (one - across) * down, across * down
            red = gain * _interpolate_channel(values, corners, weights, np.uint64(0))
            green = gain * _interpolate_channel(values, corners, weights, np.uint64(1))
            blue = gain * _interpolate_channel(values, corners, weights, np.uint64(2))
            if channel_count == 4:
                transparency = one - _interpolate_channel(values, corners, weights, np.uint64(3))
                red += transparency * view[row, column, 0]
                green += transparency * view[row, column, 1]
                blue += transparency * view[row, column, 2]
            view[row, column, 0] = red
            view[row, column, 1] = green
            view[row, column, 2] = blue


class Layer:
    """A picture in linear light on a plane ahead. Its row `waterline` is at the horizon, and the rows below are water.

    An RGB `picture` fills the frame. An RGBA one is a strip with transparent first and last rows, whose two halves
    are equal, so that it can move at `speed_px_s` without end. One pixel subtends 1 / `focal_px` radians.
    """

    def __init__(
        self, picture: np.ndarray, waterline: int, focal_px: float, rng: np.random.Generator, speed_px_s: float = 0
    ) -> None:
        self.picture = picture
        self.waterline = waterline
        self._focal_px = focal_px
        self._speed_px_s = speed_px_s
        self._water_size = (picture.shape[1], len(picture) - waterline)
        column_count, row_count = np.ceil(np.divide(self._water_size, _RIPPLE_CELL_RAD) / focal_px).astype(int)
        self._ripples = SmoothNoise(rng, _RIPPLE_PERIODS_S, (row_count, column_count))

    def draw_on_view(self, view: np.ndarray, camera_matrix: np.ndarray, time_s: float, ripple_strength: float) -> None:
        height, width, channel_count = self.picture.shape
        shift_px = (self._speed_px_s * time_s + width / 4) % (width / 2) - width / 4
        to_direction = np.array([[1, 0, shift_px - width / 2], [0, 1, -self.waterline], [0, 0, self._focal_px]])
        to_frame = camera_matrix @ to_direction
        first_row, last_row = 0, len(view)
        if channel_count == 4:
            corners = np.array([[x - shift_px, y, 1] for x in (width / 4, 3 * width / 4) for y in (0, height)])
            _, y, depth = to_frame @ corners.T
            first_row, last_row = np.clip([min(y / depth), max(y / depth) + 1], 0, len(view)).astype(int).tolist()
        ripples = cv2.resize((ripple_strength * self._ripples.sample(time_s)).astype(np.float32), self._water_size)
        sway_px = _RIPPLE_SWAY_RAD * self._focal_px
        _composite_rows(view[first_row:last_row], first_row, self.picture, np.linalg.inv(to_frame), ripples, sway_px)

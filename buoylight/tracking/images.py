"""The image operations that the steps of tracking share."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from buoylight.compilation import compile_kernel

GAMMA = 2.2
IDENTITY: np.ndarray = np.eye(3)
PATCH_PX = 16
PATCH_CENTRE = PATCH_PX // 2
PATCH_SHAPE = (PATCH_PX, PATCH_PX, 3)
MAX_PATCH_RADIUS_PX = 3.6  # a larger light is sampled with a larger pitch


class ReducedFrame(NamedTuple):
    """A frame, and a smoothed copy that is `step` times smaller. Positions in tracking are in pixels of the copy."""

    time_s: float
    full: np.ndarray
    rgb: np.ndarray
    step: int

    def to_full_pixels(self, xy: np.ndarray) -> np.ndarray:
        return (xy + 0.5) * self.step - 0.5

    def to_reduced_pixels(self, xy: np.ndarray) -> np.ndarray:
        return (xy + 0.5) / self.step - 0.5


def reduce_frame(time_s: float, frame: np.ndarray, max_side_px: int) -> ReducedFrame:
    """Average blocks of pixels, so that sqrt(width * height) is at most `max_side_px`. A smaller frame is blurred."""
    height, width = frame.shape[:2]
    step = min(math.ceil(math.sqrt(height * width) / max_side_px), height, width)
    if step == 1:
        return ReducedFrame(time_s, frame, cv2.GaussianBlur(frame, (3, 3), 0), step)
    height //= step
    width //= step
    rgb = cv2.resize(frame[: height * step, : width * step], (width, height), interpolation=cv2.INTER_AREA)
    return ReducedFrame(time_s, frame, rgb, step)


def is_grey(frame: np.ndarray) -> bool:
    return np.array_equal(frame[..., 0], frame[..., 2]) and np.array_equal(frame[..., 0], frame[..., 1])


@compile_kernel
def transform_point(homography: np.ndarray, x: float, y: float) -> tuple[float, float]:
    """Map one point through a 3 x 3 homography."""
    scale = 1 / (homography[2, 0] * x + homography[2, 1] * y + homography[2, 2])
    new_x = homography[0, 0] * x + homography[0, 1] * y + homography[0, 2]
    new_y = homography[1, 0] * x + homography[1, 1] * y + homography[1, 2]
    return scale * new_x, scale * new_y


def invert_homography(homography: np.ndarray) -> np.ndarray:
    return cv2.invert(homography)[1]


def transform_points(homography: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """Map points of shape (n, 2) through a 3 x 3 homography."""
    projected = xy @ homography[:, :2].T + homography[:, 2]
    return projected[:, :2] / projected[:, 2:]


def get_xy(records: np.ndarray) -> np.ndarray:
    """The fields `x` and `y` of a structured array, as (n, 2)."""
    return np.stack([records["x"], records["y"]], -1)


def compute_squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between each row of `first` and each row of `second`: (len(first), len(second))."""
    return np.abs(np.vecdot(first, first)[:, None] + np.vecdot(second, second) - 2 * first @ second.T)


@compile_kernel
def get_pitch(radius_px: float) -> int:
    """The distance between the pixels of the patch around a light of this radius."""
    return int(radius_px / MAX_PATCH_RADIUS_PX) + 1


@compile_kernel
def sample_patch(image: np.ndarray, x: float, y: float, pitch_px: int, patch: np.ndarray) -> None:
    """Fill the float32 `patch` from the RGB `image` around (`x`, `y`), bilinearly, with its border repeated."""
    left = math.floor(x) - PATCH_CENTRE * pitch_px
    top = math.floor(y) - PATCH_CENTRE * pitch_px
    across = np.float32(x - math.floor(x))
    down = np.float32(y - math.floor(y))
    last_column = image.shape[1] - 1
    for row in range(PATCH_PX):
        upper_row = np.uintp(min(max(top + row * pitch_px, 0), image.shape[0] - 1))
        lower_row = np.uintp(min(max(top + row * pitch_px + 1, 0), image.shape[0] - 1))
        for column in range(PATCH_PX):
            left_column = np.uintp(min(max(left + column * pitch_px, 0), last_column))
            right_column = np.uintp(min(max(left + column * pitch_px + 1, 0), last_column))
            for channel in range(3):
                upper = np.float32(image[upper_row, left_column, channel])
                upper += across * (np.float32(image[upper_row, right_column, channel]) - upper)
                lower = np.float32(image[lower_row, left_column, channel])
                lower += across * (np.float32(image[lower_row, right_column, channel]) - lower)
                patch[row, column, channel] = upper + down * (lower - upper)


def is_masked(mask: np.ndarray | None, xy: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Whether `mask`, stretched over an image of this `shape`, is true at each point of `xy`: (..., 2)."""
    if mask is None:
        return np.zeros(xy.shape[:-1], bool)
    size = np.array(mask.shape[::-1])
    indices = ((xy + 0.5) * size / shape[1::-1]).astype(int).clip(0, size - 1)
    return mask[indices[..., 1], indices[..., 0]]


def is_inside(xy: np.ndarray, shape: tuple[int, ...], margin_px: float = 0.0) -> np.ndarray:
    """Whether each point lies at least `margin_px` inside an image of this `shape`."""
    x, y = xy.T
    return (np.minimum(x, y) >= margin_px) & (x <= shape[1] - 1 - margin_px) & (y <= shape[0] - 1 - margin_px)

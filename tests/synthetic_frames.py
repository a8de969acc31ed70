"""Frames of Gaussian point sources, for the tests of tracking."""

import cv2
import numpy as np

from buoylight.tracking.images import GAMMA, transform_points

SHAPE = (144, 256)
STEP_S = 0.08
RED = (1.0, 0.1, 0.1)
GREEN = (0.1, 1.0, 0.4)
WHITE = (1.0, 1.0, 1.0)
SHORE_XY = np.random.default_rng(0).uniform(20, (236, 124), (40, 2))


def render_linear(spots, shape=SHAPE, std_px=1.3):
    """`spots` holds the x, y and peak linear RGB of each source."""
    linear = np.zeros((*shape, 3))
    for x, y, rgb in spots:
        rows = np.exp(-0.5 * ((np.arange(shape[0]) - y) / std_px) ** 2)
        columns = np.exp(-0.5 * ((np.arange(shape[1]) - x) / std_px) ** 2)
        linear += np.outer(rows, columns)[..., None] * rgb
    return linear


def encode_frame(linear, background=0.005, gain=1.0):
    return (255 * (gain * (linear + background)).clip(0, 1) ** (1 / GAMMA)).round().astype(np.uint8)


def render_frame(spots, shape=SHAPE, background=0.005, gain=1.0, std_px=1.3):
    return encode_frame(render_linear(spots, shape, std_px), background, gain)


def render_shore(homography, gain=1.0, spots=()):
    """The steady lights at `SHORE_XY`, and `spots`, after the camera has moved by `homography`."""
    spots = [*((x, y, (0.3, 0.3, 0.2)) for x, y in SHORE_XY), *spots]
    moved_xy = transform_points(homography, np.array([spot[:2] for spot in spots]))
    return render_frame([(*xy, spot[2]) for xy, spot in zip(moved_xy, spots, strict=True)], gain=gain)


def create_homography(dx=0.0, dy=0.0, roll_deg=0.0, zoom=1.0):
    matrix = np.vstack([cv2.getRotationMatrix2D((128, 72), roll_deg, zoom), [0, 0, 1]])
    matrix[:2, 2] += dx, dy
    return matrix

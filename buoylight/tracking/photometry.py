"""Aperture photometry, on patches of the full frame that are centred on the tracks and scaled to their radii.

The aperture is a Gaussian. The background comes from an annulus around it, which is divided into eight sectors. Only
the sectors of middling brightness count, so a neighbouring light or a reflection does not enter the background.
"""

import math

import numpy as np

from buoylight.compilation import compile_kernel
from buoylight.tracking.images import (
    GAMMA,
    PATCH_CENTRE,
    PATCH_PX,
    PATCH_SHAPE,
    get_pitch,
    sample_patch,
    transform_point,
)

_ANNULUS_PX = (5.5, 7.7)
_SECTOR_COUNT = 8
_BACKGROUND_RANKS = (2, 4)  # the first and the last sector that count, in the order of rising brightness
_MIN_APERTURE_STD_PX = 1.0
_APERTURE_STD_RATIO = 0.6  # to the radius
_NOISE_LEVELS = 2.0  # the standard deviation of an aperture's mean after compression
_BLACK = (16 / 255) ** GAMMA  # below it, the noise in linear light no longer falls

_TO_LINEAR = (np.arange(256) / 255) ** GAMMA
_OFFSETS = np.arange(PATCH_PX) - PATCH_CENTRE + 1j * (np.arange(PATCH_PX)[:, None] - PATCH_CENTRE)
_IS_ANNULUS = (_ANNULUS_PX[0] <= np.abs(_OFFSETS)) & (np.abs(_OFFSETS) <= _ANNULUS_PX[1])
_SECTORS = np.rint(np.angle(_OFFSETS[_IS_ANNULUS]) / math.tau * _SECTOR_COUNT) % _SECTOR_COUNT
_ANNULUS = np.stack([*_IS_ANNULUS.nonzero(), _SECTORS], 1).astype(np.uintp)  # each pixel's row, column and sector
_SECTOR_AREAS = np.bincount(_SECTORS.astype(int))


@compile_kernel
def measure_lights(
    tracks: np.ndarray,
    frame: np.ndarray,
    step: int,
    to_frame: np.ndarray,
    time_s: float,
    gain: float,
    samples: np.ndarray,
    patches: np.ndarray,
) -> None:
    """Fill one of `samples` and one of `patches` for each of `tracks`.

    `frame` is `step` times as large as the reduced frame, and the homography `to_frame` maps the tracks into that.
    """
    patch = np.empty(PATCH_SHAPE, np.float32)
    sums = np.empty((_SECTOR_COUNT + 1, 4))  # of each sector and then the aperture: red, green, blue, and their total
    weights = np.empty((1, PATCH_PX))
    for index in range(len(tracks)):
        track = tracks[index]
        sample = samples[index]
        x = track["aperture_x"] + track["passing_probability"] * (track["x"] - track["aperture_x"])
        y = track["aperture_y"] + track["passing_probability"] * (track["y"] - track["aperture_y"])
        x, y = transform_point(to_frame, x, y)
        sample["time_s"] = time_s
        sample["x"] = (x + 0.5) * step - 0.5
        sample["y"] = (y + 0.5) * step - 0.5
        sample["visible"] = track["is_in_view"]
        radius_px = track["radius_px"] * step
        pitch_px = get_pitch(radius_px)
        x, y = transform_point(to_frame, track["aperture_x"], track["aperture_y"])
        sample_patch(frame, (x + 0.5) * step - 0.5, (y + 0.5) * step - 0.5, pitch_px, patch)

        std_px = max(_APERTURE_STD_RATIO * radius_px / pitch_px, _MIN_APERTURE_STD_PX)
        for column in range(PATCH_PX):
            distance = (column - PATCH_CENTRE) / std_px
            weights[0, column] = math.exp(-0.5 * distance * distance) / (math.sqrt(2 * math.pi) * std_px)
        for sector in range(_SECTOR_COUNT + 1):
            for channel in range(4):
                sums[sector, channel] = 0.0
        red = green = blue = 0.0
        for row in range(PATCH_PX):
            for column in range(PATCH_PX):
                for channel in range(3):
                    patches[index, row, column, channel] = np.uint8(patch[row, column, channel] + np.float32(0.5))
                weight = weights[0, row] * weights[0, column]
                red += weight * _TO_LINEAR[patches[index, row, column, 0]]
                green += weight * _TO_LINEAR[patches[index, row, column, 1]]
                blue += weight * _TO_LINEAR[patches[index, row, column, 2]]
        sums[_SECTOR_COUNT, 0] = red
        sums[_SECTOR_COUNT, 1] = green
        sums[_SECTOR_COUNT, 2] = blue
        for pixel in range(len(_ANNULUS)):
            row, column, sector = _ANNULUS[pixel, 0], _ANNULUS[pixel, 1], _ANNULUS[pixel, 2]
            for channel in range(3):
                sums[sector, channel] += _TO_LINEAR[patches[index, row, column, channel]]
        for sector in range(_SECTOR_COUNT):
            for channel in range(3):
                sums[sector, channel] /= _SECTOR_AREAS[sector]
                sums[sector, 3] += sums[sector, channel] + 1e-12 * sector  # which breaks ties

        slope = 0.0  # of linear light against the 8-bit level
        for channel in range(3):
            sample["rgb"][channel] = sums[_SECTOR_COUNT, channel] / gain
            slope += GAMMA / 255 * max(sums[_SECTOR_COUNT, channel], _BLACK) ** (1 - 1 / GAMMA) / gain
        sample["variance"] = _NOISE_LEVELS * slope * _NOISE_LEVELS * slope
        first_rank, last_rank = _BACKGROUND_RANKS
        for sector in range(_SECTOR_COUNT):
            rank = 0
            for other in range(_SECTOR_COUNT):
                if sums[other, 3] < sums[sector, 3]:
                    rank += 1
            if first_rank <= rank <= last_rank:
                for channel in range(3):
                    sample["rgb"][channel] -= sums[sector, channel] / (gain * (last_rank - first_rank + 1))

"""Lens and sensor: turn a background and point lights, in linear light, into one 8-bit frame."""

import cv2
import numba
import numpy as np

from buoylight.simulate.waterfront import GAMMA

_STEPS = 16384
_ENCODE = (255 * np.linspace(0, 1, _STEPS) ** (1 / GAMMA)).astype(np.float32)
_SAMPLES_PER_PX2 = 8


def lens_profile(blur_px: float, defocus_px: float, bloom: float) -> np.ndarray:
    """Brightness against squared distance from a point light, 1 at its centre: a soft disc within a wider halo."""
    halo_px = 2.2 * blur_px + defocus_px
    distance_px = np.sqrt(np.arange(int((3 * halo_px) ** 2 * _SAMPLES_PER_PX2)) / _SAMPLES_PER_PX2)
    core = np.exp(-0.5 * (np.maximum(distance_px - defocus_px, 0) / blur_px) ** 2)
    halo = np.exp(-0.5 * (distance_px / halo_px) ** 2)
    return (core + bloom * (halo - halo[-1])).astype(np.float32)


@numba.njit(cache=True, fastmath=True)
def _add_spots(view: np.ndarray, spots: np.ndarray, profile: np.ndarray, bands: np.ndarray) -> None:
    reach = int(np.sqrt(len(profile) / _SAMPLES_PER_PX2)) + 1
    for number in range(len(spots)):
        x, y = spots[number, 0], spots[number, 1]
        if spots[number, 2] + spots[number, 3] + spots[number, 4] < 1e-4:
            continue
        for row in range(max(0, int(y) - reach), min(view.shape[0], int(y) + reach + 1)):
            band = bands[row] if number == 0 else 1.0
            for column in range(max(0, int(x) - reach), min(view.shape[1], int(x) + reach + 1)):
                sample = int(((column - x) ** 2 + (row - y) ** 2) * _SAMPLES_PER_PX2)
                if sample < len(profile):
                    for channel in range(3):
                        view[row, column, channel] += profile[sample] * band * spots[number, 2 + channel]


@numba.njit(cache=True, fastmath=True)
def _sense(light: np.ndarray, gain: float, noise: np.ndarray, encode: np.ndarray) -> np.ndarray:
    pixels = np.empty(len(light), np.uint8)
    for i in range(len(light)):
        level = encode[int(min(max(light[i] * gain, 0.0), 1.0) * (len(encode) - 1))]
        pixels[i] = int(min(max(level + noise[i] + 0.5, 0.0), 255.0))
    return pixels


class Camera:
    def __init__(self, side_px: int, profile: np.ndarray, noise: float, rng: np.random.Generator) -> None:
        self.side_px, self.profile, self.rng = side_px, profile, rng
        self.noise = noise * rng.standard_normal(64 * 3 * side_px**2, np.float32)

    def frame(
        self, scenery: np.ndarray, pose: np.ndarray, spots: np.ndarray, bands: np.ndarray, gain: float
    ) -> np.ndarray:
        """`pose` maps scenery to frame. Spots are (x, y, r, g, b); `bands` scales the first of them row by row."""
        view = cv2.warpAffine(scenery, pose, (self.side_px, self.side_px), borderMode=cv2.BORDER_REFLECT)
        _add_spots(view, spots, self.profile, bands)
        noise = self.noise[self.rng.integers(len(self.noise) - view.size) :]
        return _sense(view.ravel(), gain, noise, _ENCODE).reshape(view.shape)

"""Simulated swell that rolls in, breaks at a peak and peels both ways, under light from sunrise to overcast."""

import cv2
import numpy as np

from lightning_modules.detection.pictures import Size
from lightning_modules.surf.cameras import Camera, projected

LEAD_S = 25  # waves that broke so long before the video starts still leave foam and surfers in it
_LIGHTS = np.array([(1.1, 1.08, 1.02), (0.88, 0.88, 0.9), (0.95, 0.8, 0.72), (0.8, 0.62, 0.55)])  # sunny ... sunset
_TILE = 128


def noise_tile(rng: np.random.Generator, blur_px: float) -> np.ndarray:
    """Smooth noise of unit spread, which repeats without a seam."""
    frequencies = np.fft.fftfreq(_TILE)[:, None] ** 2 + np.fft.rfftfreq(_TILE) ** 2
    tile = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((_TILE, _TILE))) / (1 + 40 * blur_px**2 * frequencies))
    return (tile / tile.std()).astype(np.float32)


class Waves:
    """Wave k has its foot at y = `foot_m(k, x, t)`, and breaks from `peak_m[k]` at `break_s[k]`."""

    def __init__(self, camera: Camera, size: Size, seconds: float, rng: np.random.Generator) -> None:
        self.to_pixels = camera.homography(size)
        self.to_water = np.linalg.inv(self.to_pixels)
        grid = np.stack(np.meshgrid(np.arange(size[0]) + 0.5, np.arange(size[1]) + 0.5), -1)
        self.x, self.y = np.ascontiguousarray(np.moveaxis(projected(self.to_water, grid), -1, 0), np.float32)
        self.speed, self.period_s = rng.uniform(3, 4.5), rng.uniform(6, 9)
        self.bend, self.steepness = rng.normal(0, 0.004), float(np.sin(np.radians(camera.elevation_deg)))
        count = int((seconds + 3 * LEAD_S) / self.period_s)
        self.first_m = -self.speed * (LEAD_S + rng.uniform(0, self.period_s))
        peaks = projected(self.to_water, rng.uniform((0.15, 0.22), (0.85, 0.45), (count, 2)) * size)
        self.peak_m = peaks[:, 0].astype(np.float32)
        self.break_s = ((self.foot_m(np.arange(count), peaks[:, 0], 0) - peaks[:, 1]) / self.speed).astype(np.float32)
        self.peel, self.height_m = rng.uniform((2, 0.7), (3.8, 1.7), (count, 2)).T.astype(np.float32)
        self.light = (rng.dirichlet([0.4] * len(_LIGHTS)) @ _LIGHTS).astype(np.float32)
        tint = camera.water * rng.uniform(0.92, 1.08, 3) * self.light
        self.water = (tint * (rng.uniform(90, 140) / tint.mean()) ** 0.7).astype(np.float32)  # as exposure adapts
        self.chop, self.tiles = rng.uniform(0.04, 0.12), [noise_tile(rng, blur) for blur in (1, 2, 1.5)]
        sun = np.exp(-(((grid[..., 0] / size[0] - rng.random()) / 0.25) ** 2))
        self.glare = (camera.glare * rng.random() * sun).astype(np.float32)

    def foot_m(self, wave: np.ndarray | int, x: np.ndarray, time_s: np.ndarray | float) -> np.ndarray:
        return self.first_m + self.speed * (wave * self.period_s - time_s) + self.bend * x**2

    def lift_m(self, at: np.ndarray, time_s: float) -> float:
        """How far the swell raises whatever floats there."""
        phase = (at[1] - self.foot_m(0, at[0], time_s)) / (self.speed * self.period_s) % 1
        return float(0.5 * np.sin(np.pi * min(phase / 0.4, 1)) ** 2)

    def _texture(self, tile: int, zoom: tuple[float, float], drift: tuple[float, float], time_s: float) -> np.ndarray:
        x, y = (k * at + speed * time_s % _TILE for k, at, speed in zip(zoom, (self.x, self.y), drift, strict=True))
        return cv2.remap(self.tiles[tile], x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    def pixels(self, time_s: float) -> np.ndarray:
        length_m = self.speed * self.period_s
        phase = (self.y - self.foot_m(0, self.x, time_s)) / length_m
        whole = np.floor(phase)
        wave, behind_m = whole.astype(np.intp).clip(0, len(self.peel) - 1), (phase - whole) * length_m
        ripples = self._texture(0, (2.5, 1.6), (1.5, 3), time_s) + self._texture(1, (2, 1), (-2, 2.5), time_s)
        churn = self._texture(2, (4, 8 * self.steepness + 0.5), (3, 6), time_s)
        up = behind_m * self.steepness / self.height_m[wave]  # the face looks as tall as the wave is
        broken_s = time_s - self.break_s[wave] - np.abs(self.x - self.peak_m[wave]) / self.peel[wave]
        face = (np.minimum(2.5 * up, 4 - 3.5 * up).clip(0, 1)) * (1 + broken_s / 9).clip(0.15, 1)
        front = np.minimum(5 * up + 0.3 * churn, 3 - 2.2 * up + 0.5 * churn).clip(0, 1)
        front *= np.minimum(2.5 * broken_s + 0.4 * churn, 1.4 - broken_s / 12).clip(0, 1)
        trail = (broken_s - behind_m / self.speed).clip(0, 1) * (0.6 + 0.25 * churn - 1.1 * behind_m / length_m)
        glitter = self.glare * (0.35 + 0.22 * ripples) * (1 - face)
        white = np.maximum(np.maximum(front * (0.85 + 0.07 * churn), trail), glitter).clip(0, 1)
        shade = (1 + self.chop * ripples - 0.42 * face) * (1 - white)
        return cv2.transform(cv2.merge([shade, white]), np.column_stack([self.water, 240 * self.light**0.5]))

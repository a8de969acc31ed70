"""A cropped view of one lamp, as a camera on a ship would film it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from buoylight.io.encoding import transcode_frames, write_video
from buoylight.simulate.camera import Camera, lens_profile
from buoylight.simulate.lamp import Lamp, lit_share, signal_rgb
from buoylight.simulate.waterfront import GAMMA, waterfront

Range = tuple[float, float]
_FIRST_WATERFRONT = 10_000_000  # above the seeds of the paper's generator


@dataclass(frozen=True)
class Sea:
    """The ranges that each clip's conditions are drawn from. A `_share` is the share of clips that have a thing."""

    fps: tuple[float, ...] = (25,)
    swell: Range = (0.0, 0.12)  # of the frame's side
    shake_px: Range = (0.0, 0.4)
    power: Range = (0.5, 10.0)  # 1 fills a pixel
    neighbours: Range = (0, 3)
    twinkle: Range = (0.0, 0.08)
    exposure_swing: Range = (0.0, 0.15)
    noise: Range = (1.0, 4.0)
    crf: Range = (18, 27)
    dropped: Range = (0.0, 0.03)
    side_px: tuple[int, int] = (44, 96)  # of the square frame
    blur_px: Range = (0.7, 1.5)
    defocus_px: Range = (1.5, 5.5)  # the radius of a defocused lamp
    bob_px: Range = (0.0, 1.5)  # how far the buoy moves against the shore
    defocus_share: float = 0.4
    waves_share: float = 0.0
    flicker_share: float = 0.0
    vessel_share: float = 0.0
    spray_per_s: Range = (0.0, 0.0)
    zoom: Range = (1.0, 1.0)  # of the shore
    cast: float = 0.0  # spread of the log of the shore's tint and brightness; a fifth of it is in the white balance


CALM = Sea()
MODERATE = replace(
    CALM,
    fps=(15, 24, 25, 30, 50),
    swell=(0.02, 0.16),
    power=(0.3, 10.0),
    waves_share=0.25,
    flicker_share=0.2,
    zoom=(1.0, 3.0),
    cast=0.5,
)
ROUGH = replace(
    MODERATE,
    swell=(0.1, 0.24),
    shake_px=(0.1, 0.8),
    power=(0.08, 1.5),
    neighbours=(2, 9),
    twinkle=(0.05, 0.45),
    exposure_swing=(0.05, 0.3),
    noise=(2.0, 7.0),
    crf=(22, 30),
    dropped=(0.0, 0.08),
    waves_share=0.7,
    vessel_share=0.5,
    spray_per_s=(0.0, 1.5),
)
SEAS = {"calm": CALM, "moderate": MODERATE, "rough": ROUGH}


class Footage:
    """Simulated frames, the same each time for one seed. `lamp` may be None: a view with no light to read."""

    def __init__(self, lamp: Lamp | None, sea: Sea, seed: int, seconds: float) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.sea, self.seed = sea, seed
        self.fps, self.crf = float(rng.choice(sea.fps)), int(rng.uniform(*sea.crf))
        self.side = 2 * int(rng.integers(sea.side_px[0] // 2, sea.side_px[1] // 2 + 1))
        kept = rng.random(round(seconds * self.fps)) >= rng.uniform(*sea.dropped)
        kept[[0, -1]] = True
        self.times_s = np.flatnonzero(kept) / self.fps
        self.shutter_s = rng.uniform(0.3, 1) / self.fps
        defocus_px = rng.uniform(*sea.defocus_px) * (rng.random() < sea.defocus_share)
        self.profile = lens_profile(rng.uniform(*sea.blur_px), defocus_px, rng.uniform(0.005, 0.04))
        self.spread = 1 / (1 + defocus_px / 2)
        look = np.random.default_rng([seed, 2])
        tint, balance = np.exp(sea.cast * look.standard_normal((2, 3)) * [[1], [0.2]]).astype(np.float32)
        self.scenery = self._scenery(defocus_px, look.uniform(*sea.zoom)) * tint * balance
        self.poses = self._poses()
        self.gains = np.exp(rng.uniform(*sea.exposure_swing) * self._wander(8, 30))
        self.bands = self._flicker()
        self.spots = np.stack([*self._buoy(lamp), *self._neighbours(), *self._vessel(), self._spray()], axis=1)
        self.spots[..., :2] = (
            np.einsum("tij,tnj->tni", self.poses[..., :2], self.spots[..., :2]) + self.poses[:, None, :, 2]
        )
        self.spots[..., 2:] *= self.spread * balance
        self.noise = rng.uniform(*sea.noise)

    def _wander(self, shortest_s: float, longest_s: float) -> np.ndarray:
        """A smooth signal, mostly within -1 to 1, made of three waves."""
        periods_s, phases = self.rng.uniform(shortest_s, longest_s, 3), self.rng.uniform(0, 2 * np.pi, 3)
        return np.sin(2 * np.pi * self.times_s[:, None] / periods_s + phases) @ np.array([0.65, 0.3, 0.15])

    def _scenery(self, defocus_px: float, zoom: float) -> np.ndarray:
        """Twice the frame's side, in linear light. One view in six is open sea."""
        picture = waterfront(_FIRST_WATERFRONT + self.seed, 256, 320)
        picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        top, left = (self.rng.integers(extent - 2 * self.side) for extent in picture.shape[:2])
        scenery = (picture[top : top + 2 * self.side, left : left + 2 * self.side] / np.float32(255)) ** GAMMA
        level = self.rng.uniform(0.3, 1.2) if self.rng.random() > 1 / 6 else 0.003
        return cv2.GaussianBlur(scenery * np.float32(level), (0, 0), 0.5 + defocus_px / 3)

    def _poses(self) -> np.ndarray:
        """Yaw, pitch, roll, drift and vibration, as a map from scenery to frame: (frames, 2, 3)."""
        swell, count = self.rng.uniform(*self.sea.swell), len(self.times_s)
        shift = swell * self.side * np.stack([0.7 * self._wander(5, 14), self._wander(3.5, 9)], axis=1)
        shift += np.linspace(-0.5, 0.5, count)[:, None] * self.rng.uniform(-1, 1, 2) * swell * self.side * 0.6
        shift += self.rng.uniform(*self.sea.shake_px) * self.rng.standard_normal((count, 2))
        roll = 0.15 * swell * self._wander(5, 12)
        turn = np.stack([np.cos(roll), -np.sin(roll), np.sin(roll), np.cos(roll)], axis=1).reshape(-1, 2, 2)
        return np.dstack([turn, self.side / 2 + shift - turn @ np.full(2, self.side)])

    def _flicker(self) -> np.ndarray:
        """A pulsed LED under a rolling shutter: its brightness in each row of each frame."""
        if self.rng.random() >= self.sea.flicker_share:
            return np.ones((len(self.times_s), self.side))
        cycle_s, duty = 1 / self.rng.uniform(90, 400), self.rng.uniform(0.3, 0.8)
        opens_s = self.times_s[:, None] + np.arange(self.side) * self.rng.uniform(2e-5, 2e-4)
        return lit_share(cycle_s * np.array([duty, 1 - duty]), opens_s, cycle_s * self.rng.uniform(0.8, 2.5)) / duty

    def _spot(self, x: np.ndarray | float, y: np.ndarray | float, rgb: np.ndarray) -> np.ndarray:
        """A light at (x, y) from the middle of the scenery: (frames, 5)."""
        spot = np.empty((len(self.times_s), 5))
        spot[:, 0], spot[:, 1], spot[:, 2:] = self.side + x, self.side + y, rgb
        return spot

    def _power(self) -> float:
        return float(np.exp(self.rng.uniform(*np.log(self.sea.power))))

    def _twinkle(self) -> np.ndarray:
        wavering = self._wander(0.2, 2) + 0.5 * self.rng.standard_normal(len(self.times_s))
        return np.exp(self.rng.uniform(*self.sea.twinkle) * wavering)[:, None]

    def _buoy(self, lamp: Lamp | None) -> list[np.ndarray]:
        """The lamp as it bobs, and its glitter on the water below."""
        rng = self.rng
        rgb = lamp.light(self.times_s, self.shutter_s, rng) * self._power() * self._twinkle() if lamp else np.zeros(3)
        if rng.random() < self.sea.waves_share:
            rgb = rgb * np.clip((rng.uniform(0.65, 0.95) - self._wander(3, 9)) * 12, 0, 1)[:, None]
        bob_px = self.sea.bob_px
        x, y = (self.side * rng.uniform(-0.2, 0.2) + rng.uniform(*bob_px) * self._wander(2.5, 7) for _ in range(2))
        gloss, step_px = rng.uniform(0.01, 0.08) * (rng.random() < 0.5), rng.uniform(2, 4) / self.spread**0.5
        glitter = [
            self._spot(
                x + self._wander(0.4, 2), y + k * step_px, rgb * gloss * np.exp(self._wander(0.2, 1) - k / 5)[:, None]
            )
            for k in range(2, 6)
        ]
        return [self._spot(x, y, rgb), *glitter]

    def _other_rgb(self) -> np.ndarray:
        return signal_rgb(str(self.rng.choice(list("WWYYRG"))), self.rng) * min(self._power(), 3)

    def _neighbours(self) -> list[np.ndarray]:
        places = self.rng.uniform(-0.55, 0.55, (int(self.rng.uniform(*self.sea.neighbours)), 2)) * self.side
        return [self._spot(x, y, self._other_rgb() * self._twinkle()) for x, y in places]

    def _vessel(self) -> list[np.ndarray]:
        """A masthead light and a side light that cross the view."""
        if self.rng.random() >= self.sea.vessel_share:
            return []
        speed_px_s = self.rng.uniform(1, 6) * self.rng.choice([-1, 1])
        x, y = speed_px_s * (self.times_s - self.rng.choice(self.times_s)), self.rng.uniform(-0.4, 0.4) * self.side
        return [self._spot(x, y, self._other_rgb()), self._spot(x - 7, y + 5, self._other_rgb())]

    def _spray(self) -> np.ndarray:
        """Drops that catch the deck lights for a frame or two."""
        count = len(self.times_s)
        starts = self.rng.random(count) < self.rng.uniform(*self.sea.spray_per_s) / self.fps
        lit = starts | (np.roll(starts, 1) & (self.rng.random(count) < 0.5))
        x, y = (self.rng.uniform(-0.5, 0.5, (count + 1, 2)) * self.side)[np.cumsum(starts)].T
        return self._spot(x, y, (lit * self.rng.uniform(0.1, 1.5, count))[:, None] * np.ones(3))

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        camera = Camera(self.side, self.profile, self.noise, np.random.default_rng([self.seed, 1]))
        for time_s, *shot in zip(self.times_s, self.poses, self.spots, self.bands, self.gains, strict=True):
            yield float(time_s), camera.frame(self.scenery, *shot)

    def save(self, path: Path) -> None:
        write_video(path, self, self.fps, self.crf)


def compressed(footage: Footage) -> Iterator[tuple[float, np.ndarray]]:
    return transcode_frames(footage, footage.fps, footage.crf)

"""The generator of Section III-A: a background, the same with a blurred disc, a sequence, and noise."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from buoylight.characters.schedule import lit_at
from buoylight.simulate.backgrounds import background
from buoylight.simulate.waterfront import GAMMA

SIDE = 32
FPS = 25
FRAMES = 750
_ROWS, _COLUMNS = np.indices((SIDE, SIDE))


def attach_times(clip: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """A clip at `FPS` frames a second as the stream of (seconds, frame) that methods take."""
    return [(index / FPS, frame) for index, frame in enumerate(clip)]


@dataclass(frozen=True)
class Disc:
    """A lamp, drawn as a blurred circle.

    Without `peak` the circle is opaque paint. With `peak` it is light that adds to the background, and `peak` is its
    linear brightness at the centre: 1 fills the sensor, and more burns the core out.
    """

    x: float
    y: float
    radius_px: float
    blur_px: float
    rgb: list[int]
    peak: float | None = None

    def compute_coverage(self) -> np.ndarray:
        """The fraction of each pixel that the blurred circle covers: (32, 32, 1)."""
        circle = np.clip(self.radius_px + 0.5 - np.hypot(_COLUMNS - self.x, _ROWS - self.y), 0, 1)
        return cv2.GaussianBlur(circle, (0, 0), self.blur_px)[..., None]

    def draw(self, image: np.ndarray) -> np.ndarray:
        """A copy of `image`, which has values from 0 to 255, with this lamp on it."""
        coverage = self.compute_coverage()
        if self.peak is None:
            return image + coverage * (np.array(self.rgb) - image)
        colour = self.peak / coverage.max() * (np.array(self.rgb) / max(self.rgb)) ** GAMMA
        linear = cv2.pow(image.astype(np.float32) / 255, GAMMA) + (coverage * colour).astype(np.float32)
        return 255 * cv2.pow(np.minimum(linear, 1), 1 / GAMMA)


@dataclass(frozen=True)
class Recipe:
    """All that one clip is made from. Pixels are rendered on demand."""

    seed: int
    split: str
    pattern: int
    colour: int
    sequence_s: list[float]
    start_s: float
    background: int | str
    patch: list[float]  # left and top as fractions of their range, and the side in pixels
    gains: list[float]  # exposure and colour cast of the background
    lamp: Disc
    noise_variance: float
    steady_lamps: tuple[Disc, ...] = ()  # part of the background
    background_blur_px: float = 0

    def images(self) -> np.ndarray:
        """The dark and the lit image without noise: (2, 32, 32, 3), from 0 to 255."""
        picture = background(self.background, self.split)
        height, width = picture.shape[:2]
        side = min(int(self.patch[2]), height, width)
        left, top = round(self.patch[0] * (width - side)), round(self.patch[1] * (height - side))
        dark = cv2.resize(picture[top : top + side, left : left + side], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        if self.background_blur_px:
            dark = cv2.GaussianBlur(dark, (0, 0), self.background_blur_px)
        dark = np.minimum(dark * np.array(self.gains), 255)
        for steady_lamp in self.steady_lamps:
            dark = steady_lamp.draw(dark)
        return np.stack([dark, self.lamp.draw(dark)]).astype(np.float32)

    def lit(self, frames: int = FRAMES) -> np.ndarray:
        """Whether the light is on in each frame."""
        return lit_at(self.sequence_s, self.start_s + np.arange(frames) / FPS)

    def _add_noise(self, images: np.ndarray, lit: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        pixels = rng.standard_normal((len(lit), SIDE, SIDE, 3), np.float32)
        pixels *= self.noise_variance**0.5
        pixels += (images + 0.5)[lit.astype(int)]
        return pixels.clip(0, 255, out=pixels).astype(np.uint8)

    def noisy(self, lit: np.ndarray) -> np.ndarray:
        """One 8-bit image for each given state of the light, each with its own Gaussian noise."""
        return self._add_noise(self.images(), lit, np.random.default_rng(self.seed))

    def stream_frames(self) -> Iterator[tuple[float, np.ndarray]]:
        """The frames of `clip` with their times, rendered one second at a time."""
        images = self.images()
        lit = self.lit()
        rng = np.random.default_rng(self.seed)
        for start in range(0, FRAMES, FPS):
            for index, frame in enumerate(self._add_noise(images, lit[start : start + FPS], rng), start):
                yield index / FPS, frame

    def clip(self, frames: int = FRAMES) -> np.ndarray:
        """The video: (frames, 32, 32, 3), 8-bit RGB at 25 frames a second."""
        return self.noisy(self.lit(frames))

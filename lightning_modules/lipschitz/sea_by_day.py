"""A simulated view from a ferry, from midday to dusk: waves, haze, glare and shore, with boats and buoys."""

import cv2
import numpy as np

from lightning_modules.detection.pictures import Picture, Size, areas, overlaps
from lightning_modules.detection.sprites import paint
from lightning_modules.lipschitz import craft

CLASSES = ("boat", "buoy")
_HEIGHT_PX = 128  # sizes below are for a picture of this height
_SKIES = np.array(  # the sky above, the sky at the horizon, the water, the light on things
    [
        [(85, 140, 215), (195, 215, 235), (35, 85, 125), (255, 252, 245)],  # clear
        [(150, 158, 168), (205, 208, 212), (75, 95, 102), (205, 208, 215)],  # overcast
        [(120, 160, 200), (215, 220, 215), (50, 105, 105), (245, 240, 220)],  # green water
        [(55, 65, 110), (235, 160, 105), (48, 52, 72), (170, 130, 110)],  # dusk
    ],
    np.float32,
)


class _View:
    def __init__(self, size: Size, rng: np.random.Generator) -> None:
        self.rng, (self.width, self.height), self.scale = rng, size, size[1] / _HEIGHT_PX
        mix = rng.dirichlet([0.35] * len(_SKIES)).astype(np.float32)
        self.zenith, self.air, self.water, light = np.tensordot(mix, _SKIES, 1)
        self.light, self.haze = light / 255, 0.85 * rng.beta(1.4, 2.2)
        self.level, self.roll = rng.uniform(0.2, 0.55) * self.height, rng.normal(0, 0.03)
        self.horizon = (self.level + self.roll * (np.arange(self.width) - self.width / 2)).astype(np.float32)
        self.below = np.arange(self.height, dtype=np.float32)[:, None] - self.horizon
        self.pixels = self._sky()
        if rng.random() < 0.55:
            self._shore()
        self._blend(np.clip(self.below + 0.5, 0, 1), self._sea())

    def _texture(self, columns: int, rows: int) -> np.ndarray:
        coarse = self.rng.standard_normal((rows, columns), np.float32)
        return cv2.resize(coarse, (self.width, self.height), interpolation=cv2.INTER_CUBIC)

    def _blend(self, cover: np.ndarray, colour: np.ndarray) -> None:
        self.pixels += cover[..., None] * (colour - self.pixels)

    def _sky(self) -> np.ndarray:
        up = np.clip(-self.below / (0.5 * self.height), 0, 1)[..., None]
        clouds = np.clip(self._texture(5, 12) + 0.5 * self._texture(16, 30) - self.rng.uniform(0, 2), 0, 1)
        return self.air + up * (1 - clouds[..., None]) * (self.zenith - self.air)

    def _shore(self) -> None:
        rng = self.rng
        tall = self.scale * rng.uniform(2, 9) * (rng.uniform(0, 1.5) + self._texture(4, 1)[0]).clip(0)
        tall *= 1 + 0.12 * self._texture(50, 1)[0]
        land = np.array([58, 78, 48], np.float32) * self.light * (1 + 0.25 * self._texture(45, 50)[..., None])
        self._blend(np.clip(self.below + tall, 0, 1), land + min(self.haze + 0.15, 1) * (self.air - land))
        for x in rng.integers(self.width, size=rng.integers(12)):
            if tall[x] > 2 * self.scale:
                self.draw(craft.house(rng), x, self.horizon[x] - rng.uniform(0, 0.5) * tall[x], rng.uniform(2, 7), 1)

    def _sea(self) -> np.ndarray:
        rng, near = self.rng, np.clip(self.below / (0.7 * self.height), 0, 1)
        wind = rng.uniform(0.15, 1)
        waves = (1 - near) * self._texture(45, 120) * 0.6 + near * (self._texture(13, 42) + 0.6 * self._texture(40, 80))
        sea = self.water * (1 + 0.17 * wind * waves[..., None])
        sea += ((0.15 + 0.7 * self.haze) * np.exp(-5 * near))[..., None] * (self.air - sea)
        bright = np.clip(waves - 2.9 + 1.3 * wind, 0, 0.8)
        if rng.random() < 0.3:  # the sun's glitter
            across = (np.arange(self.width, dtype=np.float32) / self.width - rng.random()) / (0.06 + 0.2 * near)
            bright += np.exp(-(across**2)) * np.clip(0.3 + 0.3 * self._texture(110, 128), 0, 1) * rng.uniform(0.5, 1.3)
        return sea + bright.clip(0, 1)[..., None] * (250 * self.light**0.3 - sea)

    def draw(
        self, shape: craft.Shape, x: float, y: float, length_px: float, far: float, squeeze: float = 1
    ) -> np.ndarray:
        """Paint a shape with its waterline at (x, y), and give its box. `far` is its share of the haze."""
        lean = self.roll + self.rng.normal(0, 0.05)
        turn = np.array([[squeeze, squeeze * lean], [lean, -1]]) * length_px * self.scale
        polygons = [points @ turn + (x, y) for points, _ in shape]
        light = self.light * self.rng.uniform(0.65, 1.05)
        lit = np.array([colour for _, colour in shape]) * light
        return paint(self.pixels, polygons, list(lit + far * self.haze * (self.air - lit)))

    def filmed(self) -> np.ndarray:
        soft = cv2.GaussianBlur(self.pixels, (0, 0), self.rng.uniform(0.25, 0.55))
        noise = self.rng.uniform(0.5, 2.5) * self.rng.standard_normal(soft.shape, np.float32)
        return (soft * self.rng.uniform(0.8, 1.1) + noise).round().clip(0, 255).astype(np.uint8)


def sea_by_day(seed: int, size: Size) -> Picture:
    """Buoys outnumber boats two to one, as in the paper's set. Small things lie near the horizon."""
    rng = np.random.default_rng(seed)
    view, things = _View(size, rng), []
    for label, mean, makers, (least_px, most_px) in (
        (-1, 3.0, craft.CLUTTER, (3, 14)),
        (0, 1.3, craft.BOATS, (7.5, 75)),
        (1, 2.4, craft.BUOYS, (4.8, 26)),
    ):
        for nearness in rng.beta(1, 2.2, rng.poisson(mean)):
            depth = np.clip(nearness * rng.uniform(0.5, 1.3) + rng.uniform(0, 0.15), 0.01, 0.95)
            things.append(
                (depth, label, makers[rng.integers(len(makers))], least_px * (most_px / least_px) ** nearness)
            )
    boxes: np.ndarray = np.empty((0, 4))
    labels: list[int] = []
    for depth, label, make, length_px in sorted(things, key=lambda thing: thing[:2]):
        x = rng.uniform(0.03, 0.97) * view.width
        y = view.horizon[int(x)] + depth * (view.height - view.horizon[int(x)])
        reach = np.array([-0.5, -1, 0.5, 0]) * length_px * view.scale + (x, y, x, y)
        if (overlaps(boxes, reach) > 0.3 * areas(boxes)).any():  # it would hide another
            continue
        squeeze = rng.choice([-1, 1]) * (rng.uniform(0.55, 1) if label == 0 else 1)
        box = view.draw(make(rng), x, y, length_px, 1 - depth, squeeze)
        if label >= 0:
            boxes, labels = np.vstack([boxes, box.clip(0, size * 2)]), [*labels, label]
    return Picture(view.filmed(), boxes, np.array(labels, int))

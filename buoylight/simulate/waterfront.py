"""Paint a waterfront at night or dusk: sky, hills, a town, lamps, and their reflection in the water."""

import cv2
import numpy as np

GAMMA = 2.2
# Linear RGB of sodium, halogen, LED, mercury, and red and green signal lamps, and how common each is.
_LAMPS = np.array([[1, 0.42, 0.08], [1, 0.72, 0.35], [0.85, 0.92, 1], [0.6, 1, 0.8], [1, 0.04, 0.03], [0.04, 1, 0.3]])
_LAMP_SHARES = [0.36, 0.3, 0.2, 0.07, 0.04, 0.03]
# Linear RGB of the sky: night, twilight, town glow, overcast, afterglow, purple dusk and aurora.
_SKIES = np.array(
    [[0.2, 0.35, 1], [0.04, 0.2, 1], [1, 0.55, 0.25], [0.8, 0.85, 0.8], [1, 0.14, 0.1], [0.7, 0.3, 1], [0.1, 1, 0.65]]
)


def _clouds(rng: np.random.Generator, height: int, width: int, rows: int, columns: int) -> np.ndarray:
    """Smooth noise of about unit variance, with three octaves of finer detail."""
    octaves = (rng.standard_normal((rows << k, columns << k), np.float32) * 0.55**k for k in range(4))
    return np.sum([cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC) for noise in octaves], axis=0)


def _lamp(rng: np.random.Generator, power: float) -> list[float]:
    return list(_LAMPS[rng.choice(len(_LAMPS), p=_LAMP_SHARES)] * power * rng.lognormal(0, 0.7))


def _sky(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    zenith, horizon = _SKIES[rng.integers(len(_SKIES), size=2)] * rng.lognormal(0, 0.25, (2, 3))
    down = np.linspace(0, 1, height)[:, None, None] ** rng.uniform(1, 3)
    level = np.exp(rng.uniform(np.log(0.002), np.log(0.16)))
    clouds = np.exp(rng.uniform(0.03, 0.45) * _clouds(rng, height, width, 5, 3))[..., None]
    return (level * (0.5 * zenith * (1 - down) + horizon * down) * clouds).astype(np.float32)


def _hills(rng: np.random.Generator, land: np.ndarray) -> None:
    height, width = land.shape[:2]
    ridge = height * (rng.uniform(0.6, 0.95) + 0.06 * _clouds(rng, 1, width, 1, 4))
    land[np.arange(height)[:, None] > ridge] *= rng.uniform(0.08, 0.4)
    for x in rng.integers(width, size=rng.integers(0, width // 3)):
        y = rng.uniform(min(ridge[0, x], height - 1), height)
        land[int(max(y, 0)), x] += _lamp(rng, 0.35)


def _building(rng: np.random.Generator, land: np.ndarray, storey: int) -> None:
    height, width = land.shape[:2]
    left, top = int(rng.integers(width)), max(0, height - storey * (2 + int(rng.exponential(4))))
    wall = land[top:, left : left + storey * int(rng.integers(3, 10))]
    floodlight = np.array(_lamp(rng, float(rng.choice([0.003, 0.015, 0.07]))))
    floodlit = np.linspace(0.25, 1, len(wall))[:, None, None] * floodlight
    wall[:] = floodlit * rng.lognormal(0, 0.15, (*wall.shape[:2], 1))
    rows, columns = np.indices(wall.shape[:2])
    rooms = rng.lognormal(0, 0.7, wall.shape[:2]) * (rng.random(wall.shape[:2]) < rng.uniform(0.1, 0.7))
    panes = (rows % storey >= (storey + 1) // 2) & (columns % storey >= storey // 2)
    wall += (panes * rooms[rows // storey, columns // storey])[..., None] * _LAMPS[rng.integers(3)] * 0.3


def _crane(rng: np.random.Generator, land: np.ndarray) -> None:
    height, width = land.shape[:2]
    x, tall = int(rng.integers(width)), int(height * rng.uniform(0.2, 0.6))
    top, leg, tip = height - tall, tall // 6, (x + int(tall * rng.uniform(-0.9, 0.9)), height - tall * 4 // 3)
    frame = np.array([(x - leg, height), (x - leg, top), tip, (x + leg, top), (x - leg, top), (x + leg, height)])
    cv2.polylines(land, [frame], False, _lamp(rng, 0.05))
    cv2.circle(land, tip, 0, _lamp(rng, 3), -1)


def _water(rng: np.random.Generator, land: np.ndarray, height: int) -> np.ndarray:
    """The land upside down, drawn out into streaks and broken by ripples."""
    width = land.shape[1]
    mirror = cv2.GaussianBlur(cv2.resize(land[::-1], (width, height)), (0, 0), 0.7, sigmaY=height * 0.13)
    ripples = _clouds(rng, height, width, max(2, height // 8), max(2, width // 40))
    rows, columns = np.indices((height, width), np.float32)
    swayed = cv2.remap(mirror, columns + 1.2 * ripples, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return swayed * rng.uniform(0.3, 0.8) * np.exp(rng.uniform(0.1, 0.5) * ripples)[..., None]


def waterfront(seed: int, height: int = 224, width: int = 448) -> np.ndarray:
    """A simulated view of a shore from the water, as 8-bit RGB."""
    rng = np.random.default_rng(seed)
    shore = int(height * rng.uniform(0.55, 0.75))
    land = _sky(rng, shore, width)
    _hills(rng, land)
    storey = int(rng.integers(3, 9))
    for _ in range(int(rng.uniform(0.05, 0.5) * width / storey)):
        _building(rng, land, storey)
    for _ in range(rng.integers(5)):
        _crane(rng, land)
    for x in rng.integers(width, size=rng.integers(width // 50, width // 10)):
        cv2.circle(land, (int(x), shore - int(rng.integers(2, 4 * storey))), int(rng.integers(2)), _lamp(rng, 2.5), -1)
    land[-2:] *= 0.2
    view = np.vstack([land, _water(rng, land, height - shore)])
    view = 0.88 * cv2.GaussianBlur(view, (0, 0), 0.5) + 0.12 * cv2.GaussianBlur(view, (0, 0), 3)
    return (255 * np.clip(view, 0, 1) ** (1 / GAMMA)).round().astype(np.uint8)

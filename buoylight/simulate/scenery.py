"""The extended background of a scene: a waterfront, and optionally a town at three depths with switching windows."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from buoylight.simulate.layers import Layer
from buoylight.simulate.optics import Lens
from buoylight.simulate.pose import CameraPose
from buoylight.simulate.voyages import Voyage
from buoylight.simulate.waterfront import GAMMA, _building, _crane, _water, waterfront

_FIRST_WATERFRONT_SEED = 20_000_000  # above those of the crops
_WATERFRONT_HEIGHT_PX = 400
_WATERLINE_FRACTIONS = (0.55, 0.75)  # the range of the first random number that `waterfront` draws
_BACKDROP_MARGIN_DEG = 4.0
_BACKDROP_HEIGHT = 1.3  # in frame heights, before the margins for a turn and for swell
_BACKDROP_LAND_FRACTION = 0.62
_TWILIGHT_RGBS = np.array([[0.45, 0.7, 1.0], [1.0, 0.65, 0.4], [0.8, 0.8, 0.9]])
_WHITE_BALANCE_FRACTION = 0.2  # of `Sea.cast`
_HILL_HEIGHT_FRACTION = 0.55  # of the backdrop's land
_HILL_GAIN = 0.15  # darkens the sky behind the buildings
_HILL_STOREY_RAD = 0.006
_HILL_BUILDINGS_PER_STOREY = 0.12  # in each terrace, for each storey height of its length
_TERRACE_STOREY_COUNT = 3
_MIN_STOREY_PX = 3
_STRIP_STOREY_COUNT = 9
_STRIP_BUILDINGS_PER_STOREY = 0.05
_STRIP_CRANE_COUNT = 4
_STRIP_MARGIN_PX = 8  # transparent rows
_WINDOW_THRESHOLD = 0.12  # in linear light
_MAX_WINDOW_AREA_PX = 60
_SWITCHING_WINDOW_COUNT = 25  # in each layer
_WINDOW_PERIODS_S = (3.0, 30.0)
_UNLIT_WINDOW_GAIN = 0.08


class _Strip(NamedTuple):
    storey_rad: float
    parallax_fraction: float  # of `Voyage.parallax_deg_s`


_STRIPS = (_Strip(0.009, 0.35), _Strip(0.014, 0.8))  # from far to near


def _paint_waterfront(seed: int, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    """The land and the water of a waterfront, in linear light."""
    seed += _FIRST_WATERFRONT_SEED
    picture = waterfront(seed, _WATERFRONT_HEIGHT_PX, round(_WATERFRONT_HEIGHT_PX * width / height))
    waterline = int(_WATERFRONT_HEIGHT_PX * np.random.default_rng(seed).uniform(*_WATERLINE_FRACTIONS))
    land_height = round(_BACKDROP_LAND_FRACTION * height)
    land = cv2.resize(picture[:waterline], (width, land_height), interpolation=cv2.INTER_CUBIC)
    water = cv2.resize(picture[waterline:], (width, height - land_height), interpolation=cv2.INTER_CUBIC)
    return (land / np.float32(255)) ** GAMMA, (water / np.float32(255)) ** GAMMA


def _paint_hillside(land: np.ndarray, focal_px: float, rng: np.random.Generator) -> None:
    """Add terraces of small buildings to `land`, from the highest to the lowest."""
    height, width = land.shape[:2]
    storey_px = max(round(_HILL_STOREY_RAD * focal_px), _MIN_STOREY_PX)
    highest_row = round((1 - _HILL_HEIGHT_FRACTION) * height)
    land[highest_row:] *= _HILL_GAIN
    for bottom_row in reversed(range(height, highest_row, -_TERRACE_STOREY_COUNT * storey_px)):
        for _ in range(round(_HILL_BUILDINGS_PER_STOREY * width / storey_px)):
            _building(rng, land[:bottom_row], storey_px)


def _paint_strip(width: int, storey_px: int, rng: np.random.Generator) -> tuple[np.ndarray, int]:
    """Separate buildings and cranes with their reflections, as premultiplied RGBA; and the row of their waterline."""
    land = np.zeros((_STRIP_STOREY_COUNT * storey_px, width, 3), np.float32)
    for _ in range(round(_STRIP_BUILDINGS_PER_STOREY * width / storey_px)):
        _building(rng, land, storey_px)
    for _ in range(_STRIP_CRANE_COUNT):
        _crane(rng, land)
    water = _water(rng, land, len(land) // 2)
    water *= np.linspace(1, 0, len(water))[:, None, None]
    opacity = np.vstack([land.any(2), np.zeros(water.shape[:2])])
    picture = np.dstack([np.vstack([land, water]), opacity]).astype(np.float32)
    picture = np.pad(picture, ((_STRIP_MARGIN_PX, _STRIP_MARGIN_PX), (0, 0), (0, 0)))
    return np.hstack([picture, picture]), _STRIP_MARGIN_PX + len(land)


class _Windows:
    """Switches some of the lit windows in the land of `layer`, each at random intervals."""

    def __init__(self, layer: Layer, rng: np.random.Generator) -> None:
        land = layer.picture[: layer.waterline, :, :3]
        boxes = cv2.connectedComponentsWithStats((land.max(2) > _WINDOW_THRESHOLD).astype(np.uint8))[2][1:]
        boxes = rng.permutation(boxes[boxes[:, cv2.CC_STAT_AREA] <= _MAX_WINDOW_AREA_PX])[:_SWITCHING_WINDOW_COUNT]
        self._panes = [land[max(y - 1, 0) : y + h + 1, max(x - 1, 0) : x + w + 1] for x, y, w, h, _ in boxes]
        self._lit_panes = [pane.copy() for pane in self._panes]
        self._is_lit = np.ones(len(boxes), bool)
        self._mean_intervals_s = rng.uniform(*_WINDOW_PERIODS_S, len(boxes)) / 2
        self._next_switches_s = rng.exponential(self._mean_intervals_s)
        self._rng = rng

    def update_panes(self, time_s: float) -> None:
        for index in np.flatnonzero(self._next_switches_s <= time_s):
            self._is_lit[index] = not self._is_lit[index]
            self._panes[index][:] = self._lit_panes[index] * (1 if self._is_lit[index] else _UNLIT_WINDOW_GAIN)
            self._next_switches_s[index] += self._rng.exponential(self._mean_intervals_s[index])


class Scenery:
    """`backdrop` is at infinity, and `strips` move across it. `white_balance` is the camera's gain on each channel."""

    def __init__(self, voyage: Voyage, pose: CameraPose, lens: Lens, seed: int, rng: np.random.Generator) -> None:
        focal_px = pose.focal_px
        width = round(2 * focal_px * math.tan(math.radians(pose.span_deg / 2 + _BACKDROP_MARGIN_DEG)))
        turn_factor = 1 + math.radians(pose.sweep_deg) / 2
        height = round(pose.size[1] * _BACKDROP_HEIGHT * turn_factor + focal_px * math.radians(2 * voyage.swell_deg))
        land, water = (voyage.shore_level * part for part in _paint_waterfront(seed, width, height))
        tint = np.exp(voyage.sea.cast * rng.standard_normal(3, np.float32))
        self.white_balance = np.exp(_WHITE_BALANCE_FRACTION * voyage.sea.cast * rng.standard_normal(3, np.float32))
        self.strips: list[Layer] = []
        if voyage.has_town:
            _paint_hillside(land, focal_px, rng)
            land = lens.blur_picture(land)
            water = _water(rng, land, len(water))
            for strip in _STRIPS:
                picture, waterline = _paint_strip(width, max(round(strip.storey_rad * focal_px), _MIN_STOREY_PX), rng)
                picture[..., :3] *= self.white_balance
                speed_px_s = focal_px * math.radians(strip.parallax_fraction * voyage.parallax_deg_s)
                self.strips.append(Layer(lens.blur_picture(picture), waterline, focal_px, rng, speed_px_s))
        picture = np.vstack([land, water], dtype=np.float32) * tint
        twilight = np.interp(np.arange(height), [0, len(land), height], [0.5, 1, 0.3]) * voyage.sky_level
        picture += np.multiply.outer(twilight, rng.choice(_TWILIGHT_RGBS))[:, None]
        picture *= self.white_balance
        self.backdrop = Layer(lens.blur_picture(picture) if lens.defocus_px else picture, len(land), focal_px, rng)
        self._windows = [_Windows(layer, rng) for layer in (self.backdrop, *self.strips) if voyage.has_town]

    def update_windows(self, time_s: float) -> None:
        for windows in self._windows:
            windows.update_panes(time_s)

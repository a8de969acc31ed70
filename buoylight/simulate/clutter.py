"""Point lights that are no navigation lights. Each class lists rows of (x, y, red, green, blue) in linear light."""

import numpy as np

from buoylight.simulate.lamp import Lamp, signal_rgb
from buoylight.simulate.optics import Lens
from buoylight.simulate.pose import CameraPose, project_angles
from buoylight.simulate.signals import draw_log_uniform
from buoylight.simulate.smooth_noise import SmoothNoise
from buoylight.simulate.voyages import Voyage

_SHORE_COLOURS = list("WWWYYRG")  # in their proportions
_SHORE_POWERS = (0.1, 2.0)
_SHORE_DEPRESSIONS_DEG = (-4.0, 1.0)
_MAX_VESSEL_LIGHT_COUNT = 16
_MAX_VESSEL_SPEED_DEG_S = 0.3
_DIP_PERIODS_S = (2.0, 6.0)
_DIP_DURATIONS_S = (0.2, 0.8)
_DIP_GAINS = (0.15, 0.6)
_ROAD_DEPRESSIONS_DEG = (-2.0, -0.5)
_VEHICLE_SPEEDS_DEG_S = (0.6, 3.5)
_HEADLAMP_RGB = (1.0, 0.9, 0.7)
_TAIL_LAMP_RGB = (0.6, 0.03, 0.02)
_ROADSIDE_OBSTACLE_DEG = 0.7  # the width of one
_ROADSIDE_OCCLUDED_FRACTION = 0.4
_GLITTER_CENTRE_DEG = (0.0, 8.0)
_GLITTER_SPREAD_DEG = (4.0, 2.5)
_GLINT_PERIODS_S = (1.5, 4.0)
_GLINT_THRESHOLD = 0.5  # of the wave slope, in the units of SmoothNoise
_GLINT_RGB = (2.5, 2.25, 2.0)  # for each unit of slope above the threshold
_SPRAY_POWERS = (0.1, 1.5)
_REFLECTION_PERIODS_S = (0.3, 2.0)
_REFLECTION_MAX_SPOT_COUNT = 16  # at a ripple strength of 1
_REFLECTION_GAINS = (0.01, 0.12)  # at a ripple strength of 0 and of 1
_REFLECTION_STEP = 2.5  # in units of the lens's blur, as are the next two
_REFLECTION_GAP = 5.0
_REFLECTION_SWAY = 1.5


class ShoreLights:
    """Steady lamps that twinkle. A few are on moving vessels, and `Voyage.dip_fraction` of them dim together."""

    def __init__(self, voyage: Voyage, pose: CameraPose, times_s: np.ndarray, rng: np.random.Generator) -> None:
        count = voyage.shore_lights
        self._angles_deg = np.c_[
            pose.span_deg * rng.uniform(-0.5, 0.5, count), rng.uniform(*_SHORE_DEPRESSIONS_DEG, count)
        ]
        self._rgbs = np.reshape([signal_rgb(colour, rng) for colour in rng.choice(_SHORE_COLOURS, count)], (-1, 3))
        self._rgbs *= draw_log_uniform(_SHORE_POWERS, count, rng)[:, None]
        self._twinkles = rng.uniform(*voyage.sea.twinkle, count)
        self._velocities_deg_s = np.zeros((count, 2))
        vessel_count = rng.binomial(min(count, _MAX_VESSEL_LIGHT_COUNT), voyage.sea.vessel_share)
        self._velocities_deg_s[:vessel_count, 0] = _MAX_VESSEL_SPEED_DEG_S * rng.uniform(-1, 1, vessel_count)
        self._is_dipping = rng.random(count) < voyage.dip_fraction
        dip = Lamp((rng.uniform(*_DIP_PERIODS_S), rng.uniform(*_DIP_DURATIONS_S)), ("W",), rng.uniform(*_DIP_GAINS))
        self._dip_gains = dip.light(times_s, _DIP_DURATIONS_S[0] / 2, rng).max(1)
        self._times_s = times_s
        self._rng = rng

    @property
    def depressions_deg(self) -> np.ndarray:
        return self._angles_deg[:, 1]

    def list_spots(self, camera_matrix: np.ndarray, frame_index: int) -> np.ndarray:
        gains = np.exp(self._twinkles * self._rng.standard_normal(len(self._twinkles)))
        gains[self._is_dipping] *= self._dip_gains[frame_index]
        angles_deg = self._angles_deg + self._velocities_deg_s * self._times_s[frame_index]
        return np.hstack([project_angles(camera_matrix, angles_deg), self._rgbs * gains[:, None]])


class Traffic:
    """Headlamps and tail lamps on a shore road. Obstacles beside the road hide each of them at the same bearings."""

    def __init__(self, voyage: Voyage, pose: CameraPose, rng: np.random.Generator) -> None:
        count = voyage.vehicle_count
        self._span_deg = pose.span_deg
        self._starts_deg = rng.uniform(0, pose.span_deg, count)
        self._speeds_deg_s = rng.uniform(*_VEHICLE_SPEEDS_DEG_S, count) * rng.choice([-1, 1], count)
        is_approaching = self._speeds_deg_s > 0
        self._depressions_deg = np.where(is_approaching, *rng.uniform(*_ROAD_DEPRESSIONS_DEG, 2))
        self._rgbs = np.where(is_approaching[:, None], _HEADLAMP_RGB, _TAIL_LAMP_RGB)
        self._is_clear = rng.random(int(pose.span_deg / _ROADSIDE_OBSTACLE_DEG) + 1) > _ROADSIDE_OCCLUDED_FRACTION

    def list_spots(self, camera_matrix: np.ndarray, time_s: float) -> np.ndarray:
        offsets_deg = (self._starts_deg + self._speeds_deg_s * time_s) % self._span_deg
        xy = project_angles(camera_matrix, np.stack([offsets_deg - self._span_deg / 2, self._depressions_deg], 1))
        return np.hstack([xy, self._rgbs])[self._is_clear[(offsets_deg / _ROADSIDE_OBSTACLE_DEG).astype(int)]]


class Glitter:
    """Facets in a patch of water, each of which glints while its slope is above a threshold."""

    def __init__(self, voyage: Voyage, rng: np.random.Generator) -> None:
        self._angles_deg = rng.normal(_GLITTER_CENTRE_DEG, _GLITTER_SPREAD_DEG, (voyage.glint_count, 2))
        self._slopes = SmoothNoise(rng, _GLINT_PERIODS_S, (voyage.glint_count,))
        self._rng = rng

    def list_spots(self, camera_matrix: np.ndarray, time_s: float) -> np.ndarray:
        powers = (self._slopes.sample(time_s) - _GLINT_THRESHOLD).clip(0)
        powers *= self._rng.exponential(size=len(powers))
        return np.hstack([project_angles(camera_matrix, self._angles_deg), np.outer(powers, _GLINT_RGB)])


class Spray:
    """Drops that are lit for one frame."""

    def __init__(self, voyage: Voyage, size: tuple[int, int], fps: float, rng: np.random.Generator) -> None:
        self._mean_count = rng.uniform(*voyage.sea.spray_per_s) / fps
        self._size = size
        self._rng = rng

    def list_spots(self) -> np.ndarray:
        count = self._rng.poisson(self._mean_count)
        powers = self._rng.uniform(*_SPRAY_POWERS, (count, 1))
        return np.hstack([self._rng.uniform(0, self._size, (count, 2)), powers.repeat(3, 1)])


class Reflections:
    """A rippling column of spots under each lamp. It starts `heights_px` lower for a lamp that stands on land."""

    def __init__(self, heights_px: np.ndarray, ripple_strength: float, lens: Lens, rng: np.random.Generator) -> None:
        spot_count = round(_REFLECTION_MAX_SPOT_COUNT * ripple_strength)
        steps = np.arange(spot_count)
        scale_px = lens.blur_px + lens.defocus_px / 2
        self._drops_px = heights_px[:, None] + scale_px * (_REFLECTION_GAP + _REFLECTION_STEP * steps)
        self._sway_px = scale_px * _REFLECTION_SWAY
        self._gains = np.interp(ripple_strength, (0, 1), _REFLECTION_GAINS) * (1 - steps / max(spot_count, 1))
        self._waves = SmoothNoise(rng, _REFLECTION_PERIODS_S, (2, len(heights_px), spot_count))

    def list_spots(self, lamp_spots: np.ndarray, time_s: float) -> np.ndarray:
        sways, slopes = self._waves.sample(time_s)
        spots = lamp_spots[:, None].repeat(len(self._gains), 1)
        spots[..., 0] += self._sway_px * sways
        spots[..., 1] += self._drops_px
        spots[..., 2:] *= (self._gains * np.exp(2 * slopes - 1))[..., None]
        return spots.reshape(-1, 5)

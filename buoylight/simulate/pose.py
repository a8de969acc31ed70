"""Where the camera points: swell, a turn, vibration, and an operator who shakes, pans and zooms."""

import math

import cv2
import numpy as np

from buoylight.simulate.smooth_noise import SmoothNoise
from buoylight.simulate.voyages import Voyage

HORIZON_FRACTION = 0.58  # of the frame's height
_FOVS_DEG = (50.0, 70.0)
_MAX_SWEEP_DEG = 40.0
_SWELL_PERIODS_S = (4.0, 12.0)
_SWELL_WEIGHTS = np.array([1.0, 0.7, 1.5])  # of pitch, yaw and roll
_SHAKE_PERIODS_S = (0.2, 0.9)
_VIBRATION_PERIODS_S = (0.05, 0.15)
_PAN_PERIODS_S = (14.0, 24.0)
_PAN_SHARPNESS = 5.0  # the camera rests at each end of a pan, and moves between them in about two seconds
_ZOOM_PERIODS_S = (20.0, 35.0)
_MIN_DEPTH = 1e-3  # a direction behind the camera is projected far outside the frame


class CameraPose:
    """A pinhole camera as a function of time. Angles are (bearing, depression) in degrees from its mean axis."""

    def __init__(self, voyage: Voyage, size: tuple[int, int], duration_s: float, rng: np.random.Generator) -> None:
        self.size = size
        self.fov_deg = rng.uniform(*_FOVS_DEG)
        self.focal_px = size[0] / 2 / math.tan(math.radians(self.fov_deg / 2))
        self.sweep_deg = min(abs(voyage.turn_deg_s) * duration_s, _MAX_SWEEP_DEG)
        self.span_deg = self.fov_deg + self.sweep_deg + 2 * voyage.pan_deg  # of the bearings that come into view
        self.mid_time_s = duration_s / 2
        self._voyage = voyage
        self._swell = SmoothNoise(rng, _SWELL_PERIODS_S, (3,))
        self._shake = SmoothNoise(rng, _SHAKE_PERIODS_S, (3,))
        self._vibration = SmoothNoise(rng, _VIBRATION_PERIODS_S, (3,))
        self._vibration_deg = math.degrees(2 * rng.uniform(*voyage.sea.shake_px) / self.focal_px) * np.array([1, 1, 0])
        self._pan_period_s = rng.uniform(*_PAN_PERIODS_S)
        self._zoom_period_s = rng.uniform(*_ZOOM_PERIODS_S)

    def compute_matrix(self, time_s: float) -> np.ndarray:
        """The map from directions, (right, down, ahead), to homogeneous pixels."""
        voyage = self._voyage
        angles_deg = voyage.swell_deg * _SWELL_WEIGHTS * self._swell.sample(time_s)
        angles_deg += voyage.shake_deg * self._shake.sample(time_s)
        angles_deg += self._vibration_deg * self._vibration.sample(time_s)
        turn_deg = voyage.turn_deg_s * (time_s - self.mid_time_s)
        angles_deg[1] += min(max(turn_deg, -_MAX_SWEEP_DEG / 2), _MAX_SWEEP_DEG / 2)
        angles_deg[1] += voyage.pan_deg * math.tanh(_PAN_SHARPNESS * math.cos(math.tau * time_s / self._pan_period_s))
        focal_px = self.focal_px * (1 + voyage.zoom_fraction * math.sin(math.pi * time_s / self._zoom_period_s) ** 2)
        width, height = self.size
        intrinsics = np.array([[focal_px, 0, width / 2], [0, focal_px, height * HORIZON_FRACTION], [0, 0, 1]])
        return intrinsics @ cv2.Rodrigues(np.radians(angles_deg))[0]


def project_angles(camera_matrix: np.ndarray, angles_deg: np.ndarray) -> np.ndarray:
    """The pixel of each row of `angles_deg`."""
    bearing, depression = np.radians(angles_deg).T
    x, y, depth = camera_matrix @ [np.sin(bearing), np.tan(depression), np.cos(bearing)]
    return np.stack([x, y], 1) / np.maximum(depth, _MIN_DEPTH)[:, None]

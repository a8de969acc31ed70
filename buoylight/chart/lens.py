"""Convert a pixel to an angle right of the camera's axis."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from buoylight.chart.calibration import read_calibration
from buoylight.errors import InputError

_MAX_ASPECT_ERROR = 0.01  # admits 1920 x 1088 for 1920 x 1080
_MAX_CENTRE_OFFSET = 0.06  # of the frame's width or height
_UNDISTORT_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-6)  # OpenCV's default is 5 iterations
_FISHEYE_TABLE_SIZE = 2048


@dataclass(frozen=True)
class Lens:
    """A camera matrix and distortion for frames of `width` x `height` pixels; either is None if it is not stated.

    `path` is the calibration file. An ideal lens has none, and fits frames of any shape.
    """

    matrix: np.ndarray
    distortion: np.ndarray
    width: float | None
    height: float | None = None
    is_fisheye: bool = False
    path: Path | None = None

    def angles_deg(self, pixels: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
        """Return the azimuths of (x, y) `pixels` in a frame of `size` (width, height)."""
        scale = self.width / size[0] if self.width else 1
        if self.path is not None:
            self._check_frame_size(size, scale)
        scaled = np.array(pixels, float).reshape(-1, 2) * scale
        if self.is_fisheye:
            return self._compute_fisheye_azimuths(scaled)
        undistort_points: Any = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # merged in OpenCV 5
        rays = undistort_points(
            scaled[:, None], self.matrix, self.distortion, R=np.eye(3), P=np.eye(3), criteria=_UNDISTORT_CRITERIA
        )
        return np.degrees(np.arctan(rays[:, 0, 0]))

    def _check_frame_size(self, size: tuple[int, ...], scale: float) -> None:
        """Refuse frames that are not a scaled copy of the calibrated ones, since their crop is unknown.

        Where the file does not state its size, the principal point must lie near the frame's centre.
        """
        frame = f"{size[0]} x {size[1]}"
        if self.width and self.height:
            if abs(size[1] * scale / self.height - 1) > _MAX_ASPECT_ERROR:
                raise InputError(
                    f"{self.path}: calibrated for {self.width:g} x {self.height:g}, which has another aspect ratio "
                    f"than the video's {frame}; calibrate the camera in the video's mode"
                )
            return
        offsets = np.abs(self.matrix[:2, 2] / scale / size[:2] - 0.5)
        if offsets[1] > _MAX_CENTRE_OFFSET or (not self.width and offsets[0] > _MAX_CENTRE_OFFSET):
            raise InputError(
                f"{self.path}: the principal point is far from the centre of the video's {frame} frames; "
                "add the image_width and image_height of the calibration"
            )

    def _compute_fisheye_azimuths(self, pixels: np.ndarray) -> np.ndarray:
        """Invert r = t (1 + k1 t^2 + k2 t^4 + k3 t^6 + k4 t^8), where t is the ray's angle from the axis.

        `cv2.fisheye.undistortPoints` projects onto a plane, and so fails at 90 degrees from the axis and beyond.
        """
        x, y, _ = np.linalg.solve(self.matrix, np.c_[pixels, np.ones(len(pixels))].T)
        angles = np.linspace(0, np.pi, _FISHEYE_TABLE_SIZE)
        radii = angles * np.polynomial.polynomial.polyval(angles**2, [1, *self.distortion])
        is_rising = np.logical_and.accumulate(np.diff(radii, prepend=-1) > 0)
        off_axis = np.interp(np.hypot(x, y), radii[is_rising], angles[is_rising])
        return np.degrees(np.arctan2(np.sin(off_axis) * np.cos(np.arctan2(y, x)), np.cos(off_axis)))


def pinhole(fov_deg: float) -> Lens:
    """Return an ideal lens with the horizontal field of view `fov_deg`."""
    if not 0 < fov_deg < 170:
        raise InputError("the field of view must be above 0 and below 170 degrees")
    focal = 0.5 / math.tan(math.radians(fov_deg / 2))
    return Lens(np.array([[focal, 0, 0.5], [0, focal, 0], [0, 0, 1]]), np.zeros(5), 1)


def load_lens(path: str | Path) -> Lens:
    """Load a calibration as OpenCV's FileStorage or ROS's camera_info writes it."""
    return Lens(*read_calibration(Path(path)), path=Path(path))

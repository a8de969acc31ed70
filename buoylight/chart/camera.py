"""A camera's lens and mounting as the user states them, and how uncertain both are."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from buoylight.chart.lens import Lens, pinhole
from buoylight.chart.resection import FOCAL, HEADING, Solution, rescale_angles

MOUNT_STD_DEG = 3.0
FOCAL_STD = 0.075  # relative; a field of view of 70 degrees is then good to 4 degrees
CALIBRATED_FOCAL_STD = 0.01
_UNKNOWN_FOCAL_STD = 0.5  # with the lens below, 95% of the prior lies between 24 and 114 degrees
_UNKNOWN_LENS = pinhole(60)
_MAX_RESOLVED_STD_RATIO = 0.7  # of the posterior to the prior
_Z_95 = 1.96


@dataclass(frozen=True)
class Camera:
    """`mount_deg` is how far right of the bow it points. Without a `lens`, the focal length is estimated freely.

    `focal_std` is relative. By default it depends on whether the lens is calibrated, nominal or unknown.
    """

    lens: Lens | None = None
    mount_deg: float = 0.0
    mount_std_deg: float = MOUNT_STD_DEG
    focal_std: float | None = None

    @property
    def log_focal_std(self) -> float:
        if self.lens is None:
            return _UNKNOWN_FOCAL_STD
        return self.focal_std or (CALIBRATED_FOCAL_STD if self.lens.path else FOCAL_STD)

    def compute_angles_deg(self, pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """The angles of (x, y) `pixels` right of the axis of the nominal lens."""
        return (self.lens or _UNKNOWN_LENS).angles_deg(pixels, size) if len(pixels) else np.empty(0)

    def compute_edges_deg(self, size: tuple[int, int]) -> np.ndarray:
        """The angles of the frame's left and right edges."""
        return self.compute_angles_deg(np.array([[0, 0.5], [1, 0.5]]) * size, size)

    def describe_calibration(self, solution: Solution, size: tuple[int, int], heading_std_deg: float) -> dict[str, Any]:
        """The fields of a fix record that give the estimated field of view and mounting angle, with 95% errors.

        `unresolved` names those whose uncertainty is still mostly that of the prior, and so widens the ellipse.
        """
        stds = np.sqrt(solution.covariance.diagonal())
        log_focals = solution.state[FOCAL] + _Z_95 * stds[FOCAL] * np.array([[1], [0], [-1]])
        low_deg, fov_deg, high_deg = np.ptp(rescale_angles(self.compute_edges_deg(size), log_focals), axis=1).tolist()
        std_ratios = {
            "fov": stds[FOCAL] / max(self.log_focal_std, FOCAL_STD),
            "mount": stds[HEADING] / math.hypot(heading_std_deg, max(self.mount_std_deg, MOUNT_STD_DEG)),
        }
        return {
            "fov_deg": round(fov_deg, 1),
            "fov_error_deg": round((high_deg - low_deg) / 2, 1),
            "mount_deg": round(self.mount_deg - float(solution.state[HEADING]), 1),
            "mount_error_deg": round(_Z_95 * float(stds[HEADING]), 1),
            "unresolved": [name for name, ratio in std_ratios.items() if ratio > _MAX_RESOLVED_STD_RATIO],
        }

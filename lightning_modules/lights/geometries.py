"""Fixes from bearings alone, with no video: a random ship among the lights of a chart, and a false claimed position.

The field of view and the mounting angle that the fix is given are wrong, and it works with its default priors.
"""

import math

import numpy as np

from buoylight.chart.camera import Camera
from buoylight.chart.fix import CHI2_DISTINCT, SEARCH_RADIUS_M, decide_fix
from buoylight.chart.geo import Position, bearing_deg, metres_from, moved, wrapped
from buoylight.chart.lens import pinhole
from buoylight.chart.lights import Chart
from buoylight.chart.resection import CHI2_95, GNSS_STD_M, SURVEY_STD_M, SWING_STD_M, Bearing, Resection, rescale_angles
from lightning_modules.evaluation import Row

OFFSETS_M = (0, 50, 100, 150, 200, 300, 500, 1000, 2000)
MAX_FOV_ERROR = 0.1  # both errors are uniform
MAX_MOUNT_ERROR_DEG = 5.0
_BEARING_STD_DEG = 0.08
_COMPASS_STD_DEG = 1.0
_UNREAD_FRACTION = 0.15
_UNCHARTED_PROBABILITY = 0.3  # that a view holds a light which is not charted
_AREA_HALF_WIDTH_M = 1800.0
_MIN_DISTANCE_M = 100.0


def simulate_bearings(chart: Chart, ship: Position, heading_deg: float, rng: np.random.Generator) -> list[Bearing]:
    """The lights in a random field of view, as a camera with errors in heading and focal length measures them."""
    fov_deg = rng.uniform(50, 90)
    stated_fov_deg = fov_deg * (1 + rng.uniform(-MAX_FOV_ERROR, MAX_FOV_ERROR))
    log_focal = math.log(math.tan(math.radians(stated_fov_deg / 2)) / math.tan(math.radians(fov_deg / 2)))
    stated_heading_deg = heading_deg + rng.normal(0, _COMPASS_STD_DEG) + rng.uniform(-1, 1) * MAX_MOUNT_ERROR_DEG
    seen = []
    for light, character, offset_m in chart.visible(ship, 0):
        displacement_m = rng.normal(0, SWING_STD_M if light.floating else SURVEY_STD_M, 2)
        angle_deg = float(wrapped(bearing_deg(offset_m + displacement_m) - heading_deg))
        is_readable = character.kind != "F" and len(character.colours) == 1 and np.hypot(*offset_m) > _MIN_DISTANCE_M
        if is_readable and abs(angle_deg) < fov_deg / 2 and rng.random() > _UNREAD_FRACTION:
            seen.append((character, angle_deg))
    if seen and rng.random() < _UNCHARTED_PROBABILITY:
        seen.append((seen[rng.integers(len(seen))][0], rng.uniform(-0.5, 0.5) * fov_deg))
    return [
        Bearing(
            character,
            stated_heading_deg,
            float(rescale_angles(angle_deg, -log_focal)) + rng.normal(0, _BEARING_STD_DEG),
            _BEARING_STD_DEG,
        )
        for character, angle_deg in seen
    ]


def evaluate_geometry(chart: Chart, seed: int) -> Row:
    rng = np.random.default_rng([seed, 5])
    offset_m = OFFSETS_M[seed % len(OFFSETS_M)]
    centre = Position(*chart.places.mean(0))
    ship = moved(centre, rng.uniform(-1, 1, 2) * _AREA_HALF_WIDTH_M)
    heading_deg = float(bearing_deg(metres_from(ship, centre)[0])) + rng.uniform(-40, 40)
    bearings = simulate_bearings(chart, ship, heading_deg, rng)
    direction = rng.uniform(0, math.tau)
    claimed = moved(ship, offset_m * np.array([np.cos(direction), np.sin(direction)]) + rng.normal(0, GNSS_STD_M, 2))
    resection = Resection(bearings, chart.visible(claimed, SEARCH_RADIUS_M))
    camera = Camera(pinhole(60))  # only its default priors are used
    decision = decide_fix(resection, math.hypot(_COMPASS_STD_DEG, camera.mount_std_deg), camera.log_focal_std)
    row = {"seed": seed, "offset_m": offset_m, "lights": len(bearings)}
    if decision.solution is None:
        return row | {"reason": decision.reason}
    true_position_m = metres_from(claimed, ship)[0]
    chi2 = decision.solution.compute_squared_distance(true_position_m)
    return row | {
        "error_m": decision.solution.error_m,
        "miss_m": float(np.hypot(*(decision.solution.state[:2] - true_position_m))),
        "inside": chi2 <= CHI2_95,
        "astray": chi2 > CHI2_DISTINCT,
        "alarm": not decision.is_consistent,
    }

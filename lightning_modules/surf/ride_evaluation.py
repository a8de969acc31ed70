"""Compare the rides that the shipped detector finds in a simulated video with the simulator's own."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from lightning_modules.checkpoints import load
from lightning_modules.detection.folding import fold_batch_norms
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.evaluation import UNDECIDED, EncodedVideo, Row
from lightning_modules.fitting import prepare
from lightning_modules.params import params
from lightning_modules.surf.cameras import projected
from lightning_modules.surf.footage import CRF
from lightning_modules.surf.ride_rule import MIN_RIDE_S, find_rides
from lightning_modules.surf.rides import measure_path, measure_rides
from lightning_modules.surf.scene import Scene
from lightning_modules.surf.search import SEARCH_FPS, detect_surfers
from lightning_modules.surf.shipped import WEIGHTS_PATH
from lightning_modules.surf.tracks import Track

_MAX_DISTANCE_M = 1.5
_MIN_OVERLAP = 0.5


@cache
def _load_network() -> ResNetDetector:
    prepare(0, threads=1)
    network = load(ResNetDetector, WEIGHTS_PATH)
    fold_batch_norms(network)
    return network


def _compute_overlap(scene: Scene, times_s: np.ndarray, positions_m: np.ndarray, ride: Track) -> float:
    """Return the time for which `ride` is near the true path, as a fraction of the time that either lasts."""
    path_px = projected(scene.waves.to_pixels, positions_m)
    expected_px = np.column_stack([np.interp(ride.times_s, times_s, axis, np.inf, np.inf) for axis in path_px.T])
    is_near = np.hypot(*(expected_px - ride.feet).T) < _MAX_DISTANCE_M * scene.size[0] / scene.camera.view_m
    shared_s = np.gradient(ride.times_s)[is_near].sum()
    return shared_s / (np.ptp(times_s) + np.ptp(ride.times_s) + 1 / SEARCH_FPS - shared_s)


def match_rides(scene: Scene, rides: Sequence[Track]) -> list[Row]:
    """Return a row for each true ride, with its measurements if it was found, and one for each false ride."""
    measurements = measure_rides(rides, scene.waves.to_water).to_dict("records")
    unmatched = dict(enumerate(rides))
    rows: list[Row] = []
    for times_s, positions_m in map(scene.path, scene.rides):
        if not len(times_s) or np.ptp(times_s) < MIN_RIDE_S:
            continue
        row: Row = {f"true_{name}": value for name, value in measure_path(times_s, positions_m, 0).items()}
        row |= {"verdict": UNDECIDED, "right": False}
        overlaps = [(_compute_overlap(scene, times_s, positions_m, ride), index) for index, ride in unmatched.items()]
        overlap, index = max(overlaps, default=(0, 0))
        if overlap >= _MIN_OVERLAP:
            row |= measurements[index] | {"verdict": "found", "right": True}
            del unmatched[index]
        rows.append(row)
    return rows + [measurements[index] | {"verdict": "spurious", "right": False} for index in unmatched]


def evaluate_video(job: tuple[str, int]) -> list[Row]:
    """`job` is a camera and a seed. The search has the command's default settings."""
    camera, seed = job
    scene = Scene(camera, seed, params("evaluate_rides.seconds"), tuple(params("surf_footage.size")))
    video = EncodedVideo(scene.frames(SEARCH_FPS), SEARCH_FPS, CRF)
    rides = find_rides(detect_surfers(_load_network(), video))
    columns = {"set": "rides", "camera": camera, "clip": f"{camera} {seed}", "checksum": video.checksum}
    return [columns | row for row in match_rides(scene, rides)]

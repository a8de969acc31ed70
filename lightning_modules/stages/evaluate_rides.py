"""The rides that the shipped detector finds in simulated video from every camera, beside the true ones."""

from lightning_modules.evaluation import Evaluation
from lightning_modules.params import get_split, params
from lightning_modules.surf.cameras import CAMERAS
from lightning_modules.surf.ride_evaluation import evaluate_video

_FIRST_SEEDS = {"validation": 6_000_000, "test": 6_500_000}  # beyond those of the sets of pictures


def get_evaluations() -> list[Evaluation]:
    first_seed = _FIRST_SEEDS[get_split()]
    seeds = range(first_seed, first_seed + params("evaluate_rides.videos"))
    return [Evaluation("surf_rides", evaluate_video, [[(camera, seed) for camera in CAMERAS for seed in seeds]])]


if __name__ == "__main__":
    for evaluation in get_evaluations():
        evaluation.run()

"""Every surfer detector at every location that it did not tune on."""

import numpy as np
import pandas as pd

from lightning_modules import paths
from lightning_modules.detection.scores import Scores, interval, weighted_f1
from lightning_modules.evaluation import Evaluation, Row
from lightning_modules.params import get_split
from lightning_modules.surf.evaluation import evaluate_clip
from lightning_modules.surf.footage import CLIP_PICTURES, SEEDS_APART, SETS, clips
from lightning_modules.surf.scores import create_block_weights
from lightning_modules.surf.study import tuned_confidence

_SEED_OFFSETS = {"validation": 0, "test": SEEDS_APART // 2}


def get_evaluations() -> list[Evaluation]:
    offset = _SEED_OFFSETS[get_split()]
    job_groups = [
        [(name, (camera, seed + offset, size)) for _, seed, size in clips(name, camera)]
        for name in ("dev2", "unseen")
        for camera in SETS[name]
    ]
    return [Evaluation("surf_pictures", evaluate_clip, job_groups)]


def _score_location(pictures: pd.DataFrame) -> list[Row]:
    """A row for each run. That of `temporal` has its error as a multiple of that of `still`."""
    rows, errors = {}, {}
    for run, outcomes in pictures.groupby("run", sort=False):
        confidence = tuned_confidence(str(run))
        truths = list(outcomes["_truth"])
        scores = Scores(truths, list(outcomes["_detections"]), 1)
        f1 = weighted_f1(scores.matches(), create_block_weights(len(truths), CLIP_PICTURES), confidence)
        counts = {"pictures": len(truths), "surfers": sum(len(truth.boxes) for truth in truths)}
        errors[run] = 1 - f1
        rows[run] = {
            "run": run,
            "confidence": confidence,
            **counts,
            **interval("f1", f1[0], f1[1:]),
            "map": scores.mean_ap,
        }
    ratio = errors["temporal"] / np.maximum(errors["still"], 1e-9)
    rows["temporal"] |= interval("error_ratio", ratio[0], ratio[1:])
    return list(rows.values())


def main() -> None:
    (detections,) = get_evaluations()
    rows = [
        {"set": name, "location": location} | row
        for name, in_set in detections.run().groupby("set", sort=False)
        for location, pictures in (*in_set.groupby("camera", sort=False), ("all", in_set))
        for row in _score_location(pictures)
    ]
    paths.write_table(pd.DataFrame(rows), paths.get_outcome_path("surf_scores"))


if __name__ == "__main__":
    main()

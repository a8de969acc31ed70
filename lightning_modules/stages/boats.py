"""The Lipschitz study on real photographs. Without them in data/boats, the published figures stay as they are.

The weights stay in build/, and only the figures go into results/.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from lightning_modules import paths
from lightning_modules.checkpoints import save
from lightning_modules.detection.annotations import list_classes
from lightning_modules.detection.folding import fold_batch_norms
from lightning_modules.detection.pictures import Picture
from lightning_modules.detection.subsets import load_subsets
from lightning_modules.evaluation import Row
from lightning_modules.lipschitz.comparisons import compare_runs
from lightning_modules.lipschitz.evaluation import score_detections, score_table
from lightning_modules.lipschitz.real_base import get_base_weights
from lightning_modules.lipschitz.real_study import detect_under_corruption, get_last_phase, train_run
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params


def _train_and_detect(training_pictures: Sequence[Picture], scored_pictures: Sequence[Picture], run: str) -> list[Row]:
    """Return a row for each condition and each of `scored_pictures`."""
    network = train_run(run, training_pictures)
    save(network, network.get_arguments(), paths.writable(paths.BUILD / "boats" / params("size") / f"{run}.pt"))
    fold_batch_norms(network)
    return [
        {"set": f"{kind} {level:g}", "run": run, "_detections": detections}
        for kind, level in ({"clean": 0} | params("boats.levels")).items()
        for detections in detect_under_corruption(network, scored_pictures, kind, level)
    ]


def main() -> None:
    source = params("boats.source")
    if not Path(source["path"]).exists():
        print(f"{source['path']} does not exist, so results/boats keeps the published figures.")
        return
    get_base_weights()  # once, before the runs start in parallel
    subsets = load_subsets(source, get_last_phase()["long_side_px"])
    scored_pictures = subsets["val"]
    train_and_detect = partial(_train_and_detect, subsets["train"], scored_pictures)
    table = pd.DataFrame(parallel_map(train_and_detect, list(params("boats.runs"))))
    class_names = list_classes(source["classes"])
    outcomes = score_detections(table, scored_pictures, len(class_names))
    scores = score_table(outcomes)
    scores[[f"{name}_ap" for name in class_names]] = [outcome.precision.mean(0) for outcome in outcomes]
    paths.write_table(scores, paths.RESULTS / "boats" / "scores.csv")
    paths.write_table(compare_runs(outcomes, params("boats.pairs")), paths.RESULTS / "boats" / "comparisons.csv")


if __name__ == "__main__":
    main()

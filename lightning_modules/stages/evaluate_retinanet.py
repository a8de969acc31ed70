"""Tables 1 to 3 of the Lipschitz study, its curves, and how Lipschitz each network is."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from lightning_modules import paths
from lightning_modules.checkpoints import load
from lightning_modules.detection.inference import as_tensor
from lightning_modules.detection.pictures import Picture
from lightning_modules.evaluation import Evaluation, Row, compute_checksum
from lightning_modules.fitting import prepare
from lightning_modules.lipschitz import bounds, evaluation
from lightning_modules.lipschitz.retinanet import RetinaNet
from lightning_modules.lipschitz.study import checkpoint, chosen_source, runs
from lightning_modules.params import params


def _compute_bounds(probes: Sequence[np.ndarray], run: str) -> list[Row]:
    prepare(0, threads=1)
    network = load(RetinaNet, checkpoint(run))
    gains = pd.DataFrame(bounds.gains(network))
    lower = bounds.lower_bound(network, list(map(as_tensor, probes)))
    upper = bounds.upper_bound(network)
    figures = {
        "largest_reshaped": gains.reshaped.max(),
        "median_operator": gains.operator.median(),
        "largest_operator": gains.operator.max(),
        "convolutions": bounds.upper_bound(network, normalisation=False, sums=False),
        "with_sums": bounds.upper_bound(network, normalisation=False),
        "upper": upper,
        "lower": lower,
    }
    verdict = "1-Lipschitz" if upper <= 1 else "not 1-Lipschitz" if lower > 1 else "undecided"
    columns = {"set": "bounds", "clip": run, "run": run, "verdict": verdict, "right": lower <= upper}
    return [columns | figures | {"checksum": compute_checksum(np.array(probes))}]


def _create_evaluations(pictures: Sequence[Picture]) -> list[Evaluation]:
    probes = [picture.pixels for picture in pictures[: params("evaluate_retinanet.probes")]]
    return [
        evaluation.create_evaluation({run: checkpoint(run) for run in runs()}, pictures),
        Evaluation("lipschitz_bounds", partial(_compute_bounds, probes), [list(runs())]),
    ]


def get_evaluations() -> list[Evaluation]:
    return _create_evaluations(chosen_source().load_scored_pictures())


def main() -> None:
    source = chosen_source()
    pictures = source.load_scored_pictures()
    detections, lipschitz_bounds = _create_evaluations(pictures)
    outcomes = evaluation.score_detections(detections.run(), pictures, len(source.names))
    lipschitz_bounds.run()
    for name, table in {
        "scores": evaluation.score_table(outcomes),
        "retention": evaluation.retention_table(outcomes),
        "curves": evaluation.curve_table(outcomes, source.names),
        "areas": evaluation.area_table(outcomes, source.names),
    }.items():
        paths.write_table(table, paths.get_outcome_path(f"lipschitz_{name}"))


if __name__ == "__main__":
    main()

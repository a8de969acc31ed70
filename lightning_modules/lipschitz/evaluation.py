"""Score trained networks on the test pictures, clean and corrupted."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

from lightning_modules.checkpoints import load
from lightning_modules.detection.inference import detect
from lightning_modules.detection.outcomes import count_outcomes
from lightning_modules.detection.pictures import Picture
from lightning_modules.detection.scores import CONFIDENT, RECALLS, Scores, interval, resamples, weighted_map
from lightning_modules.evaluation import Evaluation, Row, compute_checksum
from lightning_modules.fitting import prepare
from lightning_modules.lipschitz.corruptions import SEEN, corrupted
from lightning_modules.lipschitz.retinanet import RetinaNet
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params

REFERENCE = "relu"
_JOB_SIZE = 20  # pictures


class Outcome(NamedTuple):
    """One run under one condition. `draws` are its mAP on the bootstrap's resamples."""

    run: str
    kind: str
    level: float
    mean_ap: float
    confident_map: float
    draws: np.ndarray
    precision: np.ndarray
    matches: pd.DataFrame


@cache
def _load_network(path: Path) -> RetinaNet:
    return load(RetinaNet, path).to("cuda" if torch.cuda.is_available() else "cpu")


def _detect_in_batch(checkpoints: Mapping[str, Path], job: tuple[int, Sequence[Picture]]) -> list[Row]:
    """A row for each picture, condition and run. Every run sees the same corrupted pixels."""
    first_index, pictures = job
    prepare(0, threads=1)
    levels = {"clean": [0]} | params("corruptions.levels") | params("evaluate_retinanet.unseen")
    blur_scale = params("corruptions.blur_scale")
    rows = []
    conditions = [(kind, level) for kind in levels for level in levels[kind]]
    for kind, level in conditions:
        images = [
            corrupted(picture.pixels, kind, level, np.random.default_rng(index), blur_scale)
            for index, picture in enumerate(pictures, first_index)
        ]
        inputs = [
            {"set": f"{kind} {level:g}", "clip": index, "checksum": compute_checksum(image)}
            for index, image in enumerate(images, first_index)
        ]
        for run, path in checkpoints.items():
            network = _load_network(path)
            outcomes = count_outcomes(pictures, detect(network, images), len(network.classes), CONFIDENT)
            rows += [columns | {"run": run} | outcome for columns, outcome in zip(inputs, outcomes, strict=True)]
    return rows


def create_evaluation(checkpoints: Mapping[str, Path], pictures: Sequence[Picture]) -> Evaluation:
    jobs = [(start, pictures[start : start + _JOB_SIZE]) for start in range(0, len(pictures), _JOB_SIZE)]
    worker_count = 1 if torch.cuda.is_available() else None  # each process would take its share of the GPU's memory
    return Evaluation("lipschitz_pictures", partial(_detect_in_batch, checkpoints), [jobs], worker_count)


def _score_condition(truths: Sequence[Picture], class_count: int, job: tuple[str, str, list]) -> list[Outcome]:
    condition, run, found = job
    kind, level = condition.split()
    scores = Scores(truths, found, class_count)
    matches = scores.matches()
    confident_map = weighted_map(matches, np.ones((1, len(truths))), CONFIDENT)[0]
    draws = weighted_map(matches, resamples(len(truths)))
    return [Outcome(run, kind, float(level), scores.mean_ap, confident_map, draws, scores.precision, matches)]


def score_detections(table: pd.DataFrame, pictures: Sequence[Picture], class_count: int) -> list[Outcome]:
    """`table` comes from the evaluation that `create_evaluation` made for `pictures`."""
    truths = [picture._replace(pixels=np.empty(0)) for picture in pictures]
    jobs = [(*key, list(rows["_detections"])) for key, rows in table.groupby(["set", "run"], sort=False)]
    return parallel_map(partial(_score_condition, truths, class_count), jobs)


def score_table(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    return pd.DataFrame(
        {"run": one.run, "kind": one.kind, "level": one.level}
        | interval("map", one.mean_ap, one.draws)
        | {"confident_map": one.confident_map}
        for one in outcomes
    )


def retention_table(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """The share of its clean mAP that a run keeps, and its loss as a multiple of the reference's."""

    def mean_ap(run: str, kinds: set[str]) -> np.ndarray:
        return np.mean([[one.mean_ap, *one.draws] for one in outcomes if one.run == run and one.kind in kinds], 0)

    rows, unseen = [], {one.kind for one in outcomes} - {"clean", *SEEN}
    for run in dict.fromkeys(one.run for one in outcomes):
        for name, kinds in (("seen", set(SEEN)), ("unseen", unseen)):
            with np.errstate(divide="ignore", invalid="ignore"):
                kept, usual = (mean_ap(which, kinds) / mean_ap(which, {"clean"}) for which in (run, REFERENCE))
                ratio = (1 - kept) / (1 - usual)
                figures = interval("retained", kept[0], kept[1:]) | interval("loss_ratio", ratio[0], ratio[1:])
            rows.append({"run": run, "conditions": name} | figures)
    return pd.DataFrame(rows)


def curve_table(outcomes: Sequence[Outcome], classes: Sequence[str]) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame({"run": one.run, "label": name, "recall": RECALLS, "precision": precision})
        for one in outcomes
        for name, precision in zip(classes, one.precision.T, strict=True)
        if one.kind == "clean"
    )


def area_table(outcomes: Sequence[Outcome], classes: Sequence[str]) -> pd.DataFrame:
    """Objects found and missed, and false detections, at the paper's threshold. Each bin of area is twice the last."""
    rows = pd.concat(
        one.matches.assign(run=one.run, level=one.level) for one in outcomes if one.kind in ("clean", "noise")
    )
    sure = rows.score >= CONFIDENT
    rows = rows.assign(found=sure & rows.real, missed=~sure & rows.real, false=sure & ~rows.real)[sure | rows.real]
    rows = rows.assign(area=2 ** np.log2(rows.area.clip(1)).round(), label=np.array(classes)[rows.label])
    return rows.groupby(["run", "level", "label", "area"])[["found", "missed", "false"]].sum().reset_index()

"""Score the surfer detectors of the simulated study, picture by picture."""

from functools import cache
from typing import Any

import numpy as np

from lightning_modules.checkpoints import load
from lightning_modules.detection.inference import detect
from lightning_modules.detection.outcomes import count_outcomes
from lightning_modules.evaluation import Row, compute_checksum
from lightning_modules.fitting import prepare
from lightning_modules.params import params
from lightning_modules.surf.features import Features
from lightning_modules.surf.footage import Job, filmed, with_frames
from lightning_modules.surf.heads import Heads
from lightning_modules.surf.study import FREE, checkpoint, tuned_confidence
from lightning_modules.surf.yolo import Yolo


@cache
def _networks() -> dict[str, Any]:
    prepare(0, threads=1)
    frozen = {run: load(Heads, checkpoint(run)) for run in params("transfer_yolo.runs")}
    return frozen | {run: load(Yolo, checkpoint(run)) for run in (*FREE, "pretrained")}


_get_confidence = cache(tuned_confidence)


def evaluate_clip(job: tuple[str, Job]) -> list[Row]:
    """A row for each labelled picture of one clip of a set, and each detector."""
    set_name, (camera, seed, _) = job
    shots = filmed(job[1])
    stills = with_frames(shots, 1)
    networks = _networks()
    features = Features(networks["pretrained"], {"clip": stills}, 1)
    found = {run: features.detect(heads, "clip") for run, heads in networks.items() if isinstance(heads, Heads)}
    found["still"] = detect(networks["still"], [picture.pixels for picture in stills])
    found["temporal"] = detect(networks["temporal"], [picture.pixels for picture in shots])
    checksum = compute_checksum(np.array([picture.pixels for picture in shots]))
    columns = {"set": set_name, "camera": camera, "clip": f"{camera} {seed}", "checksum": checksum}
    truths = [picture._replace(pixels=np.empty(0)) for picture in stills]
    return [
        columns | {"run": run, "_truth": truth} | outcome
        for run, detections in found.items()
        for truth, outcome in zip(truths, count_outcomes(truths, detections, 1, _get_confidence(run)), strict=True)
    ]

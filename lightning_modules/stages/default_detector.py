"""Score the default of `python -m lightning_modules.detect` on the `val` subset of the real photographs.

Without them in data/boats, the published figures stay as they are.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from lightning_modules import paths
from lightning_modules.detection.annotations import IGNORED, load_picture, read_annotations
from lightning_modules.detection.detr import load_detr
from lightning_modules.detection.inference import detect
from lightning_modules.detection.scores import CONFIDENT, Scores, interval, resamples, weighted_map
from lightning_modules.params import params


def main() -> None:
    source = params("boats.source")
    if not Path(source["path"]).exists():
        print(f"{source['path']} does not exist, so results/default_detector.csv keeps the published figures.")
        return
    other_names = [name for key, names in source["classes"].items() if key != "boat" for name in names]
    classes = {"boat": source["classes"]["boat"], IGNORED: other_names}
    records = [record for record in read_annotations(Path(source["path"])) if record.subset == "val"]
    indices = np.random.default_rng(0).permutation(len(records))[: params("default_detector.max_images")]
    network = load_detr()
    pictures = [load_picture(records[index], classes, network.long_side_px) for index in indices]
    detections = [
        detect(network, [picture.pixels])[0].clip_to(picture.pixels) for picture in tqdm(pictures, mininterval=5)
    ]
    scores = Scores(pictures, detections, len(network.classes))
    matches = scores.matches()
    is_confident = matches.score >= CONFIDENT
    figures = {
        "images": len(pictures),
        "boats": matches.real.sum(),
        **interval("boat_ap", scores.mean_ap, weighted_map(matches, resamples(len(pictures)))),
        "confident_boat_ap": weighted_map(matches, np.ones((1, len(pictures))), CONFIDENT)[0],
        "precision": matches.real[is_confident].mean(),
        "recall": is_confident[matches.real].mean(),
    }
    paths.write_table(pd.DataFrame([figures]), paths.RESULTS / "default_detector.csv")


if __name__ == "__main__":
    main()

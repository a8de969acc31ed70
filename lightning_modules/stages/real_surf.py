"""Score the shipped surfer detector on another camera's frames, and fine-tune it there.

Without frames in data/surf, the published figures stay as they are. The fine-tuned weights stay in build/.
"""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from scipy.special import logit

from lightning_modules import paths
from lightning_modules.checkpoints import load, save
from lightning_modules.detection.annotations import load_picture, read_annotations
from lightning_modules.detection.fine_tuning import FineTuning, fine_tune
from lightning_modules.detection.inference import detect
from lightning_modules.detection.pictures import Detections, Picture
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.detection.scores import Scores, best_f1
from lightning_modules.detection.splits import split_by_time
from lightning_modules.detection.subsets import BLOCK_SIZE
from lightning_modules.fitting import prepare
from lightning_modules.params import params
from lightning_modules.surf.scores import snap_to_labels, summarise_scores
from lightning_modules.surf.shipped import CONFIDENT_SCORE, WEIGHTS_PATH


def _score_run(run: str, pictures: Sequence[Picture], detections: Sequence[Detections]) -> list[dict[str, object]]:
    """Return a row in which a hit needs an IoU of 0.5, and one in which it needs its centre inside a labelled box."""
    matchings = {"overlap": detections, "centre": list(map(snap_to_labels, detections, pictures, strict=True))}
    return [
        {"run": run, "match": name, **summarise_scores(pictures, matched, CONFIDENT_SCORE, BLOCK_SIZE)}
        for name, matched in matchings.items()
    ]


def _calibrate_scores(network: ResNetDetector, pictures: Sequence[Picture]) -> None:
    """Shift the logits so that F1 on `pictures` peaks at `CONFIDENT_SCORE`, the threshold that `rides` applies.

    A score estimates its box's IoU with the label, so training on loose labels lowers every score.
    """
    detections = detect(network, [picture.pixels for picture in pictures])
    _, best_score = best_f1(Scores(pictures, detections, 1).matches())
    network.class_head.output.get_parameter("bias").data += logit(CONFIDENT_SCORE) - logit(best_score)


def main() -> None:
    settings = params("real_surf")
    if not Path(settings["path"]).exists():
        print(f"{settings['path']} does not exist, so results/real_surf.csv keeps the published figures.")
        return
    fit = FineTuning(**settings["fit"])
    prepare(fit.seed, settings["threads"])
    records = read_annotations(Path(settings["path"]))
    long_side_px = max(settings["size"])
    parts = split_by_time(records, [load_picture(record, settings["classes"], long_side_px) for record in records])
    images = [picture.pixels for picture in parts.test]

    network = load(ResNetDetector, WEIGHTS_PATH)
    rows = _score_run("shipped", parts.test, detect(network, images))

    network.long_side_px = long_side_px
    fine_tune(network, parts._replace(tune=[]), fit)
    _calibrate_scores(network, parts.tune)
    save(network, network.get_arguments(), paths.writable(paths.BUILD / "real_surf" / "still.pt"))
    rows += _score_run("fine_tuned", parts.test, detect(network, images))
    paths.write_table(pd.DataFrame(rows), paths.RESULTS / "real_surf.csv")


if __name__ == "__main__":
    main()

"""Train the surfer detector that `rides` uses, on real pictures of Pleasure Point and on simulated ones.

Without the real pictures in data/pleasure_point, the published weights and figures stay as they are.
"""

from pathlib import Path

import pandas as pd

from lightning_modules import paths
from lightning_modules.checkpoints import load, save
from lightning_modules.detection.annotations import list_classes
from lightning_modules.detection.fine_tuning import FineTuning, fine_tune
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.detection.scores import Scores
from lightning_modules.detection.splits import Split
from lightning_modules.detection.subsets import BLOCK_SIZE, load_subsets
from lightning_modules.detection.views import detect_at_size, detect_in_two_views
from lightning_modules.fitting import prepare
from lightning_modules.params import params
from lightning_modules.surf.scores import summarise_scores
from lightning_modules.surf.shipped import CONFIDENT_SCORE, WEIGHTS_PATH
from lightning_modules.surf.simulated_pictures import render_labelled_picture


def main() -> None:
    settings = params("pleasure_point")
    source = settings["source"]
    if not Path(source["path"]).exists():
        print(f"{source['path']} does not exist, so {WEIGHTS_PATH.parent} keeps the published weights and figures.")
        return
    fit = FineTuning(**settings["fit"])
    prepare(fit.seed, settings["threads"])
    network = ResNetDetector(list_classes(source["classes"]), **settings["network"])
    network.backbone.load_hub_weights(settings["backbone_weights"])
    subsets = load_subsets(source, network.long_side_px)
    real = subsets.pop("train") * settings["real_repeats"]
    simulated = [render_labelled_picture(index) for index in range(settings["simulated_pictures"])]
    fine_tune(network, Split(real + simulated, [], []), fit)
    save(network, network.get_arguments(), paths.writable(WEIGHTS_PATH))

    network = load(ResNetDetector, WEIGHTS_PATH)  # at the stored precision
    parameter_count = sum(parameter.numel() for parameter in network.parameters())
    rows = []
    for name, pictures in subsets.items():
        detections = [detect_in_two_views(network, picture.pixels, network.long_side_px) for picture in pictures]
        figures = summarise_scores(pictures, detections, CONFIDENT_SCORE, BLOCK_SIZE)
        single_view = [detect_at_size(network, picture.pixels, network.long_side_px) for picture in pictures]
        figures["single_view_map"] = Scores(pictures, single_view, 1).mean_ap
        rows.append({"subset": name, "parameters": parameter_count, **figures})
    paths.write_table(pd.DataFrame(rows), WEIGHTS_PATH.with_name("scores.csv"))


if __name__ == "__main__":
    main()

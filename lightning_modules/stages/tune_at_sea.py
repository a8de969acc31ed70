"""Tune the decision algorithm of the CNN-GRU that was trained further at sea, on tuning clips from there."""

import numpy as np

from buoylight.characters.vocabulary import Vocabulary
from buoylight.methods.cnn_gru import StatefulNetwork
from lightning_modules import paths
from lightning_modules.lights.recordings import small_clip
from lightning_modules.lights.rule_search import search, write_card
from lightning_modules.lights.sea_trials import Trial, trials
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params


def _stream_confidences(trial: Trial) -> list[np.ndarray]:
    network = StatefulNetwork(paths.trained("at_sea"))
    return [np.array([network(frame) for frame in small_clip(trial.load_video())])]


def main() -> None:
    settings = params("tune_at_sea") | {
        name: params(f"tune.{name}") for name in ("seed", "workers", "trials", "ranges")
    }
    vocabulary = Vocabulary(**params("vocabulary"))
    clips = trials("tune", {"paper": settings["clips"]})
    labels = [vocabulary.numbers(trial.truth) for trial in clips if trial.truth]
    rule, _ = search(parallel_map(_stream_confidences, clips), labels, settings)
    write_card(rule, paths.trained("at_sea"))


if __name__ == "__main__":
    main()

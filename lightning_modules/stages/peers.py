"""aeon's MiniRocket and TEASER on colour traces, tested on the clips of the set `paper`.

aeon is optional: `pip install -e ".[peers]"`. Without it, the published outcomes stay as they are.
"""

import itertools
from importlib.util import find_spec

import numpy as np
import pandas as pd

from buoylight.characters.notation import parse
from buoylight.methods.protocol import Reading
from buoylight.simulate.generator import FPS, FRAMES
from lightning_modules import paths
from lightning_modules.lights.recordings import small_clip
from lightning_modules.lights.sea_trials import Trial, trials
from lightning_modules.lights.verdicts import outcome
from lightning_modules.parallel import parallel_map
from lightning_modules.params import get_split, params

POOL = 3  # frames to a sample
LOOKS_S = (6, 9, 12, 15, 18, 24, 30)


def traces(trial: Trial) -> list[np.ndarray]:
    """How far the reddest, and the greenest, pixel stands out from its own median in time: (2, samples)."""
    clip = small_clip(itertools.islice(trial.frames(), FRAMES + 1))[:FRAMES].astype(float)
    redness = clip[..., 0] - clip[..., 1]
    redness -= np.median(redness[: LOOKS_S[0] * FPS], 0)
    both = np.stack([redness.max((1, 2)), -redness.min((1, 2))]).reshape(2, -1, POOL).mean(2)
    start = both[:, : LOOKS_S[0] * FPS // POOL]
    return [(both - start.min(1, keepdims=True)) / (np.ptp(start, axis=1).max() + 10)]


def main() -> None:
    if not find_spec("aeon"):
        print("aeon is not installed, so results/peers.csv keeps the published outcomes.")
        return
    from aeon.classification.convolution_based import MiniRocketClassifier
    from aeon.classification.early_classification import TEASER
    from sklearn.linear_model import LogisticRegression

    training = trials("train", {"paper": params("peers.training_clips")})
    test = trials(get_split(), {"paper": params("evaluate.sea_clips.paper")})
    x, new = (np.array(parallel_map(traces, split)) for split in (training, test))
    y = np.array([trial.truth.label for trial in training if trial.truth])
    verdicts = {}
    for seconds in (15, 30):
        samples = seconds * FPS // POOL
        labels = MiniRocketClassifier(random_state=0).fit(x[..., :samples], y).predict(new[..., :samples])
        verdicts[f"MiniRocket, {seconds} s"] = labels, [seconds] * len(test)
    base = MiniRocketClassifier(n_kernels=2000, estimator=LogisticRegression(C=0.03, max_iter=300), random_state=0)
    teaser = TEASER(base, classification_points=[seconds * FPS // POOL for seconds in LOOKS_S], random_state=0).fit(
        x, y
    )
    verdicts["TEASER"] = teaser.predict(new)[0], np.array(LOOKS_S)[teaser.state_info[:, 0]]
    rows = [
        {"set": "paper", "clip": trial.seed, "method": name}
        | outcome(Reading(parse(label), decided_at_s=seconds), trial.truth)
        for name, columns in verdicts.items()
        for trial, label, seconds in zip(test, *columns, strict=True)
    ]
    table = pd.DataFrame(rows)
    paths.write_table(table, paths.RESULTS / "peers.csv")
    print(table.groupby("method")[["right", "seconds"]].mean())


if __name__ == "__main__":
    main()

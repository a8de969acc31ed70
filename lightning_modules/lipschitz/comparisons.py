"""Compare two runs in pairs: both are scored on the same bootstrap resamples of the same pictures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lightning_modules.detection.scores import interval
from lightning_modules.lipschitz.evaluation import Outcome


def compare_runs(outcomes: Sequence[Outcome], pairs: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Return a row for each (run, reference) of `pairs` and each kind of corruption, which has one level.

    `map_gain` is the run's mAP less its reference's. `retained_gain` is the same difference for the fraction of the
    clean mAP that is retained, which does not favour the network with the higher clean mAP.
    """
    maps = {(outcome.run, outcome.kind): np.array([outcome.mean_ap, *outcome.draws]) for outcome in outcomes}
    retained = {(run, kind): values / np.maximum(maps[run, "clean"], 1e-9) for (run, kind), values in maps.items()}
    rows = []
    for run, reference in pairs:
        for kind in dict.fromkeys(outcome.kind for outcome in outcomes):
            row: dict[str, object] = {"run": run, "reference": reference, "kind": kind}
            for name, values in (("map_gain", maps), ("retained_gain", retained)):
                gain = values[run, kind] - values[reference, kind]
                row |= interval(name, gain[0], gain[1:])
            rows.append(row)
    return pd.DataFrame(rows)

"""Split the verdicts on the paper's classes at sea by whether the generator has the lantern's timing.

A label fixes only the period. The lanterns of that set take their flashes and eclipses from real lists of lights.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from buoylight.characters.vocabulary import Vocabulary
from lightning_modules.lights.sea_trials import Trial, trials
from lightning_modules.params import get_split, params
from lightning_modules.report.results import get_method_titles, outcomes, share
from lightning_modules.report.tables import table

_TOLERANCE = 0.25  # the generator's 20% on a flash, with a margin for the error of the period


def _has_generated_timing(trial: Trial, vocabulary: Vocabulary) -> bool:
    """Whether each step but the last eclipse is within `_TOLERANCE` of that in one of its label's timings."""
    assert trial.truth and trial.lamp
    pattern, _ = vocabulary.numbers(trial.truth)
    steps_s = trial.lamp.sequence_s[:-1]
    return any(np.allclose(steps_s, timing.sequence_s[:-1], rtol=_TOLERANCE) for timing in vocabulary.timings[pattern])


def _load_verdicts() -> pd.DataFrame:
    vocabulary = Vocabulary(**params("vocabulary"))
    clips = trials(get_split(), {"paper": params("evaluate.sea_clips.paper")})
    timings = {str(trial.seed): "generated" if _has_generated_timing(trial, vocabulary) else "other" for trial in clips}
    rows = outcomes("at_sea").query("set == 'paper'")
    return rows.assign(timing=rows["clip"].map(timings))


def tabulate_timings() -> pd.DataFrame:
    verdicts = _load_verdicts()
    groups = verdicts.groupby("timing")
    columns = [f"{timing.capitalize()} timings, {clips['clip'].nunique()} clips" for timing, clips in groups]
    rows = [
        (get_method_titles()[method], *(share(clips.right[clips.method == method]) for _, clips in groups))
        for method in verdicts.method.unique()
    ]
    title = "Right verdicts on simulated clips at sea, by whether the generator has the lantern's timing"
    return table(title, ["Method", *columns], rows)


def list_figures() -> Iterator[tuple[str, float]]:
    """The entries of summary.json."""
    for (method, timing), clips in _load_verdicts().groupby(["method", "timing"]):
        yield f"sea.paper.{method}.{timing}_timing.accuracy", clips.right.mean()

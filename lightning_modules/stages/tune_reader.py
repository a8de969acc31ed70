"""Calibrate the reader's confidence and set its thresholds, from its posterior traces on the tuning clips."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from buoylight.characters.census import CENSUS_PATH
from buoylight.methods.reader import Reader
from buoylight.recognition.classifier import CLASSIFIER_FILE
from buoylight.recognition.settings import SETTINGS_FILE
from buoylight.recognition.thresholds import Thresholds, compute_log_odds
from buoylight.simulate.backgrounds import photographs
from buoylight.simulate.generator import Recipe
from lightning_modules import paths
from lightning_modules.evaluation import Row
from lightning_modules.lights.clips import load_clip
from lightning_modules.lights.recipes import get_recipes
from lightning_modules.lights.sea_trials import Trial, trials
from lightning_modules.lights.verdicts import is_right
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params
from lightning_modules.store import get_version, load_or_compute

CHOICES = np.round(expit(np.arange(1.5, 6.6, 0.1)), 4)
_STRICTEST = Thresholds(dict.fromkeys(("nothing", "labels", "timings"), CHOICES[-1]), CHOICES[-1])


def _trace_posterior(source: Trial | Recipe) -> list[Row]:
    """Each moment at which the reader is surer than ever before: a first verdict can fall at no other."""
    clip = load_clip(source)
    reader = Reader(clip.candidates, paths.trained("reader"), _STRICTEST)
    columns = {
        "set": clip.columns["set"],
        "clip": clip.columns["clip"],
        "known": reader.model.candidates.prior_knowledge,
    }
    rows = [columns | {"seconds": np.nan, "posterior": 0.0, "right": False}]
    for time_s, frame in clip.frames:
        reading = reader.feed(time_s, frame)
        belief = reader.get_belief()
        if belief and belief.is_listed and belief.probability > rows[-1]["posterior"]:
            right = is_right(belief.character, clip.truth)
            rows.append(columns | {"seconds": time_s, "posterior": belief.probability, "right": right})
        if reading.character:
            break
    return rows


def _load_trace(source: Trial | Recipe) -> list[Row]:
    """Traces do not depend on `tune_reader`'s limits, so a change to those is only a query."""
    model = paths.trained("reader")
    backgrounds = map(Path, photographs(paths.BACKGROUNDS))
    inputs = model / CLASSIFIER_FILE, model / SETTINGS_FILE, CENSUS_PATH, *backgrounds
    version = get_version("lightning_modules.stages.tune_reader", *inputs)
    return load_or_compute("traces", version, (source, params("vocabulary")), partial(_trace_posterior, source))


def _select_first_verdicts(records: pd.DataFrame, threshold: float) -> pd.DataFrame:
    return records[records.posterior >= threshold].drop_duplicates(["set", "clip"])


def _fit_calibration(records: pd.DataFrame) -> tuple[float, float]:
    """Logistic regression on the log-odds, with a weak pull toward leaving them as they are."""
    verdicts = pd.concat(_select_first_verdicts(records, threshold) for threshold in (0.5, 0.8, 0.95, 0.99))
    x, sign = verdicts.posterior.map(compute_log_odds).to_numpy(float), np.where(verdicts.right, 1, -1)
    fit = minimize(lambda w: np.logaddexp(0, -sign * (w[0] * x + w[1])).sum() + (w[0] - 1) ** 2 + w[1] ** 2, [1, 0])
    return round(fit.x[0], 3), round(fit.x[1], 3)


def _sweep_thresholds(records: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (known, name), its in records.groupby(["known", "set"]):
        for threshold in CHOICES:
            verdicts, clips = _select_first_verdicts(its, threshold), its["clip"].nunique()
            right = verdicts[verdicts.right]
            shares = len(right) / clips, (len(verdicts) - len(right)) / clips
            rows.append((known, name, clips, threshold, *shares, right.seconds.mean()))
    return pd.DataFrame(rows, columns=["known", "set", "clips", "threshold", "right", "wrong", "mean_s"])


def choose_threshold(sweep: pd.DataFrame, wrong_limit: float, budget_s: float) -> float:
    """For one set: as high as the time budget allows, and higher if the wrong verdicts would pass their limit.

    Verdicts that are wrong even at the highest threshold do not count, since no waiting mends them.
    """
    sweep = sweep.set_index("threshold")
    excess_wrong = sweep.wrong[::-1].cummax()[::-1] - sweep.wrong.iloc[-1]
    return float(max([sweep.index[excess_wrong <= wrong_limit + 1e-9].min(), *sweep.index[sweep.mean_s <= budget_s]]))


def main() -> None:
    settings = params("tune_reader")
    recipes = get_recipes("tune", spread_key="narrow_spread")  # plain lamps, which test the rhythm model alone
    sources: list[Trial | Recipe] = [*trials("tune", settings["clips"]), *recipes]
    records = pd.DataFrame(parallel_map(_load_trace, sources))
    sweep, lines = (
        _sweep_thresholds(records),
        {known: list(_fit_calibration(its)) for known, its in records.groupby("known")},
    )
    early: dict[str, float] = {}
    for (known, name), its in sweep.groupby(["known", "set"]):
        needed = choose_threshold(its, settings["wrong_limit"].get(name, 1), settings["budget_s"].get(name, 0))
        early[known] = max(early.get(known, 0), needed)
    slope, offset = lines["nothing"]
    final = round(float(expit((np.log(settings["wrong_costs"]) - offset) / slope)), 4)
    thresholds = Thresholds(early, final, lines)
    paths.write_json(asdict(thresholds), paths.trained("reader/reader.json"))
    sweep.round(4).to_csv(paths.trained("reader_sweep.csv"), index=False, lineterminator="\n")


if __name__ == "__main__":
    main()

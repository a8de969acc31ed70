"""The tables and summary figures of the simulated surfer study."""

from collections.abc import Iterator

import pandas as pd

from lightning_modules import paths
from lightning_modules.report.results import metrics
from lightning_modules.report.tables import table, with_interval

RUN_TITLES = {
    "set1": "Set 1",
    "set2": "Set 2",
    "combined": "Combined",
    "turned": "Set 1, rotated and scaled",
    "pseudo": "Set 1 and pseudo-labels",
    "slow_decay": "Set 1, slower decay",
    "still": "All layers free, one frame",
    "temporal": "All layers free, three frames (ours)",
}
_RIDE_MEASURES = ("duration_s", "length", "speed")


def load_history(run: str) -> pd.DataFrame:
    return pd.read_csv(next(paths.trained("surf").rglob(f"{run}.csv")))


def create_score_table() -> pd.DataFrame:
    scores = metrics("surf_scores").set_index(["run", "set", "location"])
    subsets = {"Point (home)": ("dev2", "point"), "Dev set 2": ("dev2", "all"), "Unseen": ("unseen", "all")}
    rows = [
        [RUN_TITLES.get(run, run), f"{load_history(run).query('kept').f1.item():.2f}"]
        + [with_interval(scores.loc[run, *subset], "f1") for subset in subsets.values()]
        + [" / ".join(f"{scores.loc[run, *subset]['map']:.2f}" for subset in subsets.values())]
        for run in scores.index.unique("run")
    ]
    columns = ["Training", "Dev set 1 (tuning)", *subsets, "mAP@0.5 on those three"]
    return table("F1 on simulated surf, with 95% intervals over clips", columns, rows)


def load_rides() -> pd.DataFrame:
    """The result has every column, even if no ride was found."""
    rides = metrics("surf_rides")
    columns = ["camera", *_RIDE_MEASURES, *(f"true_{name}" for name in _RIDE_MEASURES)]
    return rides.reindex(columns=rides.columns.union(columns, sort=False))


def _summarise_rides(rides: pd.DataFrame) -> dict[str, float]:
    """The number of true rides, the found and false ones as fractions of it, and the median relative errors."""
    found = rides[rides.verdict == "found"]
    false_count = rides.verdict.eq("spurious").sum()
    true_count = len(rides) - false_count
    summary = {"count": true_count, "found": len(found) / max(true_count, 1), "false": false_count / max(true_count, 1)}
    for name in _RIDE_MEASURES:
        summary[f"{name.removesuffix('_s')}_error"] = (found[name] / found[f"true_{name}"] - 1).abs().median()
    return summary


def create_ride_table() -> pd.DataFrame:
    rides = load_rides()
    rows = []
    for camera, camera_rides in (*rides.groupby("camera", sort=False), ("all", rides)):
        count, *fractions = _summarise_rides(camera_rides).values()
        rows.append([camera, count, *(f"{fraction:.0%}" for fraction in fractions)])
    columns = ["Camera", "Rides", "Found", "False", "Median error: duration", "length", "speed"]
    return table("Rides of a second or more in simulated video", columns, rows)


def list_figures() -> Iterator[tuple[str, float]]:
    """Yield the study's keys and values for summary.json."""
    scores = metrics("surf_scores").set_index(["run", "set", "location"])
    yield "surf.home_f1", scores.f1["set1", "dev2", "point"]
    yield "surf.unseen_f1", scores.f1["still", "unseen", "all"]
    yield "surf.temporal_unseen_f1", scores.f1["temporal", "unseen", "all"]
    for suffix in ("", "_low", "_high"):
        yield f"surf.unseen_error_ratio{suffix}", scores[f"error_ratio{suffix}"]["temporal", "unseen", "all"]
    for (run, set_name, location), f1 in scores.f1.items():
        yield f"surf.{run}.{set_name if location == 'all' else location}_f1", f1
    for name, value in _summarise_rides(load_rides()).items():
        yield f"surf.rides.{name}", value

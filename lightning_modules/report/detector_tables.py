"""The tables and summary figures of both detector studies on real images."""

from collections.abc import Iterator

import pandas as pd

from lightning_modules import paths
from lightning_modules.report.lipschitz_tables import PUBLISHED_MAP
from lightning_modules.report.tables import table, with_interval
from lightning_modules.surf.shipped import WEIGHTS_PATH

_RUN_TITLES = {
    "relu": "ReLU",
    "groupsort4": "GS 4 heads, SN",
    "relu_noise": "ReLU, noise",
    "groupsort4_noise": "GS 4 heads, SN, noise",
}
_KIND_TITLES = {"clean": "Clean", "noise": "Noise", "blur": "Blur", "salt_and_pepper": "Salt and pepper"}
_PUBLISHED_INDICES = {"clean": 0, "noise": 2, "blur": 5, "salt_and_pepper": 8}  # each table's middle level
_SURF_TITLES = {"shipped": "Other camera, unseen", "fine_tuned": "Other camera, fine-tuned"}
_MATCH_TITLES = {"overlap": "IoU of 0.5", "centre": "centre in the box"}


def _load_boat_scores() -> pd.DataFrame:
    """`retained` is a row's mAP as a fraction of that run's clean mAP."""
    scores = pd.read_csv(paths.RESULTS / "boats" / "scores.csv").set_index(["run", "kind"])
    return scores.assign(retained=scores["map"].div(scores["map"].xs("clean", level="kind"), level="run"))


def _load_boat_comparisons() -> pd.DataFrame:
    return pd.read_csv(paths.RESULTS / "boats" / "comparisons.csv")


def create_boat_table() -> pd.DataFrame:
    """Under each corruption, a cell holds the mAP and the percentage of the clean mAP that this is."""
    scores = _load_boat_scores()
    levels = scores.level.groupby("kind", sort=False).first().drop("clean")
    rows = []
    for run in scores.index.unique("run"):
        clean = scores.loc[run, "clean"]
        class_aps = " / ".join(f"{value:.2f}" for value in clean.filter(regex="_ap$"))
        cells = [f"{scores['map'][run, kind]:.2f} ({scores.retained[run, kind]:.0%})" for kind in levels.index]
        rows.append([_RUN_TITLES.get(run, run), with_interval(clean, "map"), class_aps, *cells])
    for run, title in (("relu", "Paper: ReLU"), ("groupsort4", "Paper: GS 4, SN")):
        clean_map, *maps = (PUBLISHED_MAP[run][_PUBLISHED_INDICES[kind]] for kind in ("clean", *levels.index))
        rows.append([title, f"{clean_map:.2f}", "", *(f"{value:.2f} ({value / clean_map:.0%})" for value in maps)])
    class_names = " / ".join(name.removesuffix("_ap") for name in scores.filter(regex="_ap$").columns)
    columns = ["Network", "Clean mAP", f"AP: {class_names}"]
    columns += [f"{_KIND_TITLES[str(kind)]} {level:g}" for kind, level in levels.items()]
    return table("mAP@0.5 on real photographs", columns, rows)


def _format_gain(row: pd.Series, name: str) -> str:
    """Return the gain in points with its interval. An asterisk marks an interval that excludes zero."""
    gain, low, high = (100 * row[name + suffix] for suffix in ("", "_low", "_high"))
    mark = "*" if low > 0 or high < 0 else ""
    return f"{gain:+.1f} ({low:+.1f} to {high:+.1f}){mark}"


def create_boat_comparison_table() -> pd.DataFrame:
    comparisons = _load_boat_comparisons()
    rows = []
    for (run, reference), pair in comparisons.groupby(["run", "reference"], sort=False):
        title = " − ".join(_RUN_TITLES.get(name, name) for name in (str(run), str(reference)))
        rows.append([title, "mAP", *(_format_gain(row, "map_gain") for _, row in pair.iterrows())])
        corrupted = pair[pair.kind != "clean"]
        rows.append(["", "% kept", "", *(_format_gain(row, "retained_gain") for _, row in corrupted.iterrows())])
    columns = ["Pair", "Of", *(_KIND_TITLES[kind] for kind in comparisons.kind.unique())]
    return table("Paired differences in points, with 95% intervals; * excludes zero", columns, rows)


def _load_pleasure_point_scores() -> pd.DataFrame:
    return pd.read_csv(WEIGHTS_PATH.with_name("scores.csv"))


def _load_other_camera_scores() -> pd.DataFrame:
    return pd.read_csv(paths.RESULTS / "real_surf.csv")


def create_surfer_table() -> pd.DataFrame:
    home = _load_pleasure_point_scores()
    other = _load_other_camera_scores()
    scores = pd.concat(
        [
            home.assign(title="Pleasure Point, " + home.subset, match="overlap"),
            other.assign(title=other.run.map(_SURF_TITLES)),
        ]
    )
    rows = [
        [row.title, row.surfers, _MATCH_TITLES[row.match], with_interval(row, "map"), with_interval(row, "f1")]
        for _, row in scores.iterrows()
    ]
    columns = ["Images", "Surfers", "A hit needs", "AP", "F1"]
    return table("The shipped surfer detector on real images, with 95% intervals", columns, rows)


def list_figures() -> Iterator[tuple[str, float]]:
    """Yield the keys and values for summary.json."""
    for _, row in _load_boat_scores().reset_index().iterrows():
        for name, value in row.filter(regex="^map|_ap$|^retained$").items():
            yield f"lipschitz.real.{row.run}.{row.kind}_{name}", value
    for _, row in _load_boat_comparisons().iterrows():
        for name, value in row.filter(like="_gain").items():
            yield f"lipschitz.real.{row.run}.{row.kind}_{name}", value
    for _, row in _load_pleasure_point_scores().iterrows():
        prefix = "surf.pleasure_point" if row.subset == "val" else f"surf.pleasure_point.{row.subset}"
        for name, value in row.drop("subset").items():
            yield f"{prefix}.{name}", value
    for _, row in _load_other_camera_scores().iterrows():
        for name in ("map", "f1"):
            yield f"surf.real.{row.run}.{row.match}_{name}", row[name]
    for column_name, column in pd.read_csv(paths.RESULTS / "default_detector.csv").items():
        yield f"detect.{column_name}", column.item()

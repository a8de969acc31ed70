"""The tables of the simulated Lipschitz study, with the paper's values beside ours."""

import pandas as pd

from lightning_modules.report.results import metrics
from lightning_modules.report.tables import table, with_interval

RUN_TITLES = {
    "relu": "ReLU",
    "relu_seed2": "ReLU, seed 2",
    "relu_seed3": "ReLU, seed 3",
    "maxmin": "MaxMin, SN",
    "groupsort4": "GS 4, SN",
    "groupsort8": "GS 8, SN",
    "bjorck": "GS 4, SN, Björck heads",
    "relu_longer": "ReLU, twice as long",
    "groupsort4_noise": "GS 4, SN, noise",
    "relu_noise": "ReLU, noise, fading",
    "best": "GS 4, SN, noise, fading",
}
PUBLISHED_MAP = {  # the clean value, and then the three levels of Tables 1, 2 and 3
    "relu": (0.76, 0.65, 0.47, 0.32, 0.69, 0.66, 0.58, 0.70, 0.58, 0.50),
    "maxmin": (0.75, 0.68, 0.49, 0.29, 0.71, 0.66, 0.52, 0.67, 0.54, 0.48),
    "groupsort4": (0.76, 0.71, 0.54, 0.32, 0.73, 0.69, 0.56, 0.68, 0.55, 0.50),
    "groupsort8": (0.77, 0.70, 0.50, 0.35, 0.74, 0.70, 0.55, 0.69, 0.56, 0.49),
}
_PUBLISHED_LEVEL_COUNT = 3
_CORRUPTION_TITLES = {
    "noise": "Table 1. Gaussian noise",
    "blur": "Table 2. Gaussian blur",
    "salt_and_pepper": "Table 3. Salt and pepper",
}


def load_results(name: str) -> pd.DataFrame:
    return metrics(f"lipschitz_{name}")


def create_corruption_table(kind: str) -> pd.DataFrame:
    """Three rows for each network: our mAP with its interval, that of confident detections alone, and the paper's."""
    scores = load_results("scores").query("kind in ('clean', @kind)")
    start = 1 + _PUBLISHED_LEVEL_COUNT * list(_CORRUPTION_TITLES).index(kind)
    rows = []
    for run, run_scores in scores[scores.run.isin(PUBLISHED_MAP)].groupby("run", sort=False):
        rows.append([RUN_TITLES[run], "ours", *(with_interval(row, "map") for _, row in run_scores.iterrows())])
        rows.append(["", "ours, above 0.5", *(f"{value:.2f}" for value in run_scores.confident_map)])
        published = [PUBLISHED_MAP[run][0], *PUBLISHED_MAP[run][start : start + _PUBLISHED_LEVEL_COUNT]]
        if len(run_scores) == len(published):
            rows.append(["", "paper", *(f"{value:.2f}" for value in published)])
    levels = [f"{level:g}" if level else "Clean" for level in scores.level.unique()]
    title = f"{_CORRUPTION_TITLES[kind]}: mAP on simulated pictures, with 95% intervals"
    return table(title, ["Network", "", *levels], rows)


def create_retention_table() -> pd.DataFrame:
    clean = load_results("scores").query("kind == 'clean'").set_index("run")
    retention = load_results("retention").set_index(["run", "conditions"])
    rows = [
        [RUN_TITLES.get(run, run), with_interval(row, "map")]
        + [with_interval(retention.loc[run, name], "retained", 100, 0) for name in ("seen", "unseen")]
        + [with_interval(retention.loc[run, name], "loss_ratio") for name in ("seen", "unseen")]
        for run, row in clean.iterrows()
    ]
    ratio_columns = ["Loss / ReLU's, nine", "Loss / ReLU's, four"]
    columns = ["Network", "Clean mAP", "% kept, the paper's nine", "% kept, four others", *ratio_columns]
    return table("Robustness on simulated pictures", columns, rows)


def create_unseen_table() -> pd.DataFrame:
    scores = load_results("scores").loc[lambda rows: ~rows.kind.isin(_CORRUPTION_TITLES)]
    rows = [
        [RUN_TITLES.get(run, run), *(f"{value:.2f}" for value in run_scores["map"])]
        for run, run_scores in scores.groupby("run", sort=False)
    ]
    kinds = [kind.replace("_", " ") for kind in scores.kind[scores.run == scores.run.iloc[0]]]
    return table("mAP under corruptions that no network trained on", ["Network", *kinds], rows)


def create_bound_table() -> pd.DataFrame:
    columns = {
        "largest_reshaped": "Largest kernel norm",
        "largest_operator": "Largest true norm",
        "convolutions": "Bound: convolutions",
        "with_sums": "and sums",
        "upper": "and normalisation",
        "lower": "Steepest slope found",
    }
    rows = [
        [
            RUN_TITLES.get(row.run, row.run),
            *(format(row[name], ".0f" if 100 <= row[name] < 1e4 else ".3g") for name in columns),
        ]
        for _, row in load_results("bounds").iterrows()
    ]
    return table("How Lipschitz the networks are, from pixels to class logits", ["Network", *columns.values()], rows)

"""Query the outcomes for every figure that the docs and the report cite, and for DVC's metrics and plots."""

import math
import re
import shutil
from collections.abc import Iterator
from itertools import chain

import pandas as pd

from lightning_modules import paths
from lightning_modules.params import get_split, params
from lightning_modules.report import claims, detector_tables, sensitivity, surf_tables, timing_split
from lightning_modules.report.lipschitz_tables import load_results
from lightning_modules.report.reader_tables import load_classifier_ablation, load_family_verdicts
from lightning_modules.report.results import calibration_error, fixes_from_bearings, metrics, outcomes, share

_HEADLINE_KEYS = (  # these go into metrics.json, which `dvc exp show` and `dvc metrics` read
    r"lights\.\w+\.(accuracy|mean_periods|stand_in\.accuracy|recordings\.accuracy)",
    r"sea\.paper\.\w+\.accuracy",
    r"sea\.(open|rough)\.reader\.(accuracy|wrong)",
    r"sea\.(none\.reader\.wrong|survey\.accuracy)",
    r"scenes\.harbour\.accuracy",
    r"charts\.(chart\.mean_s|inside_ellipse\.accuracy)",
    r"lipschitz\.(relu|best)\.(clean_map|retained)",
    r"surf\.(home|unseen|temporal_unseen)_f1",
    r"lipschitz\.real\.(relu|groupsort4)\.clean_map",
    r"surf\.pleasure_point\.map",
)


def _figures(prefix: str, rows: pd.DataFrame) -> Iterator[tuple[str, float]]:
    yield from zip((f"{prefix}.accuracy{end}" for end in ("", "_low", "_high")), share(rows.right), strict=True)
    yield f"{prefix}.wrong", rows.wrong.mean()
    yield f"{prefix}.mean_periods", rows.periods[rows.right].mean()
    yield f"{prefix}.mean_s", rows.seconds[rows.right].mean()


def _all_figures() -> Iterator[tuple[str, float]]:
    for source in ("clips", "recordings"):
        for (name, method), rows in outcomes(source).groupby(["set", "method"]):
            yield from _figures(f"lights.{method}" + f".{name}" * (name != "generated"), rows)
    for (name, method), rows in (
        outcomes("at_sea").query("set != 'families' or method == 'reader'").groupby(["set", "method"])
    ):
        yield from _figures(f"sea.{name}.{method}", rows)
    yield from _figures(
        "sea.none.reader_final", outcomes("at_sea", "final").query("set == 'none' and method == 'reader'")
    )
    final = load_family_verdicts().query("moment == 'final'")
    yield from _figures("sea.survey", final)
    for column in ("family", "colour"):
        yield f"sea.worst_{column}.accuracy", final.groupby(column).right.mean().min()
    for method, rows in load_classifier_ablation().query("set == 'FFl'").groupby("method"):
        yield f"sea.fixed.{method}.accuracy", rows.right.mean()
    yield "sea.reader.calibration_error", calibration_error("first")
    yield "sea.belief.calibration_error", calibration_error("belief")
    for name, rows in outcomes("scenes").groupby("set"):
        yield f"scenes.{name}.accuracy", rows.right[rows.label != "none"].mean()
        yield f"scenes.{name}.wrong", rows.wrong.sum() / max((rows.label != "none").sum(), 1)


def _chart_figures() -> Iterator[tuple[str, float]]:
    for method, rows in outcomes("chart_decisions").groupby("method"):
        yield from _figures(f"charts.{method}", rows)
    fixes, under_way = fixes_from_bearings(), metrics("chart_passages").miss_m
    yield "charts.fixed.accuracy", len(fixes) / len(metrics("chart_geometries"))
    yield "charts.inside_ellipse.accuracy", fixes.inside.mean()
    yield "charts.astray.wrong", fixes.astray.mean()
    yield "charts.false_alarm.wrong", fixes.alarm[fixes.offset_m == 0].mean()
    yield "charts.caught_at_150_m.accuracy", fixes.alarm[fixes.offset_m == 150].mean()
    yield "charts.caught_at_300_m.accuracy", fixes.alarm[fixes.offset_m == 300].mean()
    yield "charts.median_error_m", fixes.error_m.median()
    yield "charts.under_way.median_miss_m", under_way.median()
    aids = metrics("chart_surveys")
    yield "charts.faults_found.accuracy", aids.is_accused[aids.is_faulty].mean()
    yield "charts.healthy_accused.wrong", aids.is_accused[~aids.is_faulty].mean()


def _lipschitz_figures() -> Iterator[tuple[str, float]]:
    for row in load_results("scores").query("kind == 'clean'").itertuples():
        yield f"lipschitz.{row.run}.clean_map", row.map
    for row in load_results("retention").itertuples():
        yield f"lipschitz.{row.run}.{'unseen_' * (row.conditions == 'unseen')}retained", row.retained
    for row in load_results("bounds").itertuples():
        yield f"lipschitz.{row.run}.largest_norm", row.largest_operator
        yield f"lipschitz.{row.run}.steepest_slope", row.lower


def _write_plots() -> None:
    clips = outcomes("clips").query("set == 'generated' and method == 'cnn_gru'")
    series = {
        "confusion": clips[["label", "verdict"]],
        "training": pd.read_csv(paths.trained("cnn_gru_history.csv")),
        "tuning": pd.read_csv(paths.trained("rule_trials.csv"))[["mean_periods", "accuracy"]],
    }
    for name, table in series.items():
        paths.write_table(table, paths.RESULTS / "plots" / f"{name}.csv")


def _fill_build_directory() -> None:
    """The model for `buoylight --model build/export`, and the outcomes of all methods on the user's recordings."""
    for name in ("cnn_gru", "reader"):
        shutil.copytree(paths.trained(name), paths.EXPORT, dirs_exist_ok=True)
    paths.write_table(outcomes("recordings"), paths.BUILD / "metrics" / "recordings.csv")
    shutil.copy(paths.RESULTS / "summary.json", paths.BUILD)


def main() -> None:
    parts = (
        _all_figures(),
        sensitivity.list_figures(),
        claims.list_figures(),
        timing_split.list_figures(),
        _chart_figures(),
        surf_tables.list_figures(),
        _lipschitz_figures(),
        detector_tables.list_figures(),
    )
    figures = {key: round(float(value), 4) if math.isfinite(value) else None for key, value in sorted(chain(*parts))}
    paths.write_json({"size": params("size"), "split": get_split(), **figures}, paths.RESULTS / "summary.json")
    headlines = {key: value for key, value in figures.items() if any(re.fullmatch(one, key) for one in _HEADLINE_KEYS)}
    paths.write_json(headlines, paths.RESULTS / "metrics.json")
    _write_plots()
    _fill_build_directory()


if __name__ == "__main__":
    main()

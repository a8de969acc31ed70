"""Score one method outside the pipeline: from a notebook on test clips, or by `make score` on validation clips."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from buoylight.errors import InputError
from buoylight.methods.protocol import Method
from lightning_modules import paths
from lightning_modules.evaluation import Evaluation, read_outcomes, write_outcomes
from lightning_modules.lights.clips import get_set_group, list_sources
from lightning_modules.lights.evaluation import MethodSpec, evaluate_source, load_method_spec
from lightning_modules.lights.sea_trials import Trial, trials
from lightning_modules.params import get_split, params
from lightning_modules.pipeline.comparison import compare_outcomes, select_clips
from lightning_modules.report.results import (
    VERDICT_COLUMNS,
    get_method_titles,
    load_verdicts,
    verdict_cells,
    with_wrong,
)


def evaluate_method(
    factory: Callable[..., Method], clip_count: int = 100, clip_set: str = "generated", model: Path | None = None
) -> pd.DataFrame:
    """A row for your method on the first `clip_count` clips of `clip_set`, above the published methods on those clips.

    `factory` is usually a class with `feed` and `finish`. It is called once for each clip, with `candidates` and
    `model` if it has parameters of those names. The clips are those of the `split` in params.yaml.
    """
    sources = list_sources(clip_set, get_split())
    if not 0 < clip_count <= len(sources):
        raise InputError(f"clip_count is {clip_count}, but must be from 1 to the {len(sources)} clips of {clip_set}")
    compute_rows = partial(evaluate_source, MethodSpec(factory, model), with_final=False)
    # One process, since a worker cannot import a class that a notebook defines.
    own = Evaluation("own", compute_rows, [sources[:clip_count]], worker_count=1).compute_table()
    titles = get_method_titles()
    published = select_clips(load_verdicts(get_set_group(clip_set)), own).groupby("method", sort=False)
    groups = [(getattr(factory, "__name__", "Your method"), with_wrong(own[own.moment == "first"]))]
    groups += [(titles[name], verdicts) for name, verdicts in published]
    rows = [[title, *map(str, verdict_cells(verdicts))] for title, verdicts in groups]
    return pd.DataFrame(rows, columns=["Method", *VERDICT_COLUMNS])


def list_validation_trials() -> list[Trial]:
    """The tuning clips at sea, and then the other validation clips. Every prefix has the sets in proportion."""
    ordered = []
    for split, counts in (("tune", params("tune_reader.clips")), ("validation", params("evaluate.sea_clips"))):
        positions = [index / count for count in counts.values() for index in range(count)]
        pairs = sorted(zip(positions, trials(split, counts), strict=True), key=lambda pair: pair[0])
        ordered += [trial for _, trial in pairs]
    return ordered


def score_on_validation(method_name: str, clip_count: int, with_final: bool) -> None:
    """Print a table by set, and how the outcomes differ from those of the previous call."""
    compute_rows = partial(evaluate_source, load_method_spec(method_name), with_final=with_final)
    path = paths.BUILD / "scores" / f"{method_name}.csv"
    previous = read_outcomes(path) if path.exists() else None
    write_outcomes(Evaluation(method_name, compute_rows, [list_validation_trials()[:clip_count]]).compute_table(), path)
    outcomes = read_outcomes(path).query("moment != 'belief'")
    groups = with_wrong(outcomes).groupby(["set", "moment"], sort=False)
    rows = [[*key, *map(str, verdict_cells(verdicts))] for key, verdicts in groups]
    print(pd.DataFrame(rows, columns=["Set", "Verdict", *VERDICT_COLUMNS]).to_string(index=False))
    if previous is not None:
        moments = set(previous.moment) & set(outcomes.moment)
        previous, outcomes = (table[table.moment.isin(moments)] for table in (previous, outcomes))
        comparison = compare_outcomes(select_clips(previous, outcomes), select_clips(outcomes, previous))
        print(f"Since the previous run, {comparison}.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score a method on simulated validation clips at sea.")
    parser.add_argument("method", choices=list(params("methods")))
    parser.add_argument("--clips", type=int, default=600, metavar="COUNT")
    parser.add_argument("--final", action="store_true", help="also read the sets `families` and `none` to their end")
    options = parser.parse_args()
    if options.clips < 1:
        parser.error(f"--clips is {options.clips}, but must be at least 1")
    score_on_validation(options.method, options.clips, options.final)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))

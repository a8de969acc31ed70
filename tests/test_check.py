"""The paired comparison of outcomes, the store, and scoring outside the pipeline."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from buoylight.characters.notation import parse
from buoylight.errors import InputError
from buoylight.methods.baseline import Baseline
from buoylight.methods.protocol import run
from buoylight.methods.reader import Reader
from lightning_modules import paths
from lightning_modules.evaluation import read_outcomes
from lightning_modules.lights.clips import list_sources, load_clip
from lightning_modules.lights.evaluation import MethodSpec, evaluate_source, load_method_spec
from lightning_modules.lights.recipes import SPLITS, get_recipes
from lightning_modules.lights.sea_trials import trials
from lightning_modules.lights.verdicts import outcome
from lightning_modules.methods.baseline import create_baseline
from lightning_modules.params import params
from lightning_modules.pipeline.check import compare_sample
from lightning_modules.pipeline.comparison import compare_outcomes
from lightning_modules.scoring import evaluate_method, list_validation_trials
from lightning_modules.stages.evaluate import get_evaluations
from lightning_modules.store import DIRECTORY_VARIABLE, load_or_compute


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv(DIRECTORY_VARIABLE, str(tmp_path / "store"))


@pytest.fixture(scope="module")
def published():
    return read_outcomes(paths.SHIPPED / "outcomes/at_sea/reader.csv").query("moment != 'belief'")


def make_verdicts_wrong(table, fraction, seed):
    rows = table[table.right].sample(round(fraction * len(table)), random_state=seed).index
    changed = table.copy()
    changed.loc[rows, ["verdict", "right"]] = "Mo(Z)Y.29s", False
    return changed


def test_equal_outcomes_pass_in_any_order(published):
    comparison = compare_outcomes(published, published.sample(frac=1, random_state=0))
    assert (comparison.exact_count, comparison.changed_count, comparison.has_failed) == (len(published), 0, False)


@pytest.mark.parametrize("seed", range(3))
def test_two_percent_more_wrong_verdicts_fail_the_sample(published, seed):
    sample = published.sample(frac=params("check.fraction"), random_state=seed)
    assert compare_outcomes(sample, make_verdicts_wrong(sample, 0.02, seed)).has_failed


@pytest.mark.parametrize("seed", range(3))
def test_two_percent_more_wrong_verdicts_fail_the_whole_table_on_other_pixels(published, seed):
    assert compare_outcomes(published, make_verdicts_wrong(published, 0.02, seed).assign(checksum="other")).has_failed


def test_verdicts_that_change_both_ways_pass_only_on_other_pixels(published):
    first, second = (make_verdicts_wrong(published, 0.02, seed) for seed in range(2))
    assert compare_outcomes(first, second).has_failed
    assert not compare_outcomes(first, second.assign(checksum="other")).has_failed


def test_later_or_missing_verdicts_fail(published):
    assert compare_outcomes(published, published.assign(seconds=1.2 * published.seconds)).has_failed
    assert compare_outcomes(published, published.sample(frac=0.98, random_state=0)).has_failed


def test_a_method_that_errs_on_one_clip_in_fifty_fails_the_sample_check(tmp_path):
    call_numbers = itertools.count()

    def create_faulty_baseline(model):
        return create_baseline(model) if next(call_numbers) % 50 else Baseline([parse("Fl.R.7s"), parse("Fl.G.7s")])

    (evaluation,) = get_evaluations("paper", "baseline")
    evaluation = replace(evaluation, job_groups=[evaluation.job_groups[0][:50]], worker_count=1)
    assert not compare_sample(evaluation, 1, tmp_path).has_failed
    spec = MethodSpec(create_faulty_baseline, paths.trained("classes.json"))
    comparison = compare_sample(replace(evaluation, compute_rows=partial(evaluate_source, spec)), 1, tmp_path)
    assert (comparison.changed_count, comparison.exact_count, comparison.has_failed) == (1, 50, True)


def test_the_store_computes_once_for_each_version_and_key():
    calls = itertools.count()
    requests = [("a", 1), ("a", 1), ("b", 1), ("a", 2), ("b", 1)]
    assert [load_or_compute("test", *request, partial(next, calls)) for request in requests] == [0, 0, 1, 2, 1]


@pytest.mark.parametrize("index", [3, 12])
def test_stored_observations_give_the_streaming_verdicts(index):
    trial = trials("tune", {"families": index + 1})[index]
    frames = list(trial.frames())
    expected = [outcome(run(Reader(), frames, stop_early), trial.truth) for stop_early in (True, False)]
    for _ in ("computed", "stored"):
        rows = [row for row in evaluate_source(load_method_spec("reader"), trial) if row["moment"] != "belief"]
        assert [{name: row[name] for name in expected[0]} for row in rows] == expected


def test_streamed_frames_equal_the_whole_clip():
    (recipe,) = get_recipes("test", 1)
    assert np.array_equal([frame for _, frame in load_clip(recipe).frames], recipe.clip())


def test_the_splits_share_no_clip_and_no_background():
    backgrounds = [{recipe.background for recipe in get_recipes(split, 2000)} for split in SPLITS]
    assert sum(map(len, backgrounds)) == len(set.union(*backgrounds))
    test_seeds = {trial.seed for trial in trials("test", params("evaluate.sea_clips"))}
    assert test_seeds.isdisjoint(trial.seed for trial in list_validation_trials())
    stand_in_seeds = [{source.seed for source in list_sources("stand_in", split)} for split in SPLITS[2:]]
    assert stand_in_seeds[0].isdisjoint(stand_in_seeds[1])


def test_evaluate_method_puts_a_row_beside_the_published_ones():
    table = evaluate_method(create_baseline, clip_count=10, model=paths.trained("classes.json")).set_index("Method")
    assert list(table.loc["create_baseline"]) == list(table.loc["Baseline"])
    assert set(table.Clips) == {"10"} and "Reader, with the list" in table.index


@pytest.mark.parametrize(("options", "cause"), [({"clip_count": 0}, "clip_count is 0"), ({"clip_set": "x"}, "no set")])
def test_evaluate_method_names_a_bad_argument(options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate_method(Reader, **options)

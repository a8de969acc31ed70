"""Check the stored outcomes, clip by clip. The exit status is 1 if any comparison fails.

`sample` computes the first clips of every evaluation again from the checkpoints, and compares them with results/.
`committed` compares the outcomes in results/ with those of Git's HEAD.
"""

import argparse
import importlib
import io
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from lightning_modules import paths
from lightning_modules.evaluation import REQUIRED_COLUMNS, Evaluation, read_outcomes, write_outcomes
from lightning_modules.params import params
from lightning_modules.pipeline.comparison import Comparison, compare_outcomes, select_clips
from lightning_modules.pipeline.stages import list_stages
from lightning_modules.store import DIRECTORY_VARIABLE


def list_evaluations() -> list[Evaluation]:
    """Those of every stage whose name starts with `evaluate`."""
    commands = [stage.commands[0] for stage in list_stages() if stage.name.startswith("evaluate")]
    modules = [importlib.import_module(module_name) for module_name, *_ in commands]  # all, before the workers start
    return [
        evaluation
        for module, (_, *arguments) in zip(modules, commands, strict=True)
        for evaluation in module.get_evaluations(*arguments)
    ]


def compare_sample(evaluation: Evaluation, fraction: float, scratch_directory: Path) -> Comparison:
    sample_path = scratch_directory / "sample.csv"
    write_outcomes(evaluation.compute_table(fraction), sample_path)
    sample = read_outcomes(sample_path)
    return compare_outcomes(select_clips(read_outcomes(evaluation.path), sample), sample)


def _compare_samples() -> Iterator[tuple[str, Comparison]]:
    with TemporaryDirectory() as directory:
        os.environ[DIRECTORY_VARIABLE] = directory  # so that no clip comes from the store
        for evaluation in list_evaluations():
            if any(evaluation.job_groups):
                yield evaluation.name, compare_sample(evaluation, params("check.fraction"), Path(directory))


def _compare_with_committed() -> Iterator[tuple[str, Comparison]]:
    directory = paths.trained("outcomes")
    for path in sorted(directory.rglob("*.csv")):
        actual = read_outcomes(path)
        name = path.relative_to(directory).with_suffix("").as_posix()
        if name.startswith("recordings/") or not set(REQUIRED_COLUMNS) <= set(actual):
            continue
        shown = subprocess.run(["git", "show", f"HEAD:./{path.as_posix()}"], capture_output=True, check=False)
        if shown.returncode:
            print(f"new     {name}: HEAD has no such table")
        else:
            yield name, compare_outcomes(read_outcomes(io.BytesIO(shown.stdout)), actual)


def main(words: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reference", choices=["sample", "committed"])
    is_sample = parser.parse_args(words).reference == "sample"
    comparisons = []
    for name, comparison in _compare_samples() if is_sample else _compare_with_committed():
        print(f"{'FAILED' if comparison.has_failed else 'ok':8}{name}: {comparison}", flush=True)
        comparisons.append(comparison)
    count = sum(comparison.exact_count + comparison.inexact_count for comparison in comparisons)
    failure_count = sum(comparison.has_failed for comparison in comparisons)
    if is_sample:
        action = f"Recomputed a fixed sample of {count} outcomes from the checkpoints, and compared them with results/"
    else:
        action = f"Compared {count} outcomes with the committed ones"
    print(f"{action}, clip by clip: {failure_count} of {len(comparisons)} evaluations differ.")
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())

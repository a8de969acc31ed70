"""One method of params.yaml on those of its sets of clips that belong to one group, `paper` or `at_sea`."""

import sys
from functools import partial

from lightning_modules.evaluation import Evaluation
from lightning_modules.lights.clips import get_set_group, list_sources
from lightning_modules.lights.evaluation import evaluate_source, load_method_spec
from lightning_modules.params import get_split, params


def get_evaluations(group: str, method_name: str) -> list[Evaluation]:
    set_names = [name for name in params(f"methods.{method_name}.sets") if get_set_group(name) == group]
    job_groups = [list_sources(name, get_split()) for name in set_names]
    return [Evaluation(f"{group}/{method_name}", partial(evaluate_source, load_method_spec(method_name)), job_groups)]


if __name__ == "__main__":
    get_evaluations(*sys.argv[1:])[0].run()

"""One method of params.yaml on the user's own labelled videos in data/recordings."""

import sys
from functools import partial

from buoylight.errors import InputError
from lightning_modules import paths
from lightning_modules.evaluation import Evaluation
from lightning_modules.lights.evaluation import evaluate_source, load_method_spec
from lightning_modules.lights.recordings import recordings


def get_evaluations(method_name: str) -> list[Evaluation]:
    compute_rows = partial(evaluate_source, load_method_spec(method_name))
    return [Evaluation(f"recordings/{method_name}", compute_rows, [recordings(paths.RECORDINGS)])]


def main(method_name: str) -> None:
    table = get_evaluations(method_name)[0].run()
    if len(table):
        print(f"{method_name}: {table.right.sum()} of {len(table)} recordings are right")


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except InputError as error:
        sys.exit(str(error))

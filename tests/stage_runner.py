"""Run the stages of dvc.yaml in order, up to the one named, and write what each one used into traces/.

Each stage runs in a fork of this process, which has imported the large libraries once.
"""

import json
import multiprocessing
import os
import runpy
import sys
from pathlib import Path

import imgaug.augmenters  # noqa: F401
import numba  # noqa: F401
import onnxscript  # noqa: F401
import pytorch_lightning as pl
import scipy.stats  # noqa: F401
import torch._dynamo  # noqa: F401
import torchvision  # noqa: F401

from lightning_modules.pipeline.stages import list_stages


def run_stage(stage):
    trace = {"read": [], "written": [], "keys": [], "losses": []}

    def record_event(event, arguments):
        if event == "lightning_modules.params":
            trace["keys"].append(arguments[0])
        elif event == "open" and isinstance(arguments[0], str | Path):
            trace["written" if arguments[2] & (os.O_WRONLY | os.O_RDWR) else "read"].append(str(arguments[0]))

    def fit_and_record(trainer, *arguments, fit=pl.Trainer.fit, **options):
        fit(trainer, *arguments, **options)
        history = next(callback for callback in trainer.callbacks if hasattr(callback, "rows"))
        trace["losses"] += [row["loss"] for row in history.rows]

    def load_and_record(path, *arguments, **options):
        trace["read"].append(str(path))
        return load_session(path, *arguments, **options)

    import onnxruntime  # after buoylight, which turns its telemetry off

    load_session, onnxruntime.InferenceSession = onnxruntime.InferenceSession, load_and_record
    pl.Trainer.fit = fit_and_record
    already_imported = set(sys.modules)
    sys.addaudithook(record_event)
    for command in stage.commands:
        sys.argv = command
        runpy.run_module(command[0], run_name="__main__")
    modules = [module for name, module in list(sys.modules.items()) if name not in already_imported]
    trace["imported"] = [file for module in modules if (file := vars(module).get("__file__"))]
    Path("traces", f"{stage.name}.json").write_text(json.dumps(trace))


if __name__ == "__main__":
    Path("traces").mkdir()
    for stage in list_stages():
        print(f"Running stage {stage.name}", file=sys.stderr, flush=True)
        process = multiprocessing.get_context("fork").Process(target=run_stage, args=(stage,))
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(f"The stage {stage.name} failed.")
        if stage.name == sys.argv[1]:
            break

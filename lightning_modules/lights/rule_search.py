"""Search the decision algorithm's seven parameters with TPE."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import optuna
import pandas as pd
from optuna.storages.journal import JournalFileBackend, JournalStorage

from buoylight.characters.vocabulary import Vocabulary
from buoylight.methods.decision import PAPER_RULE, Rule, apply_rule
from buoylight.simulate.generator import FPS
from lightning_modules import paths
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params

Labels = Sequence[tuple[int, int]]  # pattern and colour


class Decision(NamedTuple):
    label: tuple[int, int] | None  # pattern and colour; None if the rule never fired
    frame_index: int  # the last one if the rule never fired


def find_first_decision(rule: Rule, confidences: np.ndarray, periods_s: np.ndarray) -> Decision:
    """Where `rule` first fires on one clip's `confidences`, (frames, patterns + colours)."""
    fires, pattern, colour, _ = apply_rule(rule, confidences, periods_s)
    if not fires.any():
        return Decision(None, len(confidences) - 1)
    window = int(fires.argmax())
    return Decision((int(pattern[window]), int(colour[window])), window + rule.roll - 1)


def score(rule: Rule, confidences: Sequence[np.ndarray], labels: Labels, periods_s: np.ndarray) -> dict[str, float]:
    """Accuracy and mean time of the first decisions. A clip that is never decided is not right, and takes it all."""
    right, periods = [], []
    for clip, label in zip(confidences, labels, strict=True):
        decision = find_first_decision(rule, clip, periods_s)
        right.append(decision.label == label)
        periods.append(decision.frame_index / FPS / periods_s[label[0]])
    return {"accuracy": round(float(np.mean(right)), 4), "mean_periods": round(float(np.mean(periods)), 4)}


def _storage(journal: Path) -> JournalStorage:
    return JournalStorage(JournalFileBackend(str(journal)))


def _try_rules(journal: Path, confidences: Sequence[np.ndarray], labels: Labels, settings: dict, worker: int) -> list:
    """Each worker has its own seed, or they would all try the same rules."""
    periods_s = np.array(Vocabulary(**params("vocabulary")).periods_s)

    def cost(trial: optuna.Trial) -> float:
        ranges = settings["ranges"]
        values = {name: trial.suggest_float(name, *ranges[name]) for name in ranges if name != "roll"}
        rule = Rule(**values, roll=trial.suggest_int("roll", *ranges["roll"]))
        figures = score(rule, confidences, labels, periods_s)
        for name, figure in figures.items():
            trial.set_user_attr(name, figure)
        return 1 - figures["accuracy"] + settings["cost_per_period"] * figures["mean_periods"]

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=settings["seed"] + worker)
    study = optuna.load_study(study_name=None, storage=_storage(journal), sampler=sampler)
    study.optimize(cost, len(range(worker, settings["trials"], settings["workers"])), show_progress_bar=not worker)
    return []


def search(confidences: Sequence[np.ndarray], labels: Labels, settings: dict) -> tuple[dict[str, float], pd.DataFrame]:
    """The best rule, and all trials. The paper's rule is the first. `settings` is like `tune` in params.yaml."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with TemporaryDirectory() as directory:
        journal = Path(directory) / "trials.log"
        study = optuna.create_study(storage=_storage(journal))
        study.enqueue_trial(asdict(PAPER_RULE))
        work = partial(_try_rules, journal, confidences, labels, settings)
        parallel_map(work, range(settings["workers"]), settings["workers"])
        best, trials = study.best_params, study.trials_dataframe(("number", "value", "params", "user_attrs")).round(4)
    trials = trials.rename(columns=lambda name: name.removeprefix("params_").removeprefix("user_attrs_"))
    return {name: round(value, 4) for name, value in best.items()}, trials


def write_card(rule: dict[str, float], model_directory: Path) -> None:
    """Write the classes and the rule beside an exported network."""
    paths.write_json({"vocabulary": params("vocabulary"), "rule": rule}, model_directory / "cnn_gru.json")

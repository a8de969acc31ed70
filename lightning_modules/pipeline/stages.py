"""The stages of dvc.yaml in the working directory, as DVC resolves them."""

import shlex
from pathlib import Path
from typing import NamedTuple

import networkx
from dvc.dependency import ParamsDependency
from dvc.repo import Repo


class Stage(NamedTuple):
    name: str
    commands: list[list[str]]  # each is a module's name, followed by its arguments
    dependencies: list[Path]
    parameter_keys: list[str]
    outputs: list[Path]


def list_stages() -> list[Stage]:
    """Each stage follows those that it depends on. Every command has the form `python -m MODULE ARGUMENT...`."""
    with Repo() as repo:
        ordered = [stage for stage in networkx.dfs_postorder_nodes(repo.index.graph) if stage.cmd]
        return [
            Stage(
                stage.name,
                [shlex.split(line)[2:] for line in ([stage.cmd] if isinstance(stage.cmd, str) else stage.cmd)],
                [Path(entry.def_path) for entry in stage.deps if not isinstance(entry, ParamsDependency)],
                [key for entry in stage.deps if isinstance(entry, ParamsDependency) for key in entry.params],
                [Path(entry.def_path) for entry in stage.outs],
            )
            for stage in ordered
        ]

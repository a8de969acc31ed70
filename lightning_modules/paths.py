"""Where the pipeline keeps things, relative to the top of the repository."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from lightning_modules.params import params

if TYPE_CHECKING:
    from pandas import DataFrame

BACKGROUNDS = Path("data/backgrounds")
RECORDINGS = Path("data/recordings")
CHART = Path("data/harbour.csv")
RESULTS = Path("results")
SHIPPED = Path(__file__).parents[1] / RESULTS / "default"
BUILD = Path("build")
RESUME = BUILD / "resume"
EXPORT = BUILD / "export"
FIGURES = BUILD / "figures"


def trained(name: str) -> Path:
    """A product of training or tuning. Each size has its own directory."""
    return RESULTS / params("size") / name


def get_outcome_path(name: str) -> Path:
    """A table that an evaluation stage writes."""
    return trained(f"outcomes/{name}.csv")


def writable(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_table(table: DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula, such as a user's file name, gets an apostrophe."""
    table = table.replace(r"^([=+@\t\r-])", r"'\1", regex=True)
    table.to_csv(writable(path), index=False, float_format="%.4g", lineterminator="\n")


def write_json(value: object, path: Path) -> None:
    writable(path).write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8", newline="\n")

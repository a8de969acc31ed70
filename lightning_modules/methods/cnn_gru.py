"""An exported CNN-GRU under its tuned decision rule, or under the paper's."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from buoylight.methods.cnn_gru import CnnGruMethod
from buoylight.methods.decision import PAPER_RULE


def create_with_tuned_rule(model: Path) -> CnnGruMethod:
    return CnnGruMethod(model)


def create_with_paper_rule(model: Path, **changes: Any) -> CnnGruMethod:
    """`changes` replace parameters of Table V."""
    return CnnGruMethod(model, replace(PAPER_RULE, **changes))

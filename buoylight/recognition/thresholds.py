"""The tuned posteriors that a verdict needs, and the calibration of its confidence."""

import json
import math
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from buoylight.errors import InputError

_MIN_PROBABILITY = 1e-4  # which keeps the log-odds finite


@dataclass(frozen=True)
class Thresholds:
    """`early` and `lines` have the keys of `Candidates.prior_knowledge`."""

    early: dict[str, float]  # for a new verdict
    final: float  # for one at the end of the video, and to keep one
    lines: dict[str, list[float]] = field(default_factory=dict)  # slope and offset, from posterior to confidence

    def calibrate_confidence(self, probability: float, prior_knowledge: str) -> float:
        """Apply the line, which is in log-odds."""
        slope, offset = self.lines.get(prior_knowledge, [1, 0])
        return 1 / (1 + math.exp(-slope * compute_log_odds(probability) - offset))


def compute_log_odds(probability: float) -> float:
    return math.log((probability + _MIN_PROBABILITY) / (1 - min(probability, 1) + _MIN_PROBABILITY))


@cache
def load_thresholds(model_directory: Path) -> Thresholds:
    try:
        return Thresholds(**json.loads((model_directory / "reader.json").read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{model_directory}: holds no tuned reader ({error})") from None

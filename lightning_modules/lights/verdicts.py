"""When a verdict counts as right, and the row that records it."""

import math

from buoylight.characters.character import Character
from buoylight.methods.protocol import Reading
from lightning_modules.evaluation import UNDECIDED, Row


def is_right(verdict: Character | None, truth: Character | None) -> bool:
    """Rhythm and colour agree, and the period to 5%. Continuous quick lights are named without their period."""
    if verdict is None or truth is None or (verdict.rhythm, verdict.colour) != (truth.rhythm, truth.colour):
        return False
    return truth.is_continuous_quick or math.isclose(verdict.period_s or 0, truth.period_s or 0, rel_tol=0.05)


def outcome(reading: Reading, truth: Character | None) -> Row:
    seconds = reading.decided_at_s
    return {
        "label": truth.label if truth else "none",
        "verdict": reading.character.label if reading.character else UNDECIDED,
        "right": is_right(reading.character, truth),
        "confidence": reading.confidence,
        "seconds": seconds,
        "periods": seconds / truth.period_s if seconds is not None and truth and truth.period_s else None,
    }

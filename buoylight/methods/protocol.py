"""What every method offers: frames go in one at a time, and the current reading comes out."""

from dataclasses import dataclass
from typing import Any, Protocol

from buoylight.characters.character import Character
from buoylight.characters.meaning import meaning
from buoylight.io.frames import Frames


@dataclass(frozen=True)
class Reading:
    """A character and when it was decided, or the `reason` why there is none."""

    character: Character | None = None
    reason: str | None = None
    confidence: float | None = None
    decided_at_s: float | None = None
    measured_period_s: float | None = None
    sequence_s: tuple[float, ...] | None = None
    region: str | None = None  # the IALA region that the `meaning` field assumes

    @property
    def status(self) -> str:
        return "undecided" if self.character is None else "decided"

    def fields(self) -> dict[str, Any]:
        """As `buoylight read --json` prints them."""
        if self.character is None:
            return {"status": self.status, "reason": self.reason}
        return {
            "status": self.status,
            **character_fields(self.character, self.region),
            "measured_period_s": self.measured_period_s,
            "sequence_s": self.sequence_s,
            "confidence": None if self.confidence is None else round(self.confidence, 4),
            "decided_at_s": None if self.decided_at_s is None else round(self.decided_at_s, 3),
        }


def character_fields(character: Character, region: str | None = None) -> dict[str, Any]:
    return {
        "character": character.label,
        "rhythm": character.rhythm,
        "colour": character.colour or None,
        "period_s": character.period_s,
        "meaning": meaning(character, region),
    }


TOO_SHORT = Reading(reason="too short")
IRREGULAR = Reading(reason="irregular")
NOT_AMONG = Reading(reason="not among the candidates")


class Method(Protocol):
    """One instance reads one light."""

    def feed(self, time_s: float, frame: Any) -> Reading:
        """Take the next 8-bit RGB frame, (height, width, 3), with its time in seconds from the first."""

    def finish(self) -> Reading:
        """The verdict, now that no more frames will come."""


def run(method: Method, frames: Frames, stop_early: bool = False) -> Reading:
    """The final verdict or, with `stop_early`, the first."""
    for time_s, frame in frames:
        reading = method.feed(time_s, frame)
        if stop_early and reading.character is not None:
            return reading
    return method.finish()

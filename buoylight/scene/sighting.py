"""What a scan reports of one light."""

from dataclasses import dataclass, field
from typing import Any

from buoylight.characters.character import Character
from buoylight.methods.protocol import Reading
from buoylight.recognition.history import HistoryEntry, LightState
from buoylight.recognition.recogniser import LightRecogniser
from buoylight.recognition.trace import LightTrace
from buoylight.scene.trace_plot import create_trace_plot, render_trace_svg


@dataclass(frozen=True)
class Sighting:
    """A light's id, its latest reading, its present state and its history.

    `x` and `y` are its position in the frame when the reading was decided, or else its last one. `pattern` is the
    rhythm and period of an undecided light, if only its colour or the presence of a fixed light is in doubt.
    """

    id: int
    x: float
    y: float
    reading: Reading
    withdrawn: bool = False
    state: LightState = LightState.ACTIVE
    first_seen_s: float | None = None
    last_seen_s: float | None = None
    history: tuple[HistoryEntry, ...] = ()
    trace: LightTrace | None = field(default=None, repr=False, compare=False)
    pattern: Character | None = None

    @property
    def title(self) -> str:
        """The id and the character, as drawings show them."""
        return f"{self.id}  {self.reading.character.label if self.reading.character else 'undecided'}"

    def _repr_svg_(self) -> str | None:
        """A notebook displays a sighting as the plot of its trace."""
        return render_trace_svg([create_trace_plot(self.trace, self.title)]) if self.trace else None

    def fields(self) -> dict[str, Any]:
        """As `buoylight scan --json` prints them."""
        record = {"id": self.id, "x": round(self.x, 1), "y": round(self.y, 1)} | self.reading.fields()
        if self.withdrawn:
            record["status"] = "withdrawn"
        if self.pattern:
            record["pattern"] = self.pattern.pattern
        return record | {
            "state": self.state.value,
            "first_seen_s": None if self.first_seen_s is None else round(self.first_seen_s, 2),
            "last_seen_s": None if self.last_seen_s is None else round(self.last_seen_s, 2),
            "history": [entry.fields() for entry in self.history],
        }


def create_sighting(recogniser: LightRecogniser, light_id: int, time_s: float = 0.0) -> Sighting:
    """Return the light's record. Its history ends at `time_s`, or at the last sample if that is later."""
    reading = recogniser.reading
    trace = recogniser.create_trace()
    history = recogniser.list_history(time_s)
    x, y = recogniser.verdict_xy if reading.character else trace.xy[-1].tolist()
    starts_s = [entry.from_s for entry in history[:1]]
    starts_s += [first.time_s if first.lit else float(trace.times_s[0]) for first in recogniser.transitions[:1]]
    return Sighting(
        light_id,
        x,
        y,
        reading,
        state=recogniser.state,
        first_seen_s=min(starts_s, default=None),
        last_seen_s=recogniser.last_lit_s,
        history=history,
        trace=trace,
        pattern=recogniser.pattern,
    )

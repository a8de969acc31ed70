"""A light's present state, and the characters and states that it has had."""

import math
from enum import StrEnum
from typing import Any, NamedTuple

from buoylight.characters.character import Character


class LightState(StrEnum):
    ACTIVE = "active"
    DARK = "dark"  # in view, and it has stopped flashing
    STEADY = "steady"  # in view, and it has stopped going dark
    HIDDEN = "hidden"
    OUT_OF_VIEW = "out_of_view"


class HistoryEntry(NamedTuple):
    from_s: float
    to_s: float
    character: Character
    state: LightState

    def fields(self) -> dict[str, Any]:
        """As `buoylight scan --json` prints them."""
        return {
            "from_s": round(self.from_s, 2),
            "to_s": round(self.to_s, 2),
            "character": self.character.label,
            "state": self.state.value,
        }


class _Change(NamedTuple):
    time_s: float
    character: Character | None  # None while the light has no verdict
    state: LightState


class LightHistory:
    """The times at which a light's character or state changed."""

    def __init__(self) -> None:
        self._changes: list[_Change] = []

    @property
    def last_change_s(self) -> float:
        return self._changes[-1].time_s if self._changes else -math.inf

    def record(self, from_s: float, character: Character | None, state: LightState) -> None:
        """Start an interval at `from_s`. A change is recognised late, so it replaces whatever started after that."""
        changes = self._changes
        while changes and changes[-1].time_s >= from_s:
            changes.pop()
        if not changes or (changes[-1].character, changes[-1].state) != (character, state):
            changes.append(_Change(from_s, character, state))

    def rename_character(self, old: Character, new: Character) -> None:
        self._changes = [each._replace(character=new) if each.character == old else each for each in self._changes]

    def prepend(self, older: LightHistory) -> None:
        changes = self._changes
        self._changes = list(older._changes)
        for change in changes:
            self.record(*change)

    def list_entries(self, now_s: float) -> tuple[HistoryEntry, ...]:
        """Return the intervals in which the light had a verdict. The last one ends at `now_s`, or where it starts."""
        ends_s = [*(change.time_s for change in self._changes[1:]), max(now_s, self.last_change_s)]
        return tuple(
            HistoryEntry(from_s, to_s, character, state)
            for (from_s, character, state), to_s in zip(self._changes, ends_s, strict=False)
            if character
        )

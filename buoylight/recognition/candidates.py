"""The characters that a user or a chart says may be in view."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from buoylight.characters.character import Character
from buoylight.characters.timing import with_timing
from buoylight.errors import InputError

if TYPE_CHECKING:
    from buoylight.recognition.rhythm.filter import Rhythm

MAX_INTERVAL_COUNT = 256  # flashes and eclipses in one period
_MAX_RELATIVE_PERIOD_ERROR = 0.11
_DEFAULT_PERIOD_S = 1
_TWO_LEVEL_KINDS = {"FFl": "Fl", "FLFl": "LFl", "F": "Iso"}  # with the lower level, or one colour, counted as dark


def _extract_timing(candidate: Character) -> Character:
    """Return the colourless character that the transitions of `candidate` follow during one of its colours."""
    colour_count = len(candidate.colours) if candidate.alternating else 1
    flash_count = len(candidate.sequence_s) // 2 // colour_count
    sequence_s = candidate.sequence_s[: 2 * flash_count]
    period_s = sum(with_timing(candidate).sequence_s) or candidate.period_s or _DEFAULT_PERIOD_S
    if sequence_s:
        period_s = sum(sequence_s)
    elif candidate.kind != "F":
        period_s /= colour_count
    kind = _TWO_LEVEL_KINDS.get(candidate.kind, candidate.kind)
    return replace(
        candidate, kind=kind, colours=(), alternating=False, sequence_s=sequence_s, period_s=round(period_s, 3)
    )


class Candidates:
    """The lights that may be in view, grouped by pattern. With no `characters`, any light may be.

    If they are `charted`, they are only a prior: any other light is reported too.
    """

    def __init__(self, characters: Sequence[Character] = (), charted: bool = False) -> None:
        groups: dict[str, list[Character]] = {}
        for character in characters:
            if len(with_timing(character).sequence_s) > MAX_INTERVAL_COUNT:
                raise InputError(
                    f"{character.label} has more than the limit of {MAX_INTERVAL_COUNT // 2} flashes a period"
                )
            if character.kind != "F" or character.alternating:
                groups.setdefault(_extract_timing(character).pattern, []).append(character)
        self.groups = list(groups.values())
        self.group_timings = tuple(tuple(dict.fromkeys(map(_extract_timing, group))) for group in self.groups)
        self.is_given = bool(characters)
        self.is_charted = charted and self.is_given
        if self.is_charted or not self.is_given:
            self.prior_knowledge = "nothing"  # the key of the decision thresholds in reader.json
        elif all(character.sequence_s for character in characters):
            self.prior_knowledge = "timings"
        else:
            self.prior_knowledge = "labels"

    def find_group(self, rhythm: Rhythm) -> list[Character]:
        """Return the candidates that have `rhythm`, by its template or else by its name and period; maybe none."""
        if rhythm.candidate_index >= 0:
            return self.groups[rhythm.candidate_index]
        period_errors = {
            index: abs(sum(rhythm.sequence_s) / (timing.period_s or _DEFAULT_PERIOD_S) - 1)
            for index, (timing, *_) in enumerate(self.group_timings)
            if timing.rhythm == rhythm.character.rhythm
        }
        if not period_errors or min(period_errors.values()) > _MAX_RELATIVE_PERIOD_ERROR:
            return []
        return self.groups[min(period_errors, key=period_errors.__getitem__)]

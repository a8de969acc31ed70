"""Named lights and the visual fix as NMEA 0183 radar targets, TLL and TTM.

No sentence here states the vessel's own position, so a plotter or an autopilot cannot take the fix for one.
"""

import re
from collections.abc import Callable, Hashable
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pynmea2
from anyascii import anyascii

from buoylight.chart.geo import NM_M, Position, bearing_deg, format_nmea_position, metres_from
from buoylight.chart.pilot import Pilot, PilotUpdate

_TALKER = "RA"  # radar, which is where plotters expect targets from
_MAX_NAME_LENGTH = 20  # keeps a sentence within 82 characters
_FIX_NUMBER = 99
_LIGHT_NUMBERS = range(1, _FIX_NUMBER)
_TRACKING, _QUERY, _LOST = "T", "Q", "L"
_MAX_POSITION_AGE_S = 3.0


class Target(NamedTuple):
    name: str
    position: Position
    status: str
    own_position: Position | None  # as claimed; without it there is no TTM
    utc: datetime | None


def _shorten_name(name: str) -> str:
    """Keep printable ASCII without NMEA's delimiters. A long name keeps its end, which holds its number."""
    words = re.sub(r"[^ -}]|[$!*,\\^]", "", " ".join(anyascii(name).split())).split()
    while len(words) > 1 and len(" ".join(words)) > _MAX_NAME_LENGTH:
        del words[0]
    return " ".join(words)[:_MAX_NAME_LENGTH]


def format_target(number: int, target: Target) -> str:
    """A TLL sentence and, if the own position is known, a TTM for the same point. Speed, course and CPA are null."""
    label = f"{number:02}"
    name = _shorten_name(target.name)
    clock = target.utc.strftime("%H%M%S.%f")[:-4] if target.utc else ""
    sentences = [
        pynmea2.TLL(_TALKER, "TLL", [label, *format_nmea_position(target.position), name, clock, target.status, ""])
    ]
    if target.own_position:
        offset_m = metres_from(target.own_position, target.position)[0]
        distance = f"{np.hypot(*offset_m) / NM_M:.3f}"
        bearing = f"{round(float(bearing_deg(offset_m)), 1) % 360:.1f}"
        fields = [label, distance, bearing, "T", "", "", "T", "", "", "N", name, target.status, "", clock, "A"]
        sentences.append(pynmea2.TTM(_TALKER, "TTM", fields))
    return "".join(f"{sentence}\r\n" for sentence in sentences)


class TargetSender:
    """A listener of `pilot` that passes sentences to `send`. A target that is gone is sent once more, as lost."""

    def __init__(self, pilot: Pilot, send: Callable[[bytes], None]) -> None:
        self._pilot = pilot
        self._send = send
        self._numbers: dict[Hashable, int] = {}
        self._targets: dict[int, Target] = {}  # as last sent, by number

    def _list_lights(self, update: PilotUpdate) -> dict[Hashable, Target]:
        """Each named light in view, at its charted position. One that differs from the chart has the status Q."""
        log = self._pilot.log
        time_s = update.snapshot.time_s
        own_position = log.place(time_s) if log.covers(time_s, _MAX_POSITION_AGE_S) else None
        namings = [self._pilot.get_naming(track) for track in update.snapshot.tracks]
        namings += [naming for _, _, naming in self._pilot.list_markers(update.snapshot)]
        return {
            naming.light: Target(
                naming.light.name or naming.light.character.label,
                naming.light.place,
                _QUERY if naming.is_fault else _TRACKING,
                own_position,
                log.get_utc(time_s),
            )
            for naming in namings
            if naming and naming.light and naming.charted != "not_seen"
        }

    def _number_lights(self, lights: dict[Hashable, Target]) -> dict[int, Target]:
        """A light keeps its number while it is in view. Lights beyond the 98 numbers are left out."""
        free_numbers = (number for number in _LIGHT_NUMBERS if number not in self._targets)
        numbers = {light: self._numbers.get(light) or next(free_numbers, 0) for light in lights}
        self._numbers = {light: number for light, number in numbers.items() if number}
        return {number: lights[light] for light, number in self._numbers.items()}

    def __call__(self, update: PilotUpdate) -> None:
        if not update.is_evaluated:
            return
        targets = self._number_lights(self._list_lights(update))
        lost_numbers = self._targets.keys() - targets.keys()
        if (fix := update.fix) is None or fix.solution:
            lost_numbers.discard(_FIX_NUMBER)
        if fix and fix.solution:
            name, status = ("VISUAL FIX", _TRACKING) if fix.is_consistent else ("VISUAL FIX ALARM", _QUERY)
            targets[_FIX_NUMBER] = Target(name, fix.position, status, fix.claimed, self._pilot.log.get_utc(fix.time_s))
        lost = {number: self._targets.pop(number)._replace(status=_LOST, own_position=None) for number in lost_numbers}
        self._targets |= targets
        if text := "".join(format_target(number, target) for number, target in sorted((lost | targets).items())):
            self._send(text.encode("ascii"))

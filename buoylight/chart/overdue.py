"""How long each charted rhythmic light has been due in view, and which are overdue."""

from collections.abc import Iterable

import numpy as np

from buoylight.chart.association import has_never_flashed
from buoylight.chart.findings import Finding, get_min_watch_s
from buoylight.chart.geo import metres_from
from buoylight.chart.identification import Identification
from buoylight.chart.lights import ChartedLight, is_readable
from buoylight.chart.naming import Naming

_SHARED_STRUCTURE_M = 10.0  # lights so close together appear as one


class DueLights:
    def __init__(self) -> None:
        self._watched_s: dict[ChartedLight, float] = {}
        self._stuck_lights: set[ChartedLight] = set()  # a steady light stands in their position

    def update(self, identification: Identification, watched_s: float) -> None:
        """Credit the aids that are due in view with `watched_s`."""
        for aid in identification.aids:
            if aid.is_due and is_readable(aid.character):
                self._watched_s[aid.light] = self._watched_s.get(aid.light, 0) + watched_s
                self._stuck_lights.discard(aid.light)
        for track, _, _ in identification.view.sight_lines:
            if has_never_flashed(track) and track.key in identification.associations:
                self._stuck_lights.add(identification.associations[track.key].aid.light)

    def list_overdue(self, seen: Iterable[ChartedLight]) -> list[Naming]:
        """The lights that were due for two periods, but for those on the structure of one that was `seen`."""
        seen_positions = list({light.place for light in seen})
        return [
            Naming("not_seen", light, finding=Finding.STEADY if light in self._stuck_lights else None)
            for light, watched_s in self._watched_s.items()
            if watched_s >= get_min_watch_s(light.character)
            and not (np.hypot(*metres_from(light.place, seen_positions).T) <= _SHARED_STRUCTURE_M).any()
        ]

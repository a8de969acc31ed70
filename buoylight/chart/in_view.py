"""The charted lights that are in view along the part of a navigation log that a video covers."""

import math

import numpy as np

from buoylight.characters.character import Character
from buoylight.chart.geo import Position, metres_from
from buoylight.chart.lights import Chart, ChartedLight
from buoylight.chart.log import Log

POSITION_TOLERANCE_M = 100.0
_SAMPLE_INTERVAL_S = 5.0
_SAMPLE_SPACING_M = 100.0  # the chart is queried again once the ship has moved this far
_MAX_EXTRAPOLATION_S = 60.0  # a position from before the log's start or after its end is unknown


class LightsInView:
    """Accumulates what `chart` has in view along a log, from the video's first frame on."""

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self._distances_m: dict[tuple[ChartedLight, Character], float] = {}  # at the closest approach
        self._last_place: Position | None = None
        self._next_time_s = 0.0

    def _query_chart(self, place: Position, tolerance_m: float) -> None:
        if self._last_place and np.hypot(*metres_from(self._last_place, place)[0]) < _SAMPLE_SPACING_M:
            return
        self._last_place = place
        for light, character, offset_m in self.chart.visible(place, tolerance_m):
            previous_m = self._distances_m.get((light, character), math.inf)
            self._distances_m[light, character] = min(previous_m, float(np.hypot(*offset_m)))

    def extend(self, log: Log, end_s: float) -> None:
        """Add the lights in view up to `end_s` into the video."""
        if log.is_at_rest:
            self._query_chart(log.place(0), POSITION_TOLERANCE_M)
        elif len(log.places):
            self._next_time_s = max(self._next_time_s, log.places[0, 0] - _MAX_EXTRAPOLATION_S)
            while self._next_time_s <= min(end_s, log.places[-1, 0] + _MAX_EXTRAPOLATION_S):
                self._query_chart(log.place(self._next_time_s), POSITION_TOLERANCE_M + _SAMPLE_SPACING_M)
                self._next_time_s += _SAMPLE_INTERVAL_S

    def list_lights(self) -> list[tuple[ChartedLight, Character]]:
        """Each light with each character that it has shown, nearest first."""
        return sorted(self._distances_m, key=self._distances_m.__getitem__)

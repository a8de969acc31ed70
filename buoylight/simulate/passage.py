"""A ship under way among the lights of a chart, with the log that its instruments would write."""

import math

import numpy as np
import pynmea2

from buoylight.characters.character import Character
from buoylight.chart.geo import NM_M, Position, bearing_deg, format_nmea_position, moved, wrapped
from buoylight.chart.lights import Chart
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.pose import project_angles
from buoylight.simulate.voyages import Voyage

_EYE_M = 12.0


class Passage(Harbour):
    """At mid-time the ship is `at` a position, on `heading_deg`. Buoys lie off their charted places."""

    def __init__(
        self,
        chart: Chart,
        at: Position,
        heading_deg: float,
        knots: float = 0,
        turn_deg_s: float = 0,
        seed: int = 0,
        seconds: float = 60,
        size: tuple[int, int] = (1280, 720),
    ) -> None:
        self.at, self.heading_deg, self.speed_m_s = at, heading_deg, knots * NM_M / 3600
        ahead = [one for one in chart.visible(at, 0) if abs(wrapped(bearing_deg(one.east_north_m) - heading_deg)) < 60]
        shown: list[Character] = [one.character for one in ahead]
        super().__init__(shown, Voyage(swell_deg=0.4, turn_deg_s=turn_deg_s, shore_lights=60), seed, seconds, size)
        self.charted = [one.light for one in ahead]
        swing_m = np.array([[15 if light.floating else 0] for light in self.charted])
        self.lights_m = np.array([one.east_north_m for one in ahead]) + swing_m * self.rng.standard_normal(
            (len(ahead), 2)
        )

    def ship_m(self, time_s: float) -> np.ndarray:
        """East and north of `at`, on an arc."""
        since_s, rate = time_s - self.pose.mid_time_s, math.radians(self.voyage.turn_deg_s)
        course = math.radians(self.heading_deg) + rate * since_s / 2
        chord_m = self.speed_m_s * since_s * np.sinc(rate * since_s / 2 / np.pi)
        return chord_m * np.array([math.sin(course), math.cos(course)])

    def positions(self, time_s: float) -> np.ndarray:
        toward_m = self.lights_m - self.ship_m(time_s)
        depression_deg = np.degrees(_EYE_M / np.hypot(*toward_m.T))
        angles_deg = np.c_[wrapped(bearing_deg(toward_m) - self.heading_deg), depression_deg]
        return project_angles(self.pose.compute_matrix(time_s), angles_deg)

    def true_heading_deg(self, time_s: float) -> float:
        right, _, ahead = self.pose.compute_matrix(time_s)[2]
        return (self.heading_deg + math.degrees(math.atan2(right, ahead))) % 360

    def nmea(self, offset_m: tuple[float, float] = (0, 0), heading_error_deg: float = 0) -> str:
        """Positions once a second, false by `offset_m` east and north, and headings twice."""
        sentences = []
        for second in range(math.ceil(self.times_s[-1]) + 1):
            position = format_nmea_position(moved(self.at, self.ship_m(second) + offset_m))
            clock = f"21{second // 60:02}{second % 60:02}.00"
            sentences.append(
                pynmea2.GGA("GP", "GGA", [clock, *position, "1", "09", "1.0", "12.0", "M", "", "M", "", ""])
            )
            for time_s in (second, second + 0.5):
                heading_deg = (self.true_heading_deg(time_s) + heading_error_deg) % 360
                sentences.append(pynmea2.HDT("HE", "HDT", [f"{heading_deg:.1f}", "T"]))
        return "".join(f"{sentence}\r\n" for sentence in sentences)

"""A passage among invented aids, of which some have a planted fault: test material for an inspection."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from buoylight.characters.character import Character
from buoylight.characters.notation import parse
from buoylight.characters.timing import vary_timing, with_timing
from buoylight.chart.findings import Finding
from buoylight.chart.geo import Position, moved
from buoylight.chart.lights import Chart, ChartedLight
from buoylight.chart.sectors import ALL_ROUND
from buoylight.simulate.passage import Passage

_POSITION = Position(56.0, 11.0)
_RHYTHMS = (
    "Fl.{}.2.5s",
    "Fl.{}.3s",
    "Fl.{}.4s",
    "Fl.{}.6s",
    "Q.{}",
    "Fl(2){}.5s",
    "Fl(3){}.10s",
    "Iso.{}.4s",
    "Oc.{}.4s",
)
_COLOURS = "RRRGGGWWY"
_FIXED_PROBABILITY = 0.1  # of a healthy aid
_FLOATING_PROBABILITY = 0.7
_HALF_SPREAD_DEG = 21.0  # inside the narrowest field of view
_DISTANCES_M = (600.0, 2500.0)
_HEALTHY_PERIOD_ERROR = 0.01
_HEALTHY_FLASH_ERROR = 0.1
_FAULTY_PERIOD_ERRORS = (0.07, 0.2)
_EXTRA_FLASH_S = (0.5, 0.8)
_MAX_SHORT_LIT_FRACTION = 0.13  # such a flash can grow and still be a flash
_OFF_STATION_M = (100.0, 200.0)
_MISSED_FRACTIONS = (0.35, 0.5)
_HULL_HALF_WIDTH_DEG = 1.5
_HULL_LEVEL = 2


def _draw_character(rng: np.random.Generator) -> Character:
    return with_timing(parse(str(rng.choice(_RHYTHMS)).format(rng.choice(list(_COLOURS)))))


def _retime(character: Character, period_factor: float, flash_factor: float) -> Character:
    sequence_s = vary_timing(character.sequence_s, period_factor, flash_factor)
    return replace(character, period_s=None, sequence_s=tuple(sequence_s))


def _draw_shown_character(charted: Character, finding: Finding, rng: np.random.Generator) -> Character:
    if charted.kind == "F":
        return charted
    if finding is Finding.WRONG_CHARACTER:
        other = _draw_character(rng)
        while other.rhythm == charted.rhythm or other.colours == charted.colours:
            other = _draw_character(rng)
        return (
            replace(charted, colours=other.colours) if rng.random() < 0.5 else replace(other, colours=charted.colours)
        )
    if finding is Finding.WRONG_TIMING:
        flash_s = charted.sequence_s[0]
        if (
            len(charted.sequence_s) == 2
            and flash_s < _MAX_SHORT_LIT_FRACTION * sum(charted.sequence_s)
            and rng.random() < 0.5
        ):
            return _retime(charted, 1, 1 + rng.uniform(*_EXTRA_FLASH_S) / flash_s)
        factor = 1 + rng.choice([-1, 1]) * rng.uniform(*_FAULTY_PERIOD_ERRORS)
        return _retime(charted, factor, factor)
    period_factor = 1 + rng.uniform(-1, 1) * _HEALTHY_PERIOD_ERROR
    return _retime(charted, period_factor, 1 + rng.uniform(-1, 1) * _HEALTHY_FLASH_ERROR)


def _create_light(name: str, position: Position, character: Character, floating: bool) -> ChartedLight:
    return ChartedLight(name, position, character, (ALL_ROUND._replace(colours=character.colours),), floating)


class Survey(Passage):
    """One aid ahead for each of `findings`, which is what an inspection should find of it. `chart` lists them as sound.

    An aid that is to be NOT_OBSERVED works, behind a dark hull.
    """

    def __init__(
        self, findings: Sequence[Finding], knots: float, seed: int, seconds: float, size: tuple[int, int]
    ) -> None:
        rng = np.random.default_rng([seed, 6])
        heading_deg = rng.uniform(0, 360)
        slots = (rng.permutation(len(findings)) + rng.uniform(0.15, 0.85, len(findings))) / len(findings)
        charted = []
        shown = []
        for index, (finding, slot) in enumerate(zip(findings, slots, strict=True)):
            character = _draw_character(rng)
            is_fixed = finding is Finding.CONFORMS and rng.random() < _FIXED_PROBABILITY
            if is_fixed:
                character = Character("F", colours=character.colours)
            is_floating = finding is Finding.OFF_STATION or (not is_fixed and rng.random() < _FLOATING_PROBABILITY)
            bearing = math.radians(heading_deg + _HALF_SPREAD_DEG * (2 * slot - 1))
            offset_m = rng.uniform(*_DISTANCES_M) * np.array([math.sin(bearing), math.cos(bearing)])
            name = f"Aid {index + 1}"
            shown_character = _draw_shown_character(character, finding, rng)
            shown.append(_create_light(name, moved(_POSITION, offset_m), shown_character, is_floating))
            if finding is Finding.OFF_STATION:  # charted across the line of sight, toward the middle of the frame
                drift_m = math.copysign(rng.uniform(*_OFF_STATION_M), 0.5 - slot)
                offset_m += drift_m * np.array([math.cos(bearing), -math.sin(bearing)])
            charted.append(_create_light(name, moved(_POSITION, offset_m), character, is_floating))
        super().__init__(Chart(shown, []), _POSITION, heading_deg, knots, 0, seed, seconds, size)
        self.chart = Chart(charted, [])
        self.findings = list(findings)
        for index, finding in enumerate(findings):
            self._plant_lamp_fault(index, finding, rng)

    def _plant_lamp_fault(self, index: int, finding: Finding, rng: np.random.Generator) -> None:
        if finding in (Finding.DARK, Finding.NOT_OBSERVED):
            self.fail_light(index, "dark")
        elif finding is Finding.STEADY:
            self.fail_light(index, "steady")
        elif finding is Finding.INTERMITTENT:
            rgbs = self.rgbs[index]
            flash_numbers = np.cumsum(np.diff(rgbs.any(1).astype(int), prepend=0) > 0)
            missed_count = math.ceil(rng.uniform(*_MISSED_FRACTIONS) * flash_numbers[-1])
            rgbs[np.isin(flash_numbers, 1 + rng.permutation(flash_numbers[-1])[:missed_count])] = 0

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        is_hidden = np.array([finding is Finding.NOT_OBSERVED for finding in self.findings])
        half_width_px = self.pose.focal_px * math.radians(_HULL_HALF_WIDTH_DEG)
        for time_s, frame in super().__iter__():
            for x, y in self.positions(time_s)[is_hidden]:
                left, right, top, bottom = (
                    np.rint(np.array([x, x, y, y]) + half_width_px * np.array([-1, 1, -2, 2])).astype(int).clip(0)
                )
                frame[top:bottom, left:right] = _HULL_LEVEL
            yield time_s, frame

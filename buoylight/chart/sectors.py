"""Arcs of the horizon over which a light shows."""

from collections.abc import Iterable
from typing import NamedTuple

BEAM_HALF_WIDTH_DEG = 3.0  # assumed for a directional light whose chart gives only the bearing of its beam


class Sector(NamedTuple):
    """Clockwise between true bearings from the sea toward the light. Equal bearings mean all round."""

    colours: tuple[str, ...]
    start_deg: float = 0.0
    end_deg: float = 0.0
    range_nm: float | None = None

    @property
    def width_deg(self) -> float:
        return (self.end_deg - self.start_deg) % 360 or 360

    def contains(self, bearing_deg: float, margin_deg: float = 0.0) -> bool:
        return (bearing_deg - self.start_deg + margin_deg) % 360 <= self.width_deg + 2 * margin_deg


ALL_ROUND = Sector(())


def _normalise_bearing(bearing_deg: float) -> float:
    return round(bearing_deg % 360, 6) % 360


def build_beam(axis_deg: float, half_width_deg: float = BEAM_HALF_WIDTH_DEG) -> Sector:
    return Sector((), _normalise_bearing(axis_deg - half_width_deg), _normalise_bearing(axis_deg + half_width_deg))


def _subtract_arc(sector: Sector, arc: Sector) -> list[Sector]:
    if arc.width_deg == 360:
        return []
    if sector.width_deg == 360:
        return [sector._replace(start_deg=arc.end_deg, end_deg=arc.start_deg)]
    # Intersect `sector` with the complement of `arc`, in degrees from the sector's start.
    offset_deg = (arc.end_deg - sector.start_deg) % 360
    pieces = []
    for gap_start_deg in (offset_deg - 360, offset_deg):
        start_deg = max(gap_start_deg, 0)
        end_deg = min(gap_start_deg + 360 - arc.width_deg, sector.width_deg)
        if round(end_deg - start_deg, 4) > 0:
            start_deg, end_deg = (_normalise_bearing(sector.start_deg + bound) for bound in (start_deg, end_deg))
            pieces.append(sector._replace(start_deg=start_deg, end_deg=end_deg))
    return pieces


def subtract_arcs(sectors: Iterable[Sector], arcs: Iterable[Sector]) -> list[Sector]:
    """The parts of `sectors` that lie outside all `arcs`."""
    remaining = list(sectors)
    for arc in arcs:
        remaining = [piece for sector in remaining for piece in _subtract_arc(sector, arc)]
    return remaining

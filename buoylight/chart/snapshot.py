"""What the scanner tells the chart package about one frame."""

from collections.abc import Sequence
from typing import NamedTuple

from buoylight.methods.protocol import Reading


class TrackSnapshot(NamedTuple):
    """One confirmed track that is inside the frame. Steady and undecided lights are included."""

    key: int  # constant for the life of the track, and never reused
    id: int | None  # the id of the light's record, once it has one
    x: float  # in this frame; predicted while the light is eclipsed
    y: float
    position_std_px: float
    state: str  # active, dark, steady or hidden; a light that has never flashed is steady
    colour: str | None  # W, R, G, Y or Bu; None if unknown
    reading: Reading  # the latest confirmed one; its `character` is None without a verdict


class SceneSnapshot(NamedTuple):
    time_s: float
    observed_s: float  # `time_s` without the breaks and the time in which tracking was lost
    size: tuple[int, int]  # width and height in pixels
    tracks: Sequence[TrackSnapshot]

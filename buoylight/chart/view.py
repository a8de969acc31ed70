"""Average a few seconds of scanner snapshots into one set of bearings from one position."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from buoylight.chart.camera import Camera
from buoylight.chart.geo import Position, metres_from, moved
from buoylight.chart.log import Log
from buoylight.chart.snapshot import SceneSnapshot, TrackSnapshot

_MIN_POSITION_STD_PX = 1.0
_LENS_STD_DEG = 0.03
_MAX_AGE_S = 3.0  # of the newest snapshot that the log covers


class SightLine(NamedTuple):
    track: TrackSnapshot  # its newest state
    angle_deg: float  # right of the axis of the nominal lens
    std_deg: float


class View(NamedTuple):
    """`claimed`, the camera's `heading_deg` and the `sight_lines` are means over `from_s` to `to_s`."""

    time_s: float
    from_s: float
    to_s: float
    claimed: Position
    heading_deg: float
    size: tuple[int, int]
    edges_deg: np.ndarray
    sight_lines: list[SightLine]

    @property
    def pixel_deg(self) -> float:
        return float(np.ptp(self.edges_deg)) / self.size[0]


def _tabulate_tracks(
    snapshots: Sequence[SceneSnapshot], tracks: Sequence[TrackSnapshot], camera: Camera
) -> tuple[np.ndarray, np.ndarray]:
    """Return the angles and the position errors of `tracks`, as (snapshots, tracks) with NaN where one is absent."""
    columns = {track.key: column for column, track in enumerate(tracks)}
    values = np.full((len(snapshots), len(tracks), 3), np.nan)
    for row, snapshot in enumerate(snapshots):
        for track in snapshot.tracks:
            if track.key in columns:
                values[row, columns[track.key]] = track.x, track.y, track.position_std_px
    is_present = np.isfinite(values[..., 0])
    angles_deg = np.full(is_present.shape, np.nan)
    angles_deg[is_present] = camera.compute_angles_deg(values[is_present, :2], snapshots[-1].size)
    return angles_deg, values[..., 2]


def compute_view(snapshots: Sequence[SceneSnapshot], log: Log, camera: Camera) -> View | None:
    """Return None if `log` does not cover the newest `snapshots`, which must all have one frame size.

    Only snapshots that hold every decided light count, so that all those bearings are from the same mean position.
    The other tracks come and go, and are corrected for the yaw that the decided lights show.
    """
    tracks = snapshots[-1].tracks
    covered = [snapshot for snapshot in snapshots if log.covers(snapshot.time_s)]
    if not covered or covered[-1].time_s < snapshots[-1].time_s - _MAX_AGE_S:
        return None
    covered_keys = {track.key for track in covered[-1].tracks}
    tracks = [track for track in tracks if track.key in covered_keys]
    angles_deg, stds_px = _tabulate_tracks(covered, tracks, camera)
    is_decided = np.array([track.reading.character is not None for track in tracks], bool)
    rows = np.isfinite(angles_deg[:, is_decided]).all(1)
    angles_deg = angles_deg[rows]
    if is_decided.any():
        yaws_deg = angles_deg[:, is_decided].mean(1, keepdims=True)
        angles_deg -= yaws_deg - yaws_deg.mean()
    times_s = np.array([snapshot.time_s for snapshot in covered])[rows]
    origin = log.place(times_s.mean())
    view = View(
        time_s=float(times_s.mean()),
        from_s=float(times_s[0]),
        to_s=float(times_s[-1]),
        claimed=moved(origin, metres_from(origin, [log.place(time_s) for time_s in times_s]).mean(0)),
        heading_deg=float(np.mean([log.heading_deg(time_s) for time_s in times_s])) + camera.mount_deg,
        size=covered[-1].size,
        edges_deg=camera.compute_edges_deg(covered[-1].size),
        sight_lines=[],
    )
    for track, angle_deg, std_px in zip(tracks, np.nanmean(angles_deg, 0), np.nanmean(stds_px[rows], 0), strict=True):
        std_deg = math.hypot(_LENS_STD_DEG, view.pixel_deg * math.hypot(_MIN_POSITION_STD_PX, std_px))
        view.sight_lines.append(SightLine(track, float(angle_deg), std_deg))
    return view

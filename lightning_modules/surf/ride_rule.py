"""Tell riding from waiting and paddling, by the speed of a track."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from lightning_modules.detection.pictures import Detections
from lightning_modules.surf.search import SEARCH_FPS
from lightning_modules.surf.tracks import Track, link_detections

MIN_RIDE_S = 1.0
_MIN_DETECTION_COUNT = 3


@dataclass(frozen=True)
class RideRule:
    """Distances are in board lengths, of about 2 m, and speeds in board lengths a second.

    Vertical distances count `vertical_weight` times, because a camera on the shore sees the water foreshortened.
    A surfer whose box is flatter than `max_prone_aspect` (height over width) lies on the board. Paddling is the likely
    cause, so that surfer needs `prone_speed_factor` times `min_speed`.
    """

    size_quantile: float = 0.8  # of the box sizes in the neighbourhood, which is a board's length
    size_neighbourhood: float = 7.0  # vertical distance, in the track's own box sizes
    window_s: float = 0.8
    vertical_weight: float = 3.0
    min_speed: float = 0.8  # over `window_s`
    max_speed: float = 8.0  # anything faster is a bird or a wrong association
    max_prone_aspect: float = 0.45
    prone_speed_factor: float = 2.0
    edge_speed_fraction: float = 0.6  # of a segment's median speed; the window smears its start and end
    min_median_score: float = 0.45
    max_gap_s: float = 1.0
    max_gap_distance: float = 2.0
    min_displacement: float = 2.8


def _get_box_size(track: Track) -> float:
    return np.median((track.boxes[:, 2:] - track.boxes[:, :2]).max(1))


class _BoardScale:
    """Estimates the length of a board in pixels, from the larger boxes among the tracks in nearby rows.

    A track's own box is not enough. A seated surfer's is half as long, so the swell's lift would look like a ride.
    """

    def __init__(self, tracks: Sequence[Track], rule: RideRule) -> None:
        self.rule = rule
        self.sizes_px = np.array([_get_box_size(track) for track in tracks])
        self.top_rows = np.array([track.feet[:, 1].min() for track in tracks])
        self.bottom_rows = np.array([track.feet[:, 1].max() for track in tracks])
        self.detection_counts = np.array([len(track.times_s) for track in tracks])

    def get_factors(self, track: Track) -> np.ndarray:
        """Return the factors that take an (x, y) displacement in pixels along `track` to the units of `rule`."""
        size_px = _get_box_size(track)
        row = track.feet[len(track.feet) // 2, 1]
        distances_px = np.maximum(self.top_rows - row, row - self.bottom_rows)
        weights = np.where(distances_px <= self.rule.size_neighbourhood * size_px, self.detection_counts, 0)
        board_px = np.quantile(self.sizes_px, self.rule.size_quantile, method="inverted_cdf", weights=weights)
        return np.array([1, self.rule.vertical_weight]) / max(size_px, float(board_px))


def compute_speeds(times_s: np.ndarray, positions: np.ndarray, window_s: float) -> np.ndarray:
    """Return the net displacement over a window around each time, divided by the window's length inside the track."""
    starts_s = np.maximum(times_s - window_s / 2, times_s[0])
    ends_s = np.minimum(times_s + window_s / 2, times_s[-1])
    displacements = [np.interp(ends_s, times_s, axis) - np.interp(starts_s, times_s, axis) for axis in positions.T]
    return np.hypot(*displacements) / (ends_s - starts_s)


def _find_fast_segments(track: Track, scale: _BoardScale, rule: RideRule) -> Iterator[Track]:
    """Yield each part of `track` that has a rider's speed throughout, less its slow start and end."""
    speeds = compute_speeds(track.times_s, track.positions * scale.get_factors(track), rule.window_s)
    widths, heights = (track.boxes[:, 2:] - track.boxes[:, :2]).T
    aspects = ndimage.median_filter(heights / widths, _MIN_DETECTION_COUNT, mode="nearest")
    min_speeds = rule.min_speed * np.where(aspects < rule.max_prone_aspect, rule.prone_speed_factor, 1)
    is_fast = (min_speeds <= speeds) & (speeds <= rule.max_speed)
    for (part,) in ndimage.find_objects(ndimage.label(is_fast)[0]):
        fast_indices = part.start + np.flatnonzero(speeds[part] >= rule.edge_speed_fraction * np.median(speeds[part]))
        segment = track.select(slice(fast_indices[0], fast_indices[-1] + 1))
        if len(segment.times_s) >= _MIN_DETECTION_COUNT and np.median(segment.scores) >= rule.min_median_score:
            yield segment


def _is_continuation(ride: Track, segment: Track, scale: _BoardScale, rule: RideRule) -> bool:
    """Whether `segment` starts soon after `ride`, near where its mean velocity leads, and in a like direction."""
    gap_s = segment.times_s[0] - ride.times_s[-1]
    if abs(gap_s) > rule.max_gap_s or segment.times_s[-1] <= ride.times_s[-1]:
        return False
    predicted = ride.positions[-1] + gap_s * ride.displacement / np.ptp(ride.times_s)
    distance = np.linalg.norm((segment.positions[0] - predicted) * scale.get_factors(ride))
    return bool(distance <= rule.max_gap_distance and ride.displacement @ segment.displacement > 0)


def extract_rides(tracks: Iterable[Track], rule: RideRule) -> list[Track]:
    """Join the fast segments that continue each other, and return those that go far enough, in order of their start.

    A ride falls into segments where the rider slows in a turn, or swaps identities with a surfer who waits nearby.
    """
    tracks = [track for track in tracks if len(track.times_s) >= _MIN_DETECTION_COUNT]
    scale = _BoardScale(tracks, rule)
    segments = [segment for track in tracks for segment in _find_fast_segments(track, scale, rule)]
    rides: list[Track] = []
    for segment in sorted(segments, key=lambda segment: segment.times_s[0]):
        for index, ride in enumerate(rides):
            if _is_continuation(ride, segment, scale, rule):
                later_part = segment.select(segment.times_s > ride.times_s[-1])
                rides[index] = Track(*map(np.concatenate, zip(ride, later_part, strict=True)))
                break
        else:
            rides.append(segment)
    return [
        ride
        for ride in rides
        if np.ptp(ride.times_s) + 1 / SEARCH_FPS >= MIN_RIDE_S
        and np.linalg.norm(ride.displacement * scale.get_factors(ride)) >= rule.min_displacement
    ]


def find_rides(detections_by_time: Iterable[tuple[float, Detections]]) -> list[Track]:
    return extract_rides(link_detections(detections_by_time), RideRule())

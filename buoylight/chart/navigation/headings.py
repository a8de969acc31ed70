"""Give times to a log's heading samples, and choose one source among them."""

import numpy as np

from buoylight.chart.geo import compute_legs, wrapped
from buoylight.chart.navigation.records import HeadingSource, LogRecords
from buoylight.chart.navigation.timeline import MAX_GAP_S, Timeline
from buoylight.errors import InputError

COMPASS_KINDS = ("THS", "HDT", "HDG", "HDM", "VHW", "heading")  # both in order of preference
COURSE_KINDS = ("RMC", "VTG", "course", "track")
_TRACK = HeadingSource("track", "track")
_GYRO_TALKER = "HE"
_MIN_COVERAGE_FRACTION = 0.5  # of the coverage of the most complete source
_COURSE_HALF_WINDOW_S = 3.0
_MIN_COURSE_LEG_M = 0.1
_MIN_COURSE_RESULTANT = 0.9  # length of the mean unit vector; about 26 degrees of scatter
_MIN_ALTERNATION_DEG = 2.0
_MIN_ALTERNATION_SAMPLES = 10


def _assign_times(samples: list[tuple[int, float]], timeline: Timeline) -> np.ndarray:
    """Return rows of (time, heading). Samples between two records are spread evenly over that interval.

    Before a gap, and after the last record, only the first sample is kept.
    """
    record_indices, headings_deg = np.reshape(samples, (-1, 2)).T
    slots = np.searchsorted(timeline.indices, record_indices, side="right") - 1
    first_in_slot = np.searchsorted(slots, slots)
    ranks = np.arange(len(samples)) - first_in_slot
    counts = np.searchsorted(slots, slots, side="right") - first_in_slot
    intervals_s = np.diff(timeline.times_s, append=timeline.times_s[-1] + 2 * MAX_GAP_S)[slots]
    times_s = timeline.times_s[slots] + intervals_s * ranks / counts
    is_kept = (slots >= 0) & ((ranks == 0) | (intervals_s <= MAX_GAP_S))
    return np.c_[times_s, headings_deg][is_kept]


def _compute_track_courses(track: np.ndarray) -> np.ndarray:
    """Return rows of (time, direction of motion over a window about that time), where the position moves."""
    times_s = track[:, 0]
    starts, ends = (
        np.column_stack([np.interp(times_s + shift_s, times_s, track[:, column]) for column in (1, 2)])
        for shift_s in (-_COURSE_HALF_WINDOW_S, _COURSE_HALF_WINDOW_S)
    )
    courses_deg, distances_m = compute_legs(starts, ends)
    return np.c_[times_s, courses_deg][distances_m >= _MIN_COURSE_LEG_M]


def _drop_unsteady_courses(rows: np.ndarray) -> np.ndarray:
    """The course of a vessel at rest is receiver noise, which shows as scatter between neighbouring samples."""
    times_s, courses_deg = rows.T
    sums = np.cumsum(np.r_[0, np.exp(1j * np.radians(courses_deg))])
    starts = np.searchsorted(times_s, times_s - MAX_GAP_S / 2)
    ends = np.searchsorted(times_s, times_s + MAX_GAP_S / 2, side="right")
    return rows[np.abs(sums[ends] - sums[starts]) >= _MIN_COURSE_RESULTANT * (ends - starts)]


def collect_headings(records: LogRecords, timeline: Timeline, track: np.ndarray) -> dict[HeadingSource, np.ndarray]:
    """Return rows of (time, true heading) for each source that has any, in order of preference."""
    series = {source: _assign_times(samples, timeline) for source, samples in records.headings.items()}
    series[_TRACK] = _compute_track_courses(track)
    for source in series:
        if source.kind in COURSE_KINDS:
            series[source] = _drop_unsteady_courses(series[source])

    def get_rank(source: HeadingSource) -> tuple[int, bool]:
        return (COMPASS_KINDS + COURSE_KINDS).index(source.kind), not source.name.startswith(_GYRO_TALKER)

    return {source: series[source] for source in sorted(series, key=get_rank) if len(series[source])}


def _matches_request(source: HeadingSource, request: str) -> bool:
    names = {source.name.lower(), source.kind.lower(), "course" if source.kind in COURSE_KINDS else "heading"}
    return request.strip().lstrip("$").lower() in names


def _check_single_compass(source: HeadingSource, headings_deg: np.ndarray) -> None:
    """Two compasses behind one address alternate: each sample is far from the next, and close to the one after."""
    if len(headings_deg) < _MIN_ALTERNATION_SAMPLES:
        return
    adjacent_deg, alternate_deg = (
        np.median(np.abs(wrapped(headings_deg[lag:] - headings_deg[:-lag]))) for lag in (1, 2)
    )
    if adjacent_deg > max(_MIN_ALTERNATION_DEG, 4 * alternate_deg):
        raise InputError(
            f"the heading source {source.name} alternates between two compasses {adjacent_deg:.0f} degrees apart; "
            "remove one from the log, or choose another --heading-source"
        )


def choose_source(series: dict[HeadingSource, np.ndarray], request: str | None) -> HeadingSource | None:
    """Return the preferred source among those that match `request` and cover enough of the log."""
    if request is None:
        candidates = [source for source in series if source.kind in COMPASS_KINDS] or list(series)
    else:
        candidates = [source for source in series if _matches_request(source, request)]
        if not candidates:
            available = ", ".join(source.name for source in series) or "none"
            raise InputError(f"no heading source {request!r}; the log has: {available}")
    if not candidates:
        return None
    coverage = {source: len(np.unique(series[source][:, 0] // MAX_GAP_S)) for source in candidates}
    min_coverage = _MIN_COVERAGE_FRACTION * max(coverage.values())
    source = next(source for source in candidates if coverage[source] >= min_coverage)
    if source.kind in COMPASS_KINDS:
        _check_single_compass(source, series[source][:, 1])
    return source

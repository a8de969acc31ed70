"""Turn a log's timestamps into strictly increasing times: drop outliers, undo clock changes, or refuse."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from buoylight.chart.geo import compute_legs
from buoylight.chart.navigation.records import LogRecords
from buoylight.chart.navigation.times import HOUR_S
from buoylight.errors import InputError

MAX_GAP_S = 10.0  # positions and headings are not interpolated across a longer gap
MAX_OUTLIER_RUN = 5  # consecutive records
_MIN_STARTUP_JUMP_S = 60.0
_MAX_SPEED_M_S = 30.0
_MIN_SPIKE_M = 1000.0


class Timeline(NamedTuple):
    """The `indices` of the records that are kept, and their corrected times."""

    indices: np.ndarray
    times_s: np.ndarray
    clock_change_locations: list[int]


def compute_recording_order(times_s: np.ndarray) -> np.ndarray:
    """Return the indices that restore the order of table rows: reversed, shuffled, or else as they are.

    Rows count as shuffled only if sorting spaces them evenly, so that a clock step is never sorted away.
    """
    order = np.argsort(times_s, kind="stable")
    sorted_steps_s = np.diff(times_s[order])
    if len(sorted_steps_s) and sorted_steps_s.max() < min(1.5 * sorted_steps_s.min(), _MIN_STARTUP_JUMP_S):
        return order
    steps_s = np.diff(times_s)
    is_reversed = np.count_nonzero(steps_s < 0) > np.count_nonzero(steps_s > 0) + 1
    return np.arange(len(times_s))[:: -1 if is_reversed else 1]


def _find_time_outliers(times_s: np.ndarray, interval_s: float) -> np.ndarray:
    """An increasing sequence equals its running median, even across gaps; a short run of wrong times does not."""
    windows = sliding_window_view(np.pad(times_s, MAX_OUTLIER_RUN, mode="edge"), 2 * MAX_OUTLIER_RUN + 1)
    return np.abs(times_s - np.median(windows, axis=1)) > (MAX_OUTLIER_RUN + 1) * interval_s


def _compute_clock_changes(times_s: np.ndarray, positions: np.ndarray, interval_s: float) -> np.ndarray:
    """Return, for each step between records, the seconds by which the clock was changed.

    The clock was changed if the position is continuous while the time jumps by whole hours (daylight saving, a time
    zone, a late date), or by any large amount in the first records (a receiver that is starting).
    """
    steps_s = np.diff(times_s)
    changes_s = np.zeros(len(steps_s))
    if interval_s > MAX_GAP_S:
        return changes_s
    whole_hours_s = np.round(steps_s / HOUR_S) * HOUR_S
    remainders_s = steps_s - whole_hours_s
    is_hour_change = (whole_hours_s != 0) & (remainders_s > 0) & (remainders_s <= 2 * interval_s)
    is_startup = (np.arange(len(steps_s)) < MAX_OUTLIER_RUN) & (len(steps_s) > 2 * MAX_OUTLIER_RUN)
    is_jump = (steps_s > _MIN_STARTUP_JUMP_S) | (steps_s < -MAX_OUTLIER_RUN * interval_s)
    changes_s = np.where(is_startup & is_jump, steps_s - interval_s, changes_s)
    changes_s = np.where(is_hour_change, whole_hours_s, changes_s)
    _, distances_m = compute_legs(positions[:-1], positions[1:])
    changes_s[distances_m > _MAX_SPEED_M_S * max(2 * interval_s, 1)] = 0
    return changes_s


def _find_repeated_times(times_s: np.ndarray) -> np.ndarray:
    return np.diff(times_s, prepend=np.nan) == 0


def _drop_records(records: LogRecords, indices: np.ndarray, is_dropped: np.ndarray, reason: str) -> np.ndarray:
    for index in indices[is_dropped]:
        records.skipped.add(reason, records.locations[index])
    return indices[~is_dropped]


def build_timeline(records: LogRecords) -> Timeline:
    """Dropped records are counted in `records.skipped`. Raise InputError if the clock steps back and stays there."""
    times_s = np.array(records.times_s)
    indices = _drop_records(records, np.arange(len(times_s)), _find_repeated_times(times_s), "with a repeated time")
    if len(indices) < 2:
        return Timeline(indices, times_s[indices], [])
    interval_s = float(np.quantile(np.abs(np.diff(times_s[indices])), 0.5, method="lower"))
    reason = "with a time out of sequence"
    indices = _drop_records(records, indices, _find_time_outliers(times_s[indices], interval_s), reason)

    changes_s = _compute_clock_changes(times_s[indices], np.array(records.positions)[indices], interval_s)
    change_locations = [records.locations[index] for index in indices[1:][changes_s != 0]]
    times_s[indices[1:]] -= np.cumsum(changes_s)

    latest_s = np.maximum.accumulate(times_s[indices])
    is_late = np.r_[False, times_s[indices[1:]] <= latest_s[:-1]]
    on_time = np.flatnonzero(~is_late)
    late_counts = np.diff(on_time, append=len(indices)) - 1
    for start in on_time[(late_counts > MAX_OUTLIER_RUN) | (2 * late_counts >= len(indices))]:
        previous, following = indices[start : start + 2]
        raise InputError(
            f"{records.skipped.unit} {records.locations[following]}: the clock steps back by "
            f"{times_s[previous] - times_s[following]:g} s; split the log there"
        )
    indices = _drop_records(records, indices, is_late, reason)
    return Timeline(indices, times_s[indices], change_locations)


def build_track(records: LogRecords, timeline: Timeline) -> np.ndarray:
    """Return rows of (time, lat, lon), without single positions that are out of reach of both neighbours."""
    rows = np.c_[timeline.times_s, np.reshape(records.positions, (-1, 2))[timeline.indices]]
    has_position = np.isfinite(rows[:, 1])
    rows = rows[has_position]
    if len(rows) <= MAX_OUTLIER_RUN:
        return rows
    _, distances_m = compute_legs(rows[:-1, 1:], rows[1:, 1:])
    is_jump = distances_m > _MIN_SPIKE_M + _MAX_SPEED_M_S * np.diff(rows[:, 0])
    is_spike = np.r_[True, is_jump] & np.r_[is_jump, True]
    _drop_records(records, timeline.indices[has_position], is_spike, "with an outlying position")
    return rows[~is_spike]

"""Timestamps and arrival times become true, rising times. Arrival times are given, so no test waits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from buoylight.io.timing import RESET_STEP_S, Stamped, Timeline, drop_outliers, flag_stalls, stamp_by_arrival

STEP_S = 0.1
BOOT_S = 5000  # the monotonic clock starts anywhere


def make_items(stamps_s, arrivals_s=None):
    """The payload of each item is its index."""
    arrivals_s = stamps_s if arrivals_s is None else arrivals_s
    pairs = zip(stamps_s, arrivals_s, strict=True)
    return [Stamped(stamp_s, BOOT_S + arrival_s, index) for index, (stamp_s, arrival_s) in enumerate(pairs)]


def get_times(items, is_live=False, timeline=None):
    """The time of each index that is kept."""
    items = drop_outliers(items, STEP_S)
    timed = (timeline or Timeline()).assign_times(flag_stalls(items) if is_live else items, is_live)
    return {index: time_s for time_s, index in timed}


@given(st.lists(st.floats(-1e6, 1e6, allow_subnormal=False), min_size=1), st.booleans())
def test_times_rise_from_zero_whatever_the_stamps(stamps_s, is_live):
    times_s = list(get_times(make_items(stamps_s, np.arange(len(stamps_s)) * 0.7), is_live).values())
    assert times_s[0] == 0 and (np.diff(times_s) > 0).all()


@pytest.mark.parametrize("error_s", [-3600, -0.5, -0.1, 0.6, 3600])
def test_one_wrong_stamp_costs_one_frame(error_s):
    stamps_s = 7 + STEP_S * np.arange(20)
    stamps_s[10] += error_s
    expected = {index: STEP_S * index for index in range(20) if index != 10}
    assert get_times(make_items(stamps_s)) == pytest.approx(expected)


def test_a_gap_keeps_its_length_and_a_reset_becomes_a_break():
    times_s = list(get_times(make_items([9, 9.1, 69.1, 69.2, 0, 0.1])).values())
    assert np.diff(times_s) == pytest.approx([0.1, 60, 0.1, RESET_STEP_S, 0.1])


def test_a_delay_in_the_network_leaves_the_stamps_true():
    stamps_s = STEP_S * np.arange(80)
    arrivals_s = np.where((stamps_s > 2) & (stamps_s < 5), 5 + stamps_s / 100, stamps_s + 0.05)
    assert list(get_times(make_items(stamps_s, arrivals_s), True).values()) == pytest.approx(stamps_s)


@pytest.mark.parametrize("stamp_jump_s", [0, 3, -100, 900])
def test_a_stall_keeps_clock_time_whatever_the_camera_counts(stamp_jump_s):
    is_after = np.arange(40) >= 20
    arrivals_s = STEP_S * np.arange(40) + np.where(is_after, 3, 0)
    stamps_s = STEP_S * np.arange(40) + np.where(is_after, stamp_jump_s, 0)
    assert list(get_times(make_items(stamps_s, arrivals_s), True).values()) == pytest.approx(arrivals_s)


def test_reconnections_accumulate_no_error():
    """Each connection delivers its first 0.3 s at once, as after FFmpeg's probing."""
    timeline = Timeline()
    stamps_s = STEP_S * np.arange(20)
    for start_s in range(0, 800, 8):
        times_s = get_times(make_items(stamps_s, start_s + np.maximum(stamps_s, 0.3)), True, timeline)
        assert list(times_s.values()) == pytest.approx(start_s + stamps_s, abs=0.31)
    assert timeline.break_count == 99


def test_arrival_times_omit_buffered_frames():
    captures_s = STEP_S * np.arange(100)
    arrivals_s = np.where((captures_s > 3) & (captures_s < 6), 6, np.maximum(captures_s, 0.8))
    items = list(stamp_by_arrival(make_items(np.arange(100) / 25, arrivals_s)))
    assert len(items) > 45
    assert [item.stamp_s - BOOT_S for item in items] == pytest.approx([captures_s[item.payload] for item in items])

"""Turn the timestamps or arrival times of a source into rising seconds from its first frame.

A step longer than `MAX_STEP_S` is the only signal of a break, so a clock reset is given such a step.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from buoylight.io.frames import MAX_STEP_S

RESET_STEP_S = 1.1 * MAX_STEP_S
_MAX_OVERLAP_S = 0.25  # a smaller step back repeats frames, and a larger one resets the clock
_MAX_GAP_S = 12 * 3600  # FFmpeg reports a reset of an MPEG clock as a wrap-around, up to 26.5 hours ahead
_MAX_REGULAR_STEPS = 2.5
_BURST_S = 0.5  # frames that were buffered while connecting or during a stall arrive within this time
_MIN_BURST_SPEED = 2.0  # in seconds of video per second


class Stamped[Payload](NamedTuple):
    stamp_s: float  # on the source's clock
    arrival_s: float  # on `time.monotonic`
    payload: Payload
    follows_stall: bool = False  # whether `stamp_s` omits a time in which nothing arrived


def drop_outliers[Payload](items: Iterable[Stamped[Payload]], step_s: float) -> Iterator[Stamped[Payload]]:
    """Drop each item whose stamp does not lie between those of its two neighbours, if they are continuous.

    Only an item that follows an irregular step, judged by the nominal `step_s`, waits for its successor.
    """
    previous_s = None
    suspect = None
    for item in items:
        if suspect and previous_s is not None:
            is_continuous = 0 < item.stamp_s - previous_s <= MAX_STEP_S
            if not is_continuous or previous_s < suspect.stamp_s < item.stamp_s:
                previous_s = suspect.stamp_s
                yield suspect
            suspect = None
        if previous_s is None or 0 < item.stamp_s - previous_s <= _MAX_REGULAR_STEPS * step_s:
            previous_s = item.stamp_s
            yield item
        else:
            suspect = item
    if suspect:
        yield suspect


def stamp_by_arrival[Payload](items: Iterable[Stamped[Payload]]) -> Iterator[Stamped[Payload]]:
    """For a live source without timestamps. The buffered frames at its start and after a stall are dropped."""
    previous_s = -math.inf
    burst_end_s = -math.inf
    was_late = False
    for item in items:
        is_late = item.arrival_s - previous_s > MAX_STEP_S
        if is_late and not was_late:
            burst_end_s = item.arrival_s + _BURST_S
        was_late = is_late
        previous_s = item.arrival_s
        if item.arrival_s > burst_end_s:
            yield item._replace(stamp_s=item.arrival_s)


def flag_stalls[Payload](items: Iterable[Stamped[Payload]]) -> Iterator[Stamped[Payload]]:
    """For a live source with timestamps: set `follows_stall` where its clock stood still.

    A delay in the network ends in a burst of frames, whose stamps are true. If late frames come at the usual speed
    instead, the source itself had stopped. Frames are held back until the speed is known, and dropped if it never is.
    """
    previous = None
    held: list[Stamped[Payload]] = []
    for item in items:
        if held:
            held.append(item)
            stamp_span_s = abs(item.stamp_s - held[0].stamp_s)
            arrival_span_s = item.arrival_s - held[0].arrival_s
            if max(stamp_span_s, arrival_span_s) >= _BURST_S:
                yield held[0]._replace(follows_stall=stamp_span_s < _MIN_BURST_SPEED * arrival_span_s)
                yield from held[1:]
                held = []
        elif previous and (item.arrival_s - previous.arrival_s) - (item.stamp_s - previous.stamp_s) > MAX_STEP_S:
            held = [item]
        else:
            yield item
        previous = item


class Timeline:
    """Maps stamps to seconds from the first. After a reset, a live source resumes by the receiver's clock."""

    def __init__(self) -> None:
        self.time_s = -math.inf  # of the latest frame
        self.break_count = 0
        self._offset_s = 0.0
        self._origin_s = math.inf  # the arrival time of time 0, at the lowest latency before the first break

    def assign_times[Payload](
        self, items: Iterable[Stamped[Payload]], is_live: bool = False
    ) -> Iterator[tuple[float, Payload]]:
        """Yield rising times, without the items that repeat a time. A further call continues after a break."""
        for index, item in enumerate(items):
            step_s = item.stamp_s + self._offset_s - self.time_s
            is_interrupted = index == 0 or item.follows_stall
            if is_interrupted or not -_MAX_OVERLAP_S <= step_s <= MAX_STEP_S:
                self._start_segment(item, is_interrupted, is_live)
            time_s = item.stamp_s + self._offset_s
            if time_s <= self.time_s:
                continue
            if is_live and self.break_count == 0:
                self._origin_s = min(self._origin_s, item.arrival_s - time_s)
            self.time_s = time_s
            yield time_s, item.payload

    def _start_segment(self, item: Stamped, is_interrupted: bool, is_live: bool) -> None:
        """Keep the offset if the stamps show a plausible gap. Otherwise choose a new one."""
        if self.time_s == -math.inf:
            self._offset_s = -item.stamp_s
            return
        self.break_count += 1
        clock_s = item.arrival_s - self._origin_s if is_live else 0.0
        max_time_s = clock_s + MAX_STEP_S if is_live else self.time_s + _MAX_GAP_S
        if is_interrupted or not self.time_s < item.stamp_s + self._offset_s <= max_time_s:
            self._offset_s = max(self.time_s + RESET_STEP_S, clock_s) - item.stamp_s

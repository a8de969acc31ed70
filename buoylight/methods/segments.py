"""The input stage of every method: validate frames, and read each continuous segment of video separately."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from buoylight.io.frames import MAX_STEP_S, FrameValidator
from buoylight.methods.protocol import TOO_SHORT, Method, Reading

_LOW_FRAME_RATE = Reading(reason="frame rate too low")


class SegmentedMethod:
    """Runs a new instance from `create_method` on each segment, so that no interval is measured across a break.

    A segment ends at a step longer than `MAX_STEP_S` or at a change of frame size. Its verdict stands until a later
    segment reaches another one while streaming. The weaker verdict of `finish` never replaces an earlier one.
    Other attributes, such as the baseline's `templates`, are those of the current instance.
    """

    def __init__(self, create_method: Callable[[], Method]) -> None:
        self.method = create_method()
        self._create_method = create_method
        self._validator = FrameValidator()
        self._earlier_reading = TOO_SHORT  # the combined result of the finished segments
        self._streaming_reading = TOO_SHORT  # the latest result of `self.method.feed`
        self._segment_start_s = 0.0
        self._previous_s = 0.0
        self._shape: tuple[int, ...] = ()
        self._break_count = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "method"), name)

    def feed(self, time_s: float, frame: Any) -> Reading:
        """Take the next frame and return the current reading. Invalid input raises `InputError`."""
        time_s, frame = self._validator.validate(time_s, frame)
        if self._shape and (frame.shape != self._shape or time_s - self._previous_s > MAX_STEP_S):
            self._start_segment(time_s)
        self._previous_s = time_s
        self._shape = frame.shape
        self._streaming_reading = self.method.feed(time_s - self._segment_start_s, frame)
        return self._combine_readings(self._streaming_reading)

    def finish(self) -> Reading:
        """Return the final reading of all segments."""
        reading = self._finish_segment()
        if reading.character is None and self._break_count > self._validator.frame_count / 2:
            return _LOW_FRAME_RATE
        return reading

    def _start_segment(self, time_s: float) -> None:
        self._earlier_reading = self._finish_segment()
        self.method = self._create_method()
        self._segment_start_s = time_s
        self._break_count += 1

    def _finish_segment(self) -> Reading:
        if self._earlier_reading.character and not self._streaming_reading.character:
            return self._earlier_reading
        return self._combine_readings(self.method.finish())

    def _combine_readings(self, reading: Reading) -> Reading:
        """Combine the current segment's `reading`, which is timed from that segment's start, with the earlier ones."""
        earlier = self._earlier_reading
        if self._break_count == 0:
            return reading
        if reading.character is None:
            return earlier if earlier.character or reading == TOO_SHORT else reading
        if reading.character == earlier.character:
            return replace(reading, decided_at_s=earlier.decided_at_s)
        return replace(reading, decided_at_s=self._segment_start_s + (reading.decided_at_s or 0.0))

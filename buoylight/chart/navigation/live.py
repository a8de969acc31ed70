"""Navigation data that arrives while a live video runs.

A thread keeps the last half minute of sentences. They go through the same parser and checks as a finished log. Two
clocks are then tied to this computer's: that of the sentences, and that of the video. For each, the offset is the
smallest delay seen in that half minute, so that data which arrives late keeps its true age.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Self

import numpy as np

from buoylight.chart.log import Log, build_log
from buoylight.chart.navigation.addresses import Address, parse_address
from buoylight.chart.navigation.receivers import read_chunks
from buoylight.errors import InputError

_WINDOW_S = 30.0
_MAX_LINE_COUNT = 20_000
_MAX_LINE_BYTES = 4096
_STARTUP_TIMEOUT_S = 5.0
_STARTUP_POLL_INTERVAL_S = 0.1
_RETRY_DELAY_S = 0.5
_JOIN_TIMEOUT_S = 1.0
_EMPTY_LOG = Log(np.empty((0, 3)), np.empty((0, 2)))


class LiveLog:
    """NMEA 0183 from tcp://HOST:PORT, udp://HOST:PORT, gpsd://HOST:PORT or a file that grows. Use it in `with`.

    It reconnects until it is closed, and passes one line to `report` for each new fault.
    """

    def __init__(
        self, source: str | Path, heading_source: str | None = None, report: Callable[[str], None] = lambda _: None
    ) -> None:
        self.source: Address | Path = parse_address(str(source)) or Path(source)
        self.heading_source = heading_source
        self._report = report
        self._lines: deque[tuple[float, bytes]] = deque(maxlen=_MAX_LINE_COUNT)  # with their arrival times
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._receive_lines, daemon=True)
        self._frames: deque[tuple[float, float]] = deque()  # arrival time, and time in the video
        self._reported_fault: str | None = None

    def __enter__(self) -> Self:
        """Start to receive, and wait a few seconds for a position, which gives the reader its prior."""
        self._thread.start()
        deadline_s = time.monotonic() + _STARTUP_TIMEOUT_S
        while time.monotonic() < deadline_s:
            try:
                self._build_log()
                break
            except InputError:
                time.sleep(_STARTUP_POLL_INTERVAL_S)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join(_JOIN_TIMEOUT_S)

    def _receive_lines(self) -> None:
        is_reported = False
        while not self._stopped.is_set():
            cause = "the data broke off"
            partial_line = b""
            try:
                with closing(read_chunks(self.source)) as chunks:
                    for chunk in chunks:
                        if self._stopped.is_set():
                            return
                        *lines, partial_line = (
                            (partial_line[-_MAX_LINE_BYTES:] + chunk).replace(b"\r", b"\n").split(b"\n")
                        )
                        self._store_lines(lines)
                        is_reported = is_reported and not chunk
            except OSError as error:
                cause = error.strerror or str(error)
            with self._lock:
                self._lines.clear()  # the sender's clock may differ after it restarts
            if not is_reported:
                self._report(f"{self.source}: {cause}; reconnecting")
                is_reported = True
            self._stopped.wait(_RETRY_DELAY_S)

    def _store_lines(self, lines: list[bytes]) -> None:
        arrival_s = time.monotonic()
        with self._lock:
            self._lines.extend((arrival_s, line[-_MAX_LINE_BYTES:]) for line in lines if b"$" in line)
            while self._lines and self._lines[0][0] < arrival_s - _WINDOW_S:
                self._lines.popleft()

    def synchronise(self, time_s: float) -> None:
        """Note that the frame at `time_s` into the video is being processed now."""
        now_s = time.monotonic()
        self._frames.append((now_s, time_s))
        while self._frames[0][0] < now_s - _WINDOW_S:
            self._frames.popleft()

    def _build_log(self) -> Log:
        """The recent data, with times on `time.monotonic`."""
        from buoylight.chart.navigation.nmea import parse_nmea

        with self._lock:
            arrivals_s = np.array([arrival_s for arrival_s, _ in self._lines])
            data = b"\n".join(line for _, line in self._lines)
        records = parse_nmea(data)
        log = build_log(records, self.heading_source)
        times_s = np.array(records.times_s) - log.origin_s
        is_kept = np.isin(times_s.round(3), log.places[:, 0].round(3))
        delays_s = arrivals_s[np.array(records.locations) - 1] - times_s
        return log.shift(-delays_s[is_kept].min())

    def get_log(self) -> Log:
        """The recent data, with times in the video. It is empty if there is none, and covers no stale time."""
        try:
            log = self._build_log()
        except InputError as error:
            fault = f"{self.source}: no usable navigation data: {str(error).partition(';')[0]}"
            if self._reported_fault is None:
                self._report(fault)
            self._reported_fault = fault
            return _EMPTY_LOG
        self._reported_fault = None
        return log.shift(min((now_s - time_s for now_s, time_s in self._frames), default=time.monotonic()))

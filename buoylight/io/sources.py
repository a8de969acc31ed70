"""One entry point for files, picture directories, cameras, network streams, arrays and streams of frames."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from buoylight.io.frames import Cropper, Frames, validate_frames
from buoylight.io.streams import Stream, is_remote, public_name
from buoylight.io.video import Video, open_video

_FILE_BACKLOG_BYTES = 20 * 2**20
_LIVE_BACKLOG_BYTES = 64 * 2**20  # a file can wait, and a camera cannot
_MIN_BACKLOG_FRAMES = 2
_MAX_BACKLOG_FRAMES = 32
_LIVE_BACKLOG_S = 1.0
_POLL_INTERVAL_S = 0.1
_JOIN_TIMEOUT_S = 1.0


class Feed:
    """Decodes a file or a stream on a second thread. Overdue frames of a live source are dropped, and counted."""

    def __init__(self, name: str | Path, fps: float | None = None, say: Callable[[str], None] = lambda _: None) -> None:
        self._stopped = threading.Event()
        self._changed = threading.Condition()
        self._backlog: deque[tuple[float, np.ndarray] | Exception | None] = deque()  # None marks the end
        self.video = Stream(str(name), fps, self._stopped, say) if is_remote(str(name)) else open_video(name, fps=fps)
        self.dropped = 0

    @property
    def live(self) -> bool:
        return self.video.live

    @property
    def duration_s(self) -> float | None:
        return self.video.duration_s

    def stop(self) -> None:
        """End the frames as if the source had ended. Safe in a signal handler."""
        self._stopped.set()

    def _decode_frames(self) -> None:
        final_item = None
        try:
            for time_s, frame in self.video:
                self._enqueue_frame(time_s, frame)
                if self._stopped.is_set():
                    break
        except Exception as error:  # raised again on the consumer's thread
            final_item = error
        with self._changed:
            self._backlog.append(final_item)
            self._changed.notify()

    def _enqueue_frame(self, time_s: float, frame: np.ndarray) -> None:
        max_bytes = _LIVE_BACKLOG_BYTES if self.live else _FILE_BACKLOG_BYTES
        capacity = min(max(max_bytes // frame.nbytes, _MIN_BACKLOG_FRAMES), _MAX_BACKLOG_FRAMES)
        with self._changed:
            while len(self._backlog) >= capacity and not (self.live or self._stopped.is_set()):
                self._changed.wait(_POLL_INTERVAL_S)
            while self.live and self._is_behind(time_s, capacity):
                self._backlog.popleft()
                self.dropped += 1
            self._backlog.append((time_s, frame))
            self._changed.notify()

    def _is_behind(self, time_s: float, capacity: int) -> bool:
        oldest = self._backlog[0] if self._backlog else None
        return isinstance(oldest, tuple) and (len(self._backlog) >= capacity or time_s - oldest[0] > _LIVE_BACKLOG_S)

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        thread = threading.Thread(target=self._decode_frames, daemon=True)
        thread.start()
        try:
            while not self._stopped.is_set():
                with self._changed:
                    if not self._changed.wait_for(lambda: self._backlog, _POLL_INTERVAL_S):
                        continue
                    item = self._backlog.popleft()
                    self._changed.notify()
                if isinstance(item, Exception):
                    raise item
                if item is None:
                    return
                yield item
        finally:
            self.stop()
            thread.join(_JOIN_TIMEOUT_S)


class OpenedSource(NamedTuple):
    """Validated `frames`, and the `origin` that they come from."""

    frames: Frames
    origin: object
    fps: float | None

    @property
    def may_reuse_buffer(self) -> bool:
        """Whether the origin may modify a frame after yielding it. The decoders here never do."""
        return not isinstance(self.origin, Video | Feed)

    def get_duration_s(self) -> float | None:
        """The length of the video, or None if it is live or unknown."""
        if isinstance(self.origin, np.ndarray | list | tuple):
            return max((time_s for time_s, _ in validate_frames(self.origin, self.fps)), default=None)
        return getattr(self.origin, "duration_s", None)


def open_source(
    source: str | Path | np.ndarray | Frames,
    fps: float | None = None,
    box: Sequence[int] | None = None,
    prefetch: bool = False,
) -> OpenedSource:
    """Open any source as validated frames, cropped to `box`. With `prefetch`, a file decodes on a second thread."""
    name = "frames"
    if isinstance(source, str | Path):
        name = public_name(str(source))
        source = Feed(source, fps) if prefetch or is_remote(str(source)) else open_video(source, fps=fps)
    frames: Frames = validate_frames(source, fps)
    if box is not None:
        cropper = Cropper(box, name)
        frames = ((time_s, cropper.crop(frame)) for time_s, frame in frames)
    return OpenedSource(frames, getattr(source, "iterable", source), fps)  # tqdm holds its input in `iterable`

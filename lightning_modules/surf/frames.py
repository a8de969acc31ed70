"""Give each frame of a video its neighbours in time."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from buoylight.io.frames import Frames

LABEL_FPS = 2  # Section 2.1
REACH_S = 0.25  # a temporal detector also sees the frames so long before and after


def with_neighbours[Frame](frames: Iterable[tuple[float, Frame]]) -> Iterator[tuple[float, list[Frame]]]:
    """Each frame, and those nearest to `REACH_S` before and after it."""
    kept: deque[tuple[float, Frame]] = deque()
    waiting: deque[float] = deque()

    def stack(time_s: float) -> tuple[float, list[Frame]]:
        nearest = [min(kept, key=lambda one: abs(one[0] - time_s - lag_s)) for lag_s in (0, -REACH_S, REACH_S)]
        while kept[0][0] < nearest[1][0]:
            kept.popleft()
        return time_s, [frame for _, frame in nearest]

    for frame in frames:
        kept.append(frame)
        waiting.append(frame[0])
        while frame[0] >= waiting[0] + REACH_S:
            yield stack(waiting.popleft())
    yield from map(stack, waiting)


def stacked(frames: Frames) -> Iterator[tuple[float, np.ndarray]]:
    """Nine channels: each frame with its neighbours."""
    return ((time_s, np.dstack(three)) for time_s, three in with_neighbours(frames))

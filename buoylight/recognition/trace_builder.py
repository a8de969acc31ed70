"""Assemble a `LightTrace` from what a recogniser has stored."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from buoylight.recognition.agreement import count_missed_flashes, predict_flashes
from buoylight.recognition.history import HistoryEntry, LightState
from buoylight.recognition.rhythm.filter import Rhythm
from buoylight.recognition.trace import LightTrace
from buoylight.recognition.transitions import Transition

_FIT_DURATION_S = 20.0  # clocks drift, so a long trace has a new fit this often
_MAX_FIT_COUNT = 256


class RhythmFits:
    """The rhythms that were fitted to one light. Each holds from its start until that of the next."""

    def __init__(self) -> None:
        self._fits: deque[tuple[float, Rhythm]] = deque(maxlen=_MAX_FIT_COUNT)

    @property
    def latest(self) -> Rhythm:
        return self._fits[-1][1]

    def start(self, from_s: float, rhythm: Rhythm) -> None:
        while self._fits and self._fits[-1][0] >= from_s:
            self._fits.pop()
        self._fits.append((from_s, rhythm))

    def refine(self, rhythm: Rhythm, timing_start_s: float, last_edge_s: float) -> None:
        """Replace the latest fit, unless the timing has restarted since it began or it has lasted long enough."""
        from_s = self._fits[-1][0]
        if from_s < timing_start_s:
            from_s = timing_start_s
        elif last_edge_s - from_s > _FIT_DURATION_S:
            from_s = last_edge_s
        self.start(from_s, rhythm)

    def prepend(self, older: RhythmFits) -> None:
        fits = self._fits
        self._fits = older._fits.copy()
        for fit in fits:
            self.start(*fit)

    def predict_flashes(self, from_s: float, to_s: float) -> np.ndarray:
        spans_s = pairwise(np.clip([*(start_s for start_s, _ in self._fits), math.inf], from_s, to_s))
        predictions = [
            predict_flashes(rhythm, *span_s) for (_, rhythm), span_s in zip(self._fits, spans_s, strict=True)
        ]
        return np.concatenate([np.empty((0, 2)), *predictions])


def build_trace(
    samples: np.ndarray, transitions: Sequence[Transition], fits: RhythmFits, history: Sequence[HistoryEntry]
) -> LightTrace:
    """The trace has fitted flashes only where `history` says that the light was active."""
    times_s = samples["time_s"].copy()
    flashes_s = fits.predict_flashes(times_s[0], times_s[-1])
    bounds_s = np.ravel([(entry.from_s, entry.to_s) for entry in history if entry.state is LightState.ACTIVE])
    flashes_s = flashes_s[np.searchsorted(bounds_s, flashes_s.mean(axis=1)) % 2 == 1]
    expected_count, missed_count = count_missed_flashes(flashes_s, samples, transitions)
    return LightTrace(
        times_s,
        samples["rgb"].copy(),
        samples["variance"].copy(),
        samples["visible"].copy(),
        np.stack([samples["x"], samples["y"]], axis=1),
        tuple(transition for transition in transitions if transition.time_s >= times_s[0]),
        tuple(map(tuple, flashes_s.tolist())),
        expected_count,
        missed_count,
    )

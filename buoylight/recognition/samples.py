"""The stored samples of one track."""

import math

import numpy as np

from buoylight.tracking.sample import SAMPLE_DTYPE

_INITIAL_CAPACITY = 256
_STEP_SAMPLE_COUNT = 16
_MAX_LOOKBACK = 4  # a light must be visible for at least one part in so many of the time


class SampleBuffer:
    """A structured array of the latest samples. When it is full, all but the latest `max_count` are discarded."""

    def __init__(self, max_count: int) -> None:
        self.max_count = max_count
        self._array = np.empty(_INITIAL_CAPACITY, SAMPLE_DTYPE)
        self._count = 0

    def append(self, samples: np.ndarray) -> None:
        if self._count + len(samples) > len(self._array):
            kept = self.array[-self.max_count :]
            self._array = np.empty(2 * (len(kept) + len(samples)), SAMPLE_DTYPE)
            self._array[: len(kept)] = kept
            self._count = len(kept)
        self._array[self._count : self._count + len(samples)] = samples
        self._count += len(samples)

    def prepend(self, older: SampleBuffer) -> None:
        """Insert the samples of `older` that precede this buffer's."""
        first_s = self.array["time_s"].min(initial=np.inf)
        self._array = np.concatenate([older.array[older.array["time_s"] < first_s], self.array], dtype=SAMPLE_DTYPE)
        self._count = len(self._array)

    @property
    def array(self) -> np.ndarray:
        return self._array[: self._count]

    @property
    def time_s(self) -> float:
        """That of the latest sample."""
        return self._array["time_s"].item(self._count - 1) if self._count else -math.inf

    @property
    def step_s(self) -> float:
        """The usual time between the latest samples."""
        times_s = self.array["time_s"][-_STEP_SAMPLE_COUNT:]
        steps_s = np.sort(times_s[1:] - times_s[:-1])
        return float(steps_s[len(steps_s) // 2]) if len(steps_s) else 0.0

    def list_visible_times(self, duration_s: float, start_s: float) -> np.ndarray | None:
        """Return the times of the latest visible samples that span `duration_s`; None if `start_s` leaves too few."""
        samples = self.get_since(max(start_s, self.time_s - _MAX_LOOKBACK * duration_s))
        times_s = samples["time_s"]
        steps_s = np.diff(times_s)[samples["visible"][1:] & samples["visible"][:-1]]
        count = int(steps_s[::-1].cumsum().searchsorted(duration_s))
        return times_s[samples["visible"]][-count - 1 :] if count < len(steps_s) else None

    def get_position(self, time_s: float) -> np.ndarray:
        index = int(self.array["time_s"].searchsorted(time_s))
        sample = self.array[min(index, self._count - 1)]
        return np.array([sample["x"], sample["y"]])

    def get_since(self, start_s: float) -> np.ndarray:
        array = self.array
        return array[array["time_s"].searchsorted(start_s) :]

"""Average the patches around each flash into the pictures that the flash classifier takes."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from buoylight.recognition.classifier import AFTER, BACKGROUND, BEFORE, LIT
from buoylight.recognition.transitions import Transition
from buoylight.tracking.images import GAMMA, PATCH_CENTRE, PATCH_PX, PATCH_SHAPE

PATCH_HISTORY_S = 4.0
MAX_FLASH_COUNT = 24
_MAX_PENDING_COUNT = 8
_GUARD_S = 0.05  # between a transition and the dark patches next to it
_BEFORE_S = 0.3  # the dark patches lie within so many seconds before a flash
_AFTER_S = 0.1  # and so many after it
_MAX_LIT_PATCH_COUNT = 24
_RAMP_RANGE = np.array([0.2, 0.7])  # fractions of a flash's peak
_CLIPPED_LEVEL = 235
_CORE_STD_PX = 2.5
_CORE_PROFILE = np.exp(-0.5 * ((np.arange(PATCH_PX) - PATCH_CENTRE) / _CORE_STD_PX) ** 2)
_CORE_WEIGHTS = np.repeat(np.outer(_CORE_PROFILE, _CORE_PROFILE) / _CORE_PROFILE.sum() ** 2, 3).astype(np.float32)


class Flash(NamedTuple):
    time_s: float  # of its middle
    pictures: np.ndarray  # (4, 16, 16, 3), as `classifier` describes them
    frame_count: int  # in the mean of the lit frames
    ramp_s: float  # the shorter of its rise time and its fall time
    flicker: float  # the mean change between lit frames, beyond one rise and one fall, over the mean level
    strength: float  # the largest change of a pixel, in 8-bit levels


class _PendingFlash(NamedTuple):
    times_s: np.ndarray
    patches: np.ndarray
    on_s: float
    off_s: float


def _measure_rise_time_s(times_s: np.ndarray, signal: np.ndarray) -> float:
    """Return the time in which `signal` first rises through `_RAMP_RANGE`, less the part that sampling explains."""
    envelope = np.maximum.accumulate(signal)
    start_s, end_s = np.interp(_RAMP_RANGE * envelope[-1], envelope, times_s)
    step_s = (times_s[-1] - times_s[0]) / (len(times_s) - 1)
    return float(abs(end_s - start_s) - abs(step_s) * (_RAMP_RANGE[1] - _RAMP_RANGE[0]))


def _measure_flicker(signal: np.ndarray) -> float:
    """Return 0 for a `signal` that only rises and then falls, as a lamp's or a beam's flash does."""
    signal = np.abs(signal)
    variation = signal[0] + np.abs(signal[1:] - signal[:-1]).sum() + signal[-1] - 2 * signal.max()
    return float(variation / max(signal.sum(), 1))


def measure_saturation(pictures: np.ndarray) -> float:
    """Return the saturation, in linear light, of what a flash adds to the pixels that it does not clip."""
    lit, background = (pictures[[LIT, BACKGROUND]] / 255) ** GAMMA
    added = np.maximum(lit - background, 0).reshape(-1, 3)
    rgb = (added.sum(axis=1) * (pictures[LIT].max(axis=-1).ravel() < _CLIPPED_LEVEL)) @ added
    return float(1 - rgb.min() / rgb.max()) if rgb.any() else 0.0


def summarise_flash(times_s: np.ndarray, patches: np.ndarray, on_s: float, off_s: float) -> Flash | None:
    """Summarise the flash from `on_s` to `off_s`, or return None if `patches` lack a lit or a dark frame."""
    before_end, lit_start, lit_end, after_start = times_s.searchsorted([on_s - _GUARD_S, on_s, off_s, off_s + _GUARD_S])
    rows = patches.reshape(len(patches), -1).astype(np.float32)
    before = rows[:before_end]
    after = rows[after_start:]
    if lit_start == lit_end or not (len(before) or len(after)):
        return None
    pictures = np.empty((4, rows.shape[1]), np.float32)
    dark = before if len(before) else after
    pictures[BACKGROUND] = dark.sum(0) / len(dark)
    pictures[BEFORE] = dark[-1]
    pictures[AFTER] = after[-1] if len(after) else before[-1]
    excess = (rows - pictures[BACKGROUND]) @ _CORE_WEIGHTS
    lit_excess = excess[lit_start:lit_end]
    peak = lit_excess.max()
    lit = rows[lit_start:lit_end]
    if peak > 0:  # not so between the colours of an alternating light
        lit = lit[lit_excess >= peak / 2]
    lit = lit[:: len(lit) // _MAX_LIT_PATCH_COUNT + 1]
    pictures[LIT] = lit.sum(0) / len(lit)
    change = (pictures[LIT] - pictures[BACKGROUND]).reshape(-1, 3)
    return Flash(
        float(times_s[lit_start] + times_s[lit_end - 1]) / 2,
        pictures.reshape(4, *PATCH_SHAPE),
        len(lit),
        min(_measure_rise_time_s(times_s, excess), _measure_rise_time_s(times_s[::-1], excess[::-1])),
        _measure_flicker(lit_excess),
        math.sqrt(np.vecdot(change, change).max()),
    )


class FlashCollector:
    """Keeps the patches of the last `PATCH_HISTORY_S`, and those of the latest flashes until they are summarised."""

    def __init__(self) -> None:
        self.due_s = math.inf  # when the dark frames after a flash that has ended will be complete
        self._batches: deque[tuple[float, np.ndarray, np.ndarray]] = deque()  # the last time, samples and patches
        self._flashes: deque[Flash] = deque(maxlen=MAX_FLASH_COUNT)
        self._pending: deque[_PendingFlash] = deque(maxlen=_MAX_PENDING_COUNT)
        self._collected_until_s = -math.inf

    def append(self, time_s: float, samples: np.ndarray, patches: np.ndarray) -> None:
        """`time_s` is that of the last of `samples`."""
        batches = self._batches
        batches.append((time_s, samples, patches))
        while batches[0][0] < time_s - PATCH_HISTORY_S:
            batches.popleft()

    def list_flashes(self) -> list[Flash]:
        """Summarise the pending flashes. Most tracks are glints, for which this is never called."""
        while self._pending:
            pending = self._pending.popleft()
            if flash := summarise_flash(*pending):
                while self._flashes and self._flashes[-1].time_s > pending.on_s:  # it was collected before a revision
                    self._flashes.pop()
                self._flashes.append(flash)
        return list(self._flashes)

    def get_latest_patch(self) -> np.ndarray:
        return self._batches[-1][2][-1]

    def rewind(self) -> None:
        """Collect the flashes whose patches are still kept anew, after a revision of the transitions."""
        if self._batches:
            self._collected_until_s = min(self._batches[0][0], self._collected_until_s)

    def update(self, transitions: Sequence[Transition], now_s: float, is_final: bool = False) -> bool:
        """Set aside the patches of each flash that has ended since the last call. Returns whether there was one."""
        first = len(transitions)
        while first and transitions[first - 1].time_s > self._collected_until_s:
            first -= 1
        collected_until_s = self._collected_until_s
        self.due_s = math.inf
        for index in range(first, len(transitions)):
            off_s, _, lit = transitions[index]
            if lit:
                continue
            next_s = transitions[index + 1].time_s if index + 1 < len(transitions) else math.inf
            to_s = min(off_s + _AFTER_S + _GUARD_S, next_s)
            if min(off_s + _AFTER_S, next_s) > now_s and not is_final:
                self.due_s = off_s + _AFTER_S
                break
            on_s = transitions[index - 1].time_s if index else -math.inf
            from_s = max(on_s - _BEFORE_S, transitions[index - 2].time_s if index > 1 else -math.inf)
            self._set_aside(from_s, on_s, off_s, to_s)
            self._collected_until_s = off_s
        return self._collected_until_s > collected_until_s

    def _set_aside(self, from_s: float, on_s: float, off_s: float, to_s: float) -> None:
        batches = [batch for batch in self._batches if batch[0] > from_s]
        if not batches:
            return
        times_s = np.concatenate([samples["time_s"] for _, samples, _ in batches])
        is_selected = np.concatenate([samples["visible"] for _, samples, _ in batches])
        is_selected &= (times_s > from_s) & (times_s < to_s)
        if is_selected.any():
            patches = np.concatenate([patches for _, _, patches in batches])
            self._pending.append(_PendingFlash(times_s[is_selected], patches[is_selected], on_s, off_s))

"""Find the transitions in a track's samples."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from buoylight.recognition.config import EdgeDetector, LevelConfig
from buoylight.recognition.edges import bridge_gaps, detect_edges
from buoylight.recognition.levels import (
    Levels,
    fit_brightness_levels,
    fit_chroma_levels,
    fit_lower_levels,
    fit_upper_levels,
)
from buoylight.recognition.periodicity import Repetition, measure_repetition
from buoylight.recognition.transitions import Transition

LevelFitter = Callable[[np.ndarray, LevelConfig], Levels | None]

_MIN_REVISION_GAIN = 4  # in edges
_DOMINANT_RATIO = 4.0  # of two contrasts
_MIN_ALTERNATIVE_SAMPLE_COUNT = 90
_CLEAN_FRACTION = 0.95  # of repeated edges
_OVERDUE_RATIO = 1.5  # to the longest interval
_SURPRISING_BRIGHTNESS = 1.5  # against the brightest sample that the levels were fitted to
_MAX_LIT_SIGNAL = 3.0  # in contrasts; a brighter sample shows that the levels are wrong
_MAX_LEVEL_DRIFT = 0.15  # of the contrast, for the low level to be updated without a test
_MAX_TRANSITION_COUNT = 2**13


class LevelFilter:
    """Learns a light's levels from a sliding window of samples, and keeps the list of its transitions.

    New transitions are appended. The levels are unknown at first, so each refit also segments the window again, in
    brightness and in chroma, with each edge detector. A segmentation that repeats better replaces the old one.
    """

    def __init__(self, config: LevelConfig) -> None:
        self.config = config
        self.levels: Levels | None = None
        self.transitions: list[Transition] = []
        self.repetition = Repetition(0, 0)
        self._fit_levels: LevelFitter = fit_brightness_levels
        self._detector = EdgeDetector(config.threshold, config.debounce_s)
        self._fitted_at_s = -math.inf
        self._window_index = 0  # of the first transition in the window

    def update(self, window: np.ndarray, min_contrast: float = 0.0, is_final: bool = False) -> bool:
        """Process `window`, the latest samples. Return whether earlier transitions were replaced.

        Refitted levels with less than `min_contrast` are ignored, so a light that has gone dark keeps its levels.
        """
        self._advance_window(window["time_s"][0])
        old_levels = self.levels
        alternatives = self._refit(window, min_contrast) if is_final or self._is_refit_due(window) else {}
        is_revised = False
        if self.levels:
            edges = self._detect_edges(*self._select_signal(window, self.levels), self._detector)
            if old_levels and self.levels is not old_levels and self._is_outdated(edges):
                del self.transitions[self._window_index :]
                is_revised = True
            self._append_edges(edges)
        tolerance_s = self._get_tolerance_s(window)
        times_s = np.array([transition.time_s for transition in self.transitions[self._window_index :]])
        self.repetition = measure_repetition(times_s, tolerance_s)
        return self._revise(window, alternatives, tolerance_s) or is_revised

    def has_changed(self, rgb: np.ndarray) -> bool:
        """Whether a sample of `rgb` disagrees with the last transition. This is a cheap test of the need to update."""
        if not (self.levels and self.transitions):
            return False
        signal = (rgb.dot(self.levels.axis) - self.levels.low_signal) / self.levels.contrast
        if self.transitions[-1].lit:
            return not self._detector.threshold * self.config.hysteresis < signal < _MAX_LIT_SIGNAL
        return bool(signal > self._detector.threshold)

    def _is_outdated(self, edges: np.ndarray) -> bool:
        """Whether the `edges` at new levels differ from transitions that are too few to have repeated."""
        transitions = self.transitions[self._window_index :]
        if self.repetition.score >= _MIN_REVISION_GAIN:
            return False
        if len(edges) < len(transitions):
            return True
        errors_s = edges[: len(transitions), 0] - [transition.time_s for transition in transitions]
        return bool((np.abs(errors_s) > self.config.repeat_tolerance_s).any())

    def _is_refit_due(self, window: np.ndarray) -> bool:
        """A refit is due when enough samples are new, or earlier if they are brighter than all before."""
        times_s = window["time_s"]
        elapsed_s = times_s[-1] - self._fitted_at_s
        first_new = times_s.searchsorted(self._fitted_at_s, side="right")
        if first_new == len(window):
            return False
        if not first_new or not self.transitions:
            return True
        rgb = window["rgb"]
        if self.levels and np.ptp(self.levels.normalise(rgb[first_new:])) < self.config.min_contrast_ratio:
            return False
        new_fraction = 1 - first_new / len(window)
        if elapsed_s >= self.config.min_refit_interval_s and new_fraction >= self.config.refit_fraction:
            return True
        return bool(rgb[first_new:].max() > _SURPRISING_BRIGHTNESS * rgb[:first_new].max())

    def _refit(self, window: np.ndarray, min_contrast: float) -> dict[LevelFitter, Levels]:
        """Update `levels`, and return the levels that each fitter finds. Clean transitions need fewer."""
        self._fitted_at_s = window["time_s"][-1]
        rgb = window["rgb"][window["visible"]]
        fitters = dict.fromkeys([fit_brightness_levels, self._fit_levels])
        if not self._is_clean(window) and len(window) >= _MIN_ALTERNATIVE_SAMPLE_COUNT:
            fitters |= dict.fromkeys([fit_lower_levels, fit_upper_levels, fit_chroma_levels])
        fitted = {
            fit: levels for fit in fitters if (levels := fit(rgb, self.config)) and levels.contrast >= min_contrast
        }
        if (refitted := fitted.get(self._fit_levels)) and not self._is_regression(window, refitted):
            self.levels = refitted
        return fitted

    def _is_clean(self, window: np.ndarray) -> bool:
        """Whether the transitions repeat, and the next one is not overdue."""
        times_s = [transition.time_s for transition in self.transitions[self._window_index :]]
        if self.repetition.fraction < _CLEAN_FRACTION or len(times_s) < 2:
            return False
        return bool(window["time_s"][-1] - times_s[-1] < _OVERDUE_RATIO * np.diff(times_s).max())

    def _is_regression(self, window: np.ndarray, refitted: Levels) -> bool:
        """Whether `refitted` has other levels and repeats worse, as when waves hide the fixed light of an FFl."""
        levels = self.levels
        if levels is None or self.repetition.repeated_count < _MIN_REVISION_GAIN:
            return False
        has_same_low = abs(levels.normalise(refitted.low)) < _MAX_LEVEL_DRIFT
        if has_same_low and refitted.contrast < _SURPRISING_BRIGHTNESS * levels.contrast:
            return False
        edges = self._detect_edges(*self._select_signal(window, refitted), self._detector)
        repetition = measure_repetition(edges[:, 0], self._get_tolerance_s(window))
        return (
            repetition.score < self.repetition.score or 2 * repetition.repeated_count < self.repetition.repeated_count
        )

    def _get_tolerance_s(self, window: np.ndarray) -> float:
        step_s = (window["time_s"][-1] - window["time_s"][0]) / len(window)
        return self.config.repeat_tolerance_s + step_s / 2

    def _select_signal(self, window: np.ndarray, levels: Levels) -> tuple[np.ndarray, np.ndarray]:
        return bridge_gaps(
            window["time_s"], levels.normalise(window["rgb"]), window["visible"], self.config.max_bridged_gap_s
        )

    def prepend(self, older: Sequence[Transition]) -> None:
        """Insert those of `older` that precede these transitions."""
        first = self.transitions[0] if self.transitions else Transition(math.inf, 0.0, True)
        earlier = [transition for transition in older if transition.time_s < first.time_s]
        if earlier and earlier[-1].lit == first.lit:
            earlier.pop()
        self.transitions[:0] = earlier

    def _detect_edges(self, times_s: np.ndarray, signal: np.ndarray, detector: EdgeDetector) -> np.ndarray:
        return detect_edges(times_s, signal, *detector, self.config.hysteresis, self.config.baseline_time_constant_s)

    def _advance_window(self, start_s: float) -> None:
        transitions = self.transitions
        while self._window_index < len(transitions) and transitions[self._window_index].time_s < start_s:
            self._window_index += 1
        if self._window_index > 2 * _MAX_TRANSITION_COUNT:
            del transitions[:_MAX_TRANSITION_COUNT]
            self._window_index -= _MAX_TRANSITION_COUNT

    def _append_edges(self, edges: np.ndarray) -> None:
        """Append the `edges` after the last transition, so that lit and dark keep alternating."""
        transitions = self.transitions
        last_s = transitions[-1].time_s if transitions else -math.inf
        for time_s, variance, lit in edges[edges[:, 0] > last_s].tolist():
            if not transitions or transitions[-1].lit != bool(lit):
                transitions.append(Transition(time_s, variance, bool(lit)))

    def _get_min_gain(self, levels: Levels) -> int:
        """By how many edges a segmentation at `levels` must repeat better. A far stronger signal needs no gain."""
        ratio = levels.contrast / self.levels.contrast if self.levels else 1
        if ratio > _DOMINANT_RATIO:
            return 0
        return 2 * _MIN_REVISION_GAIN if ratio < 1 / _DOMINANT_RATIO else _MIN_REVISION_GAIN

    def _revise(self, window: np.ndarray, alternatives: dict[LevelFitter, Levels], tolerance_s: float) -> bool:
        config = self.config
        is_revised = False
        for fit_levels, levels in alternatives.items():
            if fit_levels is self._fit_levels and self._is_clean(window):
                continue
            times_s, signal = self._select_signal(window, levels)
            for detector in (EdgeDetector(config.threshold, config.debounce_s), *config.alternatives):
                edges = self._detect_edges(times_s, signal, detector)
                if len(edges) < self.repetition.score + self._get_min_gain(levels):
                    continue
                repetition = measure_repetition(edges[:, 0], tolerance_s)
                if len(edges) > 1 and repetition.score >= self.repetition.score + self._get_min_gain(levels):
                    del self.transitions[self._window_index :]
                    self._append_edges(edges)
                    self.repetition = repetition
                    self.levels = levels
                    self._fit_levels = fit_levels
                    self._detector = detector
                    is_revised = True
        return is_revised

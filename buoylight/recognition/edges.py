"""Detect the edges of a signal that is 0 when a light is dark and 1 when it is lit."""

import numpy as np

from buoylight.compilation import compile_kernel

_EDGE_STD_S = 0.008  # the timing error that remains at any frame rate
_MAX_EDGE_S = 0.25  # an edge that takes longer to confirm is no less certain for it
_LEVEL_STD = 0.1  # of the contrast, from flash to flash; it shifts the time at which a slow edge crosses the threshold
_MAX_RAMP_STD_S = 0.1
_MIN_HEADROOM = 0.5  # of the contrast, between the baseline and the high level


@compile_kernel
def detect_edges(
    times_s: np.ndarray,
    signal: np.ndarray,
    on_threshold: float,
    debounce_s: float,
    hysteresis: float,
    baseline_time_constant_s: float,
) -> np.ndarray:
    """Return rows of (time, variance, lit) for the edges of `signal`.

    This is Page's CUSUM test. With d = +1 while dark and -1 while lit, each sample adds

        S = max(0, S + clip(2 * d * (signal - baseline - threshold) / threshold, -1, 1))

    and an edge is confirmed when S exceeds one sample and `debounce_s`. It is dated where S last left 0. The baseline
    follows the signal while the light is dark, since the background may change.
    """
    edges = np.empty((len(signal), 3))
    edge_count = 0
    lit = len(signal) > 0 and signal[0] > on_threshold
    baseline = 0.0
    evidence = 0.0
    start = 1
    for index in range(1, len(signal)):
        step_s = times_s[index] - times_s[index - 1]
        threshold = on_threshold * max(1 - baseline, _MIN_HEADROOM) * (hysteresis if lit else 1.0)
        excess = min(max(2 * (signal[index] - baseline - threshold) / threshold, -1.0), 1.0)
        if evidence == 0:
            start = index
        evidence = max(evidence + (-excess if lit else excess), 0.0)
        if evidence == 0 and not lit:
            baseline += min(step_s / baseline_time_constant_s, 1.0) * (signal[index] - baseline)
        if evidence > 1 and times_s[index] - times_s[start - 1] > debounce_s:
            lit = not lit
            evidence = 0.0
            gap_s = times_s[start] - times_s[start - 1]
            delay_s = min(max(times_s[index - 1] - times_s[start], 0.0), _MAX_EDGE_S)
            slope = abs(signal[index] - signal[start - 1]) / (times_s[index] - times_s[start - 1])
            ramp_std_s = _LEVEL_STD / max(slope, _LEVEL_STD / _MAX_RAMP_STD_S)
            edges[edge_count, 0] = times_s[start] - gap_s / 2
            edges[edge_count, 1] = (gap_s**2 + delay_s**2) / 12 + _EDGE_STD_S**2 + ramp_std_s**2
            edges[edge_count, 2] = lit
            edge_count += 1
    return edges[:edge_count]


def bridge_gaps(
    times_s: np.ndarray, signal: np.ndarray, visible: np.ndarray, max_gap_s: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return times and signal without the samples that are not `visible`. A gap over `max_gap_s` is dark instead."""
    signal = signal.astype(float)
    if visible.all():
        return times_s.copy(), signal
    last_visible_s = np.maximum.accumulate(np.where(visible, times_s, -np.inf))
    next_visible_s = np.minimum.accumulate(np.where(visible, times_s, times_s[-1])[::-1])[::-1]
    is_kept = visible | (next_visible_s - last_visible_s > max_gap_s)
    return times_s[is_kept], np.where(visible, signal, 0.0)[is_kept]

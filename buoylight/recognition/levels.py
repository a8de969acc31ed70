"""Learn the two RGB levels between which a light changes."""

import math
from typing import NamedTuple

import numpy as np

from buoylight.compilation import compile_kernel
from buoylight.recognition.config import LevelConfig

_BRIGHTNESS_AXIS = np.ones(3, np.float32)
_CHROMA_PROJECTION = np.eye(3, dtype=np.float32) - np.float32(1 / 3)
_CHROMA_SCALE = math.sqrt(3)  # the length of the brightness axis
_MIN_LEVEL_SAMPLES = 2
_NOISE_FLOOR = 0.01  # of the range of the signal
_MIN_NOISE = 1e-4  # a third of the smallest step of 8-bit sRGB
_LINEAR_RANGE = 4.0  # in standard deviations of the noise; the histogram is logarithmic beyond it
_MIN_CLASS_VARIANCE = 0.02  # on that scale
_LARGE = 1e30  # compiled code has no infinity
_OUTER_SPLIT = 0.35  # of the contrast between the first two classes
_SPLIT_STEP = 0.02  # between trial splits, on that scale
_DECILE_RANGE = 2.56  # from the first to the last decile of a normal distribution, in standard deviations


class Levels(NamedTuple):
    """`rgb @ axis` is the signal that tells the `low` level from the `high` one."""

    low: np.ndarray
    high: np.ndarray
    axis: np.ndarray
    low_signal: float
    contrast: float  # of that signal

    def normalise(self, rgb: np.ndarray) -> np.ndarray:
        """Return the signal of each sample, with the low level at 0 and the high one at 1."""
        return (rgb @ self.axis - self.low_signal) / self.contrast


@compile_kernel
def _find_minimum_error_split(values: np.ndarray) -> int:
    """Return the size of the lower class of the sorted `values`, by Kittler and Illingworth's (1986) criterion.

    It minimises the sum over both classes of n * log(sigma / n), so one class may be much rarer than the other.
    """
    total = 0.0
    total_squares = 0.0
    for value in values:
        total += value
        total_squares += value * value
    best_cost = _LARGE
    best_count = _MIN_LEVEL_SAMPLES
    low_sum = 0.0
    low_squares = 0.0
    evaluated = -_LARGE
    for low_count in range(1, len(values) - _MIN_LEVEL_SAMPLES + 1):
        low_sum += values[low_count - 1]
        low_squares += values[low_count - 1] ** 2
        if low_count < _MIN_LEVEL_SAMPLES or values[low_count] - evaluated < _SPLIT_STEP:
            continue
        evaluated = values[low_count]
        high_count = len(values) - low_count
        low_variance = low_squares / low_count - (low_sum / low_count) ** 2
        high_variance = (total_squares - low_squares) / high_count - ((total - low_sum) / high_count) ** 2
        cost = low_count * math.log((low_variance + _MIN_CLASS_VARIANCE) / low_count**2)
        cost += high_count * math.log((high_variance + _MIN_CLASS_VARIANCE) / high_count**2)
        if cost < best_cost:
            best_cost = cost
            best_count = low_count
    return best_count


def _fit_along_axis(rgb: np.ndarray, axis: np.ndarray, config: LevelConfig) -> Levels | None:
    """Split the samples in two by `rgb @ axis`, and return the classes' levels if they are distinct.

    The split is made on an arcsinh scale, on which flashes of unequal brightness form one class.
    """
    count = len(rgb)
    if count < 2 * _MIN_LEVEL_SAMPLES:
        return None
    signal = rgb @ axis
    ordered = np.sort(signal)
    median_step = np.partition(np.abs(signal[1:] - signal[:-1]), count // 2)[count // 2]
    noise = max(median_step, _NOISE_FLOOR * (ordered[-_MIN_LEVEL_SAMPLES] - ordered[0]), _MIN_NOISE)
    split = _find_minimum_error_split(np.arcsinh((ordered - ordered[count // 10]) / (_LINEAR_RANGE * noise)))
    low_signal = ordered[split // 2]
    low_spread = (ordered[split * 9 // 10] - ordered[split // 10]) / _DECILE_RANGE
    if ordered[(split + count) // 2] - low_signal < config.min_separation * max(low_spread, _MIN_NOISE):
        return None
    is_high = signal > ordered[split - 1]
    if not is_high.any():
        return None
    low_weights = (~is_high).astype(np.float32)
    high_weights = np.sqrt(np.where(is_high, signal - low_signal, 0))  # discounts ramps and weak clutter
    low = low_weights @ rgb / low_weights.sum()
    high = high_weights @ rgb / high_weights.sum()
    return Levels(low, high, axis, float(low @ axis), float((high - low) @ axis))


def fit_brightness_levels(rgb: np.ndarray, config: LevelConfig) -> Levels | None:
    """Return the two levels of the visible samples `rgb` that differ in brightness, or None if there is only one."""
    levels = _fit_along_axis(rgb, _BRIGHTNESS_AXIS, config)
    if levels is None or levels.contrast < config.min_modulation * levels.high.sum():
        return None
    return levels


def fit_lower_levels(rgb: np.ndarray, config: LevelConfig) -> Levels | None:
    """Return the two levels that remain without the brightest class, which may be spray or a passing vessel."""
    outer = fit_brightness_levels(rgb, config)
    return fit_brightness_levels(rgb[outer.normalise(rgb) < _OUTER_SPLIT], config) if outer else None


def fit_upper_levels(rgb: np.ndarray, config: LevelConfig) -> Levels | None:
    """Return the two levels that remain without the darkest class, as when waves hide the fixed light of an FFl."""
    outer = fit_brightness_levels(rgb, config)
    return fit_brightness_levels(rgb[outer.normalise(rgb) > _OUTER_SPLIT], config) if outer else None


def fit_chroma_levels(rgb: np.ndarray, config: LevelConfig) -> Levels | None:
    """Return the two levels that differ in chroma, along its principal axis, or None if there is only one.

    Chroma separates the colours of an alternating light, and a coloured lamp from a white background that varies.
    """
    if len(rgb) < 2 * _MIN_LEVEL_SAMPLES:
        return None
    deviations = rgb - rgb.mean(axis=0)
    covariance = deviations.T @ deviations
    chroma_covariance = _CHROMA_PROJECTION @ covariance @ _CHROMA_PROJECTION
    if chroma_covariance.trace() <= config.min_chroma_fraction * covariance.trace():
        return None
    axes = np.linalg.eigh(chroma_covariance).eigenvectors
    axis = np.copysign(1, axes[:, -1] @ covariance @ _BRIGHTNESS_AXIS) * axes[:, -1]  # the high level is the brighter
    levels = _fit_along_axis(rgb, (_CHROMA_SCALE * axis).astype(np.float32), config)
    if levels is None or levels.contrast < config.min_modulation * levels.high.sum():
        return None
    return levels

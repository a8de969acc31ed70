"""The alternatives to every rhythm: lamps that blink at random, and signal lamps that send Morse text.

Each model draws every lit and every dark interval independently from a mixture of log-normal distributions. For a
duration u, with z_k = (log u - mu_k) / sigma_k:

    density(u) = sum(w_k exp(-z_k^2 / 2) / (u sigma_k sqrt(2 pi))),    survival(u) = sum(w_k erfc(z_k / sqrt(2)) / 2)
"""

import itertools
import math

import numpy as np

from buoylight.compilation import compile_kernel

_RANDOM_DARK_MEDIANS_S = np.geomspace(0.2, 8, 8)
_RANDOM_LIT_MEDIANS_S = np.geomspace(0.1, 4, 8)
_RANDOM_LOG_STDS = (0.35, 0.7, 1.2)
_MORSE_PROBABILITY = 0.1
_MORSE_DOTS_S = np.geomspace(0.06, 1.2, 22)
_MORSE_FLASH_BIASES = (-0.25, 0, 0.25)  # in dots: how much the camera lengthens flashes and shortens gaps
_MORSE_DARK_WEIGHTS = {1: 0.6, 3: 0.3, 7: 0.1}  # by duration in dots
_MORSE_LIT_WEIGHTS = {1: 0.6, 3: 0.4}
_MORSE_LOG_STD = 0.15
_MIN_DURATION_S = 0.01
_SQRT_2 = math.sqrt(2)
_SQRT_2_PI = math.sqrt(math.tau)

_COMPONENT = np.dtype(
    [("model_index", np.int64), ("weight", np.float64), ("log_median", np.float64), ("log_std", np.float64)],
    align=True,
)


def _create_models() -> tuple[dict[bool, np.ndarray], np.ndarray]:
    """Return the mixture components of lit (True) and dark (False) intervals, and each model's prior probability."""
    random_models = list(itertools.product(_RANDOM_DARK_MEDIANS_S, _RANDOM_LIT_MEDIANS_S, _RANDOM_LOG_STDS))
    morse_models = list(itertools.product(_MORSE_DOTS_S, _MORSE_FLASH_BIASES))
    dark = []
    lit = []
    for index, (dark_median_s, lit_median_s, log_std) in enumerate(random_models):
        dark.append((index, 1.0, math.log(dark_median_s), log_std))
        lit.append((index, 1.0, math.log(lit_median_s), log_std))
    for index, (dot_s, bias) in enumerate(morse_models, start=len(random_models)):
        for dot_count, weight in _MORSE_DARK_WEIGHTS.items():
            dark.append((index, weight, math.log((dot_count - bias) * dot_s), _MORSE_LOG_STD))
        for dot_count, weight in _MORSE_LIT_WEIGHTS.items():
            lit.append((index, weight, math.log((dot_count + bias) * dot_s), _MORSE_LOG_STD))
    probabilities = [(1 - _MORSE_PROBABILITY) / len(random_models)] * len(random_models)
    probabilities += [_MORSE_PROBABILITY / len(morse_models)] * len(morse_models)
    return {False: np.array(dark, _COMPONENT), True: np.array(lit, _COMPONENT)}, np.array(probabilities)


def _compute_mean_durations(components: np.ndarray) -> np.ndarray:
    means_s = np.exp(components["log_median"] + components["log_std"] ** 2 / 2)
    return np.bincount(components["model_index"], components["weight"] * means_s)


_COMPONENTS, MODEL_PROBABILITIES = _create_models()
MEAN_CYCLES_S = _compute_mean_durations(_COMPONENTS[False]) + _compute_mean_durations(_COMPONENTS[True])


@compile_kernel
def _add_likelihoods(components: np.ndarray, duration_s: float, is_complete: bool, likelihoods: np.ndarray) -> None:
    log_duration = math.log(duration_s)
    for index in range(len(components)):
        component = components[index]
        z_score = (log_duration - component.log_median) / component.log_std
        if is_complete:
            likelihood = math.exp(-0.5 * z_score * z_score) / (duration_s * component.log_std * _SQRT_2_PI)
        else:
            likelihood = 0.5 * math.erfc(z_score / _SQRT_2)
        likelihoods[component.model_index] += component.weight * likelihood


def compute_likelihoods(lit: bool, duration_s: float, is_complete: bool) -> np.ndarray:
    """Return, for each model, the density of an interval that `is_complete`, or else its survival probability."""
    likelihoods = np.zeros(len(MODEL_PROBABILITIES))
    _add_likelihoods(_COMPONENTS[lit], max(duration_s, _MIN_DURATION_S), is_complete, likelihoods)
    return likelihoods

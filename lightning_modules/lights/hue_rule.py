"""The flash classifier's baseline: colour from the hue of the unsaturated part of a flash, in linear light."""

import colorsys

import numpy as np

from buoylight.recognition.classifier import BETWEEN, COLOUR, DARK, LAMP, SAME_COLOUR
from buoylight.simulate.waterfront import GAMMA

_HUES_DEG = np.array([0, 145, 222, 46])  # red, green, blue, yellow
_SPREADS_DEG = np.array([9, 20, 15, 8])
_WHITE_SATURATION = 0.3


def classify_by_hue(patches: np.ndarray) -> np.ndarray:
    """A `FlashClassifier`."""
    lit, dark = (np.maximum(patches[:2], 0) / 255) ** GAMMA
    flash = np.maximum(lit - dark, 0)
    weight = flash.sum(-1) * (patches[0].max(-1) < 235)
    rgb = (weight[..., None] * flash).sum((0, 1)) + 1e-9
    hue, saturation, _ = colorsys.rgb_to_hsv(*(rgb / rgb.max()) ** (1 / GAMMA))
    off_deg = (360 * hue - _HUES_DEG + 180) % 360 - 180
    hued = -0.5 * (off_deg / _SPREADS_DEG) ** 2
    logits = np.zeros(LAMP + 1)
    logits[COLOUR] = [40 * (_WHITE_SATURATION - saturation), *(hued - hued.max())]
    core = flash.sum(-1) > 0.5 * flash.sum(-1).max()
    floor = (dark.sum(-1)[core].mean() - np.median(dark.sum(-1))) / flash.sum(-1)[core].mean() if core.any() else 1
    under, over = (part.ravel() - part.mean() for part in (dark - np.median(dark, (0, 1)), flash))
    alike = under @ over / (np.linalg.norm(under) * np.linalg.norm(over) + 1e-12)
    logits[BETWEEN.start : BETWEEN.start + DARK] = -5
    logits[BETWEEN.start + SAME_COLOUR] = 100 * (alike - 0.88) if floor > 0.03 else -5
    logits[LAMP] = min(0, 10 * (0.6 - floor))
    return logits

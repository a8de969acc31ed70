"""The paper's three corruptions (Sections 6.1 to 6.3), and four that no network trains on."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

SEEN = ("noise", "blur", "salt_and_pepper")
_CLEAN_SHARE = 0.4


def _weather(pixels: np.ndarray, kind: str, level: float, seed: int) -> np.ndarray:
    from imgaug import augmenters as iaa

    if kind == "fog":
        layer = iaa.Fog(seed=seed)
        return cv2.addWeighted(layer(image=pixels), level, pixels, 1 - level, 0)
    if kind == "rain":
        return iaa.Rain(nb_iterations=int(level), seed=seed)(image=pixels)
    if kind == "motion_blur":
        return iaa.MotionBlur(k=int(level), seed=seed)(image=pixels)
    if kind == "jpeg":
        return iaa.JpegCompression(100 - level, seed=seed)(image=pixels)
    raise ValueError(f"there is no corruption {kind!r}")


def corrupted(
    pixels: np.ndarray, kind: str, level: float, rng: np.random.Generator, blur_scale: float = 1
) -> np.ndarray:
    """Noise is a standard deviation on a scale of 0 to 1, blur a sigma, and salt and pepper a share of the pixels."""
    if kind == "clean":
        return pixels
    if kind == "noise":
        return (
            (pixels + 255 * level * rng.standard_normal(pixels.shape, np.float32)).round().clip(0, 255).astype(np.uint8)
        )
    if kind == "blur":
        return cv2.GaussianBlur(pixels, (0, 0), max(level * blur_scale, 0.01))
    if kind == "salt_and_pepper":
        draw = rng.random((*pixels.shape[:2], 1), np.float32)
        return np.where(draw < level, np.uint8(255) * (draw < level / 2), pixels)
    return _weather(pixels, kind, level, int(rng.integers(2**31)))


def corrupted_at_random(
    pixels: np.ndarray, levels: Mapping[str, Sequence[float]], rng: np.random.Generator, blur_scale: float
) -> np.ndarray:
    """For training: often nothing, and else one of the paper's three, up to a little past its highest level."""
    kind = "clean" if rng.random() < _CLEAN_SHARE else SEEN[rng.integers(len(SEEN))]
    return corrupted(pixels, kind, rng.uniform(0.2, 1.2) * max(levels.get(kind, [0])), rng, blur_scale)

"""The augmentations of Table VII. One draw of strength applies to a whole clip."""

import numpy as np
from imgaug import augmenters as iaa

AUGMENTATIONS = ("motion_blur", "gaussian_blur", "white_balance_shift", "mean_shift", "frame_drop")
_MARGIN_PX = 8


def _augmenter(name: str, strength: list[float], seed: int) -> iaa.Augmenter:
    bounds = tuple(strength)
    if name == "motion_blur":
        return iaa.MotionBlur(k=bounds, seed=seed)
    if name == "gaussian_blur":
        return iaa.GaussianBlur(sigma=bounds, seed=seed)
    if name == "white_balance_shift":
        return iaa.ChangeColorTemperature(kelvin=bounds, seed=seed)
    return iaa.Add(value=bounds, seed=seed)


def kept_frames(count: int, strength: list[float], seed: int) -> np.ndarray:
    """The frames that survive. The rest close up, so the rhythm speeds up and stumbles."""
    rng = np.random.default_rng(seed)
    return np.flatnonzero(rng.random(count) >= rng.uniform(strength[0], strength[1]))


def augment(clip: np.ndarray, name: str, strength: list[float], seed: int) -> np.ndarray:
    """(frames, height, width, 3) in and out. The frames pass imgaug as one tall picture, kept apart by margins."""
    if name == "frame_drop":
        return clip[kept_frames(len(clip), strength, seed)]
    padded = np.pad(clip, ((0, 0), (_MARGIN_PX, _MARGIN_PX), (0, 0), (0, 0)), mode="reflect")
    tall = _augmenter(name, strength, seed)(image=padded.reshape(-1, *clip.shape[2:]))
    return tall.reshape(padded.shape)[:, _MARGIN_PX:-_MARGIN_PX]


def augment_for_training(
    strengths: dict[str, list[float]], images: np.ndarray, order: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Apply each augmentation to half of the clips."""
    rng = np.random.default_rng([seed, 2])
    for name in AUGMENTATIONS:
        if rng.random() < 0.5:
            continue
        if name == "frame_drop":  # clips in a batch are equally long, so the last frame is held
            kept = order[kept_frames(len(order), strengths[name], seed)]
            order = np.pad(kept, (0, len(order) - len(kept)), mode="edge")
        else:
            images = augment(images, name, strengths[name], int(rng.integers(2**31)))
    return np.ascontiguousarray(images), order

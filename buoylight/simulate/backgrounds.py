"""The pictures that clips are cut from: painted waterfronts and the user's photographs."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from buoylight.errors import InputError
from buoylight.simulate.waterfront import waterfront

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
_PHOTO_HEIGHT = 448
# Each split has its own columns of every photograph, so that no pixel is both trained and tested on.
_COLUMNS = {"train": (0.0, 0.7), "tune": (0.7, 0.85), "test": (0.85, 1.0)}


def photographs(folder: Path) -> list[str]:
    """The pictures in a folder and below it, in the same order on every machine."""
    files = (file for file in folder.rglob("[!.]*") if file.suffix.lower() in PHOTO_SUFFIXES)
    return sorted(file.as_posix() for file in files)


@lru_cache(maxsize=1024)
def background(source: int | str, split: str) -> np.ndarray:
    """The waterfront with this seed, or a split's share of the photograph at this path, as 8-bit RGB."""
    if isinstance(source, int):
        return waterfront(source)
    data = np.fromfile(source, np.uint8)
    photo = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB) if data.size else None
    if photo is None:
        raise InputError(f"{source}: not a picture that can be decoded")
    width = max(32, round(photo.shape[1] * _PHOTO_HEIGHT / photo.shape[0]))
    left, right = (round(share * width) for share in _COLUMNS[split])
    return cv2.resize(photo, (width, _PHOTO_HEIGHT), interpolation=cv2.INTER_AREA)[:, left:right]

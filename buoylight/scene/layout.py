"""Position labels beside their points, so that no label covers another label or a point."""

from collections.abc import Sequence

import numpy as np

_RING_COUNT = 8  # distances that are tried, in steps of a label's height
_DIRECTIONS = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])  # by preference
_GAP_PX = 2


def place_labels(
    points: Sequence[tuple[float, float]],
    sizes: Sequence[tuple[int, int]],
    image_size: tuple[int, int],
    clearance_px: int,
) -> list[tuple[int, int] | None]:
    """Return the top left corner of each label, or None for one that fits nowhere near its point.

    `sizes` and `image_size` are (width, height). Earlier labels take precedence, and a square of `clearance_px` on
    each side of every point stays free.
    """
    centres = np.reshape(points, (-1, 2))
    occupied = np.hstack([centres - clearance_px, centres + clearance_px])  # left, top, right, bottom
    corners: list[tuple[int, int] | None] = []
    for centre, size in zip(centres, np.reshape(sizes, (-1, 2)), strict=True):
        distances = size / 2 + clearance_px + 2 * _GAP_PX + (size[1] + _GAP_PX) * np.arange(_RING_COUNT)[:, None]
        trials = (centre + distances[:, None] * _DIRECTIONS - size / 2).reshape(-1, 2)
        trials = np.minimum(trials.round().clip(0), np.subtract(image_size, size))
        overlaps = (trials[:, None] < occupied[:, 2:] + _GAP_PX) & (trials[:, None] + size > occupied[:, :2] - _GAP_PX)
        is_free = ~overlaps.all(axis=2).any(axis=1) & (trials >= 0).all(axis=1)
        if not is_free.any():
            corners.append(None)
            continue
        corner = trials[is_free.argmax()]
        occupied = np.vstack([occupied, [*corner, *(corner + size)]])
        corners.append((int(corner[0]), int(corner[1])))
    return corners

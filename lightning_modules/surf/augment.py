"""The paper's augmentations, for pictures of one frame or of several."""

from functools import partial

import cv2
import numpy as np

from lightning_modules.detection.pictures import GREY, Picture, Size, jittered, within_view

_HSV = np.array([0.014, 0.5, 0.3])  # the largest change of hue, as a share of the circle, and of the other two
_DEGREES, _ZOOM = 5, 0.05
_DRIFT_PX = (1.0, 1.3)  # standard deviations, from a frame to its neighbour
_HARDER_SHARE = 0.2


def recoloured(picture: Picture, rng: np.random.Generator) -> Picture:
    hue, *gains = rng.uniform(-1, 1, 3) * _HSV
    levels = np.arange(256)
    table = np.dstack([np.round(levels + 256 * hue) % 256, *((levels * (1 + gain)).clip(0, 255) for gain in gains)])
    hsv = cv2.cvtColor(picture.pixels.reshape(len(picture.pixels), -1, 3), cv2.COLOR_RGB2HSV_FULL)
    rgb = cv2.cvtColor(cv2.LUT(hsv, table.astype(np.uint8)), cv2.COLOR_HSV2RGB_FULL)
    return picture._replace(pixels=rgb.reshape(picture.pixels.shape))


def turned(picture: Picture, rng: np.random.Generator) -> Picture:
    """Section 3.2: by up to 5 degrees and 5%. A box becomes the box around its turned corners."""
    size = np.array(picture.pixels.shape[1::-1])
    move = cv2.getRotationMatrix2D((size - 1) / 2, rng.uniform(-_DEGREES, _DEGREES), 1 + rng.uniform(-_ZOOM, _ZOOM))
    pixels = cv2.warpAffine(picture.pixels, move, tuple(size), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    corners = (picture.boxes[:, [[0, 1], [2, 1], [0, 3], [2, 3]]] - 0.5) @ move[:, :2].T + move[:, 2] + 0.5
    return within_view(Picture(pixels, np.hstack([corners.min(1), corners.max(1)]), picture.labels))


def _window(picture: Picture, rng: np.random.Generator, size: Size) -> Picture:
    """Of a large picture, a part that mostly holds an object."""
    room = np.array(picture.pixels.shape[1::-1]) - size
    corner = rng.random(2) * room
    if len(picture.boxes) and rng.random() < 0.8:
        corner = rng.choice(picture.boxes)[:2] - rng.random(2) * size
    left, top = corner.clip(0, room.clip(0)).astype(int)
    pixels = picture.pixels[top : top + size[1], left : left + size[0]]
    return within_view(Picture(pixels, picture.boxes - (left, top, left, top), picture.labels))


def varied(size: Size, picture: Picture, rng: np.random.Generator) -> Picture:
    """For a network with every layer free: recoloured, mirrored, shifted and zoomed, all frames alike."""
    picture, seed = _window(picture, rng, size), rng.integers(2**63)
    frames = [
        jittered(picture._replace(pixels=frame), np.random.default_rng(seed), 1.2)
        for frame in np.split(picture.pixels, picture.pixels.shape[2] // 3, 2)
    ]
    return recoloured(frames[0]._replace(pixels=np.dstack([frame.pixels for frame in frames])), rng)


def feet(boxes: np.ndarray) -> np.ndarray:
    return np.column_stack([boxes[:, ::2].mean(1), boxes[:, 3] - 0.1 * np.ptp(boxes[:, 1::2], 1)])


def _drifting(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From another angle, waves and riders move another way. So half of the pictures drift from frame to frame.

    A ride ends much as it begins, so half run backwards.
    """
    drift, (now, *around) = rng.normal(0, _DRIFT_PX), np.split(pixels, pixels.shape[2] // 3, 2)
    around = around[:: rng.choice([-1, 1])]
    if rng.random() >= 0.5:
        return np.dstack([now, *around])
    moves = (np.c_[np.eye(2), sign * drift] for sign in (-1, 1))
    warp = partial(cv2.warpAffine, dsize=now.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.dstack([now, *map(warp, around, moves, strict=False)])


def _obstructed(picture: Picture, rng: np.random.Generator) -> Picture:
    """A dark blot that stands still, in front of a part of a rider or beside one."""
    box = rng.choice(picture.boxes)
    side = np.ptp(box.reshape(2, 2), 0).max()
    centre, axes = feet(box[None])[0] + side * rng.normal(0, (0.7, 0.3)), side * rng.uniform((0.4, 0.3), (1.4, 0.8))
    blot = np.zeros(picture.pixels.shape[:2], np.float32)
    cv2.ellipse(blot, (tuple(centre), tuple(axes), rng.normal(0, 15)), (1,), cv2.FILLED)
    cover = cv2.GaussianBlur(blot, (0, 0), 0.7)[..., None]
    colour = np.tile(rng.uniform(20, 80) * rng.uniform(0.8, 1.2, 3), picture.pixels.shape[2] // 3).astype(np.float32)
    return picture._replace(pixels=(picture.pixels + cover * (colour - picture.pixels)).astype(np.uint8))


def _at_the_edge(picture: Picture, rng: np.random.Generator) -> Picture:
    """Moved down, until a rider's feet are just in view or just out of it."""
    height, width = picture.pixels.shape[:2]
    down = int(np.clip(height - rng.choice(feet(picture.boxes))[1] + rng.normal(1, 3), 0, height - 1))
    pixels = np.pad(picture.pixels[: height - down], ((down, 0), (0, 0), (0, 0)), constant_values=GREY)
    boxes = picture.boxes + (0, down, 0, down)
    kept = feet(boxes)[:, 1] < height
    return Picture(pixels, boxes[kept].clip(0, (width, height) * 2), picture.labels[kept])


def varied_surf(size: Size, picture: Picture, rng: np.random.Generator) -> Picture:
    """As in the labels, a rider counts only while the feet are in view. They go along as small boxes of their own."""
    count, soles = len(picture.boxes), np.tile(feet(picture.boxes), 2) + (-0.5, -0.5, 0.5, 0.5)
    moved = varied(
        size, Picture(_drifting(picture.pixels, rng), np.vstack([picture.boxes, soles]), np.arange(2 * count)), rng
    )
    kept = np.isin(moved.labels + count, moved.labels)
    picture = Picture(moved.pixels, moved.boxes[kept], picture.labels[moved.labels[kept]])
    for change in (_obstructed, _at_the_edge):
        if len(picture.boxes) and rng.random() < _HARDER_SHARE:
            picture = change(picture, rng)
    return picture

"""The generated task that stands in for COCO: people, boats and buoys, strewn over abstract patterns."""

import cv2
import numpy as np

from lightning_modules.detection.pictures import Picture, Size, areas, overlaps
from lightning_modules.detection.sprites import box_around, paint
from lightning_modules.lipschitz import craft
from lightning_modules.surf import people
from lightning_modules.surf.waves import noise_tile

CLASSES = ("person", "seated", "lying", "boat", "buoy")
_SHARES = (0.45, 0.2, 0.15, 0.1, 0.1)


def _pattern(rng: np.random.Generator, size: Size) -> np.ndarray:
    """A mottled ground, with lighter and darker patches, stretched sideways."""
    tile = noise_tile(rng, rng.uniform(1, 4))

    def field(zoom: float) -> np.ndarray:
        move = np.array([[zoom * rng.uniform(1, 4), 0, 0], [rng.normal(0, 0.3), zoom, 0]])
        move[:, 2] = rng.uniform(0, 500, 2)
        return cv2.warpAffine(tile, move, size, borderMode=cv2.BORDER_WRAP)[..., None]

    grain = field(rng.uniform(0.5, 1.5))
    pixels = (rng.uniform(50, 150) + rng.normal(0, 25, 3)).astype(np.float32) * (1 + rng.uniform(0.02, 0.15) * grain)
    for grey in (rng.uniform(25, 90), rng.uniform(160, 250)):
        cover = (field(rng.uniform(2, 8)) + rng.uniform(0, 0.6) * grain - rng.uniform(0, 1.5)) * rng.uniform(0.3, 3)
        pixels += cover.clip(0, 0.9) * ((grey + rng.normal(0, 12, 3)).astype(np.float32) - pixels)
    return pixels


def _thing(label: int, rng: np.random.Generator) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """In metres. People are often on a plank, as COCO's are on skateboards, skis and surfboards."""
    if label > 2:
        makers = craft.BOATS if label == 3 else craft.BUOYS
        shape = makers[rng.integers(len(makers))](rng)
        return [2 * points for points, _ in shape], [np.array(colour) for _, colour in shape]
    upright = people.UPRIGHT + rng.random() * (people.CROUCHED - people.UPRIGHT)
    joints = (upright, people.SEATED, people.PRONE)[label] + rng.normal(0, 0.04, upright.shape)
    return people.outline(people.someone(rng), joints, rng.uniform(0.4, 1) * (rng.random() < 0.7))


def playground(seed: int, size: Size) -> Picture:
    rng = np.random.default_rng(seed)
    pixels, boxes, labels = _pattern(rng, size), np.empty((0, 4)), list[int]()
    light = rng.uniform(0.6, 1.1) * rng.uniform(0.85, 1.1, 3)
    for label in rng.choice(len(CLASSES), rng.poisson(9), p=_SHARES).tolist():
        polygons, colours = _thing(label, rng)
        scale = size[1] / 96 * 5.5 * 6 ** rng.beta(0.9, 3.2) * np.array([rng.choice([-1, 1]), 1])
        polygons = people.placed(polygons, rng.uniform((0.02, 0.12), 0.98) * size, scale, rng.normal(0, 0.15))
        box = box_around(polygons).clip(0, size * 2)
        if (overlaps(boxes, box) < 0.25 * areas(boxes)).all():
            paint(pixels, polygons, list(np.array(colours) * light))
            boxes = np.vstack([boxes, box])
            labels.append(int(label))
    grain = rng.uniform(0, 3) * rng.standard_normal((*pixels.shape[:2], 1), np.float32)
    soft = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.3, 0.8))
    stored = cv2.imencode(
        ".jpg", cv2.convertScaleAbs(soft + grain), [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 98))]
    )
    return Picture(cv2.imdecode(stored[1], cv2.IMREAD_COLOR), boxes, np.array(labels, int))

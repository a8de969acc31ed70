"""Simulated pictures in which every surfer has a box. They add standing riders and white water to the real ones."""

from collections.abc import Iterator

import cv2
import numpy as np

from lightning_modules.detection.pictures import Picture, resize_long_side
from lightning_modules.surf.cameras import AWAY, HOME
from lightning_modules.surf.scene import Scene, Sprite

_FIRST_SEED = 20_000_000  # beyond every set of the simulated study
_CAMERAS = (HOME, *AWAY)
_WIDTHS_PX = (256, 384, 512)
_ASPECT_RATIO = 8 / 3
_LONG_SIDE_PX = 320
_JPEG_QUALITY_RANGE = (60, 95)
_SCENE_S = 8


class _FullyLabelledScene(Scene):
    """`Scene` labels the sprites that are `riding`. Here that is every person in view."""

    def _sprites(self, time_s: float) -> Iterator[Sprite]:
        for sprite in super()._sprites(time_s):
            polygons, _ = sprite.shape
            is_person = len(polygons) > 1  # a rock, a bird and spray are one polygon each
            yield sprite._replace(riding=is_person and self.in_view(sprite.at))


def render_labelled_picture(index: int) -> Picture:
    """Show a rider if the scene has one. The cameras that the simulated study leaves unseen are not used."""
    rng = np.random.default_rng(index)
    width = int(rng.choice(_WIDTHS_PX))
    size = width, round(width / _ASPECT_RATIO)
    scene = _FullyLabelledScene(_CAMERAS[index % len(_CAMERAS)], _FIRST_SEED + index, _SCENE_S, size)
    riding_times_s = [time_s for ride in scene.rides for time_s in scene.path(ride)[0].tolist()]
    picture = scene.picture(float(rng.choice(riding_times_s or [0.0])))
    quality = int(rng.integers(*_JPEG_QUALITY_RANGE))
    _, encoded = cv2.imencode(".jpg", picture.pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])
    pixels, factors = resize_long_side(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR)), _LONG_SIDE_PX)
    return Picture(pixels, picture.boxes * factors, picture.labels)

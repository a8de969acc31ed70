"""Detect the surfers in a video, at the scale that suits the network and only in the rows where they are."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from buoylight.io.frames import Frames
from lightning_modules.detection.inference import detect
from lightning_modules.detection.pictures import GREY, Detections, letterboxed
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.detection.subsampling import get_interval_index, subsample_frames
from lightning_modules.detection.views import detect_at_size
from lightning_modules.surf.frames import stacked
from lightning_modules.surf.heads import STRIDES
from lightning_modules.surf.shipped import CONFIDENT_SCORE
from lightning_modules.surf.yolo import Yolo

SEARCH_FPS = 6
_KEYFRAME_FPS = 0.5
_TARGET_HEIGHT_CELLS = 2.5  # of the median box, in strides of the network's finest level
_MAX_WIDTH_PX = 1920
_MIN_WIDTH_PX = 192
_MAX_MAGNIFICATION = 2
_MIN_OCTAVE_BOX_COUNT = 3
_CALIBRATION_BOX_COUNT = 12
_BAND_MEMORY_S = 10
_BAND_MARGIN = 2  # box heights


def detect_at_width(network: ResNetDetector, pixels: np.ndarray, width_px: float) -> Detections:
    """Return boxes in the coordinates of `pixels`, which the network sees scaled to `width_px`."""
    height, width = pixels.shape[:2]
    return detect_at_size(network, pixels, max(height, width) * width_px / width)


def _get_max_width_px(pixels: np.ndarray) -> float:
    """The limit applies to the longer side, so a portrait video costs no more than a landscape one."""
    height, width = pixels.shape[:2]
    return width * min(_MAX_MAGNIFICATION, _MAX_WIDTH_PX / max(height, width))


def choose_width(network: ResNetDetector, pixels: np.ndarray, surfers: Sequence[Detections]) -> float:
    """Return the width at which the median box of `surfers` has the height that `network` expects.

    A box counts by how far its score exceeds `CONFIDENT_SCORE`, since most false boxes barely do.
    """
    boxes, _, scores = map(np.concatenate, zip(*surfers, strict=True))
    height_px = np.quantile(boxes[:, 3] - boxes[:, 1], 0.5, method="inverted_cdf", weights=scores - CONFIDENT_SCORE)
    scale = _TARGET_HEIGHT_CELLS * network.strides[0] / float(height_px)
    return min(scale * pixels.shape[1], _get_max_width_px(pixels))


def search_octaves(network: ResNetDetector, pixels: np.ndarray) -> Iterator[Detections]:
    """Yield the confident boxes of each octave of scale that has any, from coarse to fine.

    The search ends at the first octave whose surfers are large enough. Each finer one would cost four times as much,
    and would take ripples and limbs for small surfers.
    """
    max_width_px = _get_max_width_px(pixels)
    octave_count = 1 + max(0, math.floor(math.log2(max_width_px / _MIN_WIDTH_PX)))
    for octave in reversed(range(octave_count)):
        width_px = max_width_px / 2**octave
        detections = detect_at_width(network, pixels, width_px)
        surfers = detections.select(detections.scores > CONFIDENT_SCORE)
        if len(surfers.boxes):
            yield surfers
        if len(surfers.boxes) >= _MIN_OCTAVE_BOX_COUNT and choose_width(network, pixels, [surfers]) <= width_px:
            return


class _SurferBand:
    """The range of rows in which surfers were lately detected. Sky and shore lie outside it."""

    def __init__(self) -> None:
        self.extents: deque[tuple[float, float, float]] = deque()  # time_s, top, bottom

    def update(self, time_s: float, detections: Detections) -> None:
        _, tops, _, bottoms = detections.boxes[detections.scores >= CONFIDENT_SCORE].T
        if len(tops):
            margins = _BAND_MARGIN * (bottoms - tops)
            self.extents.append((time_s, (tops - margins).min(), (bottoms + margins).max()))
            while self.extents[0][0] < time_s - _BAND_MEMORY_S:
                self.extents.popleft()

    def get_rows(self) -> slice:
        if not self.extents:
            return slice(0, None)
        _, tops, bottoms = zip(*self.extents, strict=True)
        return slice(max(math.floor(min(tops)), 0), math.ceil(max(bottoms)))


def _search_for_surfers(
    network: ResNetDetector, frames: Frames, fixed_width_px: int | None
) -> Iterator[tuple[float, Detections]]:
    """A keyframe is searched whole, and the first keyframes set the scale. Other frames are searched in the band.

    Until a first surfer is detected, only keyframes are searched.
    """
    band = _SurferBand()
    calibration: list[Detections] = []
    last_keyframe = None
    for time_s, pixels in frames:
        keyframe = get_interval_index(time_s, _KEYFRAME_FPS), pixels.shape
        needs_full_search = keyframe != last_keyframe
        last_keyframe = keyframe
        if fixed_width_px is None:
            if needs_full_search and sum(len(surfers.boxes) for surfers in calibration) < _CALIBRATION_BOX_COUNT:
                for surfers in search_octaves(network, pixels):
                    calibration.append(surfers)
                    band.update(time_s, surfers)
                needs_full_search = False
            if not calibration:
                continue
        rows = slice(0, None) if needs_full_search or band.get_rows().start >= len(pixels) else band.get_rows()
        width_px = fixed_width_px or choose_width(network, pixels, calibration)
        detections = detect_at_width(network, pixels[rows], width_px)
        detections = detections._replace(boxes=detections.boxes + (0, rows.start, 0, rows.start))
        band.update(time_s, detections)
        yield time_s, detections


def _search_for_riders(network: Yolo, frames: Frames, width_px: int) -> Iterator[tuple[float, Detections]]:
    """The simulated study's networks detect only riders, and may look at neighbouring frames."""
    factors = np.ones(4)
    size = None

    def resize_frame(pixels: np.ndarray) -> np.ndarray:
        nonlocal factors, size
        size = size or (width_px, max(round(width_px * pixels.shape[0] / pixels.shape[1]), 1))
        resized, factors = letterboxed(pixels, size)
        return np.pad(resized, [(0, -side % STRIDES[0]) for side in size[::-1]] + [(0, 0)], constant_values=GREY)

    for time_s, stack in stacked((time_s, resize_frame(pixels)) for time_s, pixels in frames):
        (detections,) = detect(network, [stack])
        yield time_s, detections._replace(boxes=detections.boxes / factors)


def detect_surfers(
    network: ResNetDetector | Yolo, frames: Frames, width_px: int | None = None
) -> Iterator[tuple[float, Detections]]:
    """Yield detections up to `SEARCH_FPS` times a second, in the video's own pixels. `width_px` fixes the scale."""
    frames = subsample_frames(frames, SEARCH_FPS)
    if isinstance(network, Yolo):
        return _search_for_riders(network, frames, width_px or network.size[0])
    return _search_for_surfers(network, frames, width_px)

"""Draw rides on their video."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from buoylight.io.frames import Frames
from lightning_modules.detection.drawing import draw_boxes
from lightning_modules.detection.pictures import Detections
from lightning_modules.surf.search import SEARCH_FPS
from lightning_modules.surf.tracks import Track

_TRAIL_COLOUR = (255, 190, 40)
_ROWS_PER_LINE_WIDTH = 400


def draw_rides(frames: Frames, rides: Sequence[Track]) -> Iterator[tuple[float, np.ndarray]]:
    """Each rider has a box, the ride's number and a trail."""
    names = [f"ride {number}" for number in range(1, len(rides) + 1)]
    starts_s = np.array([ride.times_s[0] for ride in rides]) - 0.5 / SEARCH_FPS
    ends_s = np.array([ride.times_s[-1] for ride in rides]) + 0.5 / SEARCH_FPS
    for time_s, pixels in frames:
        indices = np.flatnonzero((starts_s <= time_s) & (time_s <= ends_s))
        current_rides = [rides[index] for index in indices.tolist()]
        corners = [np.interp(time_s, ride.times_s, side) for ride in current_rides for side in ride.boxes.T]
        detections = Detections(np.reshape(corners, (-1, 4)), indices, np.full(len(indices), np.nan))
        drawn = draw_boxes(pixels, detections, names)
        trails = [ride.feet[ride.times_s <= time_s].round().astype(np.int32) for ride in current_rides]
        line_width = max(1, len(drawn) // _ROWS_PER_LINE_WIDTH)
        yield time_s, cv2.polylines(drawn, trails, False, _TRAIL_COLOUR, line_width, cv2.LINE_AA)

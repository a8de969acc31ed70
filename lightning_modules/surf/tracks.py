"""Link detections of surfers into tracks."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import supervision
from trackers import ByteTrackTracker
from trackers.utils.iou import BIoU

from lightning_modules.detection.pictures import Detections
from lightning_modules.surf.augment import feet
from lightning_modules.surf.search import SEARCH_FPS
from lightning_modules.surf.shipped import CONFIDENT_SCORE

_MIN_SCORE = 0.25
_LOST_TIMEOUT_S = 0.75
_TRACKER_TIMEOUT_FPS = 30  # ByteTrack counts its timeout in frames of this rate
_MIN_IOU = 0.15
_BOX_BUFFER = 0.4  # boxes are enlarged for matching, since a rider moves half a box between frames
_MIN_REFERENCE_COUNT = 5  # tracks whose median displacement counts as the camera's


class Track(NamedTuple):
    times_s: np.ndarray
    boxes: np.ndarray
    scores: np.ndarray
    camera_offsets: np.ndarray  # (detections, 2): how far the whole view had shifted, in pixels

    @property
    def feet(self) -> np.ndarray:
        return feet(self.boxes)

    @property
    def positions(self) -> np.ndarray:
        """The feet as a steady camera would have seen them."""
        return self.feet - self.camera_offsets

    @property
    def displacement(self) -> np.ndarray:
        return self.positions[-1] - self.positions[0]

    def select(self, indices: slice | np.ndarray) -> Track:
        return Track(*(values[indices] for values in self))


def _estimate_camera_shift(previous_boxes: dict[int, np.ndarray], boxes: dict[int, np.ndarray]) -> np.ndarray:
    """Most surfers wait, so the median displacement of many tracks is that of the view. With few it is unknown."""
    displacements = [boxes[track_id] - previous_boxes[track_id] for track_id in boxes.keys() & previous_boxes.keys()]
    if len(displacements) < _MIN_REFERENCE_COUNT:
        return np.zeros(2)
    return np.median(np.reshape(displacements, (-1, 2, 2)).mean(1), 0)


def link_detections(detections_by_time: Iterable[tuple[float, Detections]]) -> list[Track]:
    """Run ByteTrack, and prepend to each track the detection that started it, which ByteTrack leaves without an id."""
    tracker = ByteTrackTracker(
        lost_track_buffer=round(_TRACKER_TIMEOUT_FPS * _LOST_TIMEOUT_S),
        frame_rate=SEARCH_FPS,
        track_activation_threshold=CONFIDENT_SCORE,
        minimum_consecutive_frames=2,
        minimum_iou_threshold=_MIN_IOU,
        high_conf_det_threshold=CONFIDENT_SCORE,
        iou=BIoU(_BOX_BUFFER),
    )
    rows_by_id: dict[int, list[tuple]] = defaultdict(list)
    previous_boxes: dict[int, np.ndarray] = {}
    previous_unmatched: list[tuple] = []
    camera_offset = np.zeros(2)
    for time_s, detections in detections_by_time:
        kept = detections.select(detections.scores >= _MIN_SCORE)
        tracked: Any = tracker.update(supervision.Detections(kept.boxes, confidence=kept.scores), timestamp=time_s)
        boxes = {track_id: box for track_id, box in zip(tracked.tracker_id, tracked.xyxy, strict=True) if track_id >= 0}
        camera_offset = camera_offset + _estimate_camera_shift(previous_boxes, boxes)
        unmatched = []
        for box, _, score, _, track_id, _ in tracked:
            row = time_s, box, score, camera_offset
            if track_id < 0:
                unmatched.append(row)
                continue
            if track_id not in rows_by_id and previous_unmatched:
                distances = [np.abs(earlier_box - box).max() for _, earlier_box, _, _ in previous_unmatched]
                if min(distances) < (box[2:] - box[:2]).max():
                    rows_by_id[track_id].append(previous_unmatched[np.argmin(distances)])
            rows_by_id[track_id].append(row)
        previous_boxes = boxes
        previous_unmatched = unmatched
    return [Track(*map(np.array, zip(*rows, strict=True))) for rows in rows_by_id.values()]

"""Run the steps of tracking in order, from a frame to a sample for each track.

Motion is estimated in every frame, and lights are detected in *passes*, about 12 a second. A change counts once two
passes have found it. So the tracker runs one pass behind, and knows of a flash before it reaches its first frame.
"""

import math
from collections import deque
from functools import reduce
from typing import NamedTuple

import numpy as np

from buoylight.tracking.camera_path import CameraPath
from buoylight.tracking.config import TrackingConfig
from buoylight.tracking.detection import LightDetector, align_reference
from buoylight.tracking.following import follow_lights, reset_background
from buoylight.tracking.images import (
    GAMMA,
    IDENTITY,
    PATCH_SHAPE,
    ReducedFrame,
    get_xy,
    invert_homography,
    is_masked,
    reduce_frame,
    transform_point,
)
from buoylight.tracking.motion import CameraTransform, MotionEstimator
from buoylight.tracking.photometry import measure_lights
from buoylight.tracking.sample import SAMPLE_DTYPE, Measurement
from buoylight.tracking.tracker import LightTracker

_PRUNE_INTERVAL_S = 0.3
_SETTLED_PRUNE_INTERVAL_S = 2.0  # while no track is tentative and nothing is detected


class _BufferedFrame(NamedTuple):
    frame: ReducedFrame
    transform: CameraTransform


class TrackingPipeline:
    """Takes the frames of one stream in order. A frame must not be modified after `update`.

    `mask` is a boolean array of any size that is stretched over the frame. Nothing is detected or measured where it
    is true. `frame` and `transform` are those of the latest frame, and the tracks are at `tracker.time_s`.
    """

    frame: ReducedFrame
    _detector: LightDetector
    _tracked: _BufferedFrame  # the frame that the tracker has reached

    def __init__(self, config: TrackingConfig, mask: np.ndarray | None = None) -> None:
        self._config = config
        self._mask = mask
        self.tracker = LightTracker(config.tracker)
        self.transform = CameraTransform(IDENTITY)
        self.path = CameraPath()
        self._motion = MotionEstimator(config.motion, mask)
        self._buffer: deque[_BufferedFrame] = deque()
        self._passes: deque[_BufferedFrame] = deque(maxlen=config.detection.lag_pass_count + 1)
        self._pass_steps: deque[np.ndarray] = deque(maxlen=config.detection.lag_pass_count)  # their homographies
        self._prune_at_s = 0.0

    def resume(self, time_s: float, pixels: np.ndarray) -> None:
        """Prepare for the frame `pixels`, which follows a break and may have another resolution."""
        frame = reduce_frame(time_s, pixels, self._config.max_reduced_side_px)
        self.tracker.resume(time_s, len(frame.rgb) / len(self.frame.rgb))
        self.path = CameraPath()
        self._motion = MotionEstimator(self._config.motion, self._mask)
        self._buffer.clear()
        self._passes.clear()
        self._pass_steps.clear()

    def update(self, time_s: float, pixels: np.ndarray) -> list[Measurement]:
        """Return the new measurements of the tracks in view, in the order of time for each track."""
        config = self._config
        if self._buffer and time_s - self.frame.time_s < config.min_frame_interval_s:
            return []
        self.frame = reduce_frame(time_s, pixels, config.max_reduced_side_px)
        self.transform = self._motion.estimate_motion(time_s, self.frame.rgb)
        self.path.append(time_s, self.transform.homography, self.transform.is_lost)
        self._buffer.append(_BufferedFrame(self.frame, self.transform))
        if not self._passes:
            self._start_segment()
            return []
        previous_s = self._passes[-1].frame.time_s
        if time_s - previous_s < config.detection.min_interval_s:
            return []
        return self._run_detection_pass() + self._track_until(previous_s)

    def flush(self) -> list[Measurement]:
        """Return the measurements that are still delayed."""
        return self._track_until(math.inf)

    def _start_segment(self) -> None:
        self._detector = LightDetector(self._config.detection, self.frame.rgb.shape)
        self._tracked = self._buffer[0]
        self._passes.append(self._tracked)
        self.tracker.time_s = self.frame.time_s
        for track in self.tracker.tracks:
            reset_background(track, self.frame.rgb, IDENTITY)

    def _run_detection_pass(self) -> list[Measurement]:
        """Return the measurements of new tracks in the frames that the tracker has passed already."""
        while self._buffer[0] is not self._passes[0]:
            self._buffer.popleft()
        previous = self._passes[-1]
        reference = self._passes[-min(self._config.detection.lag_pass_count, len(self._passes))]
        self._passes.append(self._buffer[-1])
        from_previous = self.path.compose_since(previous.frame.time_s)
        self._pass_steps.appendleft(from_previous)
        to_reference = invert_homography(reduce(np.ndarray.dot, self._pass_steps))
        rgb = self.frame.rgb
        level_gain = (self.transform.gain / reference.transform.gain) ** (1 / GAMMA)
        aligned = align_reference(reference.frame.rgb, rgb, to_reference, level_gain)
        step_s = self.frame.time_s - previous.frame.time_s
        detections = self._detector.detect_lights(rgb, aligned, step_s, from_previous)
        if self._detector.source_count:
            self._motion.stop_extrapolation()
        if self._mask is not None:
            detections = detections[~is_masked(self._mask, get_xy(detections), rgb.shape)]
        measurements = self._update_tracker(detections, reference) if len(detections) else []
        if self.frame.time_s >= self._prune_at_s:
            self.tracker.prune()
            is_settled = self.tracker.is_confirmed.all()
            self._prune_at_s = self.frame.time_s + (_SETTLED_PRUNE_INTERVAL_S if is_settled else _PRUNE_INTERVAL_S)
        return measurements

    def _update_tracker(self, detections: np.ndarray, reference: _BufferedFrame) -> list[Measurement]:
        tracker = self.tracker
        to_latest = self.path.compose_since(tracker.time_s)
        from_latest = invert_homography(to_latest)
        for detection in detections:
            previous_xy = detection["previous_x"], detection["previous_y"]
            detection["x"], detection["y"] = transform_point(from_latest, *previous_xy)
        old_count = len(tracker.tracks)
        switches = tracker.update(detections)
        for index in switches.risen:
            reset_background(tracker.tracks[index], reference.frame.rgb, self._compose_to(reference, to_latest))
        for index in switches.fallen:
            reset_background(tracker.tracks[index], self.frame.rgb, to_latest)
        if len(tracker.tracks) == old_count:
            self._prune_at_s = min(self._prune_at_s, self.frame.time_s + _PRUNE_INTERVAL_S)
            return []
        self._prune_at_s = 0.0
        born = tracker.tracks[old_count:]
        frames = [past for past in self._buffer if past.frame.time_s <= tracker.time_s]
        batch = _Batch(born, len(frames), self._config.max_camera_speed_px_s)
        for past in frames:
            batch.measure(past, self._compose_to(past, to_latest))
        return batch.list_measurements(self._mask, self.frame.full.shape)

    def _compose_to(self, past: _BufferedFrame, to_latest: np.ndarray) -> np.ndarray:
        """Continue the homography `to_latest` from the latest frame back to `past`."""
        return invert_homography(self.path.compose_since(past.frame.time_s)).dot(to_latest)

    def _track_until(self, time_s: float) -> list[Measurement]:
        tracker = self.tracker
        frames = [past for past in self._buffer if tracker.time_s < past.frame.time_s <= time_s]
        if not (frames and len(tracker.tracks)):
            self._tracked = frames[-1] if frames else self._tracked
            tracker.time_s = self._tracked.frame.time_s
            return []
        batch = _Batch(tracker.tracks, len(frames), self._config.max_camera_speed_px_s)
        for past in frames:
            frame = past.frame
            step_s = frame.time_s - tracker.time_s
            level_gain = (past.transform.gain / self._tracked.transform.gain) ** (1 / GAMMA)
            tracker.predict(frame.time_s, past.transform, frame.rgb.shape)
            follow_lights(tracker.tracks, frame.rgb, step_s, level_gain, self._config.following)
            tracker.correct()
            batch.measure(past, IDENTITY)
            self._tracked = past
        return batch.list_measurements(self._mask, self.frame.full.shape)


class _Batch:
    """Collects the samples and patches of `tracks` in up to `frame_count` frames."""

    def __init__(self, tracks: np.ndarray, frame_count: int, max_camera_speed_px_s: float) -> None:
        self._tracks = tracks
        self._max_camera_speed_px_s = max_camera_speed_px_s
        self._samples = np.empty((frame_count, len(tracks)), SAMPLE_DTYPE)
        self._patches = np.empty((frame_count, len(tracks), *PATCH_SHAPE), np.uint8)
        self._count = 0

    def measure(self, past: _BufferedFrame, to_frame: np.ndarray) -> None:
        if past.transform.speed_px_s < self._max_camera_speed_px_s:
            frame = past.frame
            outputs = self._samples[self._count], self._patches[self._count]
            measure_lights(self._tracks, frame.full, frame.step, to_frame, frame.time_s, past.transform.gain, *outputs)
            self._count += 1

    def list_measurements(self, mask: np.ndarray | None, shape: tuple[int, ...]) -> list[Measurement]:
        """Leave out the tracks that are out of view. Samples under `mask` are not visible."""
        if not self._count:
            return []
        samples = self._samples[: self._count]
        patches = self._patches[: self._count]
        if mask is not None:
            samples["visible"] &= ~is_masked(mask, get_xy(samples), shape)
        rows = zip(self._tracks["id"].tolist(), self._tracks["is_in_view"].tolist(), strict=True)
        return [
            Measurement(track_id, samples[:, index], patches[:, index])
            for index, (track_id, is_in_view) in enumerate(rows)
            if is_in_view
        ]

"""Frames go in one at a time, and verdicts on the lights in them come out."""

import math
from pathlib import Path

import numpy as np

from buoylight.chart.snapshot import SceneSnapshot, TrackSnapshot
from buoylight.io.frames import FrameValidator, get_resolution_ratio
from buoylight.methods.runtime import PACKAGED
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.config import RecognitionConfig
from buoylight.recognition.model import RecognitionModel
from buoylight.recognition.settings import apply_settings, load_settings
from buoylight.scene.lights import TrackedLight
from buoylight.scene.registry import LightRegistry
from buoylight.scene.sighting import Sighting
from buoylight.scene.snapshots import SnapshotBuilder
from buoylight.tracking.config import TrackingConfig
from buoylight.tracking.illumination import FrameAction, IlluminationFilter
from buoylight.tracking.images import is_grey, is_masked
from buoylight.tracking.pipeline import TrackingPipeline

CAMERA_LOST = "no landmarks show the camera's motion, so lights that are close together may be confused"
OVERLOADED = "too many sources change, so the faintest are ignored; --mask can exclude glitter or traffic"
_MIN_LOST_S = 3.0  # for a notice
_NOTICE_INTERVAL_S = 600.0  # between two notices with the same text


class Scanner:
    """`feed` gives each verdict and state as it is reached or withdrawn, and `finish` the last record of every light.

    The scanner compares each frame with earlier ones, so it keeps copies. `copy_frames=False` saves that time for a
    caller that never modifies a frame after `feed`. `mask` is a boolean array of any size that is stretched over the
    frame; where it is true, nothing is detected. `notices` lists (seconds, text) for conditions that may cost lights.
    """

    def __init__(
        self,
        candidates: Candidates | None = None,
        model_directory: Path = PACKAGED,
        copy_frames: bool = True,
        mask: np.ndarray | None = None,
        config: TrackingConfig | None = None,
    ) -> None:
        settings = load_settings(model_directory)
        config = config or apply_settings(TrackingConfig(), settings)
        self.time_s = 0.0
        self.observed_s = 0.0  # `time_s` without the breaks
        self.size: tuple[int, ...] = ()  # width and height
        self.notices: list[tuple[float, str]] = []
        self._copy_frames = copy_frames
        self._mask = mask
        self._validator = FrameValidator()
        self._illumination = IlluminationFilter()
        self._model = RecognitionModel(candidates, model_directory, apply_settings(RecognitionConfig(), settings))
        self._model.is_grey = True
        self._pipeline = TrackingPipeline(config, mask)
        self._registry = LightRegistry(self._model, self._pipeline)
        self._snapshots = SnapshotBuilder(config.steady, self._model.classifier)
        self._registered_s = 0.0  # the last frame whose camera transform was known
        self._noticed_s = dict.fromkeys((CAMERA_LOST, OVERLOADED), -math.inf)

    @property
    def clutter_count(self) -> int:
        """The number of sources that changed repeatedly and are no lights. It is complete after `finish`."""
        return self._registry.clutter_count

    def feed(self, time_s: float, frame: np.ndarray) -> list[Sighting]:
        """Take the next frame, as a method's `feed` does. Invalid input raises `InputError`."""
        time_s, frame = self._validator.validate(time_s, frame)
        if self._copy_frames:
            frame = frame.copy()
        action = self._illumination.update(time_s, frame)
        if action is FrameAction.SKIP:
            return []
        sightings = []
        if self.size and action is FrameAction.RESTART:
            sightings = self._resume(time_s, frame)
        else:
            self.observed_s += time_s - self.time_s
        self.time_s = time_s
        self.size = frame.shape[1::-1]
        self._model.is_grey = self._model.is_grey and is_grey(frame)
        evicted_count = self._pipeline.tracker.evicted_count
        sightings += self._registry.update(self._pipeline.update(time_s, frame))
        self._update_notices(self._pipeline.tracker.evicted_count > evicted_count)
        return sightings

    def conclude(self) -> list[Sighting]:
        """At a break or at the end, apply the final threshold, and return what has changed."""
        if not self.size:
            return []
        return self._registry.update(self._pipeline.flush()) + self._registry.conclude()

    def finish(self) -> list[Sighting]:
        self.conclude()
        return self._registry.retire_all()

    def get_frame(self) -> np.ndarray | None:
        """The latest frame."""
        return self._pipeline.frame.full if self.size else None

    def list_lights_in_view(self) -> list[TrackedLight]:
        """The lights in the latest frame that have a verdict, or are clearly lamps that flash."""
        return self._registry.list_lights_in_view()

    def is_blocked(self, x: float, y: float) -> bool:
        """Whether the mask excludes this pixel."""
        return bool(is_masked(self._mask, np.array([[x, y]]), self.size[::-1])[0])

    def take_snapshot(self) -> SceneSnapshot:
        """The flashing and the steady lights in the latest frame. Steady ones are sought only during this call."""
        tracks: list[TrackSnapshot] = self._snapshots.list_tracks(self._pipeline, self.list_lights_in_view())
        tracks = [track for track in tracks if not self.is_blocked(track.x, track.y)]
        return SceneSnapshot(self.time_s, self.observed_s, (self.size[0], self.size[1]), tracks)

    def _resume(self, time_s: float, frame: np.ndarray) -> list[Sighting]:
        """After a break, lights keep their ids and verdicts, unless a new aspect ratio shows that the view is new."""
        sightings = self.conclude()
        if get_resolution_ratio(self.size[::-1], frame.shape) is None:
            self._registry.retire_all()
        self._pipeline.resume(time_s, frame)
        return sightings

    def _update_notices(self, has_evicted: bool) -> None:
        if not self._pipeline.transform.is_lost:
            self._registered_s = self.observed_s
        elif self.observed_s - self._registered_s > _MIN_LOST_S:
            self._add_notice(CAMERA_LOST)
        if has_evicted:
            self._add_notice(OVERLOADED)

    def _add_notice(self, text: str) -> None:
        if self.time_s - self._noticed_s[text] > _NOTICE_INTERVAL_S:
            self._noticed_s[text] = self.time_s
            self.notices.append((self.time_s, text))

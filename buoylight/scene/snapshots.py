"""Describe the lights in the latest frame for the chart package."""

import math

import numpy as np

from buoylight.chart.snapshot import TrackSnapshot
from buoylight.methods.protocol import TOO_SHORT
from buoylight.recognition.classifier import COLOUR, COLOURS, LIT, FlashClassifier
from buoylight.scene.lights import TrackedLight
from buoylight.tracking.config import SteadyConfig
from buoylight.tracking.images import (
    PATCH_SHAPE,
    ReducedFrame,
    compute_squared_distances,
    is_grey,
    sample_patch,
    transform_points,
)
from buoylight.tracking.pipeline import TrackingPipeline
from buoylight.tracking.steady import SteadySourceTracker

_STEADY_STD_PX = 0.5  # in the reduced frame


class SnapshotBuilder:
    """A flashing light's key is the id of its track, and a steady light's key is negative."""

    def __init__(self, config: SteadyConfig, classifier: FlashClassifier) -> None:
        self._config = config
        self._classifier = classifier
        self._steady = SteadySourceTracker(config)
        self._colours: dict[int, str | None] = {}  # of the steady sources, by key

    def list_tracks(self, pipeline: TrackingPipeline, lights: list[TrackedLight]) -> list[TrackSnapshot]:
        frame = pipeline.frame
        by_track_id = {light.track_id: light for light in lights}
        tracks = pipeline.tracker.tracks[np.isin(pipeline.tracker.tracks["id"], list(by_track_id))]
        to_latest = pipeline.path.compose_since(pipeline.tracker.time_s)
        snapshots = []
        for track in tracks:
            light = by_track_id[track["id"]]
            x, y = frame.to_full_pixels(transform_points(to_latest, np.array([[track["x"], track["y"]]]))[0]).tolist()
            std_px = frame.step * math.sqrt(track["position_variance"])
            state = light.recogniser.state.value
            snapshots.append(
                TrackSnapshot(light.track_id, light.id or None, x, y, std_px, state, None, light.recogniser.reading)
            )
        apertures_xy = transform_points(to_latest, np.stack([tracks["aperture_x"], tracks["aperture_y"]], 1))
        return snapshots + self._list_steady_tracks(pipeline, apertures_xy)

    def _list_steady_tracks(self, pipeline: TrackingPipeline, flashing_xy: np.ndarray) -> list[TrackSnapshot]:
        frame = pipeline.frame
        snapshots = []
        known_colours = self._colours
        self._colours = {}
        for source in self._steady.update(frame, pipeline.path):
            if (compute_squared_distances(source.xy[None], flashing_xy) < self._config.max_step_px**2).any():
                continue
            x, y = frame.to_full_pixels(source.xy).tolist()
            colour = self._colours[source.key] = known_colours.get(source.key) or self._classify_colour(frame, x, y)
            std_px = frame.step * _STEADY_STD_PX
            snapshots.append(TrackSnapshot(-source.key, None, x, y, std_px, "steady", colour, TOO_SHORT))
        return snapshots

    def _classify_colour(self, frame: ReducedFrame, x: float, y: float) -> str | None:
        """Show the source to the flash classifier as a flash over the median of its surroundings."""
        patch = np.empty(PATCH_SHAPE, np.float32)
        sample_patch(frame.full, x, y, 1, patch)
        if is_grey(patch):
            return None
        pictures = np.full((4, *patch.shape), np.median(patch, (0, 1)), np.float32)
        pictures[LIT] = patch
        return COLOURS[self._classifier(pictures)[COLOUR].argmax()]

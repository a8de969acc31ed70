"""Run the reader's steps up to the transitions, without the networks and the rhythm model, for tuning and training."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from buoylight.io.frames import Frames
from buoylight.recognition.config import LevelConfig
from buoylight.recognition.segmentation import LevelFilter
from buoylight.recognition.transitions import Transition
from buoylight.tracking.config import TrackingConfig
from buoylight.tracking.images import get_xy
from buoylight.tracking.pipeline import TrackingPipeline
from buoylight.tracking.sample import SAMPLE_DTYPE, Measurement

_UPDATE_SAMPLE_COUNT = 30


class MeasuredTrack(NamedTuple):
    samples: np.ndarray
    patches: np.ndarray | None


class TrueLight(NamedTuple):
    """A simulated lamp in each frame."""

    times_s: np.ndarray
    xy: np.ndarray
    rgb: np.ndarray

    def measure_distances(self, samples: np.ndarray) -> np.ndarray:
        """The distance in pixels from each of `samples` to the lamp."""
        xy = np.stack([np.interp(samples["time_s"], self.times_s, coordinates) for coordinates in self.xy.T], 1)
        return np.linalg.norm(get_xy(samples) - xy, axis=1)


def measure_tracks(frames: Frames, config: TrackingConfig, keep_patches: bool = False) -> list[MeasuredTrack]:
    pipeline = TrackingPipeline(config)
    samples = defaultdict(list)
    patches = defaultdict(list)

    def store_measurements(measurements: list[Measurement]) -> None:
        for measurement in measurements:
            samples[measurement.track_id].append(measurement.samples)
            if keep_patches:
                patches[measurement.track_id].append(measurement.patches)

    for time_s, frame in frames:
        store_measurements(pipeline.update(time_s, frame))
    store_measurements(pipeline.flush())
    return [
        MeasuredTrack(np.concatenate(parts, dtype=SAMPLE_DTYPE), np.concatenate(patches[key]) if keep_patches else None)
        for key, parts in samples.items()
    ]


def find_transitions(samples: np.ndarray, config: LevelConfig) -> list[Transition]:
    """Pass a track's `samples` to a level filter as they would arrive, about a second at a time."""
    level_filter = LevelFilter(config)
    for end in range(_UPDATE_SAMPLE_COUNT // 2, len(samples), _UPDATE_SAMPLE_COUNT):
        level_filter.update(samples[:end])
    level_filter.update(samples, is_final=True)
    return level_filter.transitions

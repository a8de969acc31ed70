"""The life cycle of tracks: predict, associate, update, spawn, prune."""

import math
from typing import NamedTuple

import numpy as np

from buoylight.tracking.association import associate_detections, compute_position_densities
from buoylight.tracking.config import TrackerConfig
from buoylight.tracking.motion import CameraTransform
from buoylight.tracking.sources import DETECTION_DTYPE
from buoylight.tracking.tracks import TRACK_DTYPE, correct_tracks, predict_tracks

_MIN_APPEARANCE_RATE = 0.1  # of the running means of radius, strength, colour and score
_MODE_CHANGE_PROBABILITY = 0.1  # between passing and moored, in one eclipse
_MAX_BREAK_S = 5.0  # a longer break adds no more position variance
_MIN_SCORE_DECAY = 0.9  # at each pruning that evicts nothing
_ESTABLISHED_HIT_COUNT = 6
_MERGE_MARGIN_PX = 1.5


class Switches(NamedTuple):
    """The indices of the tracks that detections have switched on, and off. Their backgrounds must be set anew."""

    risen: list[int]
    fallen: list[int]


class LightTracker:
    """`tracks` is an array of `TRACK_DTYPE`, in the order of `id`."""

    def __init__(self, config: TrackerConfig) -> None:
        self._config = config
        self.tracks = np.zeros(0, TRACK_DTYPE)
        self.evicted_count = 0  # confirmed tracks that were removed for lack of capacity
        self.time_s = 0.0
        self._next_id = 1
        self._births = np.empty(0, DETECTION_DTYPE)  # the recent detections that belonged to no track
        self._min_score = 0.0  # of a new track; while there is no capacity, that of the last evicted one

    @property
    def is_confirmed(self) -> np.ndarray:
        return self.tracks["hit_count"] >= self._config.min_hit_count

    def predict(self, time_s: float, transform: CameraTransform, shape: tuple[int, ...]) -> None:
        """Move the tracks into the next frame, which has this `shape`."""
        config = self._config
        diffusion = config.position_diffusion_px2_s + transform.uncertainty * config.lost_diffusion_px2_s
        step_s = time_s - self.time_s
        self.time_s = time_s
        height, width = shape[:2]
        predict_tracks(
            self.tracks,
            transform.homography,
            step_s,
            diffusion,
            transform.parallax_px_s,
            width,
            height,
            config.velocity_diffusion_px2_s3,
            config.border_px,
        )

    def correct(self) -> None:
        """Update the lit tracks with their apertures, after `follow_lights` has moved those."""
        correct_tracks(self.tracks, self.time_s, self._config.measurement_std_px, self._config.timeout_s)

    def update(self, detections: np.ndarray) -> Switches:
        """Give each of `detections` to a track, or start one for it. Call `prune` once the result has been used."""
        self._births = self._births[self._births["time_s"].searchsorted(self.time_s - self._config.birth_memory_s) :]
        pairs = associate_detections(self.tracks, detections, self._births, self._config)
        if len(pairs) < len(detections):
            is_new = np.ones(len(detections), bool)
            is_new[list(pairs)] = False
            births = detections[is_new & (detections["pass_count"] == 2)]
            births["time_s"] = self.time_s
            self._births = np.concatenate([self._births, births], dtype=DETECTION_DTYPE)
            is_new &= detections["strength"] > math.exp(self._min_score) * detections["threshold"]
            pairs.update(zip(np.flatnonzero(is_new).tolist(), self._spawn(detections[is_new]), strict=True))
        switches = Switches([], [])
        for detection_index, track_index in pairs.items():
            detection = detections[detection_index]
            if self._apply_detection(self.tracks[track_index], detection):
                (switches.risen if detection["is_rising"] else switches.fallen).append(track_index)
        return switches

    def _spawn(self, detections: np.ndarray) -> range:
        """Return the indices of the new tracks."""
        old_count = len(self.tracks)
        tracks = np.zeros(old_count + len(detections), TRACK_DTYPE)
        tracks[:old_count] = self.tracks
        born = tracks[old_count:]
        born["id"] = self._next_id + np.arange(len(born))
        born["x"] = born["aperture_x"] = detections["x"]
        born["y"] = born["aperture_y"] = detections["y"]
        born["position_variance"] = born["aperture_variance"] = 1.0
        born["velocity_variance"] = self._config.initial_speed_std_px_s**2
        born["passing_probability"] = 0.5
        born["is_in_view"] = True
        self._next_id += len(born)
        self.tracks = tracks
        return range(old_count, len(tracks))

    def _apply_detection(self, track: np.void, detection: np.void) -> bool:
        """Update the appearance of `track`, and return whether `detection` has switched it."""
        is_new = track["hit_count"] == 0
        is_full_step = detection["strength"] > self._config.full_step_fraction * track["strength"]
        track["hit_count"] += 1
        track["seen_s"] = self.time_s
        rate = max(1 / track["hit_count"], _MIN_APPEARANCE_RATE)
        track["colour"] += rate * (detection["colour"] - track["colour"])
        track["radius_px"] += rate * (detection["radius_px"] - track["radius_px"])
        track["strength"] += rate * (detection["strength"] - track["strength"])
        track["modulation"] += rate * (detection["modulation"] - track["modulation"])
        track["score"] += rate * (math.log(detection["strength"] / detection["threshold"]) - track["score"])
        if detection["is_rising"]:
            if track["is_lit"] and not is_full_step:
                return False
            if not (is_new or track["is_lit"]):
                self._update_passing_probability(track, detection)
            track["aperture_x"] = detection["x"]
            track["aperture_y"] = detection["y"]
        # A first falling detection lies ahead of the tracker, which has yet to follow the end of that flash.
        elif not (is_new or (is_full_step and detection["pass_count"] > 2)):
            return False
        rgb = np.array([detection["red"], detection["green"], detection["blue"]])
        track["hue"] = rgb / max(rgb)
        track["is_lit"] = False  # until `follow_lights` finds it
        return True

    def _update_passing_probability(self, track: np.void, detection: np.void) -> None:
        """Apply Bayes' rule to where the light has returned after an eclipse. A light may start or stop passing."""
        passing, moored = compute_position_densities(
            track, detection["x"], detection["y"], self._config.measurement_std_px
        )
        prior = track["passing_probability"] + _MODE_CHANGE_PROBABILITY * (1 - 2 * track["passing_probability"])
        track["passing_probability"] = prior * passing / (prior * passing + (1 - prior) * moored)

    def _find_duplicates(self) -> np.ndarray:
        """Mark each track that lies on a light which a stronger or a longer track has just seen.

        An established track must be on its very centre, since a larger light may only be passing.
        """
        tracks = self.tracks
        is_seen = tracks["seen_s"] == self.time_s
        positions = tracks["aperture_x"] + 1j * tracks["aperture_y"]
        is_established = tracks["hit_count"] > _ESTABLISHED_HIT_COUNT
        reaches_px = _MERGE_MARGIN_PX + np.where(is_established[:, None], 0, tracks["radius_px"][is_seen])
        overlaps = np.abs(positions[:, None] - positions[is_seen]) < reaches_px
        ranks = tracks["hit_count"] * tracks["strength"] ** 3
        return (overlaps & (ranks[:, None] < ranks[is_seen])).any(1)

    def prune(self) -> None:
        """Remove the tracks that have timed out, duplicates, and the faintest ones beyond `max_track_count`."""
        config = self._config
        tracks = self.tracks
        is_confirmed = self.is_confirmed
        is_kept = self.time_s - tracks["seen_s"] < np.where(is_confirmed, config.timeout_s, config.tentative_timeout_s)
        if len(tracks) > 1:
            is_kept &= ~self._find_duplicates()
        is_kept |= tracks["is_retained"]
        excess_count = np.count_nonzero(is_kept & is_confirmed) - config.max_track_count
        if excess_count > 0:
            candidates = np.flatnonzero(is_kept & is_confirmed & ~tracks["is_retained"])
            scores = tracks["score"] - (self.time_s - tracks["seen_s"]) / config.timeout_s
            evicted = candidates[np.argsort(scores[candidates])[:excess_count]]
            is_kept[evicted] = False
            self.evicted_count += len(evicted)
            self._min_score = float(scores[evicted].max(initial=0))
        else:
            self._min_score *= _MIN_SCORE_DECAY
        if not is_kept.all():
            self.tracks = tracks[is_kept]

    def retain(self, track_ids: set[int]) -> None:
        """Exempt exactly these tracks from pruning."""
        self.tracks["is_retained"] = [track_id in track_ids for track_id in self.tracks["id"].tolist()]

    def remove(self, track_ids: list[int]) -> None:
        self.tracks = self.tracks[~np.isin(self.tracks["id"], track_ids)]

    def resume(self, time_s: float, scale: float) -> None:
        """Continue at `time_s` after a break, in frames that are `scale` times as large. The view may have moved."""
        tracks = self.tracks
        for axis in "xy":
            tracks[axis] = tracks[f"aperture_{axis}"] = (tracks[f"aperture_{axis}"] + 0.5) * scale - 0.5
            tracks[f"velocity_{axis}"] *= scale
        tracks["radius_px"] *= scale
        growth = self._config.lost_diffusion_px2_s * min(time_s - self.time_s, _MAX_BREAK_S)
        tracks["position_variance"] += growth
        tracks["aperture_variance"] += growth
        tracks["is_lit"] = False
        self.time_s = time_s

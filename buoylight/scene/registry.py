"""Give each track a recogniser, and decide which tracks are reported, under which id."""

import itertools
import math
from dataclasses import replace

import numpy as np

from buoylight.recognition.model import RecognitionModel
from buoylight.recognition.recogniser import LightRecogniser
from buoylight.scene.lights import TrackedLight
from buoylight.scene.screening import MIN_CLUTTER_TRANSITION_COUNT, ArtefactScreen
from buoylight.scene.sighting import Sighting, create_sighting
from buoylight.tracking.images import get_xy, is_inside
from buoylight.tracking.pipeline import TrackingPipeline
from buoylight.tracking.sample import Measurement

_REVIEW_INTERVAL_S = 0.5
_ARTEFACT_REVIEW_INTERVAL_S = 3.0
_OUT_OF_VIEW_TIMEOUT_S = 300.0  # after it, a light that returns gets a new id
_MAX_OUTSIDE_WIDTHS = 1.0  # so does one that was farther outside the frame, where a homography is unreliable
_MAX_RETIRED_TRACE_COUNT = 500  # earlier lights lose their traces, so that a live scan's memory is bounded
_MAX_CONTINUATION_PX = 60.0  # between a light that was lost and the track that continues it
_PREDECESSOR_RADIUS_PX = 16.0


def _has_ended_before(older: LightRecogniser, newer: LightRecogniser, period_s: float) -> bool:
    """Whether the track of `older` has fallen silent, or has followed only clutter since that of `newer` began."""
    if all(transition.time_s < newer.transitions[-1].time_s - period_s for transition in older.transitions[-1:]):
        return True
    return not older.is_supported and older.supported_at_s < newer.transitions[0].time_s + period_s


class LightRegistry:
    """`lights` maps the id of each track of `pipeline` to its record."""

    def __init__(self, model: RecognitionModel, pipeline: TrackingPipeline) -> None:
        self.lights: dict[int, TrackedLight] = {}
        self.clutter_count = 0  # tracks that changed repeatedly and were not reported
        self._model = model
        self._pipeline = pipeline
        self._screen = ArtefactScreen(self.lights, model.config, pipeline)
        self._retired: list[Sighting] = []
        self._ids = itertools.count(1)
        self._review_s = 0.0
        self._artefact_review_s = 0.0

    def update(self, measurements: list[Measurement]) -> list[Sighting]:
        """Pass `measurements` to the recognisers, and return the lights whose character or state has changed."""
        changed = []
        for track_id, samples, patches in measurements:
            light = self.lights.get(track_id) or self._add_light(track_id, samples)
            light.latest_samples = samples
            if light.recogniser.update(samples, patches):
                changed.append(light)
        time_s = self._pipeline.frame.time_s
        if time_s >= self._review_s:
            self._review_s = time_s + _REVIEW_INTERVAL_S
            changed += self._review_tracks()
        if time_s >= self._artefact_review_s:
            self._artefact_review_s = time_s + _ARTEFACT_REVIEW_INTERVAL_S
            changed += self._review_artefacts()
        return self._report(changed) if changed else []

    def conclude(self) -> list[Sighting]:
        """At a break or at the end, apply the final threshold, and return what has changed."""
        changed = [light for light in self.lights.values() if light.recogniser.interrupt()]
        return self._report(changed + self._review_artefacts())

    def retire_all(self) -> list[Sighting]:
        """Retire all lights, and return the last record of every light that has been reported."""
        self._retire(list(self.lights.values()))
        return sorted(self._retired, key=lambda sighting: sighting.id)

    def list_lights_in_view(self) -> list[TrackedLight]:
        lights = (light for light in self.lights.values() if light.is_in_view and not light.is_artefact)
        return [light for light in lights if light.reported or light.recogniser.is_reportable]

    def _add_light(self, track_id: int, samples: np.ndarray) -> TrackedLight:
        """An expected light had no transition before its track began, unless an earlier track nearby followed it."""
        light = TrackedLight(track_id, LightRecogniser(self._model), samples)
        time_s = samples["time_s"].item(0)
        if self._model.config.evidence.is_light_expected and any(
            self._screen.measure_distance_px(light, other) < _PREDECESSOR_RADIUS_PX
            and other.recogniser.lamp_odds > 1
            and other.recogniser.transitions[0].time_s < time_s
            for other in self.lights.values()
            if other.recogniser.transitions
        ):
            light.recogniser.restart_timing(time_s)
        self.lights[track_id] = light
        return light

    def _review_tracks(self) -> list[TrackedLight]:
        """Retire the lights whose tracks have ended, and return those that have just left the view."""
        pipeline = self._pipeline
        tracks = pipeline.tracker.tracks
        shape = pipeline.frame.rgb.shape
        in_view_ids = set(tracks["id"][tracks["is_in_view"]].tolist())
        near_ids = set(tracks["id"].tolist())
        if len(in_view_ids) < len(tracks):
            is_near = is_inside(get_xy(tracks), shape, -_MAX_OUTSIDE_WIDTHS * shape[1])
            near_ids = in_view_ids.union(tracks["id"][is_near].tolist())
        changed = []
        ended = []
        for light in self.lights.values():
            light.is_in_view = light.track_id in in_view_ids
            has_timed_out = pipeline.tracker.time_s - light.measured_s > _OUT_OF_VIEW_TIMEOUT_S
            if light.track_id not in near_ids or (has_timed_out and not light.is_in_view):
                ended.append(light)
            elif (
                not light.is_in_view
                and light.measured_s < pipeline.tracker.time_s
                and light.recogniser.mark_out_of_view(light.measured_s)
            ):
                changed.append(light)
        self._retire(ended)
        pipeline.tracker.retain({key for key, light in self.lights.items() if light.recogniser.is_candidate})
        return changed

    def _review_artefacts(self) -> list[TrackedLight]:
        """Return the decided lights for which the evidence since their verdict has changed `is_artefact`."""
        decided = (light for light in self.lights.values() if light.recogniser.reading.character and light.is_in_view)
        return [light for light in decided if self._screen.is_artefact(light) != light.is_artefact]

    def _retire(self, lights: list[TrackedLight]) -> None:
        for light in lights:
            recogniser = light.recogniser
            if (light.id or recogniser.is_reportable) and not self._screen.is_artefact(light):
                light.id = light.id or next(self._ids)
                self._retired.append(create_sighting(recogniser, light.id, self._pipeline.tracker.time_s))
                if len(self._retired) > _MAX_RETIRED_TRACE_COUNT:
                    index = -_MAX_RETIRED_TRACE_COUNT - 1
                    self._retired[index] = replace(self._retired[index], trace=None)
            elif len(recogniser.transitions) >= MIN_CLUTTER_TRANSITION_COUNT:
                self.clutter_count += 1
        self._remove(lights)

    def _remove(self, lights: list[TrackedLight]) -> None:
        for light in lights:
            del self.lights[light.track_id]
        if lights:
            self._pipeline.tracker.remove([light.track_id for light in lights])

    def _report(self, changed: list[TrackedLight]) -> list[Sighting]:
        sightings = []
        for light in dict.fromkeys(changed):
            if light.track_id not in self.lights:
                continue
            light.is_artefact = self._screen.is_artefact(light)
            previous = light.reported
            if light.recogniser.reading.character and not light.is_artefact:
                light.id = light.id or self._continue_lost_light(light) or next(self._ids)
                light.reported = create_sighting(light.recogniser, light.id, self._pipeline.tracker.time_s)
                sightings.append(light.reported)
            elif previous:
                light.reported = None
                sightings.append(replace(previous, withdrawn=True))
        return sightings

    def _measure_gap_px(self, light: TrackedLight, lost: TrackedLight) -> float:
        """The distance between the two now or, if that is less, when `light` first changed. A lost track may drift."""
        first_s = light.recogniser.transitions[0].time_s
        first_gap_px = math.dist(light.recogniser.get_position(first_s), lost.recogniser.get_position(first_s))
        return min(first_gap_px / self._pipeline.frame.step, self._screen.measure_distance_px(light, lost))

    def _continue_lost_light(self, light: TrackedLight) -> int:
        """If a light nearby had the same character until it was lost, take over its history and return its id."""
        character = light.recogniser.reading.character
        assert character
        lost = [
            other
            for other in self.lights.values()
            if other.id
            and other.recogniser.reading.character == character
            and _has_ended_before(other.recogniser, light.recogniser, character.period_s or 0)
            and self._measure_gap_px(light, other) < _MAX_CONTINUATION_PX
        ]
        if not lost:
            return 0
        nearest = min(lost, key=lambda other: self._measure_gap_px(light, other))
        light.recogniser.inherit(nearest.recogniser)
        self._remove([nearest])
        return nearest.id

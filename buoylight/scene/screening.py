"""Decide whether a track with a rhythm is an artefact, from the camera's path and from the other tracks."""

import math
from collections.abc import Mapping

import numpy as np

from buoylight.recognition.config import RecognitionConfig
from buoylight.recognition.history import LightState
from buoylight.recognition.transitions import get_lit_mask, measure_recurrence, measure_synchrony
from buoylight.scene.artefacts import ArtefactConfig, is_fixed_in_frame, is_occluded_in_turn, is_within_reach
from buoylight.scene.lights import TrackedLight
from buoylight.tracking.pipeline import TrackingPipeline

MIN_CLUTTER_TRANSITION_COUNT = 4
_RECENT_TRANSITION_COUNT = 24


class ArtefactScreen:
    """`lights` is the live mapping from the id of each track of `pipeline` to its record."""

    def __init__(
        self, lights: Mapping[int, TrackedLight], recognition: RecognitionConfig, pipeline: TrackingPipeline
    ) -> None:
        self._lights = lights
        self._recognition = recognition
        self._pipeline = pipeline
        self._config = ArtefactConfig()

    def _get_offset(self, light: TrackedLight, other: TrackedLight) -> np.ndarray:
        """From `other` to `light`, in reduced pixels."""
        return np.array([light.x - other.x, light.y - other.y]) / self._pipeline.frame.step

    def measure_distance_px(self, light: TrackedLight, other: TrackedLight) -> float:
        return math.hypot(*self._get_offset(light, other))

    def is_artefact(self, light: TrackedLight) -> bool:
        """The evidence is that of the recent frames. Without any, the earlier result stands."""
        pipeline = self._pipeline
        transitions = light.recogniser.transitions[-_RECENT_TRANSITION_COUNT:]
        transitions = [transition for transition in transitions if transition.time_s > pipeline.path.start_s]
        if len(transitions) < MIN_CLUTTER_TRANSITION_COUNT:
            return light.is_artefact
        others = (other for other in self._lights.values() if other is not light)
        light.is_secondary = light.is_secondary or any(self._is_secondary(light, other) for other in others)
        if (
            light.is_secondary
            or self._looks_like_clutter(light)
            or self._dims_with_scene(light)
            or self._has_period_of_scene(light)
        ):
            return True
        if pipeline.path.measure_lost_fraction(transitions[0].time_s) > self._config.max_lost_fraction:
            return light.is_artefact
        trace = light.recogniser.create_trace()
        is_recent = (trace.times_s > transitions[0].time_s) & (trace.times_s < transitions[-1].time_s)
        times_s = trace.times_s[is_recent]
        xy = pipeline.frame.to_reduced_pixels(trace.xy[is_recent])
        if not len(xy):
            return light.is_artefact
        scene_xy = pipeline.path.compute_displacements(xy[-1], times_s)
        is_lit = get_lit_mask(transitions, times_s)
        is_overlay = is_fixed_in_frame(xy[is_lit], scene_xy[is_lit], self._config)
        return is_overlay or is_occluded_in_turn(is_lit, scene_xy, self._config)

    def _looks_like_clutter(self, light: TrackedLight) -> bool:
        """Whether a source that keeps changing has lost both its rhythm and the look of a lamp, as ripples do."""
        recogniser = light.recogniser
        is_unexplained = recogniser.state is LightState.ACTIVE and not recogniser.is_supported
        return is_unexplained and recogniser.lamp_odds < self._recognition.evidence.min_lamp_odds

    def _dims_with_scene(self, light: TrackedLight) -> bool:
        """Whether `light` is a steady one that dims together with others. Synchronised occulting lights go dark."""
        config = self._config
        character = light.recogniser.reading.character
        if not character or character.kind != "Oc" or light.recogniser.modulation > config.max_dimming_modulation:
            return False
        transitions = light.recogniser.transitions[-2 * _RECENT_TRANSITION_COUNT :]
        dimming_count = 0
        for other in self._lights.values():
            others = other.recogniser.transitions[-_RECENT_TRANSITION_COUNT:]
            if (
                len(others) >= MIN_CLUTTER_TRANSITION_COUNT
                and other.recogniser.modulation <= config.max_dimming_modulation
                and measure_synchrony(others, transitions, config.synchrony_tolerance_s) >= config.min_synchrony
                and self.measure_distance_px(other, light) > config.min_dimming_distance_px
            ):
                dimming_count += 1
        return dimming_count >= config.min_dimming_count

    def _has_period_of_scene(self, light: TrackedLight) -> bool:
        """Whether clutter all over the view repeats with the period of `light`, as in swell or in looped video.

        Other lamps, and whatever flashes together with this one, are no such clutter.
        """
        config = self._config
        period_s = light.recogniser.reading.measured_period_s
        if not period_s or len(self._lights) <= config.min_recurring_count:
            return False
        own_transitions = light.recogniser.transitions[-2 * _RECENT_TRANSITION_COUNT :]
        clear_lamp_odds = self._recognition.decision.clear_lamp_odds
        tested_count = recurring_count = 0
        for other in self._lights.values():
            transitions = other.recogniser.transitions[-_RECENT_TRANSITION_COUNT:]
            if (
                len(transitions) < MIN_CLUTTER_TRANSITION_COUNT
                or transitions[-1].time_s - transitions[1].time_s < period_s
            ):
                continue
            tested_count += 1
            if (
                measure_recurrence(transitions, period_s, config.recurrence_tolerance_s) >= config.min_recurrence
                and measure_synchrony(transitions, own_transitions, config.synchrony_tolerance_s) < config.min_synchrony
                and not is_within_reach(self._get_offset(other, light), 1, config)
                and other.recogniser.lamp_odds < clear_lamp_odds
            ):
                recurring_count += 1
        return recurring_count >= max(config.min_recurring_count, config.min_recurring_fraction * tested_count)

    def _is_secondary(self, light: TrackedLight, lamp: TrackedLight) -> bool:
        """Whether `light` is a reflection, a halo or a second track of `lamp`."""
        config = self._config
        contrast = light.recogniser.contrast
        is_fainter = contrast < config.max_secondary_ratio * lamp.recogniser.contrast
        if not (is_fainter or lamp.reported) or not lamp.recogniser.is_candidate:
            return False
        tracks = self._pipeline.tracker.tracks
        radius_px = tracks["radius_px"][tracks["id"] == lamp.track_id].max(initial=1)
        offset = self._get_offset(light, lamp)
        is_later = lamp.reported is not None and (not light.reported or light.id > lamp.id)
        is_duplicate = is_later and math.hypot(*offset) < 2 * radius_px
        if not (is_duplicate or (is_fainter and is_within_reach(offset, radius_px, config))):
            return False
        transitions = light.recogniser.transitions[-_RECENT_TRANSITION_COUNT:]
        lamp_transitions = lamp.recogniser.transitions[-2 * _RECENT_TRANSITION_COUNT :]
        return measure_synchrony(transitions, lamp_transitions, config.synchrony_tolerance_s) >= config.min_synchrony

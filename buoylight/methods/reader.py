"""The reader: the scanner's tracking and recognition on a crop, and the choice of one track."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from buoylight.characters.character import Character
from buoylight.methods.protocol import TOO_SHORT, Reading
from buoylight.methods.runtime import PACKAGED
from buoylight.recognition.belief import Belief
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.classifier import FlashClassifier
from buoylight.recognition.config import EvidenceConfig, RecognitionConfig
from buoylight.recognition.decision import is_same_character
from buoylight.recognition.model import RecognitionModel
from buoylight.recognition.settings import Settings, apply_settings, load_settings
from buoylight.recognition.thresholds import Thresholds
from buoylight.scene.lights import TrackedLight
from buoylight.scene.registry import LightRegistry
from buoylight.tracking.config import CROP_TRACKING
from buoylight.tracking.images import is_grey
from buoylight.tracking.pipeline import TrackingPipeline

CROP_EVIDENCE = EvidenceConfig(
    min_transition_count=2,
    min_repeated_fraction=0,
    min_lamp_odds=0.1,
    min_flash_count=0,
    min_matched_fraction=0.4,
    min_white_strength=0,
    min_faintness=0,
    is_light_expected=True,
)
_NO_LIGHT_AFTER_S = 10  # with no transition in so long a video, there is no rhythmic light
_STEADY_LEVEL = 40  # above the frame's median, for a steady light


def _rank_light(light: TrackedLight) -> tuple[bool, bool, float]:
    """A steady neighbour dims when the camera stops down for a flash, but it does not go dark."""
    recogniser = light.recogniser
    return recogniser.lamp_odds > 1, recogniser.is_supported, recogniser.contrast * recogniser.modulation


class Reader:
    """Reads any rhythm or, if there are `candidates`, weighs those far above the rest.

    A crop is known to hold one light, so the reader asks for less evidence than `Scanner` does among the clutter of a
    whole view. `thresholds`, `classifier` and `settings` replace those in `model_directory`.
    """

    def __init__(
        self,
        candidates: Sequence[Character] | Candidates = (),
        model_directory: Path = PACKAGED,
        thresholds: Thresholds | None = None,
        classifier: FlashClassifier | None = None,
        settings: Settings | None = None,
    ) -> None:
        if not isinstance(candidates, Candidates):
            candidates = Candidates(candidates)
        if settings is None:
            settings = load_settings(model_directory)
        recognition = apply_settings(RecognitionConfig(evidence=CROP_EVIDENCE), settings)
        self.model = RecognitionModel(candidates, model_directory, recognition, classifier, thresholds)
        self.model.is_grey = True
        self.pipeline = TrackingPipeline(apply_settings(CROP_TRACKING, settings))
        self.registry = LightRegistry(self.model, self.pipeline)
        self._light: TrackedLight | None = None
        self._reading = TOO_SHORT
        self._time_s: float | None = None

    def feed(self, time_s: float, frame: np.ndarray) -> Reading:
        if self._time_s is None:
            self.model.start_s = time_s
        self._time_s = time_s
        self.model.is_grey = self.model.is_grey and is_grey(frame)
        measurements = self.pipeline.update(time_s, frame.copy())
        if measurements and self.registry.update(measurements):
            self._update_reading()
        return self._reading

    def finish(self) -> Reading:
        if self._time_s is None:
            return TOO_SHORT
        self.registry.update(self.pipeline.flush())
        self.registry.conclude()
        self._update_reading()
        return self._reading if self._reading.character else self._explain_no_verdict()

    def get_belief(self) -> Belief | None:
        """The belief of the track that has the verdict, or else the most probable one of any track."""
        if self._light:
            return self._light.recogniser.belief
        lights = (light for light in self.registry.lights.values() if not light.is_artefact)
        beliefs = filter(None, (light.recogniser.belief for light in lights))
        return max(beliefs, key=lambda belief: belief.probability, default=None)

    def get_provisional_reading(self) -> Reading | None:
        """That belief with its calibrated confidence, unless the candidates exclude it."""
        belief = self.get_belief()
        if belief is None or not belief.is_listed:
            return None
        confidence = self.model.thresholds.calibrate_confidence(
            belief.probability, self.model.candidates.prior_knowledge
        )
        return Reading(belief.character, confidence=confidence, decided_at_s=self._time_s)

    def _update_reading(self) -> None:
        """A light that has left the view for good keeps its verdict."""
        lights = [light for light in (*self.registry.lights.values(), self._light) if light and light.reported]
        self._light = max(lights, key=_rank_light, default=None)
        if self._light is None:
            self._reading = TOO_SHORT
            return
        reading = self._light.recogniser.reading
        new, old = reading.character, self._reading.character
        is_same = new and old and is_same_character(new, old, self.model.config.decision.period_tolerance)
        self._reading = replace(reading, decided_at_s=self._reading.decided_at_s if is_same else self._time_s)

    def _explain_no_verdict(self) -> Reading:
        min_lamp_odds = self.model.config.evidence.min_lamp_odds
        lights = [
            light
            for light in self.registry.lights.values()
            if light.recogniser.transitions and light.recogniser.lamp_odds >= min_lamp_odds and not light.is_artefact
        ]
        if lights:
            return max(lights, key=_rank_light).recogniser.reading
        if self.pipeline.frame.time_s < _NO_LIGHT_AFTER_S:
            return TOO_SHORT
        levels = self.pipeline.frame.rgb.max(-1)
        return Reading(reason="steady" if levels.max() - np.median(levels) > _STEADY_LEVEL else "no light")

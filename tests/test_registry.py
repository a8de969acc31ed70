"""Which tracks with a rhythm are reported as lights."""

import numpy as np
import pytest
from synthetic_lights import emit_light, split_batches

from buoylight.methods.runtime import PACKAGED
from buoylight.recognition.classifier import LAMP, LIT, load_classifier
from buoylight.recognition.model import RecognitionModel
from buoylight.scene.artefacts import ArtefactConfig, is_fixed_in_frame, is_occluded_in_turn, is_within_reach
from buoylight.scene.registry import LightRegistry
from buoylight.tracking.config import TrackingConfig
from buoylight.tracking.pipeline import TrackingPipeline
from buoylight.tracking.sample import Measurement

DURATION_S = 18


def classify_green_as_clutter(pictures):
    """The packaged classifier, but with a known answer to whether a flash comes from a lamp."""
    logits = load_classifier(PACKAGED)(pictures)
    red, green, _ = pictures[LIT, 8, 8]
    logits[LAMP] = 5 if red > green else -5
    return logits


def list_reported_labels(lights, spacing=(200, 0), classifier=None):
    """Each of `lights` is the linear RGB in each frame of one track. The tracks lie in a row, `spacing` apart."""
    pipeline = TrackingPipeline(TrackingConfig())
    pipeline.update(0.0, np.zeros((8, 8, 3), np.uint8))
    registry = LightRegistry(RecognitionModel(classifier=classifier), pipeline)
    registry.update([])  # the pipeline's time stands still, so it reviews the tracks only this once
    for batches in zip(*(split_batches(light, batch_size=10) for light in lights), strict=True):
        for index, (samples, _) in enumerate(batches):
            samples["x"], samples["y"] = np.multiply(spacing, index)
        registry.update([Measurement(index, *batch) for index, batch in enumerate(batches)])
    registry.conclude()
    return [sighting.reading.character.label for sighting in registry.retire_all() if sighting.reading.character]


def emit_staggered_lights(label, count):
    """The phases are spread evenly over a period of 4 s."""
    light = emit_light(label, DURATION_S + 4)
    return [light[start : start + len(light) - 80] for start in range(0, 80, 80 // count)][:count]


@pytest.mark.parametrize(("clutter_label", "expected"), [("Fl.G.4s", []), ("Fl.G.3s", ["Fl.R.4s"])])
def test_a_period_that_clutter_shares_all_over_the_view_gives_no_light(clutter_label, expected):
    lights = [emit_light("Fl.R.4s", DURATION_S), *emit_staggered_lights(clutter_label, 9)]
    assert list_reported_labels(lights, classifier=classify_green_as_clutter) == expected


@pytest.mark.parametrize("power", [1, 0.1])
def test_many_lamps_of_one_period_are_all_reported(power):
    lights = [power * light for light in emit_staggered_lights("Fl.R.4s", 8)]
    assert list_reported_labels(lights) == ["Fl.R.4s"] * 8


@pytest.mark.parametrize(("spacing", "light_count"), [((2, 40), 1), ((40, 2), 2)])
def test_a_fainter_synchronous_source_below_a_lamp_is_its_reflection(spacing, light_count):
    light = 0.5 * emit_light("Fl.R.3s", DURATION_S)
    assert list_reported_labels([light, 0.3 * light], spacing) == ["Fl.R.3s"] * light_count


@pytest.mark.parametrize(("floor", "source_count", "light_count"), [(0.3, 4, 0), (0, 4, 4), (0.3, 1, 1)])
def test_steady_lights_that_dim_together_are_no_lights(floor, source_count, light_count):
    light = 0.5 * emit_light("Oc.R.4s", DURATION_S)
    dimming = np.maximum(light, floor * light.max(axis=0))
    assert list_reported_labels([dimming] * source_count) == ["Oc.R.4s"] * light_count


def test_artefact_geometry():
    config = ArtefactConfig()
    times_s = np.arange(500) / 25
    swell_xy = np.c_[6 * np.sin(times_s), 3 * np.sin(0.7 * times_s)]
    assert is_fixed_in_frame(np.zeros((500, 2)), swell_xy, config)
    assert not is_fixed_in_frame(swell_xy + 100, swell_xy, config)
    assert not is_fixed_in_frame(np.zeros((500, 2)), swell_xy / 100, config)
    assert is_occluded_in_turn(swell_xy[:, 0] < 3, swell_xy, config)
    assert is_occluded_in_turn(np.abs(swell_xy[:, 0]) > 2, swell_xy, config)
    assert not is_occluded_in_turn(times_s % 4 < 2, swell_xy, config)
    assert is_within_reach(np.array([3, 40]), 2, config) and not is_within_reach(np.array([40, 3]), 2, config)

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from buoylight.characters.notation import parse
from buoylight.cli.parser import _SCENE_KINDS
from buoylight.methods.protocol import Reading
from buoylight.recognition.history import LightState
from buoylight.scene.sighting import Sighting
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.layers import Layer
from buoylight.simulate.truth import LightTruth
from buoylight.simulate.voyages import VOYAGES
from lightning_modules.lights.matching import match_verdicts
from lightning_modules.lights.scenes import is_readable, list_scene_keys

SIZE = (256, 96)


def create_black_scene(kind, labels, seconds, **changes):
    """The lights of `kind` without a background, so that pixels can be compared with the ground truth."""
    sea = replace(VOYAGES["black"].sea, power=(1, 1), **changes)
    voyage = replace(VOYAGES[kind], sea=sea, shore_lights=0, shore_level=0, reflected_count=0, has_overlay=False)
    return Harbour([parse(label) for label in labels], voyage, 1, seconds, SIZE, 10)


def sample_pixels(harbour):
    """The pixel at each light's true position in each frame: (lights, frames, 3)."""
    frames = np.array([frame for _, frame in harbour])
    paths_xy = [np.rint(truth.xy).astype(int).clip(0, np.subtract(SIZE, 1)) for truth in harbour.compute_truth()]
    return np.array([frames[np.arange(len(frames)), xy[:, 1], xy[:, 0]] for xy in paths_xy])


def create_truth(label, states):
    times_s = np.arange(len(states), dtype=float)
    return LightTruth(parse(label), times_s, np.c_[10 * times_s, 0 * times_s], np.array(states))


def create_verdict(label, x, state="active"):
    return Sighting(1, x, 0, Reading(parse(label), decided_at_s=5), state=LightState(state))


def test_the_command_offers_every_kind():
    assert list(_SCENE_KINDS) == list(VOYAGES)


@pytest.mark.parametrize("kind", ["town", "lighthouse", "rough"])
def test_frames_depend_only_on_the_seed(kind):
    scenes = [Harbour(4, VOYAGES[kind], seed, 1, SIZE) for seed in (1, 1, 2)]
    first, again, second, other = ([frame for _, frame in islice(each, 3)] for each in (scenes[0], *scenes))
    assert np.array_equal(first, again) and np.array_equal(first, second)
    assert not np.array_equal(first, other)


def test_a_layer_agrees_with_opencv():
    rng = np.random.default_rng(0)
    picture = cv2.GaussianBlur(rng.random((120, 200, 3), np.float32), (0, 0), 2)
    camera_matrix = np.array([[110, 0, 40], [0, 110, 30], [0, 0, 1]]) @ cv2.Rodrigues(np.array([0.05, -0.1, 0.2]))[0]
    view = np.zeros((60, 80, 3), np.float32)
    Layer(picture, 70, 100, rng).draw_on_view(view, camera_matrix, 0, ripple_strength=0)
    expected = cv2.warpPerspective(picture, camera_matrix @ [[1, 0, -100], [0, 1, -70], [0, 0, 100]], (80, 60))
    np.testing.assert_allclose(view, expected, atol=0.002)


@pytest.mark.parametrize(
    ("kind", "waves_share", "expected_state"),
    [("handheld", 0, "out_of_view"), ("passing", 0, "active"), ("bridge", 0, "hidden"), ("black", 1, "hidden")],
)
def test_a_fixed_light_is_at_its_true_position_unless_hidden(kind, waves_share, expected_state):
    harbour = create_black_scene(kind, ["F.W"] * 10, 20, waves_share=waves_share)
    levels = sample_pixels(harbour).max(2)
    states = np.array([truth.states for truth in harbour.compute_truth()])
    assert expected_state in states
    assert np.percentile(levels[states == "active"], 5) > 150
    assert (levels[states == "hidden"] < 30).all()


def test_the_final_character_and_state_are_those_in_the_pixels():
    harbour = create_black_scene("changes", ["Iso.W.2s", "Iso.R.2s", "Iso.G.2s", "Al.Iso.RG.4s"], 12)
    sector, dark, steady, alternating = harbour.compute_truth()
    assert [truth.final_state for truth in (sector, dark, steady)] == ["active", "dark", "steady"]
    assert alternating.character == harbour.lights[3]
    pixels = sample_pixels(harbour)
    is_lit = pixels.max(2) > 100
    assert is_lit[:3, :40].mean(1) == pytest.approx([0.5] * 3, abs=0.1)
    assert is_lit[:3, -40:].mean(1) == pytest.approx([0.5, 0, 1], abs=0.1)
    assert "RGB"[pixels[0, -40:].sum(0).argmax()] == sector.character.colour


def test_a_lighthouse_glows_and_its_loom_sweeps_both_sides():
    harbour = create_black_scene("lighthouse", ["Fl.W.4s"], 4)
    levels = sample_pixels(harbour)[0].max(1)
    assert levels.min() > 25 and levels.max() == 255
    x = round(harbour.positions(0)[0, 0])
    imbalances = [frame[:, x + 10 : x + 40].mean() - frame[:, x - 40 : x - 10].mean() for _, frame in harbour]
    assert min(imbalances) < -3 and max(imbalances) > 3


def test_a_crop_is_a_fixed_window_around_its_light():
    harbour = create_black_scene("near", ["F.R", "F.G"], 3)
    crops = np.array([frame for _, frame in harbour.crop_frames(1)])
    assert 40 <= min(crops.shape[1:3]) <= max(crops.shape[1:3]) <= 60
    assert (crops[..., 1].max((1, 2)) > 150).all()


@pytest.mark.parametrize(
    ("verdicts", "is_found", "false_count"),
    [
        ([("Fl.R.3s", 55, "dark")], True, 0),
        ([("Fl.R.3s", 55, "dark")] * 2, True, 1),
        ([("Fl.R.3s", 55, "active")], False, 1),
        ([("Fl.G.3s", 55, "dark")], False, 1),
        ([("Fl.R.3s", 65, "dark")], False, 1),
    ],
)
def test_a_verdict_needs_the_position_character_and_state(verdicts, is_found, false_count):
    truth = create_truth("Fl.R.3s", ["active"] * 20 + ["dark"] * 20)
    matches = match_verdicts([create_verdict(*verdict) for verdict in verdicts], [truth])
    assert (matches.verdicts != [None], len(matches.false_verdicts)) == (is_found, false_count)


@pytest.mark.parametrize("states", [["active"] * 20 + ["out_of_view"] * 3, []])
def test_a_recent_or_unknown_state_is_not_required(states):
    truth = replace(create_truth("Fl.R.3s", ["active"] * 23), states=np.array(states))
    assert match_verdicts([create_verdict("Fl.R.3s", 50)], [truth]).verdicts != [None]


@pytest.mark.parametrize(("interruption", "expected"), [("hidden", True), ("out_of_view", False)])
def test_a_light_is_readable_after_two_periods_and_ten_seconds_in_view(interruption, expected):
    assert is_readable(create_truth("Fl.R.3s", ["active"] * 12 + [interruption] + ["active"] * 12)) == expected


def test_splits_share_no_scene_and_more_scenes_change_none():
    validation = set(list_scene_keys("validation", 3))
    assert set(list_scene_keys("validation", 1)) < validation
    assert len({key.seed for key in validation | set(list_scene_keys("test", 3))}) == 6 * len(VOYAGES)

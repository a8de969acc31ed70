"""A recogniser as a whole, on simulated samples of one lamp."""

import numpy as np
import pytest
from synthetic_frames import render_frame
from synthetic_lights import FPS, emit_light, feed_light, get_times_s, recognise_light, split_batches

from buoylight.api import read
from buoylight.characters.notation import parse
from buoylight.recognition import estimator
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.config import RecognitionConfig
from buoylight.recognition.model import RecognitionModel
from buoylight.recognition.recogniser import LightRecogniser
from buoylight.scene.sighting import create_sighting
from buoylight.simulate.lamp import Lamp


def summarise_history(sighting):
    return [(entry.character.label, entry.state) for entry in sighting.history]


@pytest.mark.parametrize(
    "label",
    ["Fl.R.3s", "Q.G", "Fl(2)Y.5s", "Oc.G.4s", "Mo(A)W.8s", "Fl.Bu.3s", "FFl.R.4s", "Al.Fl.BuY.4s", "Al.F.WR.4s"],
)
def test_character_is_read(label):
    sighting = recognise_light(emit_light(label, 26))
    assert summarise_history(sighting) == [(label, "active")]
    assert sighting.reading.character.label == label
    assert sighting.x == pytest.approx(100 + sighting.reading.decided_at_s, abs=0.01)
    assert sighting.trace.missed_flash_count == 0


def test_white_light_with_a_slight_cast_is_white():
    light = emit_light("Fl.W.2s", 12).max(axis=1, keepdims=True) * [0.5, 0.6, 0.57]
    assert recognise_light(light).reading.character.label == "Fl.W.2s"


def test_faint_white_is_withheld_unless_the_candidates_have_it():
    light = 0.05 * emit_light("Fl.W.2s", 16).max(axis=1, keepdims=True).repeat(3, axis=1)
    assert recognise_light(light).reading.reason == "colour unclear"
    model = RecognitionModel(Candidates([parse("Fl.W.2s")]))
    assert recognise_light(light, model=model).reading.character.label == "Fl.W.2s"


def test_rotating_beam_with_a_glowing_lantern_is_flashing():
    offsets_s = (get_times_s(22) + 1) % 4 - 2
    light = (0.08 + np.exp(-0.5 * (offsets_s / 0.15) ** 2))[:, None] * [1, 0.95, 0.85]
    assert recognise_light(light).reading.character.label == "Fl.W.4s"


def test_change_of_colour_starts_a_history_entry():
    before = get_times_s(36)[:, None] < 20
    recogniser = LightRecogniser(RecognitionModel())
    changes = feed_light(recogniser, np.where(before, emit_light("Fl.W.3s", 36), 0.4 * emit_light("Fl.R.3s", 36)))
    assert [change.reading.character.label for change in changes] == ["Fl.W.3s", "Fl.R.3s"]
    assert summarise_history(changes[-1]) == [("Fl.W.3s", "active"), ("Fl.R.3s", "active")]
    assert 20 <= changes[-1].history[1].from_s <= 23


@pytest.mark.parametrize("state", ["dark", "steady"])
def test_failed_lamp_keeps_its_character_and_recovers(state):
    light = emit_light("Fl.G.2s", 90)
    light[16 * FPS : 70 * FPS] = light.max(axis=0) if state == "steady" else 0  # longer than the levels' window
    changes = feed_light(LightRecogniser(RecognitionModel()), light)
    assert [change.state for change in changes] == ["active", state, "active"]
    assert summarise_history(changes[-1]) == [("Fl.G.2s", "active"), ("Fl.G.2s", state), ("Fl.G.2s", "active")]
    assert changes[-1].history[1][:2] == pytest.approx((16, 70), abs=2)
    assert changes[-1].trace.missed_flash_count == 0


def test_change_of_rhythm_starts_a_history_entry():
    light = np.concatenate([emit_light("Fl.G.2s", 20), emit_light("Iso.G.3s", 22)])
    sighting = recognise_light(light)
    assert summarise_history(sighting) == [("Fl.G.2s", "active"), ("Iso.G.3s", "active")]
    assert sighting.history[1].from_s == pytest.approx(20, abs=5)


def test_hidden_light_is_not_dark():
    times_s = get_times_s(50)
    visible = (times_s < 16) | (times_s > 36)
    sighting = recognise_light(emit_light("Fl.R.2s", 50) * visible[:, None], visible)
    assert [entry.state for entry in sighting.history] == ["active", "hidden", "active"]
    assert sighting.history[1][:2] == pytest.approx((16, 36), abs=0.2)


@pytest.mark.parametrize(("obstacle_level", "expected"), [(0.002, "hidden"), (0.5, "hidden"), (0.05, "dark")])
def test_a_light_behind_an_obstacle_is_hidden_and_a_failed_one_is_dark(obstacle_level, expected):
    times_s = get_times_s(50)
    is_absent = (times_s > 16) & (times_s < 36)
    light = emit_light("Fl.R.2s", 50) * ~is_absent[:, None]
    recogniser = LightRecogniser(RecognitionModel())
    for batch in split_batches(light, background=np.where(is_absent, obstacle_level, 0.04)):
        recogniser.update(*batch)
    history = recogniser.list_history()
    assert [entry.state for entry in history] == ["active", expected, "active"]
    assert history[1][:2] == pytest.approx((16, 36), abs=2.5)


def test_light_leaves_and_returns_with_another_phase():
    recogniser = LightRecogniser(RecognitionModel())
    feed_light(recogniser, emit_light("Fl.R.2s", 14))
    assert recogniser.mark_out_of_view(14)
    assert create_sighting(recogniser, 1, 20).history[-1][:2] == (14, 20)
    feed_light(recogniser, emit_light("Fl.R.2s", 14), start_s=30.7)
    sighting = create_sighting(recogniser, 1)
    assert [entry.state for entry in sighting.history] == ["active", "out_of_view", "active"]
    assert sighting.history[1].to_s == pytest.approx(30.7)
    assert sighting.trace.expected_flash_count >= 12
    assert sighting.trace.missed_flash_count == 0


def test_new_track_inherits_an_older_light():
    model = RecognitionModel()
    older = LightRecogniser(model)
    feed_light(older, emit_light("Fl.R.2s", 14))
    older.mark_out_of_view(14)
    newer = LightRecogniser(model)
    feed_light(newer, emit_light("Fl.R.2s", 14), start_s=30.7)
    newer.inherit(older)
    sighting = create_sighting(newer, 1)
    assert [entry.state for entry in sighting.history] == ["active", "out_of_view", "active"]
    assert sighting.first_seen_s < 2
    assert len(sighting.trace.times_s) == 28 * FPS
    assert np.all(np.diff([transition.lit for transition in sighting.trace.transitions]))


def test_missed_flashes_are_counted():
    light = emit_light("Fl.G.2s", 40)
    light[20 * FPS : 22 * FPS] = 0
    light[30 * FPS : 32 * FPS] = 0
    sighting = recognise_light(light)
    assert summarise_history(sighting) == [("Fl.G.2s", "active")]
    assert sighting.trace.missed_flash_count == 2


@pytest.mark.parametrize("start_s", [1, 8, 15])
def test_one_cycle_is_no_evidence_of_a_period(start_s):
    light = np.zeros((20 * FPS, 3))
    for on_s, off_s in start_s + np.array([(0, 0.5), (1, 1.5), (2, 3.5)]):  # Mo(U), once
        light[round(on_s * FPS) : round(off_s * FPS)] = (1, 0.05, 0.05)
    assert recognise_light(light).reading.character is None
    frames = np.array([render_frame([(16, 16, rgb)], (32, 32)) for rgb in light])
    assert read(frames, fps=FPS).character is None
    assert read(frames, fps=FPS, stop_early=True).character is None


def test_steady_light_behind_a_swaying_mast_is_not_occulting():
    visible = get_times_s(40) % 6 > 1.5
    assert recognise_light(np.outer(visible, [0.2, 1, 0.5]), visible).reading.character is None


def test_flashes_that_were_not_visible_do_not_double_the_period():
    light = emit_light("Fl.R.3s", 45)
    first_on_s = get_times_s(45)[light[:, 0] > 0.5][0]
    visible = (get_times_s(45) - first_on_s + 0.7) % 6 > 2
    character = recognise_light(light * visible[:, None], visible).reading.character
    assert character is None or character.label == "Fl.R.3s"


def test_inconsistent_colour_is_withheld():
    light = emit_light("Fl.W.2s", 30).max(axis=1, keepdims=True)
    is_green = np.tile([True, False, False], 5).repeat(2 * FPS)
    sighting = recognise_light(light * np.where(is_green[:, None], [0.05, 0.6, 0.15], [0.6, 0.03, 0.03]))
    assert sighting.reading.reason == "colour unclear"
    assert sighting.fields()["pattern"] == "Fl.2s"


def test_verdict_is_withdrawn_when_the_lamp_turns_out_irregular():
    erratic = emit_light(Lamp(Lamp.erratic(np.random.default_rng(1)).sequence_s, ("R",)), 50)
    recogniser = LightRecogniser(RecognitionModel())
    changes = feed_light(recogniser, np.concatenate([emit_light("Fl.R.2s", 14), erratic]))
    assert [change.fields()["status"] for change in changes] == ["decided", "undecided"]
    recogniser.finish()
    sighting = create_sighting(recogniser, 1)
    assert sighting.reading.reason == "irregular"
    assert [entry.to_s for entry in sighting.history] == [pytest.approx(14, abs=3)]


def test_candidates_give_their_label_and_exclude_other_lights():
    model = RecognitionModel(Candidates([parse("Fl(2)G.5s")]))
    assert recognise_light(emit_light("Fl(2)G.5.3s", 18), model=model).reading.character.label == "Fl(2)G.5s"
    assert recognise_light(emit_light("Iso.R.4s", 30), model=model).reading.reason == "not among the candidates"


def test_period_between_two_charted_ones_is_decided():
    model = RecognitionModel(Candidates([parse("Fl.W.2.5s"), parse("Fl.R.3s")], charted=True))
    reading = recognise_light(emit_light("Fl.W.2.72s", 20), model=model).reading
    assert reading.character.label == "Fl.W.2.5s"
    assert reading.measured_period_s == pytest.approx(2.72, abs=0.02)


def test_grey_video_gives_no_colour():
    model = RecognitionModel()
    model.is_grey = True
    light = emit_light("Fl.W.3s", 20).max(axis=1, keepdims=True).repeat(3, axis=1)
    assert recognise_light(light, model=model).reading.character.label == "Fl.3s"


def test_bank_does_not_run_on_scintillation(monkeypatch):
    monkeypatch.setattr(estimator, "RhythmEstimator", lambda *_: pytest.fail("the bank was started"))
    light = np.exp(np.random.default_rng(0).normal(-1, 0.3, (30 * FPS, 1))) * [1, 0.9, 0.7]
    assert recognise_light(light).reading.character is None


def test_glint_that_flickers_is_clutter():
    glints = emit_light(Lamp(Lamp.erratic(np.random.default_rng(1)).sequence_s, ("R",)), 30)
    flicker = np.random.default_rng(0).uniform(0.1, 1, (len(glints), 1))
    recognisers = [LightRecogniser(RecognitionModel()) for _ in range(2)]
    feed_light(recognisers[0], glints)
    feed_light(recognisers[1], glints * flicker)
    assert [recogniser.is_reportable for recogniser in recognisers] == [True, False]


def test_stored_samples_are_bounded():
    model = RecognitionModel(config=RecognitionConfig(max_sample_count=300, max_idle_sample_count=300))
    sighting = recognise_light(emit_light("Fl.R.2s", 80), model=model)
    assert 300 <= len(sighting.trace.times_s) <= 700
    assert summarise_history(sighting) == [("Fl.R.2s", "active")]
    assert sighting.first_seen_s < 2

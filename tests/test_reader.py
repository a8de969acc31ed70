"""The reader on simulated video, through the public API."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.signal import lfilter
from synthetic_frames import WHITE, render_frame

from buoylight.api import new_method, read
from buoylight.characters.notation import parse
from buoylight.errors import InputError
from buoylight.recognition.belief import Belief
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.config import DecisionConfig
from buoylight.recognition.decision import DecisionRule
from buoylight.recognition.thresholds import Thresholds
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.sea import CALM, Footage, compressed
from lightning_modules.lights.sea_trials import trials
from lightning_modules.lights.verdicts import is_right


def film(label, seconds=None, seed=1, **sea):
    light = parse(label)
    return Footage(Lamp.showing(light), replace(CALM, **sea), seed, seconds or 15 + 3 * (light.period_s or 0))


def check_label(reading, label, may_be_undecided=False):
    """The clips that `may_be_undecided` are known misses. They must still never get a wrong verdict."""
    if reading.character or not may_be_undecided:
        assert reading.character.label == parse(label).label


@pytest.mark.parametrize(
    "label",
    [
        *("Fl.R.3s", "Fl.W.7.3s", "LFl.W.10s", "Oc.G.4s", "Oc(2)Y.10s", "Iso.Bu.4s", "Q.W", "VQ.G", "IQ.R.13s"),
        *("Fl(2+1)G.12s", "Q(6)+LFl.W.15s", "VQ(9)W.10s", "Mo(A)W.8s", "FFl.R.5s", "Al.Fl.BuY.3s", "Al.WR.4s"),
    ],
)
def test_every_family_is_read(label):
    is_before_windows = label == "LFl.W.10s"  # one of which may be its fixed light
    check_label(read(compressed(film(label, seed=len(label)))), label, is_before_windows)


@pytest.mark.parametrize("label", ["FFl.G.5s", "Al.WR.4s"])
@pytest.mark.parametrize("seed", range(3))
def test_a_lamp_that_never_goes_dark_is_followed_through_waves(label, seed):
    footage = film(label, 35, seed, waves_share=1, power=(1, 3))
    check_label(read(compressed(footage)), label, may_be_undecided=(label, seed) == ("Al.WR.4s", 1))


@pytest.mark.parametrize("seed", range(3))
def test_two_colours_that_show_in_two_places_over_a_blank_sea_are_one_light(seed):
    footage = film("Al.Fl.WR.8s", seed=seed, power=(2, 2), neighbours=(0, 0), swell=(0, 0), defocus_share=0)
    footage.scenery *= 0
    red = footage.spots[:, 0, 3] < 0.3 * footage.spots[:, 0, 2]
    footage.spots[red, :, 0] += 12
    assert read(compressed(footage)).character.label == "Al.Fl.WR.8s"


@pytest.mark.parametrize("seed", range(3))
def test_two_lights_that_flash_off_the_beat_are_not_read_as_one(seed):
    footage = film("Fl.W.8s", seed=seed, power=(2, 2), neighbours=(0, 0), swell=(0, 0), defocus_share=0, dropped=(0, 0))
    footage.scenery *= 0
    red = np.roll(footage.spots[:, :1], round(2.5 * footage.fps), 0) * [1, 1, 1, 0.05, 0.05] + [12, 0, 0, 0, 0]
    footage.spots = np.hstack([footage.spots, red])
    character = read(compressed(footage)).character
    assert character is None or character.label in ("Fl.W.8s", "Fl.R.8s")


@pytest.mark.parametrize("power", [0.4, 10], ids=["faint", "burnt out"])
@pytest.mark.parametrize("seed", range(3))
def test_a_fixed_light_is_read_at_any_brightness(power, seed):
    assert read(compressed(film("FFl.G.5s", 35, seed, power=(power, power)))).character.label == "FFl.G.5s"


@pytest.mark.parametrize("aside_px", [3, 5])
@pytest.mark.parametrize("seed", range(3))
def test_a_like_light_beside_the_lamp_is_not_its_fixed_light(aside_px, seed):
    footage = film("Fl.W.4s", seed=seed, power=(3, 3), defocus_share=0)
    beside = footage.spots[:, :1].copy()
    beside[..., 0], beside[..., 2:] = beside[..., 0] + aside_px, 0.2 * beside[..., 2:].max(0)
    footage.spots = np.hstack([footage.spots, beside])
    assert read(compressed(footage)).character.label == "Fl.W.4s"


@pytest.mark.parametrize("seed", range(3))
def test_a_filament_that_glows_on_is_no_fixed_light(seed):
    footage = film("Fl.W.3s", seed=seed)
    footage.spots[:, 0, 2:] = lfilter([0.55], [1, -0.45], footage.spots[:, 0, 2:], axis=0)
    assert read(compressed(footage)).character.label == "Fl.W.3s"


@pytest.mark.parametrize("seed", range(3))
def test_a_flash_ends_where_it_falls_however_long_its_colour_lingers(seed):
    footage = film("Fl.Bu.5s (0.5+4.5)", 35, seed, power=(0.5, 0.5), defocus_share=0, dropped=(0, 0))
    rgb = footage.spots[:, 0, 2:]
    ends = np.flatnonzero(np.diff((rgb[:, 2] > 0.3 * rgb[:, 2].max()).astype(int)) < 0)
    for end, frames in zip(ends[1::2], (40, 12, 25), strict=False):
        rgb[end : end + frames] = np.maximum(rgb[end : end + frames], 0.25 * rgb.max(0))
    reading = read(footage)
    assert (reading.character.colours, reading.measured_period_s) == (("Bu",), pytest.approx(5, abs=0.05))
    assert reading.sequence_s[0] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("period_s", [4, 6])
def test_a_steady_light_that_swings_out_of_the_crop_is_no_light(period_s):
    times_s = np.arange(0, 30, 0.04)
    frames = (render_frame([(x, 24, WHITE)], (48, 48)) for x in 3 + 9 * np.sin(2 * np.pi * times_s / period_s))
    assert read(zip(times_s, frames, strict=True), stop_early=True).character is None


def test_a_camera_that_stops_down_in_a_long_flash_does_not_cut_it_short():
    footage = film("LFl.W.8s", power=(0.6, 0.6), dropped=(0, 0))
    lit = footage.spots[:, 0, 2] > 0
    footage.gains = np.where(lit & np.roll(lit, 12), 0.3, 1)
    assert read(footage).character.label == "LFl.W.8s"


@pytest.mark.parametrize(
    "number",
    [
        pytest.param(2649, id="flicker in the first flash is no fixed light"),
        pytest.param(1939, id="nor is flicker in an occulting light"),
        pytest.param(1432, id="an eclipse that comes back on the beat is no wave"),
        pytest.param(1081, id="a group grows within its known period"),
    ],
)
def test_hard_tuning_clips(number):
    trial = trials("tune", {"families": number + 1})[number]
    assert is_right(read(trial.frames()).character, trial.truth)


def test_blue_that_a_codec_washed_out_is_not_white():
    trial = trials("tune", {"families": 1980})[-1]
    character = read(trial.frames()).character
    assert trial.truth.colour == "Bu"
    assert character is None or is_right(character, trial.truth)


def test_an_opaque_disc_that_covers_a_brighter_light_is_read():
    dark = np.full((32, 32, 3), 20, np.uint8)
    cv2.circle(dark, (17, 15), 1, (255, 255, 255), -1)
    lit = cv2.circle(dark.copy(), (15, 16), 6, (210, 30, 30), -1)
    frames = np.array([lit if index % 75 > 60 else dark for index in range(400)])
    assert read(frames, among="paper", fps=25).character.label == "Fl.R.3s"


@pytest.mark.parametrize("seed", range(3))
def test_a_lamp_that_comes_out_from_behind_a_wave_keeps_its_past(seed):
    footage = film("Fl.R.6s (1.5+4.5)", 26, seed, power=(0.9, 0.9), dropped=(0, 0), defocus_share=0)
    rgb = footage.spots[:, 0, 2:]
    last = np.flatnonzero(np.diff((rgb[:-50, 0] > 0).astype(int)) > 0)[-1]
    rgb[last : last + 22] *= 0.3
    assert read(footage).character.label == "Fl.R.6s"


@pytest.mark.parametrize(("label", "shore"), [("Iso.W.4s", 1), ("Mo(A)W.8s", 1), ("Fl(2)R.6s", (0.1, 1, 0.4))])
@pytest.mark.parametrize("seed", range(3))
def test_a_shore_light_right_behind_the_lamp_is_no_part_of_its_character(label, shore, seed):
    footage = film(label, seed=seed, power=(2, 2))
    footage.spots[:, 0, 2:] += 0.1 * footage.spots[:, 0, 2:].max() * np.array(shore)
    assert read(compressed(footage)).character.label == label


@pytest.mark.parametrize(("waited_s", "decided"), [(100, True), (400, False)])
@pytest.mark.parametrize(("last", "posterior"), [(False, 0.98), (True, 0.92)])
def test_a_long_wait_asks_for_more_evidence(waited_s, decided, last, posterior):
    rule = DecisionRule(Thresholds({"nothing": 0.975}, 0.9), Candidates(), DecisionConfig())
    rule.update(None, 0, 0.04, 0, is_final=False)
    rule.update(Belief(parse("Fl.R.3s"), True, posterior, (1, 2)), waited_s, 0.04, waited_s, last)
    assert bool(rule.verdict) == decided


def test_an_led_that_beats_with_the_shutter_is_no_light():
    footage = Footage(Lamp((0.06, 0.06), ("W",)), replace(CALM, fps=(50,), dropped=(0, 0)), 1, 12)
    assert read(footage).character is None


def test_the_sequence_is_measured():
    reading = read(film("Fl(2)R.7s (0.4+1.3+0.4+4.9)"))
    assert reading.sequence_s == pytest.approx((0.4, 1.3, 0.4, 4.9), abs=0.06)
    assert reading.measured_period_s == pytest.approx(7, abs=0.02)


@pytest.mark.parametrize("sea", [{"flicker_share": 1}, {"dropped": (0.2, 0.2)}, {"swell": (0.2, 0.2)}, {"fps": (60,)}])
def test_cameras_at_sea(sea):
    assert read(film("Fl(2)G.5s", **sea)).character.label == "Fl(2)G.5s"


def test_a_large_crop_reads_the_same():
    frames = ((time_s, cv2.resize(frame, (500, 400))) for time_s, frame in film("Fl.R.3s"))
    assert read(frames).character.label == "Fl.R.3s"


def test_reasons_for_saying_nothing():
    black = ((number / 25, np.zeros((32, 32, 3), np.uint8)) for number in range(400))
    assert read(black).reason == "no light"
    assert read(film("F.R")).reason == "steady"
    assert read(Footage(Lamp.erratic(np.random.default_rng(1)), CALM, 1, 40)).reason == "irregular"
    assert read(film("Fl.R.10s", seconds=8)).reason == "too short"


@pytest.mark.parametrize("fps", [2.5, 3, 5])
def test_a_slow_camera_gives_no_alias(fps):
    assert read(film("VQ.W", 60, fps=(fps,))).character is None


@pytest.mark.parametrize("rhythm", ["Fl", "FFl"])
def test_grey_video_has_no_colour(rhythm):
    grey = ((time_s, frame.max(-1, keepdims=True).repeat(3, -1)) for time_s, frame in film(f"{rhythm}.R.3s"))
    fields = read(grey).fields()
    assert (fields["rhythm"], fields["period_s"], fields["colour"]) == (rhythm, 3, None)


def test_candidates_lend_their_name_and_shorten_the_wait():
    slow = film("Fl.G.5.3s")
    among, alone = read(slow, among="paper", stop_early=True), read(slow, stop_early=True)
    assert (among.character.label, alone.character.label) == ("Fl.G.5s", "Fl.G.5.3s")
    assert among.decided_at_s < alone.decided_at_s


@pytest.mark.parametrize("label", ["Fl(4)R.12s", "Oc.G.4s", "Fl.Y.3s", "Fl.R.7s"])
def test_none_of_these(label):
    assert read(film(label, 60), among="paper").reason == "not among the candidates"


def test_a_verdict_follows_a_light_that_changes():
    reader, labels = new_method("reader"), []
    for offset_s, label in ((0, "Q.G"), (30, "Iso.G.4s")):
        for time_s, frame in film(label, 30 + offset_s, swell=(0, 0)):
            reading = reader.feed(offset_s + time_s, frame)
        labels.append(reading.character.label)
    assert labels == ["Q.G", "Iso.G.4s"]


def test_morse_text_is_no_quick_light_with_faults():
    dots = [dot for letter in "HISHEISSHE" * 20 for dot in (*[0.2, 0.2] * ("EISH".index(letter) + 1), 0.6, 0.6)]
    dots[::14] = [0.2 if seconds > 0.5 else 0.6 for seconds in dots[::14]]
    assert read(Footage(Lamp(tuple(dots), ("W",)), CALM, 1, 60), stop_early=True).character is None


def test_a_candidate_with_too_many_flashes_is_refused():
    with pytest.raises(InputError, match="limit of 128 flashes"):
        new_method("reader", [parse("IUQ.W.200s")])


@pytest.mark.parametrize(("flash_frames", "label"), [((6, 4), "Fl(2)G.5s"), ((12, 4), "Mo(N)G.5s")])
def test_frame_timing_does_not_turn_a_group_into_morse(flash_frames, label):
    first_s, second_s = np.array(flash_frames) / 10
    lamp = Lamp((first_s, 0.9, second_s, 4.1 - first_s - second_s), ("G",))
    footage = Footage(lamp, replace(CALM, fps=(10,), dropped=(0, 0), power=(3, 3)), 1, 30)
    assert read(footage).character.label == label

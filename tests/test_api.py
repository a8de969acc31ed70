"""The Python interface: its signatures and options, and what `feed` does with bad frames, breaks and buffers."""

import inspect
import math
import pydoc
import typing

import numpy as np
import pytest
from tqdm import tqdm
from videos import draw_lamp, encode_video, make_frames

import buoylight
from buoylight import new_method, read, scan
from buoylight.characters.notation import parse
from buoylight.errors import InputError
from buoylight.io.sources import Feed, open_source
from buoylight.io.video import Video
from buoylight.methods.protocol import run
from buoylight.scene.scanner import Scanner

METHODS = ["reader", "baseline", "cnn-gru"]
DARK = draw_lamp(False)
QUICK = {"flashes_s": [(0, 0.4)], "period_s": 1}


def create_consumer(name):
    return Scanner() if name == "scanner" else new_method(name)


def get_labels(result):
    return [light.get("character") for light in result.lights()]


@pytest.mark.parametrize("name", ["read", "scan", "new_method"])
def test_functions_can_be_inspected(name):
    function = getattr(buoylight, name)
    assert typing.get_type_hints(function).keys() == {*inspect.signature(function).parameters, "return"}
    assert name in dir(buoylight)
    assert f"{name}(" in pydoc.plain(pydoc.render_doc(buoylight))


def test_the_version_is_a_release_number():
    assert [part.isdecimal() for part in buoylight.__version__.split(".")] == [True] * 3


@pytest.mark.parametrize("among", ["Q.G", ["Fl.R.3s", "Q.G"], ("Q.G", parse("Iso.W.4s")), parse("Q.G")])
def test_among_takes_labels(among):
    assert read(make_frames(6, **QUICK), among=among).character.label == "Q.G"
    assert get_labels(scan(make_frames(6, **QUICK), among=among)) == ["Q.G"]
    assert read(make_frames(12, colour="R", **QUICK), among=among).reason == "not among the candidates"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"among": "missing.txt"}, "missing.txt: no such file"),
        ({"among": ["Fl.R"]}, "no period"),
        ({"among": [3]}, "must hold labels"),
        ({"box": (1, 2, 3)}, "four integers"),
        ({"box": (1.5, 2, 3, 4)}, "four integers"),
        ({"box": (-1, 0, 8, 8)}, "at least 0"),
        ({"box": (0, 0, 0, 8)}, "positive width"),
        ({"region": "C"}, "region"),
        ({"fps": math.nan}, "fps must be"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        read(make_frames(1), **options)


def test_a_box_selects_a_light_and_follows_a_change_of_resolution():
    def make_pair(**options):
        pairs = zip(*(make_frames(8, colour=colour, **QUICK, **options) for colour in "RG"), strict=True)
        return [(time_s, np.hstack([left, right])) for (time_s, left), (_, right) in pairs]

    assert read(make_pair(), box=(32, 0, 32, 32)).character.label == "Q.G"
    frames = make_pair()[:5] + make_pair(start_s=0.2, side_px=64)
    assert read(frames, box=(32, 0, 32, 32)).character.label == "Q.G"


@pytest.mark.parametrize(("region", "side"), [("A", "starboard hand"), ("B", "port hand")])
def test_the_region_decides_the_meaning(region, side):
    frames = make_frames(11)
    told = []
    result = scan(frames, tell=told.append, region=region)
    for fields in (read(frames, region=region).fields(), result.lights()[0], told[0].fields()):
        assert fields["meaning"].endswith(side)


@pytest.mark.parametrize("name", ["a.mp4", "a.png"])
def test_outputs_replace_a_file_only_with_overwrite(tmp_path, name):
    def write_output(**options):
        if name == "a.mp4":
            scan(make_frames(1), out=tmp_path / name, **options)
        else:
            scan(make_frames(1)).plot(tmp_path / name, **options)

    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(InputError, match="already exists"):
        write_output()
    assert (tmp_path / name).read_bytes() == b"old"
    write_output(overwrite=True)
    assert next(iter(Video(tmp_path / name, fps=25)))[1].shape == DARK.shape


def test_the_duration_of_each_kind_of_source(tmp_path):
    frames = make_frames(4)
    path = encode_video(tmp_path / "a.mp4", frames)
    for source in (path, Video(path), tqdm(Feed(path), disable=True), frames, np.zeros((100, 8, 8), np.uint8)):
        assert open_source(source, fps=25).get_duration_s() == pytest.approx(4, abs=0.05)
    assert open_source(iter(frames)).get_duration_s() is None


@pytest.mark.parametrize("name", [*METHODS, "scanner"])
@pytest.mark.parametrize(
    ("time_s", "frame", "cause"),
    [
        (math.nan, DARK, "finite"),
        (math.inf, DARK, "finite"),
        (None, DARK, "finite"),
        (0.5, DARK, "not after"),
        (1, DARK, "not after"),
        (2, DARK / 255, "float64"),
        (2, None, "NoneType"),
        (2, np.dstack([DARK, DARK[..., 0]]), "shape"),
        (2, DARK[:0], "shape"),
    ],
)
def test_feed_refuses_what_read_refuses(name, time_s, frame, cause):
    with pytest.raises(InputError, match=cause) as from_read:
        read([(1, DARK), (time_s, frame)])
    consumer = create_consumer(name)
    consumer.feed(1, DARK)
    with pytest.raises(InputError) as from_feed:
        consumer.feed(time_s, frame)
    assert str(from_feed.value) == str(from_read.value)
    consumer.feed(1.04, DARK)


@pytest.mark.parametrize("name", METHODS)
def test_feed_takes_grey_frames_and_clock_times(name):
    frames = [(time_s, frame[..., 1]) for time_s, frame in make_frames(16, fps=8)]
    assert run(new_method(name), [(4096 + time_s, frame) for time_s, frame in frames]) == read(frames, name)


def reuse_buffer(frames):
    buffer = np.empty_like(frames[0][1])
    for time_s, frame in frames:
        buffer[:] = frame
        yield time_s, buffer
    buffer[:] = 255


@pytest.mark.parametrize("name", METHODS)
def test_a_method_accepts_a_reused_buffer(name):
    frames = make_frames(16, fps=10)
    assert run(new_method(name), reuse_buffer(frames)) == read(frames, name)


def test_scan_accepts_a_reused_buffer():
    frames = make_frames(11)
    reused, fresh = scan(reuse_buffer(frames)), scan(frames)
    assert reused.lights() == fresh.lights() and get_labels(fresh) == ["Fl(2)G.5s"]
    assert np.array_equal(reused.picture(), fresh.picture())


@pytest.mark.parametrize("name", METHODS)
def test_a_verdict_ignores_an_earlier_segment_and_survives_a_later_one(name, recipe_of):
    clip = recipe_of("Fl(2)G.5s", period=0, flash=0).clip()[:400]
    expected = read(clip, name, fps=25)
    assert expected.character.label == "Fl(2)G.5s"
    frames = [(2 + index / 25, frame) for index, frame in enumerate(clip)]
    actual = read(make_frames(2, colour="R", side_px=64) + frames + make_frames(1, start_s=3600), name)
    assert actual.character == expected.character
    assert actual.decided_at_s == pytest.approx(expected.decided_at_s + 2, abs=0.1)


def test_no_interval_is_measured_across_a_gap():
    """A quick light that is recorded for two flashes in every five seconds is no Fl(2).5s."""
    frames = [(time_s, frame) for time_s, frame in make_frames(30, **QUICK) if time_s % 5 < 2.2]
    assert read(frames).fields().get("character") in (None, "Q.G")
    assert set(get_labels(scan(frames))) <= {None, "Q.G"}


def test_a_later_segment_can_change_the_verdict():
    frames = make_frames(11) + make_frames(11, colour="R", start_s=100)
    reading = read(frames)
    assert reading.character.label == "Fl(2)R.5s" and 100 < reading.decided_at_s < 111


def test_a_video_of_only_gaps_has_too_low_a_frame_rate():
    assert read(make_frames(40, fps=0.5)).reason == "frame rate too low"


@pytest.mark.parametrize("tail", [{"start_s": 3600}, {"start_s": 11, "side_px": 64}])
def test_a_scanned_light_keeps_its_id_across_a_break(tail):
    (expected,) = scan(make_frames(11)).sightings
    (actual,) = scan(make_frames(11) + make_frames(11, **tail)).sightings
    assert (actual.id, actual.reading.character) == (expected.id, expected.reading.character)
    assert actual.reading.decided_at_s == expected.reading.decided_at_s

"""One light, stored in many ways, gives one reading."""

import os
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
import pandas as pd
import pytest

import buoylight
from buoylight.characters.notation import parse
from buoylight.errors import InputError
from buoylight.io.encoding import write_video
from buoylight.io.outputs import check_outputs
from buoylight.io.pictures import write_picture
from buoylight.io.video import Video
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.sea import CALM, Footage
from lightning_modules.paths import write_table

LABEL = "Fl(2)G.5s"


@pytest.fixture(scope="module")
def clip():
    footage = Footage(Lamp.showing(parse(LABEL)), replace(CALM, dropped=(0, 0), defocus_share=0), 4, 18)
    return np.array([cv2.resize(frame, (80, 64)) for _, frame in footage])


def store(path, clip, codec, pix_fmt="yuv420p", start_s=0, kept=None, rotation=0, **options):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, options)
        stream.cctx.height, stream.cctx.width, stream.cctx.pix_fmt = *clip.shape[1:3], pix_fmt
        if rotation:
            stream.set_display_rotation(rotation)
        for number in kept or range(len(clip)):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(clip[number]), "rgb24")
            frame.pts, frame.time_base = number + 25 * start_s, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


UNEVEN = [number for number in range(450) if number < 150 or number % 2]
WAYS = {
    "a.mp4": {"codec": "libx264"},
    "bøje 灯.mov": {"codec": "libx265", "preset": "ultrafast"},
    "av1.mkv": {"codec": "libsvtav1", "preset": "12"},
    "a.webm": {"codec": "libvpx-vp9", "deadline": "realtime"},
    "a.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    "ten_bit.mkv": {"codec": "libx264", "pix_fmt": "yuv420p10le"},
    "interlaced.ts": {"codec": "libx264", "flags": "+ildct+ilme"},
    "late.mkv": {"codec": "libx264", "start_s": 3600},
    "uneven.mp4": {"codec": "libx264", "kept": UNEVEN},
}


@pytest.mark.parametrize("name", WAYS)
def test_containers_and_codecs(tmp_path, clip, name):
    assert buoylight.read(store(tmp_path / name, clip, **WAYS[name])).character == parse(LABEL)


def test_an_odd_size(tmp_path, clip):
    path = store(tmp_path / "a.mkv", clip[:, 1:, 3:], "libx264", "yuv444p")
    assert buoylight.read(path).character == parse(LABEL)


def test_rotated_video_is_turned_upright(tmp_path, clip):
    path = store(tmp_path / "a.mp4", np.rot90(clip, -1, (1, 2)), "libx264", rotation=90)
    assert np.abs(next(iter(Video(path)))[1].astype(int) - clip[0]).mean() < 4
    assert buoylight.read(path).character == parse(LABEL)


def test_a_folder_an_array_and_a_stream(tmp_path, clip):
    for number, frame in enumerate(clip):
        write_picture(tmp_path / f"{number}.png", frame)
    from_array = buoylight.read(clip, fps=25)
    assert from_array.character == parse(LABEL)
    assert buoylight.read(tmp_path, fps=25) == buoylight.read(list(clip), fps=25) == from_array
    by_the_clock = buoylight.read((1.8e9 + number / 25, frame) for number, frame in enumerate(clip))
    assert by_the_clock.decided_at_s == pytest.approx(from_array.decided_at_s, abs=0.1)
    assert [one.reading.character for one in buoylight.scan(clip, fps=25).sightings] == [parse(LABEL)]


def test_grey_gives_the_rhythm_alone(tmp_path, clip):
    for reading in (
        buoylight.read(clip[..., 1], fps=25),
        buoylight.read(store(tmp_path / "a.mkv", clip, "ffv1", "gray")),
    ):
        assert (reading.fields()["rhythm"], reading.fields()["colour"]) == ("Fl(2)", None)


@pytest.mark.parametrize(
    ("source", "fps", "cause"),
    [
        (np.zeros((5, 9, 9, 3), np.uint8), None, "needs fps"),
        (np.zeros((5, 9, 9, 3)), 25, "float64"),
        (np.zeros((5, 3, 9, 9), np.uint8), 25, "shape"),
        ([np.zeros((9, 9, 3), np.uint8)], None, "bare frames and fps"),
        ([(1, np.zeros((9, 9, 3), np.uint8))] * 2, None, "not after"),
    ],
)
def test_bad_frames_are_named(source, fps, cause):
    with pytest.raises(InputError, match=cause):
        buoylight.read(source, fps=fps)


def test_no_output_takes_the_place_of_an_input_or_of_another(tmp_path, clip):
    write_video(video := tmp_path / "a.mp4", [(0, clip[0])], 25)
    with pytest.raises(InputError, match="overwrite an input"):
        buoylight.scan(video, out=video)
    with pytest.raises(InputError, match="two outputs"):
        check_outputs([], [tmp_path / "a.png"] * 2)


def test_a_name_is_no_formula(tmp_path):
    write_table(pd.DataFrame({"clip": ["=1+1.mp4", "a=b"], "x": [-1.5, 2]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "clip,x\n'=1+1.mp4,-1.5\na=b,2\n"


def vast_picture():
    picture = bytearray(cv2.imencode(".jpg", np.zeros((16, 16, 3), np.uint8))[1])
    at = picture.index(b"\xff\xc0") + 5
    picture[at : at + 4] = (16000).to_bytes(2) * 2
    return bytes(picture)


LAUGHS = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(12))
PAST_THE_LIMITS = {
    "vast.jpg": ("read", vast_picture(), "limit"),
    "deep.json": ("chart", b'{"features":' + b"[" * 10**6, "JSON"),
    "deep.osm": ("chart", b"<osm>" + b"<a>" * 10**7, "deeper"),
    "laughs.osm": ("chart", f'<!DOCTYPE osm [<!ENTITY a0 "ha">{LAUGHS}]><osm>&a12;</osm>'.encode(), "XML"),
    "long.csv": ("chart", 10**10, "limit"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path, name):
    subcommand, content, cause = PAST_THE_LIMITS[name]
    (path := tmp_path / name).write_bytes(b"" if isinstance(content, int) else content)
    if isinstance(content, int):
        os.truncate(path, content)
    capped = "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (10**9,) * 2)"
    program = f"{capped}; from buoylight.cli import main; sys.exit(main())"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    words = [sys.executable, "-c", program, subcommand, path]
    done = subprocess.run(words, capture_output=True, text=True, env=environment, check=False)
    (complaint,) = done.stderr.splitlines()
    assert done.returncode == 1 and name in complaint and cause in complaint

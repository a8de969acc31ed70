from dataclasses import replace
from functools import partial

import av
import cv2
import numpy as np
import pytest
from videos import draw_lamp, make_frames

from buoylight.api import scan
from buoylight.characters.notation import parse
from buoylight.io.encoding import write_video
from buoylight.io.video import Video
from buoylight.scene.scanner import CAMERA_LOST, OVERLOADED, Scanner
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.voyages import VOYAGES
from buoylight.tracking.config import TrackerConfig, TrackingConfig
from lightning_modules.lights.scenes import encode_scene, score_scene

SIZE = (384, 216)
FPS = 15
LABELS = ["Fl.R.3s", "Q.G", "Iso.W.2s"]


def harbour(voyage="harbour", labels=LABELS, seconds=20, seed=1, **changes):
    return Harbour([parse(label) for label in labels], replace(VOYAGES[voyage], **changes), seed, seconds, SIZE, FPS)


def score_harbour(harbour):
    scene = encode_scene(harbour)
    return score_scene(scene, scan(scene.video).sightings)


def get_labels(found):
    return sorted(sighting.reading.character.label for sighting in found.sightings if sighting.reading.character)


def get_characters(records):
    return sorted(record["character"] for record in records if record["kind"] == "light")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "hårbour.mp4"
    write_video(path, harbour(seconds=14), FPS)
    return path


@pytest.mark.parametrize("voyage", ["turn", "near", "black"])
def test_every_light_is_read_once_and_in_its_place(voyage):
    rows = score_harbour(harbour(voyage, [*LABELS, "Fl(2)Y.6s"], 28))
    assert [row["right"] for row in rows] == [True] * 4


def test_masts_overlays_exposure_glitter_and_shake_make_no_light():
    scene = harbour(mast_count=4, exposure_stops=0.7, has_overlay=True, glint_count=40, vehicle_count=5, shake_deg=0.2)
    rows = score_harbour(scene)
    assert [row["right"] for row in rows] == [True] * 3  # a false verdict adds a row


def test_a_light_keeps_its_identity_through_a_long_eclipse_in_a_turn():
    scene = harbour("turn", ["Fl.G.28s"], 100, turn_deg_s=0.25, shore_lights=30)
    assert get_labels(scan(scene)) == ["Fl.G.28s"]


def test_an_isophase_light_in_front_of_a_shore_light_is_read():
    scene = Harbour(6, VOYAGES["turn"], seed=3, seconds=30, size=(640, 360))
    assert "Iso.W.4s" in get_labels(scan(scene))


def test_a_shore_without_buoys_gives_nothing():
    assert get_labels(scan(harbour(labels=[]))) == []


@pytest.fixture(scope="module")
def strobe_scene():
    return list(harbour(labels=["Fl.R.3s", "Iso.G.2s"], seconds=16))


@pytest.mark.parametrize(("gain", "offset"), [(0, 250), (1, 120), (2.5, 0)])
def test_lights_are_read_between_the_flashes_of_a_strobe(strobe_scene, gain, offset):
    frames = [
        (time_s, cv2.convertScaleAbs(frame, alpha=gain, beta=offset) if time_s % 1.3 < 0.3 else frame)
        for time_s, frame in strobe_scene
    ]
    assert get_labels(scan(frames)) == ["Fl.R.3s", "Iso.G.2s"]


@pytest.mark.parametrize(("flash_s", "period_s"), [(0.3, 1), (2, 4)])
def test_a_strobe_is_no_light(flash_s, period_s):
    levels = [250 if index / 25 % period_s < flash_s else 10 for index in range(400)]
    assert scan([np.full((96, 160, 3), level, np.uint8) for level in levels], fps=25).sightings == []


def test_a_lamp_whose_glare_fills_the_frame_is_read():
    glare = np.array([10, 45, 30], np.uint8)
    frames = [
        (time_s, np.maximum(padded, glare) if frame.max() > 100 else padded)
        for time_s, frame in make_frames(12)
        for padded in [np.pad(frame, ((32, 32), (64, 64), (0, 0)), "edge")]
    ]
    assert get_labels(scan(frames)) == ["Fl(2)G.5s"]


def test_the_scanner_reports_a_lost_camera_and_overload(strobe_scene):
    scanner = Scanner()
    for time_s, frame in make_frames(4):
        scanner.feed(time_s, frame)
    assert [text for _, text in scanner.notices] == [CAMERA_LOST]
    scanner = Scanner(config=TrackingConfig(tracker=TrackerConfig(max_track_count=1)))
    for time_s, frame in strobe_scene[: 4 * FPS]:
        scanner.feed(time_s, frame)
    assert [text for _, text in scanner.notices] == [OVERLOADED]


def test_a_snapshot_holds_flashing_and_steady_lights():
    scanner = Scanner()
    steady = draw_lamp(True, "R")
    for index, (time_s, frame) in enumerate(make_frames(13)):
        scanner.feed(time_s, np.hstack([frame, steady]))
        if index % 12 == 0:
            tracks = scanner.take_snapshot().tracks
    assert [(track.id, track.state, track.colour) for track in tracks] == [(1, "active", None), (None, "steady", "R")]
    np.testing.assert_allclose([(track.x, track.y) for track in tracks], [(16, 14), (48, 14)], atol=1)


def test_a_change_of_character_keeps_the_id():
    scanner, news = Scanner(), []
    for offset_s, label in ((0, "Q.G"), (16, "Iso.G.4s")):
        for time_s, frame in harbour(labels=[label], seconds=16 + offset_s, swell_deg=0, shore_lights=0):
            news += scanner.feed(offset_s + time_s, frame)
    events = [(sighting.id, sighting.fields()["status"], sighting.reading.character.label) for sighting in news]
    assert events[0] == (1, "decided", "Q.G") and events[-1] == (1, "decided", "Iso.G.4s")
    assert [entry.character.label for entry in news[-1].history] == ["Q.G", "Iso.G.4s"]


def test_a_light_that_vanishes_keeps_its_verdict():
    scene = harbour(labels=["Q.G"], seconds=30, shore_lights=0)
    scene.rgbs[:, 20 * FPS :] = 0
    assert get_labels(scan(scene)) == ["Q.G"]


def test_the_command_writes_a_video_and_a_picture(command, video, tmp_path):
    status, records, errors = command("scan", video, "--out", tmp_path / "a.mp4", "--plot", tmp_path / "a.png")
    assert (status, errors, get_characters(records)) == (0, [], sorted(LABELS))
    assert {"source", "kind", "id", "x", "y", "confidence", "decided_at_s", "sequence_s"} <= records[0].keys()
    with av.open(tmp_path / "a.mp4") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    (times_s, drawn), (old_times_s, plain) = (zip(*Video(path), strict=True) for path in (tmp_path / "a.mp4", video))
    assert times_s == pytest.approx(old_times_s, abs=1e-3)
    for picture in (drawn[-1], cv2.imread(str(tmp_path / "a.png"))[..., ::-1]):
        assert (cv2.absdiff(np.ascontiguousarray(picture), plain[-1]) > 60).sum() > 1000


def test_a_video_cut_after_a_first_verdict_gives_the_same(video):
    first = scan(video, stop_early=True).sightings[0]
    end_s = first.reading.decided_at_s + 2.5 / FPS  # the tracker runs one detection pass behind
    cut = scan(((t, frame) for t, frame in Video(video) if t <= end_s), stop_early=True)
    assert cut.sightings[0] == first


def test_a_folder_of_frames(command, video, tmp_path):
    for number, (_, frame) in enumerate(Video(video)):
        cv2.imwrite(str(tmp_path / f"frame{number}.bmp"), frame[..., ::-1])
    assert "needs --fps" in command("scan", tmp_path)[2][0]
    records = command("scan", tmp_path, "--fps", FPS)[1]
    assert get_characters(records) == sorted(LABELS)


def test_outputs_are_checked_before_the_work(command, video, tmp_path):
    before = video.read_bytes()
    for arguments, cause in (
        (["--out", video], "overwrite"),
        (["--out", tmp_path / "a.txt"], "must end in"),
        (["--plot", tmp_path / "none" / "a.png"], "no folder"),
        ([video, "--out", tmp_path / "a.mp4"], "one source"),
    ):
        status, _, (error,) = command("scan", video, *arguments)
        assert status == 1 and cause in error
    assert video.read_bytes() == before


def test_in_a_notebook(video):
    found = scan(video)
    assert sorted(found.to_dataframe().character) == sorted(LABELS)
    assert "<td>Q.G</td>" in found._repr_html_() and "data:image/jpeg" in found._repr_html_()
    nothing = scan([]).to_dataframe()
    assert nothing.empty and set(nothing.columns) == {"reason", "pattern", *found.lights()[0]}


def test_a_simulated_scene_can_be_scanned(command, tmp_path, monkeypatch):
    monkeypatch.setattr("buoylight.cli.simulate.Harbour", partial(Harbour, size=SIZE))
    _, truth, _ = command("simulate", "--scene", "black", "Q.R", "--seconds", 12, "--out", tmp_path / "a.mp4")
    _, records, _ = command("scan", tmp_path / "a.mp4")
    assert get_characters(records) == [light["character"] for light in truth] == ["Q.R"]

import csv
from dataclasses import replace

import cv2
import numpy as np
import pytest

from buoylight.errors import InputError
from buoylight.io.encoding import write_video
from buoylight.io.video import Video
from buoylight.simulate.anchors import SceneAnchors
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.planting import plant_lights
from buoylight.simulate.voyages import VOYAGES

FPS = 10
SHIFT_PX = 2  # in each frame


def create_texture(height, width):
    grey = cv2.GaussianBlur(np.random.default_rng(0).random((height, width)), (0, 0), 2)
    return np.dstack([cv2.normalize(grey, None, 0, 70, cv2.NORM_MINMAX).astype(np.uint8)] * 3)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A pan to the right."""
    path = tmp_path_factory.mktemp("planting") / "source.mp4"
    texture = create_texture(96, 220)
    write_video(path, ((index / FPS, texture[:, SHIFT_PX * index :][:, :160]) for index in range(20)), FPS)
    return path


def test_anchors_follow_a_hand_held_camera():
    voyage = VOYAGES["handheld"]
    harbour = Harbour(4, replace(voyage, sea=replace(voyage.sea, bob_px=(0, 0))), 0, 7, (384, 216), FPS)
    frames = list(harbour)
    anchors = SceneAnchors(frames[0][1], harbour.positions(0))
    errors_px = [anchors.update(time_s, frame) - harbour.positions(time_s) for time_s, frame in frames]
    assert np.abs(harbour.positions(7) - harbour.positions(0)).max() > 50
    assert np.abs(errors_px).max() < 3 and anchors.lost_count == 0


def test_anchors_follow_their_own_depth():
    texture = create_texture(160, 220)
    frames = [np.vstack([texture[:80, :160], texture[80:, shift_px:][:, :160]]) for shift_px in range(20)]
    anchors = SceneAnchors(frames[0], np.array([[80, 25], [80, 135]]))
    paths_xy = [anchors.update(index / FPS, frame) for index, frame in enumerate(frames)]
    np.testing.assert_allclose(paths_xy[-1], [[80, 25], [61, 135]], atol=1)


def test_the_command_writes_lights_where_the_truth_says(command, source, tmp_path):
    out = tmp_path / "=a.mp4"
    positions = ["--position", "100,50", "--position", "10,20"]
    status, records, errors = command("plant", source, "Iso.G.1s", "F.R", *positions, "--out", out)
    assert (status, errors) == (0, [])
    assert [(each["character"], each["state"]) for each in records] == [("Iso.G.1s", "active"), ("F.R", "out_of_view")]
    with out.with_suffix(".csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["light"] == "1"]
    assert rows[0]["file"] == "./=a.mp4"
    times_s, frames = zip(*Video(out), strict=True)
    expected = [(time_s, 100 - SHIFT_PX * index, 50) for index, time_s in enumerate(times_s)]
    np.testing.assert_allclose([[float(row[key]) for key in ("time_s", "x", "y")] for row in rows], expected, atol=0.3)
    is_lit = [frame[y, x, 1] > 130 for frame, (_, x, y) in zip(frames, expected, strict=True)]
    assert np.mean(is_lit) == pytest.approx(0.5, abs=0.11) and is_lit[:10] == is_lit[10:]
    assert cv2.absdiff(frames[-1], list(Video(source))[-1][1])[:35].mean() < 2


def test_default_positions_stay_in_view(source, tmp_path):
    lights = plant_lights(source, tmp_path / "a.mp4", ["Q.G", "Q.R"]).lights
    assert all((light.states == "active").all() for light in lights)


def test_a_featureless_video_gives_a_warning(tmp_path):
    write_video(tmp_path / "black.mp4", [(index / FPS, np.zeros((48, 64, 3), np.uint8)) for index in range(3)], FPS)
    (warning,) = plant_lights(tmp_path / "black.mp4", tmp_path / "a.mp4", "Q.G").warnings
    assert "camera motion unknown" in warning


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"source": "missing.mp4"}, "no such file"),
        ({"labels": ["Fl.Vi.5s"]}, "cannot be simulated"),
        ({"labels": ["Q.G"] * 50}, "room for only"),
        ({"labels": ["Q.G"], "positions": [(1, 2), (3, 4)]}, "one position for each"),
        ({"positions": [(160, 2)]}, "outside the 160 x 96 frame"),
        ({"positions": [1, 2]}, "pairs of numbers"),
        ({"truth": "a.txt"}, "must end in .csv"),
        ({"sea": "still"}, "sea must be"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_input_writes_nothing(source, tmp_path, arguments, cause):
    with pytest.raises(InputError, match=cause):
        plant_lights(**{"source": source, "out": tmp_path / "a.mp4"} | arguments)
    assert not list(tmp_path.iterdir())


def test_files_are_replaced_only_on_request_and_the_source_never(source, tmp_path):
    truth_path = tmp_path / "a.csv"
    truth_path.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        plant_lights(source, tmp_path / "a.mp4", "Q.G")
    with pytest.raises(InputError, match="would overwrite an input"):
        plant_lights(source, source, "Q.G", truth=truth_path, overwrite=True)
    assert truth_path.read_text() == "mine" and list(tmp_path.iterdir()) == [truth_path]
    plant_lights(source, tmp_path / "a.mp4", "Q.G", overwrite=True)
    assert truth_path.read_text().startswith("file,light")

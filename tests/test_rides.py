"""From a video to rides: the search, the tracks, the rule of speed, and the measurements."""

import json
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
import pytest

from buoylight.errors import InputError
from buoylight.io.encoding import write_video
from lightning_modules.checkpoints import load
from lightning_modules.detection.inference import detect
from lightning_modules.detection.pictures import Detections
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.detection.subsampling import subsample_frames
from lightning_modules.paths import SHIPPED
from lightning_modules.surf.__main__ import main
from lightning_modules.surf.cameras import projected
from lightning_modules.surf.frames import stacked
from lightning_modules.surf.ride_rule import RideRule, extract_rides, find_rides
from lightning_modules.surf.rides import fit_ground_homography, measure_rides
from lightning_modules.surf.scene import Scene
from lightning_modules.surf.search import SEARCH_FPS, detect_at_width, detect_surfers
from lightning_modules.surf.shipped import CONFIDENT_SCORE, WEIGHTS_PATH
from lightning_modules.surf.tracks import Track, link_detections
from lightning_modules.surf.yolo import Yolo

SQUARE = [(0, 0), (100, 0), (100, 100), (0, 100)]
WAITING_POSITIONS = [(30 * index, 100 + 7 * index) for index in range(1, 7)]


def create_detections(get_positions, duration_s=7):
    """Return 8 frames a second of 12-pixel boxes, at the positions that `get_positions(time_s)` lists."""
    frames = []
    for time_s in (np.arange(8 * duration_s) / 8).tolist():
        boxes = np.reshape([(x - 6, y - 11, x + 6, y + 1) for x, y in get_positions(time_s)], (-1, 4))
        frames.append((time_s, Detections(boxes, np.zeros(len(boxes), int), np.full(len(boxes), 0.9))))
    return frames


def test_two_riders_that_cross_and_flicker_are_two_rides():
    def get_positions(time_s):
        if 1 <= time_s < 5 and time_s != 2:
            yield 20 + 30 * time_s, 40
        if 2 <= time_s < 4.5:
            yield 190 - 30 * time_s, 44
        if time_s == 3:
            yield 200, 80

    rides = find_rides(create_detections(get_positions))
    expected = [[1 - 1 / 16, 4, 120, 90, 30], [2 - 1 / 16, 2.5, 75, 270, 30]]
    assert measure_rides(rides).to_numpy() == pytest.approx(np.array(expected), abs=0.1)
    map_coordinates = np.array([(0, 10), (10, 10), (10, 0), (0, 0)]) + (500_000, 6_200_000)
    speeds = measure_rides(rides, fit_ground_homography(SQUARE, map_coordinates)).speed
    assert speeds.tolist() == pytest.approx([3, 3], abs=0.01)


@pytest.mark.parametrize("pan_px_s", [0, 20])
def test_only_the_fast_part_of_a_track_is_a_ride(pan_px_s):
    def get_positions(time_s):
        waiting = [(x, y + 2 * np.sin(time_s + x)) for x, y in WAITING_POSITIONS]
        paddling = 200 - 5 * time_s, 70
        riding = 20 + 24 * np.clip(time_s - 2, 0, 3), 40
        return np.array([*waiting, paddling, riding]) + (pan_px_s * time_s, 0)

    (ride,) = find_rides(create_detections(get_positions))
    assert ride.times_s[[0, -1]] == pytest.approx([2, 5], abs=0.2)


@pytest.mark.parametrize(
    ("size_px", "velocity_px_s", "ride_count"),
    [
        ((14, 12), (16, 0), 1),
        ((14, 4), (16, 0), 0),
        ((14, 4), (30, 0), 1),
        ((7, 7), (5, 2.5), 0),
        ((7, 7), (13, 2.5), 1),
    ],
    ids=["standing", "paddling", "riding prone", "seated in swell", "small rider"],
)
def test_speed_is_judged_by_posture_and_by_the_boards_nearby(size_px, velocity_px_s, ride_count):
    times_s = np.arange(18) / SEARCH_FPS

    def create_track(size_px, velocity_px_s):
        corners = 50 + times_s[:, None] * velocity_px_s
        return Track(times_s, np.hstack([corners - size_px, corners]), np.full(18, 0.9), np.zeros((18, 2)))

    tracks = [create_track(size_px, velocity_px_s), create_track((14, 4), (0, 0))]
    assert len(extract_rides(tracks, RideRule())) == ride_count


def test_a_ride_goes_on_after_its_track_is_lost():
    def get_positions(time_s):
        if 1 <= time_s < 3 or 3.75 <= time_s < 6:
            yield 30 * time_s, 40 if time_s < 3 else 44

    frames = create_detections(get_positions)
    assert len(link_detections(frames)) == 2
    (ride,) = find_rides(frames)
    assert ride.times_s[[0, -1]] == pytest.approx([1, 6], abs=0.2)


@pytest.mark.parametrize(
    ("points_m", "cause"), [([(0, 0), (1, 1), (2, 2), (0, 5)], "one line"), ([(0, 0), (9, 9), (9, 0), (0, 9)], "order")]
)
def test_impossible_ground_points_are_refused(points_m, cause):
    with pytest.raises(InputError, match=cause):
        fit_ground_homography(SQUARE, points_m)


def test_a_temporal_checkpoint_sees_the_neighbouring_frames():
    network = load(Yolo, SHIPPED / "surf/temporal.pt")
    frames = list(Scene("reef", 3, 4, (256, 96)).frames(SEARCH_FPS))
    expected = detect(network, [pixels for _, pixels in stacked(subsample_frames(frames, SEARCH_FPS))])
    assert sum(len(detections.boxes) for detections in expected) > 10
    for (_, actual), detections in zip(detect_surfers(network, frames), expected, strict=True):
        assert actual.boxes == pytest.approx(detections.boxes, abs=0.01)


def test_the_search_in_a_band_finds_the_boxes_of_the_whole_frame():
    network = load(ResNetDetector, WEIGHTS_PATH)
    pixels = np.pad(Scene("point", 3, 9, (384, 144)).picture(4).pixels, ((200, 100), (0, 0), (0, 0)), "edge")
    expected = detect_at_width(network, pixels, 384)
    expected = expected.select(expected.scores > CONFIDENT_SCORE + 0.1)
    _, (_, actual) = detect_surfers(network, [(0, pixels), (0.5, pixels)], 384)
    assert len(expected.boxes) > 1
    assert np.abs(expected.boxes[:, None] - actual.boxes).max(2).min(1).max() < 3


def test_near_surfers_are_never_searched_at_full_resolution():
    network = load(ResNetDetector, WEIGHTS_PATH)
    widths_px = []
    network.register_forward_pre_hook(lambda _, inputs: widths_px.append(inputs[0][0].shape[2]))
    pixels = cv2.resize(Scene("point", 3, 9, (384, 144)).picture(4).pixels, (1920, 720))
    ((_, detections),) = detect_surfers(network, [(0, pixels)])
    assert (detections.scores > CONFIDENT_SCORE).sum() >= 3
    assert max(widths_px) < pixels.shape[1]


def test_the_command_turns_a_video_into_rides(tmp_path, capsys):
    scene = Scene("point", 9_000_001, 12, (256, 96))
    write_video(tmp_path / "bølge.mp4", scene.frames(6), 6)
    ground = ["{},{}={:.2f},{:.2f}".format(*at, *projected(scene.waves.to_water, np.array(at))) for at in SQUARE]
    outputs = ["--out", str(tmp_path / "rides.mp4"), "--table", str(tmp_path / "rides.csv")]
    assert main(["rides", str(tmp_path / "bølge.mp4"), "--json", "--ground", *ground, *outputs]) == 0
    actual = pd.DataFrame(map(json.loads, capsys.readouterr().out.splitlines()))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "rides.csv"), actual.drop(columns="source"))
    paths = [(times_s, positions) for times_s, positions in map(scene.path, scene.rides) if len(times_s) > 100]
    assert len(paths) >= 2
    for times_s, positions in paths:
        ride = actual.loc[(abs(actual.start_s - times_s[0]) + abs(actual.duration_s - np.ptp(times_s))).idxmin()]
        assert ride.duration_s == pytest.approx(np.ptp(times_s), abs=0.5)
        assert ride.length_m == pytest.approx(np.hypot(*np.diff(positions.T)).sum(), rel=0.25)
    with av.open(tmp_path / "rides.mp4") as video:
        assert video.streams.video[0].frames == 72


def test_an_empty_sea_has_no_ride_and_a_time_lapse_is_refused(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, fps in (("calm.mp4", 10), ("lapse.mp4", 1)):
        write_video(Path(name), [(index / fps, np.full((90, 160, 3), 110, np.uint8)) for index in range(12)], fps)
    assert main(["rides", "calm.mp4", "--out", "out.mp4"]) == 0
    assert main(["rides", "lapse.mp4"]) == 1
    out, err = capsys.readouterr()
    assert "No ride" in out
    assert "1.0 frames a second" in err

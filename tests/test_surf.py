import cv2
import numpy as np
import pytest

from buoylight.io.encoding import write_video
from lightning_modules.detection.pictures import Detections, Picture
from lightning_modules.detection.scores import Scores, best_f1, weighted_f1
from lightning_modules.detection.subsampling import subsample_frames
from lightning_modules.surf import augment
from lightning_modules.surf.__main__ import main
from lightning_modules.surf.cameras import CAMERAS
from lightning_modules.surf.frames import stacked
from lightning_modules.surf.module import Schedule
from lightning_modules.surf.scene import Scene
from lightning_modules.surf.scores import snap_to_labels, summarise_scores


def test_the_generator_is_frozen():
    """The temporal detector was designed after this. A change here needs all surf runs anew."""
    shots = [Scene(camera, 3, 9, (256, 96)).picture(time_s) for camera in CAMERAS for time_s in (1, 4, 7)]
    assert [len(shot.boxes) for shot in shots] == [0, 0, 0, 2, 1, 1, 1, 0, 2, 0, 0, 2, 0, 1, 0]
    assert np.mean([shot.pixels for shot in shots]) == pytest.approx(110.14, abs=0.05)


def numbered(times_s):
    return [(time_s, np.full((2, 2, 3), number, np.uint8)) for number, time_s in enumerate(times_s)]


@pytest.mark.parametrize("seed", range(4))
def test_neighbours_are_the_nearest_in_time(seed):
    times_s = np.random.default_rng(seed).exponential(0.15, 40).cumsum()
    nearest = np.abs(times_s - (times_s[:, None, None] + [[0], [-0.25], [0.25]])).argmin(-1)
    assert [stack[0, 0, ::3].tolist() for _, stack in stacked(numbered(times_s))] == nearest.tolist()


def test_subsampling_follows_the_timestamps():
    assert [time_s for time_s, _ in subsample_frames(numbered([0, 0.2, 0.499, 0.6, 2.1, 2.4, 2.5]), 2)] == [
        0,
        0.499,
        2.1,
        2.5,
    ]


@pytest.mark.parametrize("seed", range(5))
def test_boxes_follow_their_pixels_in_every_frame(seed):
    pixels = np.zeros((200, 400, 9), np.uint8)
    pixels[90:110, 190:220] = 255
    picture, rng = Picture(pixels, np.array([[190.0, 90, 220, 110]]), np.zeros(1, int)), np.random.default_rng(seed)
    for moved in (
        augment.varied((256, 160), picture, rng),
        augment.turned(picture._replace(pixels=pixels[..., :3]), rng),
    ):
        for channel in range(0, moved.pixels.shape[2], 3) if len(moved.boxes) else ():
            x, y, width, height = cv2.boundingRect((moved.pixels[..., channel] > 172).view(np.uint8))
            assert moved.boxes[0] == pytest.approx([x, y, x + width, y + height], abs=2)


def test_a_rider_whose_feet_are_cut_off_loses_the_box():
    pixels = np.zeros((96, 256, 3), np.uint8)
    pixels[60:80, 120:130], pixels[77:79, 120:130] = (255, 0, 0), (0, 255, 0)
    picture = Picture(pixels, np.array([[120.0, 60, 130, 80]]), np.zeros(1, int))
    moved = [augment.varied_surf((128, 64), picture, np.random.default_rng(seed)) for seed in range(150)]
    bodies = np.array([np.ptp(one.pixels, 2).max() > 80 for one in moved])
    feet = np.array([(np.diff(one.pixels.astype(int))[..., 0] > 80).sum() for one in moved])
    boxed = np.array([len(one.boxes) for one in moved])
    assert (bodies & (feet == 0)).sum() > 10 and boxed[feet == 0].mean() < 0.1 and boxed[feet > 14].mean() > 0.9


def test_the_rate_decays_as_the_paper_says():
    assert [Schedule(200, 0.01, 0.0005).rate(epoch) for epoch in (0, 200)] == pytest.approx([0.01, 0.0005])


def test_f1_counts_hits_claims_and_objects():
    boxes = np.array([[0.0, 0, 9, 9], [20, 0, 29, 9], [40, 0, 49, 9], [60, 0, 69, 9]])
    found = Detections(boxes[1:], np.zeros(3, int), np.array([0.9, 0.4, 0.6]))
    matches = Scores([Picture(None, boxes[:3], np.zeros(3, int))], [found], 1).matches()
    assert weighted_f1(matches, np.ones((1, 1)), 0.5) == pytest.approx(2 * 1 / (2 + 3))
    assert best_f1(matches) == pytest.approx((2 * 2 / (3 + 3), 0.4))


def test_a_detection_inside_a_loose_label_is_a_hit_only_once():
    picture = Picture(None, np.array([[0.0, 0, 40, 40], [30, 0, 70, 40], [100, 0, 140, 40]]), np.zeros(3, int))
    boxes = np.array([[5.0, 5, 15, 15], [20, 20, 28, 28], [34, 15, 42, 25], [80, 5, 90, 15]])
    detections = Detections(boxes, np.zeros(4, int), np.array([0.9, 0.8, 0.7, 0.6]))
    assert summarise_scores([picture], [detections], 0.5, 1)["f1"] == 0
    snapped = snap_to_labels(detections, picture)
    assert summarise_scores([picture], [snapped], 0.5, 1)["f1"] == pytest.approx(2 * 2 / (4 + 3))


def test_frames_are_cut_twice_a_second(tmp_path):
    write_video(tmp_path / "cam.mp4", [(n / 25, np.zeros((32, 32, 3), np.uint8)) for n in range(75)], 25)
    assert main(["frames", str(tmp_path / "cam.mp4"), "--out", str(tmp_path / "frames")]) == 0
    assert sorted(file.name for file in (tmp_path / "frames").iterdir()) == [f"cam_{n:06}.jpg" for n in range(6)]

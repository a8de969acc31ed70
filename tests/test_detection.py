"""The detection stack: splits, ignored boxes and scores."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from buoylight.errors import InputError
from lightning_modules.detection.formats.records import Annotated
from lightning_modules.detection.pictures import GREY, Detections, Picture, jittered
from lightning_modules.detection.scores import Scores, weighted_map
from lightning_modules.detection.splits import groups, split, split_by_time
from lightning_modules.lipschitz.sea_by_day import sea_by_day

EXPORT_TEMPLATES = [
    "{name}_png.rf.{digest}",
    "{name}_JPEG.rf.{digest}",
    "{name}_png_jpg.rf.{digest}_jpg.rf.{digest}",
    "{digest:.8}-{name}",
    "{digest:.8}__{name}",
    "{digest:.8}-{name}_jpg.rf.{digest}",
]


def make_dataset(names, template="{name}"):
    """Return records named by `template`, and pictures of noise whose one label is their index."""
    rng = np.random.default_rng(0)
    stems = [template.format(name=name, digest=rng.bytes(16).hex()) for name in names]
    annotated = [Annotated(Path("images", f"{stem}.jpg"), []) for stem in stems]
    pictures = [
        Picture(rng.integers(0, 100, (24, 33, 3), np.uint8), np.array([[4.0, 4, 8, 8]]), np.array([index]))
        for index in range(len(names))
    ]
    return annotated, pictures


@pytest.mark.parametrize("template", EXPORT_TEMPLATES)
def test_exported_frames_are_grouped_by_their_original_names(template):
    names = ["pier_001", "pier_002", "quay_mp4-1", "quay_mp4-2", "frame_1", "frame_2", "IMG_1", "IMG_2", "bay", "bay"]
    assert groups(*make_dataset(names, template)).tolist() == [0, 0, 1, 1, 2, 2, 3, 4, 5, 5]


@pytest.mark.parametrize("prefixes", [("20250719", "20250720"), ("9e3779b9", "3c6ef372")])
def test_a_prefix_that_names_a_video_is_kept(prefixes):
    names = [f"{prefix}-{index}" for prefix in prefixes for index in range(2)]
    assert groups(*make_dataset(names)).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("template", EXPORT_TEMPLATES)
def test_split_by_time_orders_by_frame_number_and_keeps_copies_together(template):
    frame_numbers = np.random.default_rng(0).permutation([*range(5, 15), 11, 11, 12])
    parts = split_by_time(*make_dataset([f"cam2_{number}" for number in frame_numbers], template))
    actual = [[frame_numbers[picture.labels[0]] for picture in part] for part in parts]
    assert actual == [[5, 6, 7, 8, 9, 10, 11, 11, 11], [12, 12], [13, 14]]


@pytest.mark.parametrize("split_function", [split, split_by_time])
def test_ignored_boxes_are_masked_for_training_and_kept_for_scoring(split_function):
    annotated, pictures = make_dataset([f"IMG_{index}" for index in range(10)])
    ignored = {"ignored_boxes": np.array([[0.0, 0, 10, 6]]), "ignored_labels": np.array([0])}
    parts = split_function(annotated, [picture._replace(**ignored) for picture in pictures])
    expected_mask = np.zeros((24, 33), bool)
    expected_mask[:6, :10] = True
    expected_mask[4:8, 4:8] = False
    assert [len(part) for part in parts] == [7, 1, 2]
    for picture in parts.train:
        assert np.array_equal((picture.pixels == GREY).all(2), expected_mask)
    for picture in parts.tune + parts.test:
        assert len(picture.ignored_boxes) == 1
        assert picture.pixels.max() < GREY


def build_coco(annotations, image_count):
    coco = COCO()
    coco.dataset = {
        "images": [{"id": index} for index in range(image_count)],
        "categories": [{"id": 0}, {"id": 1}],
        "annotations": [annotation | {"id": index + 1} for index, annotation in enumerate(annotations)],
    }
    coco.createIndex()
    return coco


def test_ignored_boxes_score_as_crowds_do_in_pycocotools():
    rng = np.random.default_rng(0)
    image_count = 12
    truths, found, objects, results = [], [], [], []
    for image_id in range(image_count):
        xywh = rng.uniform((0, 0, 20, 20), (150, 150, 60, 60), (6, 4))
        labels = rng.integers(0, 2, 6)
        is_crowd = rng.random(6) < 0.3
        detected = np.vstack([xywh + rng.normal(0, 3, (6, 4)), xywh * (1, 1, 0.3, 0.3)])  # whole objects, and parts
        detected_labels = np.tile(labels, 2)
        scores = rng.random(12)
        for box, label, flag in zip(xywh.tolist(), labels, is_crowd, strict=True):
            objects.append({"image_id": image_id, "category_id": label, "bbox": box, "area": 1, "iscrowd": int(flag)})
        for box, label, score in zip(detected.tolist(), detected_labels, scores, strict=True):
            results.append({"image_id": image_id, "category_id": label, "bbox": box, "area": 1, "score": score})
        for boxes in (xywh, detected):
            boxes[:, 2:] += boxes[:, :2]
        truths.append(Picture(None, xywh[~is_crowd], labels[~is_crowd], xywh[is_crowd], labels[is_crowd]))
        found.append(Detections(detected, detected_labels, scores))
    reference = COCOeval(build_coco(objects, image_count), build_coco(results, image_count), "bbox")
    reference.evaluate()
    reference.accumulate()
    reference.summarize()
    expected = reference.stats[1]  # AP at IoU 0.5
    actual = Scores(truths, found, 2)
    assert actual.mean_ap == pytest.approx(expected)
    assert weighted_map(actual.matches(), np.ones((1, image_count)))[0] == pytest.approx(expected)
    assert actual.matches().real.sum() == sum(len(truth.boxes) for truth in truths)
    assert Scores([Picture(*truth[:3]) for truth in truths], found, 2).mean_ap < expected - 0.05


def test_frames_of_a_video_and_duplicates_stay_together():
    names = ["pier_001", "pier_002", "quay/0001", "quay/frame_0002", "IMG_0001", "IMG_0002", "one", "copy"]
    annotated = [Annotated(Path("images", f"{name}.jpg"), []) for name in names]
    some = [sea_by_day(seed, (160, 128)) for seed in range(7)]
    some.append(some[-1]._replace(pixels=cv2.imdecode(cv2.imencode(".jpg", some[-1].pixels)[1], cv2.IMREAD_COLOR)))
    assert groups(annotated, some).tolist() == [0, 0, 1, 1, 2, 3, 4, 4]
    parts = split(annotated, some)
    assert sum(map(len, parts)) == 8 and all(parts)
    assert all(any(one is some[0] for one in part) == any(one is some[1] for one in part) for part in parts)
    with pytest.raises(InputError, match="a fair split needs three"):
        split(annotated[:4], some[:4])


@pytest.mark.parametrize("seed", range(4))
def test_boxes_move_with_their_pixels(seed):
    pixels = np.full((128, 160, 3), 128, np.uint8)
    pixels[50:70, 40:56] = 255
    moved = jittered(Picture(pixels, np.array([[40.0, 50, 56, 70]]), np.array([0])), np.random.default_rng(seed), 1.3)
    light = moved.pixels[..., 0] - 128.0
    centre = [(light.sum(axis) * (np.arange(light.shape[1 - axis]) + 0.5)).sum() / light.sum() for axis in (0, 1)]
    assert moved.boxes[0].reshape(2, 2).mean(0) == pytest.approx(centre, abs=0.1)


def test_the_bootstrap_matches_the_coco_evaluator_on_repeated_pictures():
    rng, truths = np.random.default_rng(0), [sea_by_day(seed, (160, 128)) for seed in range(30)]
    found = [
        Detections(one.boxes + rng.normal(0, 0.8, (len(one.boxes), 1)), one.labels, rng.random(len(one.boxes)))
        for one in truths
    ]
    counts = rng.integers(0, 3, 30)
    drawn = np.repeat(np.arange(30), counts)
    expected = Scores([truths[n] for n in drawn], [found[n] for n in drawn], 2).mean_ap
    assert 0.1 < expected < 0.95
    assert weighted_map(Scores(truths, found, 2).matches(), counts[None])[0] == pytest.approx(expected)

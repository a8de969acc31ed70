"""The ResNet detector, its losses and its training, each against an independent reference."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torchvision.models import resnet18
from torchvision.ops import box_iou, generalized_box_iou

from buoylight.errors import InputError
from lightning_modules import detect, train
from lightning_modules.checkpoints import save
from lightning_modules.detection.annotations import read_annotations
from lightning_modules.detection.backbone import ResNetBackbone
from lightning_modules.detection.crops import repeat_rare_classes, sample_crop
from lightning_modules.detection.data import batched
from lightning_modules.detection.losses import assign_anchors, compute_overlaps
from lightning_modules.detection.pasting import ObjectPaster
from lightning_modules.detection.pictures import GREY, Picture
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.detection.splits import split_by_subset

SIDE_PX = 64


@pytest.fixture(autouse=True)
def seed_torch():
    torch.manual_seed(0)


def create_small_network(classes=("thing",)):
    return ResNetDetector(classes, SIDE_PX, "basic", [1, 1], [8, 16], channels=16, head_depth=1, anchor_scale=3)


def create_random_boxes(count):
    corners = SIDE_PX * torch.rand(count, 2)
    return torch.cat([corners, corners + 1 + 40 * torch.rand(count, 2) ** 2], 1)


def test_overlaps_match_torchvision():
    first, second = create_random_boxes(20), create_random_boxes(30)
    iou, giou = compute_overlaps(first[:, None], second)
    torch.testing.assert_close(iou, box_iou(first, second))
    torch.testing.assert_close(giou, generalized_box_iou(first, second))


def test_batched_assignment_matches_a_loop_over_objects():
    anchors_by_level = []
    for stride in (8, 16):
        centres = stride * (torch.cartesian_prod(*[torch.arange(96 // stride)] * 2) + 0.5)
        anchors_by_level.append(torch.cat([centres - 2 * stride, centres + 2 * stride], 1))
    anchors = torch.cat(anchors_by_level)
    centres = anchors.view(-1, 2, 2).mean(1)
    levels = torch.arange(len(anchors)).split([len(level) for level in anchors_by_level])
    boxes = torch.cat([create_random_boxes(8), torch.tensor([[89.0, 89, 91, 91]])])  # the last contains no centre
    expected = torch.full((len(anchors),), -1)
    iou = box_iou(boxes, anchors)
    for index, box in enumerate(boxes):
        distances = (centres - box.view(2, 2).mean(0)).norm(dim=1)
        nearest = [level[distances[level].argsort()[:9]] for level in levels]
        candidates = torch.cat(nearest)
        threshold = iou[index, candidates].mean() + iou[index, candidates].std()
        best = max((indices[0] for indices in nearest), key=iou[index].__getitem__)
        for anchor in candidates:
            is_inside = (box[:2] < centres[anchor]).all() and (centres[anchor] < box[2:]).all()
            is_match = anchor == best or (is_inside and iou[index, anchor] >= threshold)
            if is_match and (expected[anchor] < 0 or iou[index, anchor] > iou[expected[anchor], anchor]):
                expected[anchor] = index
    is_positive, object_indices = assign_anchors(anchors_by_level, torch.cat([boxes, torch.zeros(2, 4)])[None])
    assert object_indices.where(is_positive, -1)[0].tolist() == expected.tolist()
    assert len(boxes) - 1 in expected


def test_a_batch_without_objects_has_only_a_class_loss():
    empty = Picture(np.zeros((SIDE_PX, SIDE_PX, 3), np.uint8), np.empty((0, 4)), np.empty(0, int))
    losses = create_small_network()(*batched([empty] * 2))
    assert losses["boxes"] == 0 < losses["classes"]


def test_the_backbone_computes_torchvisions_features(tmp_path, monkeypatch):
    reference = resnet18().eval()
    save_file(reference.state_dict(), tmp_path / "model.safetensors")
    monkeypatch.setattr("lightning_modules.detection.backbone.fetch_model_file", lambda _, name: tmp_path / name)
    backbone = ResNetBackbone("basic", [2, 2, 1]).eval()
    backbone.load_hub_weights("any/model")
    x = torch.rand(1, 3, 32, 32)
    expected = reference.layer3[0](torch.nn.Sequential(*list(reference.children())[:6])(x))
    torch.testing.assert_close(backbone(x)[-1], expected)


@pytest.mark.parametrize("seed", range(6))
def test_a_crop_moves_boxes_with_their_pixels(seed):
    pixels = np.full((90, 120, 3), GREY, np.uint8)
    pixels[30:50, 20:50] = 255
    picture = Picture(pixels, np.array([[20.0, 30, 50, 50]]), np.array([0]))
    crop = sample_crop(picture, np.random.default_rng(seed), (128, 96), (0.6, 1.3))
    grey = crop.pixels[..., 0]
    left, top, width, height = cv2.boundingRect((grey > grey.min() / 2 + grey.max() / 2).view(np.uint8))
    assert crop.boxes[0] == pytest.approx([left, top, left + width, top + height], abs=1)


def test_crops_without_an_object_favour_clutter_even_in_a_corner():
    pixels = np.full((200, 400, 3), GREY, np.uint8)
    pixels[:40:2, :40] = 255
    picture = Picture(pixels, np.empty((0, 4)), np.empty(0, int))
    crops = [sample_crop(picture, np.random.default_rng(seed), (40, 40), (1, 1)) for seed in range(300)]
    uniform_fraction = 40 * 40 / (160 * 360)
    assert np.mean([np.ptp(crop.pixels[..., 0]) > 20 for crop in crops]) > 2 * uniform_fraction


def test_pasted_objects_have_their_boxes_and_balanced_classes_and_hide_nothing():
    def create_picture(label, background):
        pixels = np.full((90, 120, 3), background, np.uint8)
        pixels[30:50, 20:50, label] += 100
        return Picture(pixels, np.array([[20.0, 30, 50, 50]]), np.array([label]))

    paste = ObjectPaster([create_picture(0, 20)] * 9 + [create_picture(1, 20)], max_count=1)
    crop = create_picture(2, 120)
    labels = []
    for seed in range(200):
        pasted = paste(crop, np.random.default_rng(seed))
        assert (pasted.pixels[30:50, 20:50] == crop.pixels[30:50, 20:50]).mean() >= 0.9
        for box, label in zip(pasted.boxes[1:], pasted.labels[1:], strict=True):
            left, top, width, height = cv2.boundingRect((pasted.pixels[..., label] > 170).view(np.uint8))
            assert box == pytest.approx([left, top, left + width, top + height], abs=1)
            assert pasted.pixels[..., 1 - label].min() == 120  # the darker background of the source leaves no halo
            labels.append(label)
    assert np.mean(labels) == pytest.approx(0.5, abs=0.2)


def test_pictures_of_a_rare_class_are_repeated():
    pictures = [Picture(None, None, np.array(labels, int)) for labels in [[0]] * 8 + [[0, 1], []]]
    assert [picture.labels.tolist() for picture in repeat_rare_classes(pictures)] == [[0]] * 8 + [[0, 1]] * 3 + [[]]


@pytest.fixture
def annotations_path(tmp_path):
    """A YOLO data set of one white rectangle on dark noise in each image, under two class names."""
    rng = np.random.default_rng(0)
    for index in range(20):
        subset = "val" if index % 4 == 0 else "train"
        pixels = rng.integers(0, 90, (SIDE_PX, SIDE_PX, 3), np.uint8)
        left, top, width, height = rng.integers((0, 0, 18, 18), (36, 36, 28, 28))
        pixels[top : top + height, left : left + width] = 255
        fractions = np.array([left + width / 2, top + height / 2, width, height]) / SIDE_PX
        for kind in ("images", "labels"):
            (tmp_path / kind / subset).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(tmp_path / f"images/{subset}/IMG_{index}.png", pixels)
        (tmp_path / f"labels/{subset}/IMG_{index}.txt").write_text(" ".join(map(str, [index % 2, *fractions])))
    (tmp_path / "data.yaml").write_text("train: images/train\nval: images/val\nnames: [Ferry, $kayak^$]")
    return tmp_path / "data.yaml"


def test_a_data_sets_own_split_is_kept(annotations_path):
    records = read_annotations(annotations_path)
    pictures = [Picture(cv2.imread(record.path), np.empty((0, 4)), record.path.parent.name) for record in records]
    parts = split_by_subset(records, pictures)
    assert [[picture.labels for picture in part] for part in parts] == [["train"] * 15, [], ["val"] * 5]
    with pytest.raises(InputError, match="has no split to keep"):
        split_by_subset([record._replace(subset="") for record in records], pictures)


def test_classes_are_merged_and_misspellings_refused(annotations_path):
    records = read_annotations(annotations_path)
    assert list(train.map_classes(records, [])) == ["$kayak^$", "Ferry"]
    assert train.map_classes(records, ["boat=ferry"]) == {"boat": ["ferry"], "ignore": ["$kayak^$"]}
    with pytest.raises(InputError, match="'fery' is not among"):
        train.map_classes(records, ["boat=fery"])
    with pytest.raises(InputError, match="listed twice"):
        train.map_classes(records, ["boat=ferry", "ferry"])


def test_the_command_trains_weights_that_detect_uses(annotations_path, monkeypatch, capsys):
    monkeypatch.chdir(annotations_path.parent)
    start = create_small_network(["first", "second"])
    save(start, start.get_arguments(), Path("start.pt"))
    arguments = "data.yaml --out out --weights start.pt --size 64 --steps 40 --class $boat^$=ferry,$kayak^$"
    assert train.main(arguments.split()) == 0
    scores = json.loads(Path("out/scores.json").read_text())
    assert scores["test_images"] == 4
    assert scores["classes"]["$boat^$"]["ap"] > 0.5
    assert all(cv2.imread(f"out/{name}").std() > 0 for name in ("precision_recall.png", "errors.jpg"))
    assert capsys.readouterr().out.startswith("class")
    assert train.main(arguments.split()) == 1
    assert "pass --overwrite" in capsys.readouterr().err

    arguments = "images/val/IMG_0.png --out boxes --weights out/weights.pt --json --confidence 0"
    assert detect.main(arguments.split()) == 0
    best = json.loads(capsys.readouterr().out.splitlines()[0])
    _, x, y, _, _ = np.loadtxt("labels/val/IMG_0.txt") * SIDE_PX
    assert np.reshape(best["box"], (2, 2)).mean(0) == pytest.approx([x, y], abs=6)

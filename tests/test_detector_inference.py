"""Folded batch normalisation and test-time augmentation, against the plain network and values worked out by hand."""

import numpy as np
import pytest
import torch
from torch import nn

from lightning_modules.checkpoints import load
from lightning_modules.detection.folding import fold_batch_norms
from lightning_modules.detection.inference import detect
from lightning_modules.detection.pictures import Detections
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.detection.views import detect_at_size, detect_in_two_views, fuse_detections
from lightning_modules.lipschitz.retinanet import RetinaNet
from lightning_modules.lipschitz.sea_by_day import sea_by_day
from lightning_modules.paths import SHIPPED
from lightning_modules.surf.scene import Scene
from lightning_modules.surf.shipped import CONFIDENT_SCORE, WEIGHTS_PATH
from lightning_modules.surf.yolo import Yolo

SURF_PIXELS = Scene("point", 3, 9, (256, 96)).picture(4).pixels


def count_batch_norms(network):
    return sum(isinstance(module, nn.BatchNorm2d) for module in network.modules())


@pytest.mark.parametrize(
    ("network_type", "path", "pixels"),
    [
        (ResNetDetector, WEIGHTS_PATH, SURF_PIXELS),
        (Yolo, SHIPPED / "surf/pretrained.pt", SURF_PIXELS),
        (RetinaNet, SHIPPED / "retinanet/relu.pt", sea_by_day(1, (160, 128)).pixels),
    ],
)
def test_folding_keeps_the_detections(network_type, path, pixels):
    network = load(network_type, path)
    norm_count = count_batch_norms(network)
    (expected,) = detect(network, [pixels])
    fold_batch_norms(network)
    (actual,) = detect(network, [pixels])
    assert count_batch_norms(network) < norm_count
    assert len(expected.boxes) > 0
    torch.testing.assert_close(tuple(actual), tuple(expected), atol=0.01, rtol=0)


def test_fusion_averages_boxes_of_one_class_and_demotes_those_of_one_view():
    first = Detections(np.array([[0.0, 0, 10, 10], [50, 0, 60, 10]]), np.array([0, 0]), np.array([0.6, 0.7]))
    second = Detections(np.array([[0.0, 0, 14, 10], [50, 0, 60, 10]]), np.array([0, 1]), np.array([0.2, 0.4]))
    fused = fuse_detections([first, second])
    assert fused.boxes == pytest.approx(np.array([[0, 0, 11, 10], [50, 0, 60, 10], [50, 0, 60, 10]]))
    assert fused.labels.tolist() == [0, 0, 1]
    assert fused.scores == pytest.approx([0.4, 0.35, 0.2])
    empty = first.select(first.scores > 1)
    assert fuse_detections([first, empty]).scores == pytest.approx([0.35, 0.3])
    assert not len(fuse_detections([empty, empty]).boxes)


def test_the_mirrored_view_confirms_the_boxes_of_the_plain_one():
    network = load(ResNetDetector, WEIGHTS_PATH)
    expected = detect_at_size(network, SURF_PIXELS, 352)
    actual = detect_in_two_views(network, SURF_PIXELS, 352)
    assert actual.scores[2] > CONFIDENT_SCORE + 0.1
    assert np.abs(actual.boxes[:3, None] - expected.boxes).max(2).min(1).max() < 2

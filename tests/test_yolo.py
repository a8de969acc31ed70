import cv2
import numpy as np
import pytest
import torch

from buoylight.errors import InputError
from lightning_modules.detection.data import batched
from lightning_modules.detection.pictures import Picture
from lightning_modules.surf.darknet import load_darknet
from lightning_modules.surf.features import Features
from lightning_modules.surf.heads import STRIDES, Heads
from lightning_modules.surf.playground import playground
from lightning_modules.surf.yolo import COCO_ANCHORS, FULL_WIDTHS, Yolo

SLIM = {"widths": [4, 4, 8, 8, 8, 8], "depths": [1] * 5}
WIDTH_DIVISOR = 8  # of the Darknet file, which has every layer of YOLOv3-SPP


def test_the_parameters_are_those_of_figure_6():
    with torch.device("meta"):  # shapes only
        network = Yolo(["thing"] * 80, (416, 416)).freeze()
    assert sum(weights.numel() for weights in network.parameters()) == 62_998_749
    assert sum(weights.numel() for weights in network.parameters() if weights.requires_grad) == 457_725


def darknet_files(folder):
    """YOLOv3-SPP layer by layer in Darknet's own terms, with random weights."""
    rng, sections, channels, weights = np.random.default_rng(0), ["[net]\nwidth=96\nheight=64\nchannels=3"], [], []

    def add(kind, outputs, **options):
        sections.append("\n".join([f"[{kind}]", *(f"{name}={value}" for name, value in options.items())]))
        channels.append(outputs)

    def convolve(filters, size, stride=1, last=False):
        inputs = channels[-1] if channels else 3
        if not last:
            filters //= WIDTH_DIVISOR
        weights.append(rng.normal(0, 0.1, filters))
        if not last:
            weights.extend([rng.uniform(0.5, 1, filters), rng.normal(0, 0.1, filters), rng.uniform(0.7, 1.3, filters)])
        weights.append(rng.standard_normal(filters * inputs * size**2, np.float32) * (2.0 / inputs) ** 0.5 / size)
        options = {"batch_normalize": int(not last), "activation": "linear" if last else "leaky"}
        add("convolutional", filters, filters=filters, size=size, stride=stride, pad=1, **options)

    def route(*layers):
        add("route", sum(channels[layer] for layer in layers), layers=",".join(map(str, layers)))

    convolve(32, 3)
    for width, blocks in ((64, 1), (128, 2), (256, 8), (512, 8), (1024, 4)):
        convolve(width, 3, 2)
        for _ in range(blocks):
            convolve(width // 2, 1), convolve(width, 3)
            add("shortcut", channels[-1], activation="linear", **{"from": -3})
    anchors = ",".join(str(side) for anchor in COCO_ANCHORS for side in anchor)
    for width, joined, mask in ((1024, None, "0,1,2"), (512, 61, "3,4,5"), (256, 36, "6,7,8")):
        if joined:
            route(-4), convolve(width // 2, 1), add("upsample", channels[-1], stride=2), route(-1, joined)
        for pair in range(3):
            if pair == 1 and not joined:
                convolve(512, 1), add("maxpool", channels[-1], stride=1, size=5), route(-2)
                add("maxpool", channels[-1], stride=1, size=9), route(-4)
                add("maxpool", channels[-1], stride=1, size=13)
                route(-1, -3, -5, -6)
            convolve(width // 2, 1), convolve(width, 3)
        convolve(255, 1, last=True)
        add("yolo", 255, mask=mask, anchors=anchors, classes=80, num=9)
    (folder / "spp.cfg").write_text("\n\n".join(sections) + "\n")
    header = np.array([0, 2, 5, 0, 0], "<i4").tobytes()
    (folder / "spp.weights").write_bytes(header + np.concatenate(weights, dtype="<f4").tobytes())
    return folder / "spp.cfg", folder / "spp.weights"


@pytest.mark.skipif(not hasattr(cv2.dnn, "readNetFromDarknet"), reason="OpenCV 5 reads no Darknet files")
def test_darknet_weights_give_the_boxes_that_opencv_finds(tmp_path):
    cfg, weights = darknet_files(tmp_path)
    image = torch.rand(3, 64, 96, generator=torch.Generator().manual_seed(0))
    theirs = cv2.dnn.readNetFromDarknet(str(cfg), str(weights))
    theirs.setInput(image[None].numpy())
    widths = [width // WIDTH_DIVISOR for width in FULL_WIDTHS]
    network = load_darknet(Yolo(["thing"] * 80, (96, 64), widths), weights)
    with torch.no_grad():
        raws = network.heads.raw(network.features([image]))
    for scale, rows in enumerate(theirs.forward(theirs.getUnconnectedOutLayersNames())):
        corners, _ = network.heads.chosen(scale, raws[scale], torch.ones(raws[scale].shape[:4]).nonzero().T)
        ours = torch.cat([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]], 1)
        usual = raws[scale][..., 2:4].amax(-1).flatten() < 6
        assert usual.float().mean() > 0.5 and rows[:, 4].std() > 0.05
        np.testing.assert_allclose(ours[usual], (rows[:, :4] * (96, 64, 96, 64))[usual], 5e-3, 0.02)
        np.testing.assert_allclose(raws[scale][..., 4].sigmoid().flatten(), rows[:, 4], atol=2e-3)


def test_weights_of_another_network_are_refused(tmp_path):
    (tmp_path / "tiny.weights").write_bytes(bytes(1000))
    with pytest.raises(InputError, match="tiny.weights: has 1,000 bytes"):
        load_darknet(Yolo(["surfer"], (64, 64), **SLIM), tmp_path / "tiny.weights")


def test_the_loss_leads_to_the_true_boxes():
    torch.manual_seed(0)
    heads = Heads([4, 4, 4], 2, COCO_ANCHORS)
    features = [torch.randn(1, 4, 64 // stride, 96 // stride, requires_grad=True) for stride in STRIDES]
    target = {"boxes": torch.tensor([[10.0, 12, 22, 27], [40, 5, 92, 55]]), "labels": torch.tensor([1, 0])}
    optimizer = torch.optim.Adam([*features, *heads.parameters()], 0.04)
    for _ in range(130):
        optimizer.zero_grad()
        sum(heads(features, [target]).values()).backward()
        optimizer.step()
    (found,) = heads(features)
    sure = found["scores"] > 0.5
    order = found["boxes"][sure, 0].argsort()
    assert found["labels"][sure][order].tolist() == [1, 0]
    torch.testing.assert_close(found["boxes"][sure][order], target["boxes"], atol=2.5, rtol=0)


def test_a_temporal_network_starts_as_the_still_one():
    torch.manual_seed(0)
    network, stack = Yolo(["a", "b"], (64, 64), **SLIM), torch.rand(9, 64, 64)
    still, temporal = (network.adapted(["surfer"], frames).eval() for frames in (1, 3))
    torch.testing.assert_close(temporal.features([stack]), still.features([stack[:3]]))


def test_a_temporal_network_learns_to_use_its_neighbours():
    torch.manual_seed(0)
    network, stack = Yolo(["a"], (64, 64), **SLIM, frames=3), torch.rand(9, 64, 64)
    target = {"boxes": torch.tensor([[9.0, 9, 20, 22]]), "labels": torch.tensor([0])}
    sum(network([stack], [target]).values()).backward()
    torch.optim.Adam(network.parameters(), 0.1).step()
    backwards = torch.cat([stack[:3], stack[6:], stack[3:6]])
    assert (network.features([stack])[-1] - network.features([backwards])[-1]).abs().max() > 0.01


@pytest.mark.parametrize("copies", [0, 2])
def test_kept_features_are_the_networks_own(copies):
    network, pictures = Yolo(["a"], (64, 64), **SLIM), [playground(seed, (64, 64)) for seed in range(3)]
    features = Features(network, {"set": pictures}, copies)
    features.batch([("set", 1)])
    maps, _ = features.batch(features.keys(["set"]))
    torch.testing.assert_close(maps, network.cpu().features(batched(pictures)[0]), atol=1e-3, rtol=1e-3)
    network.to(features.device)
    first, third = (features.batch([("set", 0)], "turned", epoch)[1][0]["boxes"] for epoch in (0, 2))
    assert torch.equal(first, third) == bool(copies)


def test_pictures_without_objects_train():
    empty = Picture(np.zeros((64, 64, 3), np.uint8), np.empty((0, 4)), np.empty(0, int))
    losses = Yolo(["a"], (64, 64), **SLIM)(*batched([empty] * 2))
    assert losses["giou"] == 0 < losses["others"]

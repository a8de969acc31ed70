"""The parts of the Lipschitz study, each against an independent reference."""

import numpy as np
import pytest
import torch
import yaml
from scipy.linalg import polar
from torch import nn

from lightning_modules.detection.inference import as_tensor
from lightning_modules.detection.pictures import areas
from lightning_modules.lipschitz import bounds
from lightning_modules.lipschitz.constraints import Bjorck, bake, constrain, convolutions
from lightning_modules.lipschitz.corruptions import corrupted
from lightning_modules.lipschitz.group_sort import GroupSort
from lightning_modules.lipschitz.retinanet import RetinaNet
from lightning_modules.lipschitz.sea_by_day import sea_by_day

SIZE = (160, 128)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def network(activation="relu", size="smoke"):
    with open("params.yaml") as file:  # noqa: PTH123
        settings = yaml.safe_load(file)["train_retinanet"]["network"]
    return RetinaNet(["boat", "buoy"], [64, 64], activation, **{name: value[size] for name, value in settings.items()})


@pytest.mark.parametrize("size", [2, 4, 8, 0])
def test_group_sort_and_its_gradient_match_torch(size):
    x = torch.randint(-3, 3, (2, 16, 3, 5)).float()  # with ties
    x = (x + torch.rand_like(x) * (size == 0)).requires_grad_()
    expected = x.unflatten(1, (-1, size or 16)).sort(dim=2, stable=True).values.flatten(1, 2)
    weights = torch.randn_like(x)
    ours = GroupSort(size)(x)
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(torch.autograd.grad(ours, x, weights), torch.autograd.grad(expected, x, weights))


def test_bjorck_gives_the_polar_factor():
    kernel = torch.randn(8, 6, 3, 3)
    assert Bjorck()(kernel).flatten(1).numpy() == pytest.approx(polar(kernel.flatten(1).numpy())[0], abs=1e-4)


def test_parseval_steps_restore_orthonormal_kernels():
    convolution = nn.Conv2d(4, 6, 3)
    (callback,) = constrain(convolution, "parseval")
    convolution.weight.data += 0.05 * torch.randn_like(convolution.weight)
    for _ in range(400):
        callback.on_train_batch_end()
    assert torch.linalg.svdvals(convolution.weight.detach().flatten(1)).numpy() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("how", ["spectral", "bjorck"])
def test_baked_kernels_have_a_norm_of_one(how):
    net = network("fullsort")
    constrain(net, how)
    bake(net.eval())
    assert [gain.reshaped for gain in bounds.gains(net)] == pytest.approx([1] * len(list(convolutions(net))), abs=0.06)
    assert not any(isinstance(module, nn.ReLU) for module in net.modules())


@pytest.mark.parametrize(("kernel", "stride"), [(3, 1), (3, 2), (1, 2)])
def test_the_operator_norm_matches_the_dense_matrix(kernel, stride):
    convolution = nn.Conv2d(2, 3, kernel, stride, kernel // 2, bias=False, padding_mode="circular")
    side = 6 * stride
    matrix = convolution(torch.eye(2 * side**2).reshape(-1, 2, side, side)).flatten(1).detach()
    expected = torch.linalg.svdvals(matrix)[0].item()
    assert bounds.operator_norm(convolution, 6) == pytest.approx(expected, rel=1e-4)
    assert bounds.steepest_slope(convolution, torch.zeros(1, 2, side, side), 300) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("activation", ["relu", "groupsort4"])
def test_the_slope_lies_below_its_bound(activation):
    net = network(activation).eval()
    assert 0 < bounds.lower_bound(net, [as_tensor(sea_by_day(1, (64, 64)).pixels)]) < bounds.upper_bound(net)


def test_the_full_size_is_torchvisions_retinanet():
    from torchvision.models.detection import retinanet_resnet50_fpn

    ours = network(size="full")
    with torch.device("meta"):  # shapes only
        theirs = retinanet_resnet50_fpn(num_classes=2, weights_backbone=None)
    assert sum(map(torch.numel, ours.parameters())) == sum(map(torch.numel, theirs.parameters()))
    assert len(ours.eval()([torch.rand(3, 64, 64)])) == 1


def test_corruptions_have_their_stated_strength():
    grey, rng = np.full((300, 300, 3), 128, np.uint8), np.random.default_rng(0)
    assert corrupted(grey, "noise", 0.05, rng).std() == pytest.approx(0.05 * 255, rel=0.02)
    specks = corrupted(grey, "salt_and_pepper", 0.01, rng)
    assert [(specks == level).all(-1).mean() for level in (0, 255)] == pytest.approx([0.005, 0.005], rel=0.15)


def test_the_generator_repeats_and_most_things_are_small():
    pictures = [sea_by_day(seed, SIZE) for seed in range(40)]
    assert np.array_equal(pictures[3].pixels, sea_by_day(3, SIZE).pixels)
    sizes = np.concatenate([areas(one.boxes) for one in pictures])
    assert sizes.min() > 0 and np.median(sizes) < 0.005 * np.prod(SIZE)

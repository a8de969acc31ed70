"""R3D-18 (Tran et al. 2018), the whole-clip network that Section VI-A compares with."""

import torch
from torch import Tensor, nn
from torchvision.models.video.resnet import BasicBlock, Conv3DSimple


def _stage(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    shortcut = None
    if stride > 1:
        shortcut = nn.Sequential(nn.Conv3d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm3d(outputs))
    return nn.Sequential(
        BasicBlock(inputs, outputs, Conv3DSimple, stride, shortcut), BasicBlock(outputs, outputs, Conv3DSimple)
    )


class R3d(nn.Module):
    """With the defaults this is torchvision's `r3d_18`. A slim one is narrower, and averages frames and pixels."""

    def __init__(
        self, patterns: int, colours: int, width: int = 64, pool_frames: int = 1, pool_pixels: int = 1
    ) -> None:
        super().__init__()
        self.classes, self.pool_frames, self.pool_pixels = [patterns, colours], pool_frames, pool_pixels
        self.layers = nn.Sequential(
            nn.Conv3d(3, width, (3, 7, 7), (1, 2, 2), (1, 3, 3), bias=False),
            nn.BatchNorm3d(width),
            nn.ReLU(),
            _stage(width, width, 1),
            *(_stage(width << k, width << k + 1, 2) for k in range(3)),
            nn.AdaptiveAvgPool3d(1),
            nn.Flatten(),
            nn.Linear(8 * width, patterns + colours),
        )

    def forward(self, images: Tensor, order: Tensor, times: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits of pattern and colour for the whole clip, (B, 1, classes). Arguments are as for `CnnGru`."""
        small = nn.functional.avg_pool2d(images.flatten(0, 1).permute(0, 3, 1, 2) / 255, self.pool_pixels)
        small = small.permute(0, 2, 3, 1).unflatten(0, images.shape[:2])
        whole = order[:, : order.shape[1] // self.pool_frames * self.pool_frames]
        video = small[torch.arange(len(images), device=images.device)[:, None], whole]
        video = video.unflatten(1, (-1, self.pool_frames)).mean(2).permute(0, 4, 1, 2, 3)
        pattern, colour = self.layers(video)[:, None].split(self.classes, -1)
        return pattern, colour

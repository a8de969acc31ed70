"""Vary a batch of flashes, as (B, 4, 16, 16, 3) patches, while the flash classifier trains."""

import torch
from torch import Tensor

from buoylight.recognition.classifier import AFTER, BACKGROUND, BEFORE, LIT


def add_other_backgrounds(patches: Tensor, fixed: Tensor) -> Tensor:
    """Some flashes get the background of another added to their own. A fixed light in it lies beside the lamp."""
    shift = (torch.randint(2, 6, (2,)) * (2 * torch.randint(2, (2,)) - 1)).tolist()
    shores = torch.where(fixed.view(-1, 1, 1, 1), patches[:, BACKGROUND].roll(shift, (1, 2)), patches[:, BACKGROUND])
    shares = (2.5 * torch.rand(len(patches), 1, 1, 1, 1, device=patches.device) - 1.5).clamp(0)
    return (patches**2 + (shares * shores.roll(1, 0)[:, None]) ** 2).sqrt()


def add_afterglow(patches: Tensor) -> Tensor:
    """Some lamps are filaments, which take a moment to cool. Of a light that was on at first, both sides show that."""
    glows, both = torch.rand(2, len(patches), 1, 1, 1, device=patches.device)
    glow = (glows - 0.55).clamp(0) ** 2 * (patches[:, LIT] ** 2 - patches[:, BACKGROUND] ** 2).clamp(0)
    patches = patches.clone()
    patches[:, AFTER] = (patches[:, AFTER] ** 2 + glow).sqrt()
    patches[:, BEFORE] = (patches[:, BEFORE] ** 2 + glow * (both < 0.04)).sqrt()
    return patches


def add_red_cast(patches: Tensor) -> Tensor:
    """A few cameras have their white balance so far off that no blue is left, and green looks yellow."""
    chances, green, blue = torch.rand(3, len(patches), 1, 1, 1, 1, device=patches.device)
    gains = torch.cat([torch.ones_like(green), 0.2 + 0.35 * green, (0.3 * blue - 0.22).clamp(0)], -1)
    return torch.where(chances < 0.08, patches * gains, patches)


def flip_and_expose(patches: Tensor) -> Tensor:
    for axis in (2, 3):
        patches = patches.flip(axis).roll(1, axis) if torch.rand(()) < 0.5 else patches
    gains = torch.exp(0.15 * torch.randn(len(patches), 1, 1, 1, 1) + 0.04 * torch.randn(len(patches), 1, 1, 1, 3))
    return (patches * gains.to(patches.device)).clamp(max=255)

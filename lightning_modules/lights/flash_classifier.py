"""The flash classifier: from the pictures of a flash to its colour, what shows between flashes, and lamp or clutter."""

import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from buoylight.recognition.classifier import BETWEEN, COLOUR, DARK, LAMP
from buoylight.tracking.images import PATCH_PX
from lightning_modules.fitting import configure_one_cycle
from lightning_modules.lights.flash_examples import UNLABELLED
from lightning_modules.lights.patch_augment import add_afterglow, add_other_backgrounds, add_red_cast, flip_and_expose

_INPUT_CHANNEL_COUNT = 24  # four RGB pictures, and four RGB changes
_CORE = slice(5, 12)


def _normalise_change(change: Tensor, floor: float) -> Tensor:
    """Scale each change by its peak near the centre. `floor` keeps noise from being amplified."""
    return (change / (change[..., _CORE, _CORE].abs().amax((1, 2, 3), keepdim=True) + floor)).clamp(-2, 2)


def _create_convolution(input_count: int, output_count: int, side: int, stride: int) -> list[nn.Module]:
    return [nn.Conv2d(input_count, output_count, side, stride, side // 2), nn.BatchNorm2d(output_count), nn.ReLU()]


class FlashNetwork(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *_create_convolution(_INPUT_CHANNEL_COUNT, width, 1, 1),
            *_create_convolution(width, width, 3, 2),
            *_create_convolution(width, 2 * width, 3, 2),
            nn.Flatten(),
            nn.Dropout(0.2),
            nn.Linear(width * PATCH_PX**2 // 8, 64),
            nn.ReLU(),
            nn.Linear(64, LAMP + 1),
        )

    def forward(self, patches: Tensor) -> Tensor:
        """(B, 4, 16, 16, 3) pictures of flashes give (B, 13) logits. Squared levels are close to linear light."""
        lit, background, *nearest = (patches.permute(0, 1, 4, 2, 3) / 255).unbind(1)
        changes = [_normalise_change(lit - background, 0.02), _normalise_change(lit**2 - background**2, 0.003)]
        changes += [_normalise_change(dark - dark.mean((2, 3), keepdim=True), 0.04) for dark in nearest]
        return self.layers(torch.cat([lit, background, *nearest, *changes], 1))


class FlashModule(pl.LightningModule):
    def __init__(self, width: int, learning_rate: float, step_count: int) -> None:
        super().__init__()
        self.network = FlashNetwork(width)
        self.learning_rate = learning_rate
        self.step_count = step_count

    def configure_optimizers(self) -> OptimizerLRScheduler:
        return configure_one_cycle(self, self.learning_rate, self.step_count, weight_decay=0.05)

    def training_step(self, batch: list[Tensor]) -> Tensor:
        pictures, colour, between = batch
        pictures = add_red_cast(add_other_backgrounds(add_afterglow(pictures.float()), between != DARK))
        logits = self.network(flip_and_expose(pictures))
        loss = binary_cross_entropy_with_logits(logits[:, LAMP], (colour != UNLABELLED).float())
        for part, labels in ((COLOUR, colour), (BETWEEN, between)):
            loss = loss + cross_entropy(logits[:, part], labels, ignore_index=UNLABELLED).nan_to_num()
        self.log("loss", loss, prog_bar=True, on_step=False, on_epoch=True)
        return loss

    def validation_step(self, batch: list[Tensor]) -> None:
        pictures, colour, _ = batch
        logits = self.network(pictures.float())
        predicted = torch.where(logits[:, LAMP] > 0, logits[:, COLOUR].argmax(1), UNLABELLED)
        self.log("accuracy", (predicted == colour).float().mean(), prog_bar=True, batch_size=len(pictures))

"""The first stages of a ResNet, with ImageNet weights from the Hugging Face Hub."""

from collections.abc import Sequence

from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.models import resnet

from lightning_modules.detection.hub import fetch_model_file

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
FIRST_STRIDE = 4
_BLOCK_TYPES = {"basic": resnet.BasicBlock, "bottleneck": resnet.Bottleneck}
_STAGE_WIDTHS = (64, 128, 256, 512)


class ResNetBackbone(nn.Module):
    """`block_counts` has an entry for each stage: ResNet-18 is `basic` with [2, 2, 2, 2].

    The parameters have the names that torchvision and timm use. With fewer stages or blocks, they are a subset.
    """

    def __init__(self, block_type: str, block_counts: Sequence[int]) -> None:
        super().__init__()
        block = _BLOCK_TYPES[block_type]
        missing_stage_count = len(_STAGE_WIDTHS) - len(block_counts)
        source = resnet.ResNet(block, [*block_counts, *[1] * missing_stage_count], num_classes=1)
        self.stage_names = [f"layer{index + 1}" for index in range(len(block_counts))]
        self.stage_channels = [width * block.expansion for width in _STAGE_WIDTHS[: len(block_counts)]]
        self.stem_names = ["conv1", "bn1", "relu", "maxpool"]
        for name in (*self.stem_names, *self.stage_names):
            self.add_module(name, source.get_submodule(name))

    def forward(self, x: Tensor) -> list[Tensor]:
        """Return the output of each stage, at strides of 4, 8, 16 and 32."""
        outputs = []
        for name, layer in self.named_children():
            x = layer(x)
            if name in self.stage_names:
                outputs.append(x)
        return outputs

    def freeze_stages(self, stage_count: int) -> None:
        """Stop the gradients of the stem and of the first `stage_count` stages."""
        for name in (*self.stem_names, *self.stage_names[:stage_count]):
            self.get_submodule(name).requires_grad_(False)

    def load_hub_weights(self, repository: str) -> None:
        """Load the weights of a timm ResNet."""
        weights = load_file(fetch_model_file(repository, "model.safetensors"))
        self.load_state_dict({name: weights[name] for name in self.state_dict()})

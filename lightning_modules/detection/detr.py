"""The default boat detector: DETR (Carion et al. 2020), as its authors trained it on COCO."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torchvision.ops import box_convert, nms
from torchvision.transforms.functional import normalize

from lightning_modules.detection.backbone import IMAGENET_MEAN, IMAGENET_STD
from lightning_modules.detection.hub import fetch_model_file

REPOSITORY = "facebook/detr-resnet-50"
_LONG_SIDE_PX = 704
_MIN_SCORE = 0.02
_NMS_IOU = 0.5  # several queries often find the same boat


class DetrBoatDetector(nn.Module):
    """It is called as torchvision's detectors are. Of COCO's classes it reports only `boat`; COCO has no buoy."""

    def __init__(self, model_directory: Path, long_side_px: int = _LONG_SIDE_PX) -> None:
        import transformers  # takes seconds, and other detectors do not need it

        super().__init__()
        self.classes = ["boat"]
        self.long_side_px = long_side_px
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.model = transformers.DetrForObjectDetection.from_pretrained(model_directory)
        self.boat_index = self.model.config.to_dict()["label2id"]["boat"]
        self.eval().to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _detect_boats(self, image: Tensor) -> dict[str, Tensor]:
        outputs = self.model(normalize(image, IMAGENET_MEAN, IMAGENET_STD)[None])
        scores = outputs.logits[0].softmax(-1)[:, self.boat_index]
        _, height, width = image.shape
        boxes = box_convert(outputs.pred_boxes[0], "cxcywh", "xyxy") * image.new_tensor([width, height, width, height])
        kept = nms(boxes, scores, _NMS_IOU)
        kept = kept[scores[kept] >= _MIN_SCORE]
        return {"boxes": boxes[kept], "labels": torch.zeros_like(kept), "scores": scores[kept]}

    def forward(self, images: Sequence[Tensor]) -> list[dict[str, Tensor]]:
        return [self._detect_boats(image) for image in images]


def load_detr() -> DetrBoatDetector:
    """Load `REPOSITORY`, which is downloaded on first use."""
    fetch_model_file(REPOSITORY, "config.json")
    return DetrBoatDetector(fetch_model_file(REPOSITORY, "model.safetensors").parent)

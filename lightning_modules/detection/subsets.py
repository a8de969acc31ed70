"""Load a YOLO data set in its author's split, for the studies on real images."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from buoylight.errors import InputError
from lightning_modules.detection.annotations import load_picture, read_annotations
from lightning_modules.detection.pictures import Picture, mask_ignored_boxes
from lightning_modules.params import get_split

BLOCK_SIZE = 4  # consecutive pictures that stay together, such as the tiles of one frame
_HOLD_OUT_PERIOD = 4  # blocks


def load_subsets(source: Mapping[str, Any], long_side_px: int) -> dict[str, list[Picture]]:
    """Return the pictures of `source["path"]` by subset. There is always a `train` and a `val`.

    With `split: validation` in params.yaml only the author's `train` is used, and every fourth block of it is `val`.
    """
    subsets = defaultdict(list)
    for record in read_annotations(Path(source["path"])):
        subsets[record.subset].append(load_picture(record, source["classes"], long_side_px))
    if get_split() == "validation":
        pictures = subsets["train"]
        subsets.clear()
        for index, picture in enumerate(pictures):
            is_held_out = index // BLOCK_SIZE % _HOLD_OUT_PERIOD == 1
            subsets["val" if is_held_out else "train"].append(picture)
    if not subsets["train"] or not subsets["val"]:
        raise InputError(f"{source['path']}: must be a YOLO data set with the subsets 'train' and 'val'")
    return {**subsets, "train": [mask_ignored_boxes(picture) for picture in subsets["train"]]}

"""Fine-tune a detector on a user's annotations, with settings that follow from the data set."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from buoylight.cli.output import progress
from buoylight.errors import InputError
from buoylight.io.outputs import atomic_write, write_file
from lightning_modules.checkpoints import load, save
from lightning_modules.detection import training_report
from lightning_modules.detection.annotations import list_classes, load_picture
from lightning_modules.detection.fine_tuning import fine_tune
from lightning_modules.detection.formats.records import Annotated
from lightning_modules.detection.media import print_status
from lightning_modules.detection.pictures import Detections, Picture
from lightning_modules.detection.recipes import Recipe, choose_long_side, choose_recipe
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.detection.scores import Scores, best_f1
from lightning_modules.detection.splits import Split, groups, split, split_by_subset, split_by_time
from lightning_modules.detection.views import detect_in_two_views
from lightning_modules.fitting import prepare

BACKBONE_WEIGHTS = "timm/resnet18.tv_in1k"
_MAX_PIXEL_BYTES = 8_000_000_000  # the pictures are kept in memory
_DEFAULT_CONFIDENCE = 0.4


class OutputPaths(NamedTuple):
    weights: Path
    scores: Path
    precision_recall: Path
    errors: Path


def _load_pictures(
    records: Sequence[Annotated], classes: Mapping[str, Sequence[str]], long_side_px: int
) -> list[Picture]:
    if len(records) * 3 * long_side_px**2 > _MAX_PIXEL_BYTES:
        raise InputError(
            f"{records[0].path.parent}: {len(records)} images of {long_side_px} pixels may take over "
            f"{_MAX_PIXEL_BYTES / 1e9:g} GB of memory; pass a smaller --size"
        )
    return [load_picture(record, classes, long_side_px) for record in progress(records, " images", shown=True)]


def _split_pictures(records: Sequence[Annotated], pictures: Sequence[Picture], keep_split: bool) -> Split:
    """Frames of fewer than three videos cannot be split by video, so they are split by time."""
    if keep_split:
        parts = split_by_subset(records, pictures)
    elif len(set(groups(records, pictures))) < len(Split._fields):
        parts = split_by_time(records, pictures)
    else:
        parts = split(records, pictures)
    for name, part in (("training", parts.train), ("test", parts.test)):
        if not any(len(picture.boxes) for picture in part):
            raise InputError(f"{records[0].path.parent}: the {len(part)} {name} images contain no box; annotate more")
    return parts


def _create_network(
    class_names: list[str], long_side_px: int, recipe: Recipe, start_path: Path | None
) -> ResNetDetector:
    """Start from ImageNet, or from a checkpoint. The latter's class scores are kept only for the same classes."""
    if start_path is None:
        network = ResNetDetector(class_names, long_side_px, **recipe.architecture)
        network.backbone.load_hub_weights(BACKBONE_WEIGHTS)
        return network
    start = load(ResNetDetector, start_path)
    arguments: dict[str, Any] = {**start.get_arguments(), "classes": class_names, "long_side_px": long_side_px}
    network = ResNetDetector(**arguments)
    if start.classes != class_names:
        start.class_head.output = network.class_head.output
    network.load_state_dict(start.state_dict())
    return network


def _detect_in_pictures(network: ResNetDetector, pictures: Sequence[Picture]) -> list[Detections]:
    """Detect as `detect` does in an image."""
    shown_pictures = progress(pictures, " images", shown=True)
    return [detect_in_two_views(network, picture.pixels, network.long_side_px) for picture in shown_pictures]


def _choose_confidence(network: ResNetDetector, pictures: Sequence[Picture]) -> float:
    """Return the confidence with the best F1 on `pictures`."""
    if not any(len(picture.boxes) for picture in pictures):
        return _DEFAULT_CONFIDENCE
    detections = _detect_in_pictures(network, pictures)
    f1, confidence = best_f1(Scores(pictures, detections, len(network.classes)).matches())
    return confidence if f1 > 0 else _DEFAULT_CONFIDENCE


def train_and_report(
    records: Sequence[Annotated],
    classes: Mapping[str, Sequence[str]],
    outputs: OutputPaths,
    *,
    long_side_px: int | None,
    step_count: int | None,
    start_path: Path | None,
    keep_split: bool,
    overwrite: bool,
) -> dict[str, Any]:
    """Write all `outputs`, and return the content of `outputs.scores`."""
    long_side_px = long_side_px or choose_long_side(records, classes)
    pictures = _load_pictures(records, classes, long_side_px)
    parts = _split_pictures(records, pictures, keep_split)
    recipe = choose_recipe(parts.train)
    settings = recipe.create_settings(len(parts.train), step_count)
    prepare(settings.seed, torch.get_num_threads())
    network = _create_network(list_classes(classes), long_side_px, recipe, start_path)
    print_status(
        f"{len(parts.train)} training, {len(parts.tune)} tuning and {len(parts.test)} test images "
        f"at {long_side_px} pixels; {settings.step_count} steps"
    )
    fine_tune(network, parts, settings)
    with atomic_write(outputs.weights, overwrite) as temporary_path:
        save(network, network.get_arguments(), temporary_path)

    network = load(ResNetDetector, outputs.weights)  # at the stored precision
    confidence = _choose_confidence(network, parts.tune)
    detections = _detect_in_pictures(network, parts.test)
    scores = Scores(parts.test, detections, len(network.classes))
    figures = training_report.tabulate_scores(scores, network.classes, len(parts.test), confidence)
    names_by_id = {id(picture): record.path.name for record, picture in zip(records, pictures, strict=True)}
    file_names = [names_by_id[id(picture)] for picture in parts.test]
    sheet = training_report.plot_worst_errors(parts.test, file_names, detections, network.classes, confidence)
    write_file(outputs.scores, json.dumps(figures, indent=1).encode(), overwrite)
    write_file(outputs.precision_recall, training_report.plot_precision_recall(scores, network.classes), overwrite)
    write_file(outputs.errors, sheet, overwrite)
    return figures

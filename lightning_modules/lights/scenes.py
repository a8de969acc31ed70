"""Labelled, compressed whole-frame scenes, on which the scanner is tuned and scored."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from buoylight.methods.protocol import TOO_SHORT
from buoylight.scene.sighting import Sighting
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.truth import LightTruth
from buoylight.simulate.voyages import VOYAGES
from lightning_modules.evaluation import EncodedVideo, Row
from lightning_modules.lights.matching import match_verdicts
from lightning_modules.lights.verdicts import outcome
from lightning_modules.params import params
from lightning_modules.store import get_version, load_or_compute

_FIRST_SEEDS = {"validation": 100_000, "test": 200_000}
_SEEDS_PER_KIND = 1000
_READABLE_PERIOD_COUNT = 2
_READABLE_MARGIN_S = 10.0


class SceneKey(NamedTuple):
    """All that determines a scene. `kind` is a key of `VOYAGES`."""

    kind: str
    seed: int
    light_count: int
    seconds: float
    size: tuple[int, int]

    def create_harbour(self) -> Harbour:
        return Harbour(self.light_count, VOYAGES[self.kind], self.seed, self.seconds, self.size)


class EncodedScene(NamedTuple):
    video: EncodedVideo
    truths: list[LightTruth]


def encode_scene(harbour: Harbour) -> EncodedScene:
    return EncodedScene(EncodedVideo(harbour, harbour.fps, harbour.crf), harbour.compute_truth())


def list_scene_keys(split: str, count_per_kind: int | None = None) -> list[SceneKey]:
    """The scenes of `evaluate_scenes` in params.yaml. A larger `count_per_kind` adds scenes and changes none."""
    settings = params("evaluate_scenes")
    size = tuple(settings["size"])
    return [
        SceneKey(kind, first_seed + index, settings["lights"], settings["seconds"], size)
        for kind_index, kind in enumerate(VOYAGES)
        for first_seed in [_FIRST_SEEDS[split] + _SEEDS_PER_KIND * kind_index]
        for index in range(count_per_kind or settings["scenes"])
    ]


def load_scene(key: SceneKey) -> EncodedScene:
    """The scene is rendered once, and then comes from the store."""
    return load_or_compute("scenes", get_version(Harbour.__module__), key, lambda: encode_scene(key.create_harbour()))


def load_scenes(split: str, count_per_kind: int | None = None) -> Iterator[tuple[SceneKey, EncodedScene]]:
    return ((key, load_scene(key)) for key in list_scene_keys(split, count_per_kind))


def is_readable(truth: LightTruth) -> bool:
    """Whether, without leaving the frame, the light is unhidden for two periods and ten seconds."""
    passage_indices = np.cumsum(truth.states == "out_of_view")
    is_visible = ~np.isin(truth.states, ["hidden", "out_of_view"])
    steps_s = np.diff(truth.times_s, append=truth.times_s[-1])
    visible_s = np.bincount(passage_indices, np.where(is_visible, steps_s, 0)).max()
    return bool(visible_s > _READABLE_PERIOD_COUNT * (truth.character.period_s or 0) + _READABLE_MARGIN_S)


def score_scene(scene: EncodedScene, sightings: Iterable[Sighting]) -> list[Row]:
    """One row for each readable light, and one for each verdict whose position, character or state fits no light."""
    matches = match_verdicts(sightings, scene.truths)
    rows = [
        outcome(verdict.reading if verdict else TOO_SHORT, truth.character) | {"state": truth.final_state}
        for truth, verdict in zip(scene.truths, matches.verdicts, strict=True)
        if is_readable(truth)
    ]
    rows += [outcome(verdict.reading, None) | {"state": verdict.state.value} for verdict in matches.false_verdicts]
    return [row | {"checksum": scene.video.checksum} for row in rows]

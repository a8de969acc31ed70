"""The labelled clips on which methods are evaluated, by the name of their set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from buoylight.characters.character import Character
from buoylight.characters.vocabulary import Vocabulary
from buoylight.errors import InputError
from buoylight.io.frames import Frames
from buoylight.io.video import Video
from buoylight.simulate.generator import Recipe, attach_times
from lightning_modules import paths
from lightning_modules.evaluation import Row, compute_checksum
from lightning_modules.lights.recipes import get_recipes
from lightning_modules.lights.recordings import Recording, small_clip
from lightning_modules.lights.sea_trials import SETS as SEA_SETS
from lightning_modules.lights.sea_trials import Trial, trials
from lightning_modules.lights.stand_in import Condition, list_factor_trials, list_stand_in_trials
from lightning_modules.params import params

SET_GROUPS = {"paper": ("generated", "stand_in", "augmented", "factors"), "at_sea": (*SEA_SETS, "FFl")}
REFERENCE = "none"  # the `factor` of a clip in which nothing was changed
_SETS_READ_TO_THE_END = ("families", "none")


@dataclass(frozen=True)
class Clip:
    """`frames` can be iterated once. `candidates` are the lights that a method is told to expect, if any."""

    columns: Row
    truth: Character | None
    candidates: Sequence[Character]
    frames: Frames
    checksum: str
    is_at_sea: bool = False
    has_final_verdict: bool = False


class AugmentedSource(NamedTuple):
    """One clip under each strength of each augmentation of Table VII. Every method sees the same pixels."""

    trial: Trial


class FactorSource(NamedTuple):
    """One light under each condition of the one-factor ablation, with the `factor` and `level` of each."""

    variants: Sequence[tuple[Row, Trial]]


Source = Recipe | Recording | Trial | AugmentedSource | FactorSource


def _list_conditions() -> Iterator[tuple[Row, Condition]]:
    yield {"factor": REFERENCE}, Condition()
    for factor, levels in params("factors.levels").items():
        for level in levels:
            yield {"factor": factor, "level": level}, Condition(**{factor: level})
    for name, levels in params("factors.combinations").items():
        yield {"factor": name}, Condition(**levels)


def _list_factor_sources(split: str) -> list[FactorSource]:
    columns, conditions = zip(*_list_conditions(), strict=True)
    trials_by_condition = [list_factor_trials(split, params("factors.clips"), condition) for condition in conditions]
    return [FactorSource(list(zip(columns, same, strict=True))) for same in zip(*trials_by_condition, strict=True)]


def get_set_group(set_name: str) -> str:
    """The key of `SET_GROUPS` under which `set_name` stands."""
    for group, set_names in SET_GROUPS.items():
        if set_name in set_names:
            return group
    known = ", ".join(name for set_names in SET_GROUPS.values() for name in set_names)
    raise InputError(f"there is no set of clips {set_name!r}; the sets are {known}")


def list_sources(set_name: str, split: str) -> Sequence[Source]:
    """The picklable descriptions of a set's clips. `split` is validation or test."""
    if set_name == "generated":
        return get_recipes(split)
    if set_name == "stand_in":
        return list_stand_in_trials(split, params("stand_in.clips"))
    if set_name == "augmented":
        return [AugmentedSource(trial) for trial in list_stand_in_trials(split, params("robustness.clips"))]
    if set_name == "factors":
        return _list_factor_sources(split)
    if set_name == "FFl":
        families = trials(split, {"families": params("evaluate.sea_clips.families")})
        return [trial for trial in families if trial.family == "FFl"]
    get_set_group(set_name)  # raises for an unknown name
    return trials(split, {set_name: params(f"evaluate.sea_clips.{set_name}")})


def _load_trial(trial: Trial) -> Clip:
    video = trial.load_video()
    colour = trial.truth.colour if trial.truth else ""
    columns = {"set": trial.set, "clip": trial.seed, "family": trial.family, "colour": colour}
    is_at_sea = trial.set in SEA_SETS
    return Clip(columns, trial.truth, trial.among, video, video.checksum, is_at_sea, trial.set in _SETS_READ_TO_THE_END)


def load_clip(source: Recipe | Recording | Trial) -> Clip:
    if isinstance(source, Trial):
        return _load_trial(source)
    vocabulary = Vocabulary(**params("vocabulary"))
    if isinstance(source, Recipe):
        columns: Row = {"set": "generated", "clip": source.seed}
        truth = vocabulary.character(source.pattern, source.colour)
        checksum = compute_checksum(source.images().astype(np.uint8))
        return Clip(columns, truth, vocabulary.timed_characters, source.stream_frames(), checksum)
    columns = {"set": "recordings", "clip": source.path.relative_to(paths.RECORDINGS).as_posix()}
    _, first_frame = next(iter(Video(source.path)))
    return Clip(
        columns, source.character, vocabulary.timed_characters, Video(source.path), compute_checksum(first_frame)
    )


def _augment_clip(trial: Trial) -> Iterator[Clip]:
    from lightning_modules.lights.augment import augment  # imgaug takes a second to import

    clip = _load_trial(trial)
    pixels = small_clip(clip.frames)

    def create_variant(variant: np.ndarray, **columns: object) -> Clip:
        all_columns = clip.columns | {"set": "augmented"} | columns
        return replace(clip, columns=all_columns, frames=attach_times(variant), checksum=compute_checksum(variant))

    yield create_variant(pixels, factor=REFERENCE)
    for name, strengths in params("robustness.strengths").items():
        for strength in strengths:
            yield create_variant(augment(pixels, name, [strength, strength], trial.seed), factor=name, level=strength)


def load_clips(source: Source) -> Iterator[Clip]:
    if isinstance(source, AugmentedSource):
        yield from _augment_clip(source.trial)
    elif isinstance(source, FactorSource):
        for columns, trial in source.variants:
            clip = _load_trial(trial)
            yield replace(clip, columns=clip.columns | columns)
    else:
        yield load_clip(source)

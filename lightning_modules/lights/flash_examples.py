"""The flashes that the tracker finds in short simulated clips, each labelled from the simulator's truth."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from buoylight.characters.vocabulary import Vocabulary
from buoylight.io.encoding import transcode_frames
from buoylight.io.frames import Frames
from buoylight.recognition.classifier import COLOURS, DARK, SAME_COLOUR
from buoylight.recognition.config import RecognitionConfig
from buoylight.recognition.flashes import Flash, FlashCollector
from buoylight.recognition.settings import apply_settings, load_settings
from buoylight.simulate.generator import FPS, attach_times
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.lamp import Lamp, signal_rgb
from buoylight.simulate.recipes import Spread, draw_recipe
from buoylight.simulate.sea import MODERATE, ROUGH, Footage, Sea, compressed
from buoylight.simulate.voyages import VOYAGES
from buoylight.tracking.config import CROP_TRACKING, TrackingConfig
from lightning_modules import paths
from lightning_modules.lights.augment import augment
from lightning_modules.lights.seeds import FIRST_SEED
from lightning_modules.lights.tracks import MeasuredTrack, TrueLight, find_transitions, measure_tracks
from lightning_modules.params import params

UNLABELLED = -1  # the colour of clutter, and what shows between flashes where that has no right answer
_CROP_DURATION_S = 5
_MAX_FLASHES_PER_TRACK = 2
_MAX_LAMP_DISTANCE_PX = 3.5
_MIN_CLUTTER_DISTANCE_PX = 6
_MAX_TIME_ERROR_S = 0.15  # of the middle of a flash
_GRID_SIDE_PX = 96
_GRID_OFFSETS_PX = (-26, 0, 26)
_GRID_SEAS = MODERATE, replace(MODERATE, power=(0.15, 2.0), crf=(22, 32), cast=0.7), replace(ROUGH, swell=(0.02, 0.12))
_SCENE_KINDS = ("clutter", "town", "rough", "dusk", "bridge", "handheld", "lighthouse", "passing")
_SCENE_SIZE = (640, 360)
_SCENE_DURATION_S = 7
_SCENE_LIGHT_COUNT = 24
_AUGMENTATIONS: dict[str, list[float]] = {
    "motion_blur": [3, 17],
    "gaussian_blur": [0.5, 3.5],
    "white_balance_shift": [1500, 10000],
}


class Example(NamedTuple):
    pictures: np.ndarray
    colour: int
    between: int


class _LabelledLamp(NamedTuple):
    light: TrueLight
    lamp: Lamp


class _Clip(NamedTuple):
    frames: Frames
    lamps: Sequence[_LabelledLamp]
    max_clutter_count: int
    config: TrackingConfig = CROP_TRACKING


def _draw_lamp(rng: np.random.Generator) -> Lamp:
    """A plain flashing lamp, one with a fixed light, or one that changes colour."""
    colours = tuple(rng.choice(COLOURS, 2, replace=False).tolist())
    sequence_s = rng.uniform(0.2, 1.1), rng.uniform(0.5, 1.5)
    plain = Lamp(sequence_s, colours[:1])
    lamps = plain, replace(plain, floor=rng.uniform(0.06, 0.3)), Lamp(sequence_s * 2, colours, 1)
    return lamps[rng.choice(len(lamps), p=[0.6, 0.27, 0.13])]


class _LampGrid(Footage):
    """A crop with a lamp at each of `offsets_px` from its middle. `lamps` gives each one by its index in `spots`."""

    def __init__(self, sea: Sea, seed: int, offsets_px: Sequence[tuple[int, int]]) -> None:
        self.lamps: dict[int, Lamp] = {}
        self._offsets_px = offsets_px
        super().__init__(None, replace(sea, fps=(15, 25)), seed, _CROP_DURATION_S)

    def _buoy(self, lamp: Lamp | None) -> list[np.ndarray]:
        spots: list[np.ndarray] = []
        for offset_px in self._offsets_px:
            self.lamps[len(spots)] = lamp = _draw_lamp(self.rng)
            buoy = np.array(super()._buoy(lamp))
            buoy[..., :2] += self.side + np.array(offset_px) - buoy[0, :, :2].mean(0)
            spots += list(buoy)
        return spots

    def create_clip(self, max_clutter_count: int) -> _Clip:
        lamps = [
            _LabelledLamp(TrueLight(self.times_s, self.spots[:, index, :2], self.spots[:, index, 2:]), lamp)
            for index, lamp in self.lamps.items()
        ]
        return _Clip(compressed(self), lamps, max_clutter_count)


def _create_grid_clip(seed: int) -> _Clip:
    """Nine lamps cost little more to render and encode than one."""
    sea = replace(_GRID_SEAS[seed % len(_GRID_SEAS)], side_px=(_GRID_SIDE_PX, _GRID_SIDE_PX))
    return _LampGrid(sea, seed, list(itertools.product(_GRID_OFFSETS_PX, _GRID_OFFSETS_PX))).create_clip(4)


def _create_single_clip(seed: int) -> _Clip:
    return _LampGrid(ROUGH if seed % 3 else MODERATE, seed, [(0, 0)]).create_clip(4)


def _create_generated_clip(seed: int) -> _Clip:
    """A disc as the paper's generator paints it. Only red and green survive a shift in white balance."""
    rng = random.Random(seed)
    colour = rng.choice([*COLOURS, "R", "G"])
    spread = Spread(**params("generate.spread")) if seed % 2 else Spread()
    recipe = draw_recipe(rng, Vocabulary(["Q (0.4+0.6)"], [colour]), 0, seed, "train", spread)
    frame_count = 2 * FPS
    pixels = recipe.clip(frame_count)
    if colour in ("R", "G") and rng.random() < 0.5:
        pixels = np.ascontiguousarray(augment(pixels, *rng.choice(list(_AUGMENTATIONS.items())), seed))
    xy = np.tile([recipe.lamp.x, recipe.lamp.y], (frame_count, 1))
    light = TrueLight(np.arange(frame_count) / FPS, xy, np.outer(recipe.lit(frame_count), np.ones(3)))
    return _Clip(attach_times(pixels), [_LabelledLamp(light, Lamp((), (colour,)))], 0)


def _create_scene_clip(seed: int) -> _Clip:
    voyage = VOYAGES[_SCENE_KINDS[seed % len(_SCENE_KINDS)]]
    harbour = Harbour(_SCENE_LIGHT_COUNT, voyage, seed, _SCENE_DURATION_S, _SCENE_SIZE)
    lamps = [
        _LabelledLamp(TrueLight(truth.times_s, truth.xy, rgb), Lamp.showing(truth.character))
        for truth, rgb in zip(harbour.compute_truth(), harbour.rgbs, strict=True)
    ]
    return _Clip(transcode_frames(harbour, harbour.fps, harbour.crf), lamps, 80, TrackingConfig())


_CLIP_FACTORIES = {
    "grid": _create_grid_clip,
    "single": _create_single_clip,
    "generated": _create_generated_clip,
    "scene": _create_scene_clip,
}


def _collect_flashes(track: MeasuredTrack, config: RecognitionConfig) -> list[Flash]:
    assert track.patches is not None
    collector = FlashCollector()
    end_s = track.samples["time_s"][-1]
    collector.append(end_s, track.samples, track.patches)
    collector.update(find_transitions(track.samples, config.levels), end_s)
    return collector.list_flashes()


def _find_nearest_colour(colours: tuple[str, ...], rgb: np.ndarray) -> int:
    usual = [np.mean([signal_rgb(colour, np.random.default_rng(seed)) for seed in range(4)], 0) for colour in colours]
    return int(np.abs(np.array(usual) - rgb / rgb.max()).sum(1).argmin())


def _label_flash(flash: Flash, light: TrueLight, lamp: Lamp) -> Example | None:
    """Return None for a part of a flash, and for a glimmer while the lamp was dark."""
    rgb = light.rgb[np.abs(light.times_s - flash.time_s).argmin()]
    if lamp.floor == 1:
        if not rgb.any():
            return None
        index = _find_nearest_colour(lamp.colours, rgb)
        return Example(flash.pictures, COLOURS.index(lamp.colours[index]), COLOURS.index(lamp.colours[1 - index]))
    is_dark = light.rgb.max(1) < 0.4 * light.rgb.max()
    on_s = light.times_s[is_dark & (light.times_s <= flash.time_s)].max(initial=0)
    off_s = light.times_s[is_dark & (light.times_s >= flash.time_s)].min(initial=light.times_s[-1])
    if on_s == off_s or abs((on_s + off_s) / 2 - flash.time_s) > _MAX_TIME_ERROR_S:
        return None
    return Example(flash.pictures, COLOURS.index(lamp.colours[0]), SAME_COLOUR if lamp.floor else DARK)


def _label_clip(clip: _Clip, rng: random.Random) -> Iterator[Example]:
    settings = load_settings(paths.trained("reader"))
    config = apply_settings(RecognitionConfig(), settings)
    clutter = []
    for track in measure_tracks(clip.frames, apply_settings(clip.config, settings), keep_patches=True):
        flashes = _collect_flashes(track, config)
        for flash in rng.sample(flashes, min(len(flashes), _MAX_FLASHES_PER_TRACK)):
            sample = track.samples[[np.abs(track.samples["time_s"] - flash.time_s).argmin()]]
            distances_px = [light.measure_distances(sample).item() for light, _ in clip.lamps]
            if min(distances_px) > _MIN_CLUTTER_DISTANCE_PX:
                clutter.append(Example(flash.pictures, UNLABELLED, UNLABELLED))
            elif min(distances_px) < _MAX_LAMP_DISTANCE_PX and (
                example := _label_flash(flash, *clip.lamps[int(np.argmin(distances_px))])
            ):
                yield example
    yield from rng.sample(clutter, min(len(clutter), clip.max_clutter_count))


def extract_examples(job: tuple[str, int]) -> list[Example]:
    """The flashes of one training clip. `job` is the kind of clip and its index."""
    kind, index = job
    seed = FIRST_SEED["train"] + 100_000 * list(_CLIP_FACTORIES).index(kind) + index
    examples = _label_clip(_CLIP_FACTORIES[kind](seed), random.Random(seed))
    return [example._replace(pictures=example.pictures.astype(np.float16)) for example in examples]

"""Tune the thresholds of tracking and of the level filter, on stored crops and whole scenes.

The objective is the mean F1 score of each lamp's true transitions against those of the best track on it. It needs no
network and no rhythm model, and it varies far less from clip to clip than a verdict does. Tracking is the costly step,
so each of its trials keeps its samples, and a search of the level filter's thresholds replays those.

The objective does not count the clutter that a more sensitive setting lets in. So a trial replaces the defaults only if
its gain is significant, lamp by lamp.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import optuna
import pandas as pd

from buoylight.io.frames import Frames
from buoylight.recognition.config import RecognitionConfig
from buoylight.recognition.settings import SETTINGS_FILE, Settings, apply_settings, get_default
from buoylight.recognition.transitions import Transition
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.sea import Footage
from buoylight.simulate.voyages import VOYAGES
from buoylight.tracking.config import CROP_TRACKING, TrackingConfig
from lightning_modules import paths
from lightning_modules.evaluation import EncodedVideo
from lightning_modules.lights.sea_trials import Trial, trials
from lightning_modules.lights.seeds import FIRST_SEED
from lightning_modules.lights.tracks import TrueLight, find_transitions, measure_tracks
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params

_LIT_FRACTION = 0.15  # of a lamp's brightest frames
_TOLERANCE_S = 0.13
_MAX_DISTANCE_PX = 6
_MIN_NEAR_SAMPLE_COUNT = 20
_MIN_GAIN_Z_SCORE = 2.5  # high, since the best of many trials gains by chance
_MAX_TRACK_COUNT = 3  # on one lamp, that are scored


class LabelledVideo(NamedTuple):
    frames: Frames
    lights: list[TrueLight]
    config: TrackingConfig


class TrackedLamp(NamedTuple):
    expected: list[Transition]
    tracks: list[np.ndarray]  # the samples of each track on it


def _list_true_transitions(light: TrueLight, duration_s: float) -> list[Transition]:
    brightness = light.rgb.sum(1)
    is_lit = brightness > _LIT_FRACTION * np.percentile(brightness, 99)
    indices = np.flatnonzero((is_lit[1:] != is_lit[:-1]) & (light.times_s[1:] < duration_s))
    return [Transition(light.times_s[index : index + 2].mean(), 0, is_lit[index + 1]) for index in indices]


def compute_f1(actual: list[Transition], expected: list[Transition]) -> float:
    if not actual:
        return 0.0
    times_s, _, is_lit = np.array(actual).T
    expected_s, _, expected_lit = np.array(expected).T
    is_match = (np.abs(times_s[:, None] - expected_s) < _TOLERANCE_S) & (is_lit[:, None] == expected_lit)
    return 2 * np.count_nonzero(is_match.any(0)) / (len(actual) + len(expected))


def _load_crop(trial: Trial) -> list[LabelledVideo]:
    footage = Footage(trial.lamp, trial.sea, trial.seed, trial.seconds)
    light = TrueLight(footage.times_s, footage.spots[:, 0, :2], footage.spots[:, 0, 2:])
    return [LabelledVideo(trial.load_video(), [light], CROP_TRACKING)]


def _load_scene(kind: str) -> list[LabelledVideo]:
    settings = params("tune_tracking")
    seed = FIRST_SEED["tune"] + list(VOYAGES).index(kind)
    harbour = Harbour(settings["scene_lights"], VOYAGES[kind], seed, settings["seconds"], tuple(settings["scene_size"]))
    truths = harbour.compute_truth()
    lights = [TrueLight(truth.times_s, truth.xy, rgb) for truth, rgb in zip(truths, harbour.rgbs, strict=True)]
    return [LabelledVideo(EncodedVideo(harbour, harbour.fps, harbour.crf), lights, TrackingConfig())]


def _track_video(settings: Settings, duration_s: float, video: LabelledVideo) -> list[TrackedLamp]:
    frames = takewhile(lambda item: item[0] < duration_s, video.frames)
    tracks = [track.samples for track in measure_tracks(frames, apply_settings(video.config, settings))]
    lamps = []
    for light in video.lights:
        counts = np.array([np.count_nonzero(light.measure_distances(track) < _MAX_DISTANCE_PX) for track in tracks])
        nearest = [index for index in np.argsort(counts)[-_MAX_TRACK_COUNT:] if counts[index] > _MIN_NEAR_SAMPLE_COUNT]
        lamps.append(TrackedLamp(_list_true_transitions(light, duration_s), [tracks[index] for index in nearest]))
    return [lamp for lamp in lamps if lamp.expected]


def _score_lamps(lamps: list[TrackedLamp], settings: Settings) -> np.ndarray:
    config = apply_settings(RecognitionConfig(), settings).levels
    scores = [
        max((compute_f1(find_transitions(track, config), lamp.expected) for track in lamp.tracks), default=0)
        for lamp in lamps
    ]
    return np.array(scores or [0.0])


def _search(step: str, evaluate: Callable[[Settings], np.ndarray]) -> Iterator[tuple[np.ndarray, Settings]]:
    """Yield each lamp's score and the settings of each trial. The first trial has the defaults."""
    options = params("tune_tracking")
    ranges = options[step]["ranges"]
    sampler = optuna.samplers.TPESampler(seed=options["seed"], n_startup_trials=options[step]["trials"] // 2)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.enqueue_trial({name: get_default(name) for name in ranges})
    for _ in range(options[step]["trials"]):
        trial = study.ask()
        settings = {name: round(trial.suggest_float(name, *bounds, log=True), 4) for name, bounds in ranges.items()}
        scores = evaluate(settings)
        study.tell(trial, scores.mean())
        yield scores, settings


def choose_trial(scores: np.ndarray) -> int:
    """Return the best row of `scores`, (trials, lamps), among the first and those that clearly beat it."""
    gains = scores - scores[0]
    standard_errors = gains.std(axis=1) / math.sqrt(scores.shape[1])
    mean_gains = gains.mean(axis=1)
    return int(np.where(mean_gains > _MIN_GAIN_Z_SCORE * standard_errors, mean_gains, 0).argmax())


def main() -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    options = params("tune_tracking")
    videos = parallel_map(_load_crop, trials("tune", options["crops"])) + parallel_map(_load_scene, options["scenes"])
    tracked: list[list[TrackedLamp]] = []

    def evaluate_tracking(settings: Settings) -> np.ndarray:
        tracked.append(parallel_map(partial(_track_video, settings, options["seconds"]), videos))
        return _score_lamps(tracked[-1], {})

    tracking_trials = list(_search("tracking", evaluate_tracking))
    best_index = choose_trial(np.array([scores for scores, _ in tracking_trials]))
    tracking_settings = tracking_trials[best_index][1]
    level_trials = list(_search("levels", partial(_score_lamps, tracked[best_index])))
    level_settings = level_trials[choose_trial(np.array([scores for scores, _ in level_trials]))][1]
    paths.write_json(tracking_settings | level_settings, paths.trained(f"reader/{SETTINGS_FILE}"))
    rows = [{"step": "tracking", "f1": scores.mean()} | settings for scores, settings in tracking_trials]
    rows += [
        {"step": "levels", "f1": scores.mean()} | tracking_settings | settings for scores, settings in level_trials
    ]
    paths.write_table(pd.DataFrame(rows), paths.trained("tracking_trials.csv"))


if __name__ == "__main__":
    main()

"""The file of tuned thresholds, and the objective with which a stage tunes them."""

import re

import numpy as np
import pytest

from buoylight.errors import InputError
from buoylight.recognition.config import RecognitionConfig
from buoylight.recognition.settings import SETTINGS_FILE, apply_settings, get_default, load_settings
from buoylight.recognition.transitions import Transition
from buoylight.tracking.config import CROP_TRACKING
from lightning_modules.params import params
from lightning_modules.stages.tune_tracking import choose_trial, compute_f1


def test_a_model_directory_without_settings_has_the_defaults(tmp_path):
    assert apply_settings(CROP_TRACKING, load_settings(tmp_path)) == CROP_TRACKING


def test_settings_replace_only_their_fields_and_keep_the_types(tmp_path):
    """An int in a float field would compile every kernel again."""
    (tmp_path / SETTINGS_FILE).write_text('{"detection.min_level": 12, "levels.threshold": 0.4}')
    settings = load_settings(tmp_path)
    tracking = apply_settings(CROP_TRACKING, settings)
    assert tracking == CROP_TRACKING._replace(detection=CROP_TRACKING.detection._replace(min_level=12))
    assert type(tracking.detection.min_level) is float
    defaults = RecognitionConfig()
    assert apply_settings(defaults, settings) == defaults._replace(levels=defaults.levels._replace(threshold=0.4))


@pytest.mark.parametrize(
    "text",
    [
        *("", "[1]", '{"detection.unknown": 1}', '{"unknown.min_level": 1}', '{"max_reduced_side_px": 1}'),
        *('{"detection.min_level": "high"}', '{"detection.min_level": null}', '{"detection.min_level": NaN}'),
        *('{"tracker.max_track_count": Infinity}', '{"levels.alternatives": [1]}'),
    ],
)
def test_invalid_settings_raise_one_line_that_names_the_file(tmp_path, text):
    (tmp_path / SETTINGS_FILE).write_text(text)
    with pytest.raises(InputError, match=rf"^{re.escape(str(tmp_path / SETTINGS_FILE))}: .+\Z"):
        load_settings(tmp_path)


@pytest.mark.parametrize("step", ["tracking", "levels"])
def test_each_tuned_range_holds_the_default(step):
    for name, (low, high) in params(f"tune_tracking.{step}.ranges").items():
        assert low <= get_default(name) <= high, name


@pytest.mark.parametrize(
    ("times_s", "expected"),
    [
        ([1.1, 1.9, 4, 5], 1),
        ([], 0),
        ([1.2, 2.2, 4.2, 5.2], 0),  # late
        ([0, 1, 2, 4, 5], 0),  # in the opposite direction
        ([1, 2], 2 / 3),  # precision 1, recall 1/2
        ([0.95, 1, 1.05, 2, 4, 5], 4 / 5),  # a true transition counts once: precision 2/3, recall 1
    ],
)
def test_f1_matches_transitions_by_time_and_direction(times_s, expected):
    def create_transitions(times_s):
        return [Transition(time_s, 0, index % 2 == 0) for index, time_s in enumerate(times_s)]

    assert compute_f1(create_transitions(times_s), create_transitions([1, 2, 4, 5])) == pytest.approx(expected)


@pytest.mark.parametrize(("steady_gain", "expected"), [(0, 0), (0.01, 2)])
def test_a_trial_replaces_the_defaults_only_if_its_gain_is_significant(steady_gain, expected):
    defaults = np.random.default_rng(0).uniform(0.5, 0.9, 100)
    noisy_gains = np.resize([0.32, -0.28], 100)  # a mean of 0.02, with a standard error of 0.03
    assert choose_trial(np.array([defaults, defaults + noisy_gains, defaults + steady_gain])) == expected

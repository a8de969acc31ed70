from dataclasses import replace

import numpy as np
import pytest

from buoylight.methods.cnn_gru import CnnGruMethod
from buoylight.methods.decision import PAPER_RULE, Rule, apply_rule
from buoylight.methods.protocol import run
from buoylight.methods.resample import Resampler
from buoylight.simulate.generator import attach_times

PERIODS_S = np.array([1.0, 2.0, 3.0])
RULE = Rule(0.6, 0.7, -0.05, -0.04, 0.03, 1.5, 12)


def wandering(seed, patterns=3):
    logits = np.random.default_rng(seed).normal(0, 0.2, (600, patterns + 2)).cumsum(0)
    return np.hstack([np.exp(part) / np.exp(part).sum(1, keepdims=True) for part in np.hsplit(logits, [patterns])])


def by_the_book(rule, confidences):
    for end in range(rule.roll, len(confidences) + 1):
        window = confidences[end - rule.roll : end]
        mean, slope = window.mean(0), window[-1] - window[0]
        pattern, colour = mean[:3].argmax(), 3 + mean[3:].argmax()
        yield (
            mean[pattern] >= rule.confidence_pattern
            and mean[colour] >= rule.confidence_colour
            and slope[pattern] >= rule.slope_pattern
            and slope[colour] >= rule.slope_colour
            and window.std(0).mean() <= rule.mean_std
            and end / 25 >= rule.time_threshold * PERIODS_S[pattern]
        )


@pytest.mark.parametrize("seed", range(5))
def test_the_rule_matches_a_plain_loop(seed):
    fires = apply_rule(RULE, wandering(seed), PERIODS_S).fires
    assert fires.tolist() == list(by_the_book(RULE, wandering(seed)))
    assert 0 < fires.mean() < 1


def test_the_papers_example_of_the_time_threshold():
    sure = np.tile([1.0, 1.0, 0.0], (750, 1))
    assert apply_rule(PAPER_RULE, sure, np.array([10.0])).fires.argmax() + PAPER_RULE.roll == 475


@pytest.mark.parametrize("seed", range(3))
def test_streaming_decides_where_tuning_does(seed, vocabulary):
    confidences, rule = wandering(seed, 10).astype(np.float32), replace(RULE, time_threshold=0.5)
    fires, pattern, colour, _ = apply_rule(rule, confidences, np.array(vocabulary.periods_s))
    rows, first = iter(confidences), fires.argmax()
    method = CnnGruMethod(rule=rule, network=lambda frame: next(rows))
    reading = run(method, attach_times(np.zeros((600, 32, 32, 3), np.uint8)), stop_early=True)
    assert reading.character == vocabulary.character(pattern[first], colour[first])
    assert reading.decided_at_s == (first + rule.roll - 1) / 25


@pytest.mark.parametrize("fps", [10, 25, 29.97, 60])
def test_any_frame_rate_becomes_25(fps):
    resample, times_s = Resampler(), np.arange(round(4 * fps) + 1) / fps
    shown = [small[0, 0, 0] for t in times_s for small in resample(t, np.full((50, 70, 3), round(50 * t), np.uint8))]
    assert np.array(shown) / 50 == pytest.approx(np.arange(101) / 25, abs=1 / fps + 0.02)

"""Each step of recognition on its own."""

import numpy as np
import pytest
from scipy import stats

from buoylight.characters.notation import parse
from buoylight.characters.schedule import lit_at
from buoylight.recognition.agreement import Agreement, measure_agreement, measure_persistent_error_s, predict_flashes
from buoylight.recognition.belief import Belief
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.classifier import BACKGROUND, LIT
from buoylight.recognition.config import DecisionConfig, EvidenceConfig, LevelConfig, RecognitionConfig
from buoylight.recognition.decision import DecisionRule
from buoylight.recognition.edges import bridge_gaps, detect_edges
from buoylight.recognition.evidence import has_other_cycle, has_period_evidence, is_worth_testing
from buoylight.recognition.flashes import FlashCollector, summarise_flash
from buoylight.recognition.history import LightHistory, LightState
from buoylight.recognition.levels import fit_brightness_levels, fit_chroma_levels, fit_lower_levels, fit_upper_levels
from buoylight.recognition.model import RecognitionModel
from buoylight.recognition.periodicity import Repetition, find_exact_cycles, measure_repetition
from buoylight.recognition.rhythm.estimator import RhythmEstimator
from buoylight.recognition.rhythm.filter import Rhythm
from buoylight.recognition.segmentation import LevelFilter
from buoylight.recognition.state import classify_activity
from buoylight.recognition.transitions import Transition, get_lit_mask, measure_recurrence, measure_synchrony
from buoylight.tracking.sample import SAMPLE_DTYPE

TIMES_S = np.arange(750) / 25
RED = np.array([0.5, 0.03, 0.02])
WHITE = np.array([0.4, 0.4, 0.4])


def create_rgb(low, high, is_high, noise=0.004):
    rgb = np.where(is_high[:, None], high, low)
    return (rgb + np.random.default_rng(0).normal(0, noise, rgb.shape)).astype(np.float32)


def create_samples(rgb, visible=True):
    samples = np.zeros(len(rgb), SAMPLE_DTYPE)
    samples["time_s"] = TIMES_S[: len(rgb)]
    samples["rgb"] = rgb
    samples["visible"] = visible
    return samples


def create_transitions(sequence_s, cycle_count, start_s=1.0):
    times_s = start_s + np.cumsum([0, *sequence_s * cycle_count])[:-1]
    return [Transition(time_s, 2e-4, index % 2 == 0) for index, time_s in enumerate(times_s.tolist())]


def run_level_filter(samples):
    level_filter = LevelFilter(LevelConfig())
    for end in range(25, len(samples) + 1, 25):
        level_filter.update(samples[:end])
    return level_filter


@pytest.mark.parametrize("sequence_s", [(0.2, 14.8), (1, 1), (9, 1)])
@pytest.mark.parametrize("low", [0 * RED, 0.15 * RED])
def test_levels_are_found_at_any_duty_cycle(sequence_s, low):
    levels = fit_brightness_levels(create_rgb(low, RED, lit_at(sequence_s, TIMES_S)), LevelConfig())
    assert levels.low == pytest.approx(low, abs=0.005)
    assert levels.high == pytest.approx(RED, abs=0.005)


@pytest.mark.parametrize(
    ("fit_levels", "scales"),
    [(fit_lower_levels, (0, 0.05, 1)), (fit_upper_levels, (0.5, 1, 0))],
    ids=["bright spray", "waves that hide a fixed light"],
)
def test_two_of_three_levels_are_found_without_the_third(fit_levels, scales):
    low, high, third = np.outer(scales, RED)
    rgb = create_rgb(low, high, lit_at((0.4, 1.6), TIMES_S), noise=0.001)
    is_third = TIMES_S % 7 > 5.5
    rgb[is_third] = create_rgb(third, third, is_third, noise=0.001)[is_third]
    levels = fit_levels(rgb, LevelConfig())
    assert levels.low == pytest.approx(low, abs=0.003)
    assert levels.high == pytest.approx(high, abs=0.003)


def test_shallow_dips_give_no_levels():
    rgb = create_rgb(0.85 * WHITE, WHITE, lit_at((3, 1), TIMES_S))
    assert fit_brightness_levels(rgb, LevelConfig()) is None
    assert fit_chroma_levels(rgb, LevelConfig()) is None


def test_colours_of_equal_brightness_are_separated_by_chroma():
    is_red = lit_at((2, 2), TIMES_S)
    rgb = create_rgb(0.99 * RED[[1, 0, 2]], RED, is_red)
    assert fit_brightness_levels(rgb, LevelConfig()) is None
    assert np.array_equal(fit_chroma_levels(rgb, LevelConfig()).normalise(rgb) > 0.5, is_red)


def test_edges_lie_between_frames_and_a_spike_is_none():
    signal = np.zeros(100)
    signal[20:40] = 1
    signal[[30, 70]] = [0, 5]
    edges = detect_edges(TIMES_S[:100], signal, 0.3, 0.05, 0.75, 1.5)
    assert edges[:, [0, 2]] == pytest.approx(np.array([[19.5 / 25, 1], [39.5 / 25, 0]]))


def test_short_gaps_are_bridged_and_long_ones_are_dark():
    visible = np.ones(100, bool)
    visible[10:14] = visible[50:80] = False
    times_s, signal = bridge_gaps(TIMES_S[:100], np.ones(100), visible, 0.5)
    assert len(times_s) == 96
    assert np.array_equal(times_s[signal == 0], TIMES_S[50:80])


def test_level_filter_finds_the_dim_colour_of_an_alternating_light():
    is_lit = lit_at((0.6, 1.4), TIMES_S - 0.5)
    dimming = np.where((TIMES_S - 0.5) % 4 < 2, 1, 0.2)[:, None]
    level_filter = run_level_filter(create_samples(create_rgb(0 * WHITE, WHITE * dimming, is_lit)))
    assert np.array_equal(get_lit_mask(level_filter.transitions, TIMES_S), is_lit)


def test_level_filter_separates_a_red_lamp_from_a_varying_white_background():
    is_lit = lit_at((0.4, 0.6), TIMES_S - 0.5)
    background = np.random.default_rng(1).random(75).repeat(10)[:, None] * WHITE
    level_filter = run_level_filter(create_samples(create_rgb(background, background + 0.4 * RED, is_lit)))
    assert np.mean(get_lit_mask(level_filter.transitions, TIMES_S) == is_lit) > 0.99


@pytest.mark.parametrize("seed", range(10))
def test_repetition_equals_brute_force(seed):
    times_s = np.cumsum(np.random.default_rng(seed).uniform(0.3, 1, 30))
    pairs = [(first, second) for first in range(30) for second in range(first + 2, 30, 2)]
    lags_s = {pair: times_s[pair[1]] - times_s[pair[0]] for pair in pairs}
    expected = max(
        len({edge for pair in pairs if abs(lags_s[pair] - lags_s[trial]) <= 0.1 for edge in pair})
        for trial in pairs
        if trial[1] >= 25
    )
    assert measure_repetition(times_s, 0.1) == (30, expected)


def alternate_transitions(times_s):
    return [Transition(time_s, 0.0, index % 2 == 0) for index, time_s in enumerate(times_s)]


@pytest.mark.parametrize("seed", range(5))
def test_recurrence_equals_brute_force(seed):
    times_s = np.cumsum(np.random.default_rng(seed).uniform(0.3, 1, 30))
    early = [index for index, time_s in enumerate(times_s) if time_s + 4 < times_s[-1] + 0.3]
    recurring = [index for index in early if any(abs(each - times_s[index] - 4) < 0.3 for each in times_s[index::2])]
    assert measure_recurrence(alternate_transitions(times_s), 4, 0.3) == len(recurring) / len(early)


@pytest.mark.parametrize(("lag_s", "fraction"), [(2, 1), (4, 1), (1, 0), (2.2, 0)])
def test_edges_recur_only_at_multiples_of_the_period(lag_s, fraction):
    assert measure_recurrence(alternate_transitions(range(20)), lag_s, 0.06) == fraction


@pytest.mark.parametrize("sequence_s", [[0.5, 2.5], [0.3, 9.7, 0.3, 19.7], [0.3, 0.7] * 5 + [0.3, 4.7]])
def test_exact_cycles_reach_back_to_the_last_fault(sequence_s):
    times_s = np.cumsum([0, 1.1, 0.2, *sequence_s * 5]).tolist()
    assert find_exact_cycles(times_s, 0.1, 0) == pytest.approx(sequence_s * 5)
    assert find_exact_cycles([*times_s, times_s[-1] + 1.4], 0.1, 0) == []


@pytest.mark.parametrize(
    ("hidden_flashes", "expected"), [([], False), ([4], False), ([2, 7], False), ([2, 5, 8], True)]
)
def test_a_flash_that_is_missing_in_every_cycle_is_no_wave(hidden_flashes, expected):
    rhythm = Rhythm(parse("Fl.3s"), -1, 1.0, (0.5, 2.5), 1.0)
    transitions = create_transitions(rhythm.sequence_s, 11)
    visible = [each for index, each in enumerate(transitions) if index // 2 not in hidden_flashes]
    assert has_other_cycle(rhythm, visible) == expected


@pytest.mark.parametrize(
    ("repetition", "lamp_odds", "is_final", "expected"),
    [
        (Repetition(20, 8), 50, True, False),
        (Repetition(20, 12), 50, False, False),  # within the margin for chance
        (Repetition(20, 12), 50, True, True),
        (Repetition(6, 6), 50, False, True),
        (Repetition(6, 6), 0.5, False, False),  # it looks like clutter, so it must repeat for longer
        (Repetition(20, 20), 0.5, False, True),
        (Repetition(20, 20), 0.01, True, False),
    ],
)
def test_the_bank_starts_only_on_repeated_edges_of_a_likely_lamp(repetition, lamp_odds, is_final, expected):
    assert is_worth_testing(repetition, lambda: lamp_odds, is_final, EvidenceConfig()) == expected


@pytest.mark.parametrize(
    ("change", "is_final", "expected"),
    [
        ({}, False, True),
        ({"flash_count": 3}, True, False),
        ({"matched_fraction": 0.5}, True, False),
        ({"phase_gap_s": 1}, True, False),
        ({"recurring_anomaly_count": 4}, True, False),
        ({"persistent_error_s": 0.5}, True, False),
        ({"anomaly_count": 1}, False, False),
        ({"anomaly_count": 1}, True, True),
        ({"anomaly_count": 1, "span_s": 10}, False, True),
        ({"anomaly_count": 3, "span_s": 10}, False, False),
        ({"anomaly_count": 3, "span_s": 10}, True, True),
        ({"anomaly_count": 5, "span_s": 10}, True, False),
    ],
)
def test_period_evidence_needs_every_condition(change, is_final, expected):
    rhythm = Rhythm(parse("Fl(2).5s"), -1, 1.0, (0.5, 1, 0.5, 3), 1.0)
    agreement = Agreement(
        flash_count=4,
        matched_fraction=1,
        phase_gap_s=0.04,
        anomaly_count=0,
        recurring_anomaly_count=0,
        persistent_error_s=0,
        span_s=7,
        start_s=1,
    )
    assert has_period_evidence(rhythm, agreement._replace(**change), not is_final, RecognitionConfig()) == expected


@pytest.mark.parametrize(("sequence_s", "expected"), [([0.5, 2.5], (0, 0)), ([0.5, 1, 0.5, 1], (18, 16))])
def test_a_flash_that_the_rhythm_lacks_is_a_recurring_anomaly(sequence_s, expected):
    rhythm = Rhythm(parse("Fl.3s"), -1, 1.0, (0.5, 2.5), 1.0)
    agreement = measure_agreement(rhythm, create_samples(np.zeros((690, 3))), create_transitions(sequence_s, 9))
    assert (agreement.anomaly_count, agreement.recurring_anomaly_count) == expected


@pytest.mark.parametrize(("hidden_flashes", "expected_s"), [([1, 4], 0), ([1, 3, 5, 7, 9], 0.9)])
def test_an_error_is_persistent_if_every_cycle_has_it(hidden_flashes, expected_s):
    rhythm = Rhythm(parse("Fl(2).6s"), -1, 1.0, (1, 1, 1, 3), 1.0)
    transitions = create_transitions(rhythm.sequence_s, 5)
    visible = [each for index, each in enumerate(transitions) if index // 2 not in hidden_flashes]
    assert measure_persistent_error_s(rhythm, visible) == pytest.approx(expected_s, abs=0.11)


def test_bank_gives_the_same_rhythm_streamed_or_at_once():
    transitions = create_transitions([0.5, 1, 0.5, 3], 4)
    at_once = RhythmEstimator(Candidates(), transitions, 0.0)
    streamed = RhythmEstimator(Candidates(), transitions[:6], 0.0)
    for end in range(7, len(transitions) + 1):
        streamed.update(transitions[:end])
    rhythm = streamed.estimate_rhythm(19, 10)
    assert rhythm == at_once.estimate_rhythm(19, 10)
    assert rhythm.character.pattern == "Fl(2).5s"
    assert predict_flashes(rhythm, 0, 19).ravel() == pytest.approx([each.time_s for each in transitions], abs=0.03)
    leader, runner_up, *_ = streamed.rank_explanations()
    assert leader.label == "Fl(2).5s"
    assert runner_up.probability < 0.01


def test_agreement_counts_missing_flashes_and_unseen_phases():
    rhythm = Rhythm(parse("Fl.3s"), -1, 1.0, (0.5, 2.5), 1.0)
    samples = create_samples(np.zeros((750, 3)))
    assert measure_agreement(rhythm, samples, create_transitions([0.5, 2.5], 10))[:3] == pytest.approx((10, 1, 0.04))
    assert measure_agreement(rhythm, samples, create_transitions([0.5, 5.5], 5)).matched_fraction == 0.5
    samples["visible"] = TIMES_S % 3 < 2
    assert measure_agreement(rhythm, samples, create_transitions([0.5, 2.5], 10)).phase_gap_s == pytest.approx(1.04)


@pytest.mark.parametrize(("ramp_s", "is_beam"), [(0.001, False), (0.2, True)])
def test_flash_summary_measures_the_ramp(ramp_s, is_beam):
    times_s = TIMES_S[:40]
    levels = np.interp(times_s, [0.5 - ramp_s, 0.5, 1.1, 1.1 + ramp_s], [10, 200, 200, 10])
    record = summarise_flash(times_s, np.ones((40, 16, 16, 3), np.float32) * levels[:, None, None, None], 0.35, 1.25)
    assert (record.ramp_s > 0.05) == is_beam
    assert record.strength == pytest.approx(190 * 3**0.5, rel=0.1)


def test_each_flash_is_collected_once_even_after_a_rewind():
    samples = create_samples(np.zeros((200, 3)))
    transitions = create_transitions([0.4, 1.6], 4, start_s=0.5)
    levels = np.where(get_lit_mask(transitions, samples["time_s"]), 200, 10)
    patches = np.broadcast_to(levels[:, None, None, None], (200, 16, 16, 3)).astype(np.uint8)
    collector = FlashCollector()
    for end in range(5, 201, 5):
        time_s = TIMES_S[end - 1]
        collector.append(time_s, samples[end - 5 : end], patches[end - 5 : end])
        if end == 150:
            collector.rewind()
        collector.update([transition for transition in transitions if transition.time_s < time_s], time_s)
    flashes = collector.list_flashes()
    assert [flash.time_s for flash in flashes] == pytest.approx([0.7, 2.7, 4.7, 6.7])
    assert {tuple(flash.pictures[[LIT, BACKGROUND]].mean((1, 2, 3))) for flash in flashes} == {(200, 10)}


@pytest.mark.parametrize(
    ("transitions", "previous", "expected"),
    [
        (create_transitions([1, 2], 10), LightState.DARK, LightState.ACTIVE),
        (create_transitions([1, 2], 1), LightState.ACTIVE, LightState.DARK),
        (create_transitions([1, 2], 1)[:1], LightState.ACTIVE, LightState.STEADY),
        (create_transitions([1, 2], 3), LightState.DARK, LightState.DARK),
        (create_transitions([1, 2], 3), LightState.ACTIVE, LightState.ACTIVE),
    ],
)
def test_activity_has_hysteresis(transitions, previous, expected):
    assert classify_activity(TIMES_S, transitions, (1, 2), previous) is expected


@pytest.mark.parametrize(("supported_until_s", "is_kept"), [(10, False), (16, True)])
def test_only_a_confirmed_verdict_outlasts_a_lapse(supported_until_s, is_kept):
    rule = DecisionRule(RecognitionModel().thresholds, Candidates(), DecisionConfig())
    belief = Belief(parse("Fl.R.3s"), True, 0.999, (0.5, 2.5))
    for time_s in range(10, 30):
        rule.update(belief if time_s <= supported_until_s else None, time_s, 0.04, time_s, is_final=False)
    assert (rule.verdict is not None) == is_kept


def test_history_replaces_what_a_late_change_precedes():
    history = LightHistory()
    history.record(0, parse("Q.W"), LightState.ACTIVE)
    history.record(12, parse("Q.W"), LightState.DARK)
    history.record(10, parse("Q.R"), LightState.ACTIVE)
    assert [tuple(entry.fields().values()) for entry in history.list_entries(20)] == [
        (0, 10, "Q.W", "active"),
        (10, 20, "Q.R", "active"),
    ]


def test_synchrony_compares_time_and_direction():
    transitions = create_transitions([1, 1], 4)
    chance = stats.poisson(0.1 * 4 / 7).sf(0)  # that one of 4 transitions in 7 s matches within 0.1 s
    first_half = create_transitions([1, 1], 2, start_s=1.05)
    assert measure_synchrony(transitions, first_half, 0.1) == pytest.approx((0.5 - chance) / (1 - chance))
    assert measure_synchrony(transitions, transitions, 0.1) == 1
    assert measure_synchrony(transitions, create_transitions([1, 1], 4, start_s=2), 0.1) == 0

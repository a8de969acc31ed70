"""The posterior over rhythms, from transitions and no video."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buoylight.characters.census import load_census
from buoylight.characters.naming import Shape, shape_of
from buoylight.characters.notation import parse
from buoylight.characters.timing import with_timing
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.rhythm.bank import pack_templates
from buoylight.recognition.rhythm.estimator import RhythmEstimator
from buoylight.recognition.rhythm.filter import RhythmFilter
from buoylight.recognition.rhythm.prior import Prior, create_open_templates, create_prior
from buoylight.recognition.rhythm.templates import Template, TimingTolerance
from buoylight.recognition.transitions import Transition

VARIANCE = 0.015**2


def create_transitions(sequence_s, count, seed=0, start_s=0.05):
    times_s = start_s + np.cumsum([0, *itertools.islice(itertools.cycle(sequence_s), count - 1)])
    times_s += np.random.default_rng(seed).normal(0, VARIANCE**0.5, count)
    return [Transition(time_s, VARIANCE, index % 2 == 0) for index, time_s in enumerate(times_s)]


def filter_transitions(transitions):
    return RhythmFilter(create_prior(), transitions).estimate_rhythm(transitions[-1].time_s)


def estimate_with_restarts(transitions, review=False):
    estimator = RhythmEstimator(Candidates(), transitions[:3], faintness=0, visible_since_s=0)
    estimator.update(transitions)
    if review:
        estimator.review()
    return estimator.estimate_rhythm(transitions[-1].time_s, lamp_odds=1)


def test_the_prior_adds_up_to_one():
    assert sum(template.weight for template in create_open_templates()) == pytest.approx(1)


# The lists give each of these timings two names.
AMBIGUOUS_PATTERNS = {
    "Fl(1+2).10s",
    "Fl(2+1).10s",
    "Fl(1+2).15s",
    "Oc(1+3).12s",
    "Oc(3+1).12s",
    "Mo(D).10s",
    "Oc(3).10s",
}


@settings(max_examples=60)
@given(
    st.sampled_from([one for one, _ in load_census() if one.sequence_s and one.pattern not in AMBIGUOUS_PATTERNS]),
    st.floats(0.98, 1.02),
)
def test_real_timings_get_their_names(light, clock):
    rhythm = filter_transitions(create_transitions(np.array(light.sequence_s) * clock, 6 * len(light.sequence_s) + 8))
    assert shape_of(rhythm.character) == shape_of(light) or rhythm.character.rhythm == light.rhythm
    assert sum(rhythm.sequence_s) == pytest.approx(light.period_s * clock, rel=0.01)


@settings(max_examples=40)
@given(st.integers(1, 5), st.floats(0.2, 1), st.floats(1.4, 2.5), st.floats(4, 15))
def test_timings_on_no_list_are_measured(flashes, flash_s, gap_s, rest_s):
    sequence_s = [flash_s, gap_s] * (flashes - 1) + [flash_s, rest_s]
    rhythm = filter_transitions(create_transitions(sequence_s, 10 * flashes + 8))
    assert rhythm.character.rhythm == parse(f"Fl({flashes})").rhythm
    assert rhythm.sequence_s == pytest.approx(sequence_s, abs=0.08)


def test_the_filter_agrees_with_least_squares():
    transitions = create_transitions([0.6, 4.33], 30, seed=3)
    cycles, is_off = np.divmod(np.arange(30), 2)
    _, period_s, flash_s = np.linalg.lstsq(np.c_[np.ones(30), cycles, is_off], [s.time_s for s in transitions])[0]
    assert filter_transitions(transitions).sequence_s == pytest.approx((flash_s, period_s - flash_s), abs=0.012)


def test_the_state_agrees_with_a_batch_gaussian_posterior():
    """Fl(2) with equal flashes has two classes of interval. The state is (t0, r, flash error, gap error)."""
    tolerance = TimingTolerance(period=0.02, pulse=0.2, gap=0.1, drift_variance_per_s=0)
    bank = pack_templates([Template([0.5, 1, 0.5, 4], Shape((2,)), tolerance, weight=1)])
    transitions = create_transitions([0.55, 1, 0.55, 3.95], 13, seed=1)
    hypotheses = RhythmFilter(Prior(bank, 0.3), transitions).hypotheses
    hypothesis = hypotheses[hypotheses["weight"].argmax()]

    cycles, offsets = np.divmod(np.arange(13), 4)
    nominal_s = 6 * cycles + np.array([0, 0.5, 1.5, 2])[offsets]
    design = np.c_[np.ones(13), nominal_s, offsets % 2, offsets // 2]
    prior_precision = np.diag([0, 1 / 0.02**2, 1 / (0.1**2 + 0.025**2), 1 / 0.1**2])
    covariance = np.linalg.inv(design.T @ design / VARIANCE + prior_precision)
    mean = covariance @ design.T @ ([each.time_s for each in transitions] - nominal_s) / VARIANCE
    assert hypothesis["state"][:4] == pytest.approx(mean, abs=1e-9)
    assert hypothesis["covariance"][:4, :4] == pytest.approx(covariance, abs=1e-12)


def test_one_at_a_time_equals_all_at_once():
    transitions = create_transitions([0.5, 1.5, 0.5, 7.5], 14)
    stream = RhythmFilter(create_prior())
    for transition in transitions:
        stream.update(transition)
        rhythm = stream.estimate_rhythm(transition.time_s + 0.1)
    expected = RhythmFilter(create_prior(), transitions).estimate_rhythm(transitions[-1].time_s + 0.1)
    assert rhythm.character == expected.character
    assert rhythm.probability == pytest.approx(expected.probability, abs=1e-3)


def test_a_long_eclipse_before_the_only_transition_is_evidence():
    candidates = Candidates([parse("Q.W"), parse("Fl.W.10s")])
    transitions = [Transition(6, VARIANCE, True)]
    rhythm = RhythmEstimator(candidates, transitions, 0, visible_since_s=0).estimate_rhythm(6, lamp_odds=1)
    assert [candidate.pattern for candidate in candidates.find_group(rhythm)] == ["Fl.10s"]
    assert rhythm.probability > 0.9
    assert RhythmEstimator(candidates, transitions, 0).rank_explanations()[0].label == "Q"


def test_a_hidden_flash_is_tolerated():
    transitions = create_transitions([0.5, 2.5], 24)
    rhythm = filter_transitions(transitions[:8] + transitions[10:])
    assert rhythm.character.pattern == "Fl.3s" and rhythm.probability > 0.99


def test_two_flashes_do_not_settle_a_single_against_a_group():
    rhythm = filter_transitions(create_transitions([0.5, 1.5], 4))
    assert rhythm is None or rhythm.probability < 0.9


@pytest.mark.parametrize("label", ["IQ.16s", "Mo(U).17s", "Fl(2+1).12.6s", "Oc.10.6s"])
def test_rare_rhythms_outlast_the_common_ones_that_they_resemble(label):
    light = with_timing(parse(label))
    rhythm = filter_transitions(create_transitions(light.sequence_s, 4 * len(light.sequence_s) + 6))
    assert rhythm.character.rhythm == light.rhythm and rhythm.probability > 0.99


def test_random_blinking_is_no_character():
    intervals_s = 0.1 + np.random.default_rng(0).gamma(2, 0.7, (20, 40))
    rhythms = [filter_transitions(create_transitions(row, 40)) for row in intervals_s]
    assert all(rhythm is None or rhythm.probability < 0.9 for rhythm in rhythms)


def test_memory_does_not_grow():
    rhythm_filter = RhythmFilter(create_prior(), create_transitions([0.3, 0.7], 3000))
    assert len(rhythm_filter.hypotheses) < 200
    assert rhythm_filter.estimate_rhythm(rhythm_filter.last_transition.time_s).character.pattern == "Q"


@pytest.mark.parametrize(
    ("sequence_s", "pattern"),
    [
        ((1, 2), "Fl.3s"),
        ((1.3, 1.7), "Iso.3s"),
        ((2, 1), "Oc.3s"),
        ((2, 8.1), "LFl.10s"),
        ((0.5, 0.5), "Q"),
        ((0.2, 0.3), "VQ"),
        ((0.3, 1.2), "Fl.1.5s"),
    ],
)
def test_names_of_measured_timings(sequence_s, pattern):
    assert Shape((1,)).named(sequence_s).pattern == pattern


def test_a_south_cardinal_may_have_the_usual_long_flash():
    assert filter_transitions(create_transitions([0.2, 0.3] * 6 + [2, 5], 60)).character.label == "VQ(6)+LFl.10s"


def test_a_rare_light_is_found_again_after_a_wave_cut_a_flash_short():
    transitions = create_transitions([1.06, 1.26, 1.06, 3.0, 1.06, 4.45], 44)
    transitions[6] = transitions[6]._replace(time_s=transitions[6].time_s + 0.78)
    assert estimate_with_restarts(transitions).character.label == "Fl(2+1).12s"


def test_a_flash_that_recurs_is_not_attributed_to_clutter():
    transitions = create_transitions([1.64, 1.37, 1.64, 1.37, 1.64, 3.62, 1.64, 9.04], 38)[6:]
    transitions[1] = transitions[1]._replace(time_s=transitions[1].time_s - 0.8)
    transitions = [transition._replace(time_s=transition.time_s - 9.6) for transition in transitions]
    assert estimate_with_restarts(transitions).character.label == "Fl(3+1).22s"


def test_a_review_finds_a_rare_rhythm_whose_first_flashes_waves_cut_short():
    whole = [1.55, 1.4, 1.55, 1.4, 1.55, 3.7, 1.55, 10.75]
    cut = [0.5, 3.6, 1.55, 11.1, 1.2, *whole[1:], *whole[:5], 4.7, 0.55, 10.75, *whole, 1.55]
    assert estimate_with_restarts(create_transitions(cut, len(cut) + 1), review=True).character.rhythm == "Fl(3+1)"


@pytest.mark.parametrize("seed", range(10))
def test_a_review_finds_no_rhythm_in_chance(seed):
    intervals_s = 0.1 + np.random.default_rng(seed).gamma(2, 0.5, 40)
    rhythm = estimate_with_restarts(create_transitions(intervals_s, 41), review=True)
    assert rhythm is None or rhythm.probability < 0.8


def test_a_hypothesis_has_a_name_at_any_timing(monkeypatch):
    rhythm_filter = RhythmFilter(create_prior(), [Transition(1.0, 1e-4, True)])
    shapes = rhythm_filter.prior.bank.shapes
    indices = range(len(rhythm_filter.hypotheses))
    index = next(each for each in indices if shapes[rhythm_filter._get_template(each)["shape_index"]].long_flash)
    monkeypatch.setattr(rhythm_filter, "_predict_sequence", lambda _: np.full(14, 2.0))
    assert rhythm_filter.name_hypothesis(index).rhythm == "Fl(6)+LFl"

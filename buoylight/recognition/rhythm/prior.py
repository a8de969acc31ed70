"""The prior over rhythms: a mixture of templates, and the probability of no rhythm at all.

Narrow templates are the timings that real lanterns show, and others in round numbers. Wide ones cover the rest, so a
light is read whatever its period. Candidates add their own templates, which then take most of the weight.
"""

import itertools
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple

from buoylight.characters.census import load_census
from buoylight.characters.character import Character
from buoylight.characters.naming import Shape, shape_of
from buoylight.characters.timing import MORSE, vary_timing, with_timing
from buoylight.recognition.rhythm.bank import TemplateBank, pack_templates
from buoylight.recognition.rhythm.templates import (
    Template,
    TimingTolerance,
    create_interrupted_templates,
    create_round_templates,
    create_wide_templates,
    normalise_weights,
)

_APERIODIC_PROBABILITY = 0.3  # without candidates
_UNLISTED_PROBABILITY = 0.005  # with candidates: that of any other character, and again that of no character
_UNCHARTED_PROBABILITY = 0.08  # the same with a chart, which must not hide a light that it lacks

_CENSUS_TOLERANCE = TimingTolerance(period=0.012, pulse=0.08, gap=0.01)
_ROUND_TOLERANCE = TimingTolerance(period=0.012, pulse=0.22, gap=0.02)
_WIDE_TOLERANCE = TimingTolerance(period=0.19, pulse=0.3, gap=0.3)
_WIDE_ISOPHASE_TOLERANCE = TimingTolerance(period=0.19, pulse=0.05, gap=0)
# A candidate's period may be 10% off and its flashes 20%. For a known sequence, a grid of Gaussians covers that range.
_CANDIDATE_TOLERANCE = TimingTolerance(period=0.058, pulse=0.12, gap=0.02, max_z_score=1.95)
_GRID_TOLERANCE = TimingTolerance(period=0.018, pulse=0.06, gap=0.05, max_z_score=2.5)
_GRID_PERIOD_FACTORS = (0.92, 0.96, 1, 1.04, 1.08)
_GRID_FLASH_FACTORS = (0.87, 1, 1.13)
# Video may have dropped frames without a gap in its timestamps, and the lantern may run fast as well.
_FRAME_DROP_TOLERANCE = TimingTolerance(period=0.1, pulse=0.22, gap=0.15, drift_variance_per_s=3e-3)
_FAST_TOLERANCE = TimingTolerance(period=0.05, pulse=0.14, gap=0.05, drift_variance_per_s=2e-3, max_z_score=3)
_FAST_TIME_FACTOR = 0.9
_FRAME_DROP_GRID_WEIGHT = 0.6  # relative to one point of the grid
_FRAME_DROP_LABEL_WEIGHT = 0.005  # relative to all of the label's timings in the census
_UNCOUNTED_LABEL_WEIGHT = 0.06  # the same, for timings that the census lacks

# A label without a sequence has its usual timing, or any other with the same name.
_USUAL_TIMING_WEIGHT = 0.2
_USUAL_PULSE_TOLERANCE = 0.2
_ROUND_GAP_TOLERANCE = 0.08
_INEXACT_ISOPHASE_WEIGHT = 0.1

_CENSUS_COUNT_EXPONENT = 0.7  # flattens the counts, since other waters differ from those of the census
_ROUND_WEIGHT = 0.1
_ROUND_PERIODS_S = (3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 18, 20, 24, 25, 30)
_ROUND_PULSE_COUNTS = range(2, 6)
_ROUND_SHAPE_EXPONENT = 0.5  # flattens `_SHAPE_WEIGHTS`
_WIDE_WEIGHT = 0.06
_WIDE_PERIODS_S = (1.6, 2.3, 3.3, 4.8, 7, 10, 14.5, 21, 29)
_ISOPHASE_PERIODS_S = _WIDE_PERIODS_S[:7]
_ISOPHASE_WEIGHT = 0.6  # of each period, on the scale of `_SHAPE_WEIGHTS`
_QUICK_PERIODS_S = (0.25, 0.36, 0.52, 0.75, 1.1)
_QUICK_DUTY_CYCLE = 0.4

_SINGLE_PULSE = Shape((1,))  # its timing alone makes it Fl, Iso or Oc
_SHAPE_WEIGHTS = {
    **{Shape((count,)): weight for count, weight in enumerate((25, 18, 12, 6, 3, 1, 0.3, 0.3, 1), start=1)},
    **{Shape((count,)): 0.2 for count in range(10, 21)},
    **{Shape((count,), occulting=True): weight for count, weight in enumerate((6, 4, 2, 1, 0.2), start=1)},
    **{Shape(group): weight for group, weight in {(2, 1): 3, (3, 1): 0.7, (4, 1): 0.2, (3, 2): 0.2}.items()},
    **{Shape(group, occulting=True): 0.3 for group in ((2, 1), (3, 1))},
    Shape((6,), long_flash=True): 1,
    # A letter of only dots or only dashes is a group of flashes.
    **{Shape((), letter): 1 if letter in "AU" else 0.15 for letter, code in MORSE.items() if len(set(code)) == 2},
}


class Prior(NamedTuple):
    bank: TemplateBank
    aperiodic_probability: float


def _create_label_templates(character: Character, tolerance: TimingTolerance) -> list[Template]:
    """Return the timings that `character` may have if its sequence is unknown."""
    usual_s = with_timing(character).sequence_s
    shape = shape_of(character)
    if character.kind == "Iso":
        return [
            Template(usual_s, shape, tolerance, _INEXACT_ISOPHASE_WEIGHT),
            Template(usual_s, shape, tolerance._replace(pulse=tolerance.pulse / 2), 1 - _INEXACT_ISOPHASE_WEIGHT),
        ]
    periods_s = [sum(usual_s)]
    wide_shape = shape._replace(occulting=character.kind == "Oc")
    others = create_wide_templates(wide_shape, periods_s, _WIDE_TOLERANCE._replace(period=tolerance.period))
    if character.group and not character.long_flash:
        round_tolerance = tolerance._replace(pulse=_ROUND_TOLERANCE.pulse, gap=_ROUND_GAP_TOLERANCE)
        others += create_round_templates(shape, periods_s, round_tolerance)
    others = [other._replace(shape=shape) for other in others if shape.named(other.sequence_s).kind == character.kind]
    usual = Template(usual_s, shape, tolerance._replace(pulse=_USUAL_PULSE_TOLERANCE), _USUAL_TIMING_WEIGHT)
    return [usual, *normalise_weights(others, 1 - _USUAL_TIMING_WEIGHT)]


@cache
def _group_census_by_pattern() -> dict[str, list[tuple[Character, float]]]:
    """Return the characters of each pattern, with their weights."""
    entries: dict[str, list[tuple[Character, float]]] = {}
    for character, count in load_census():
        entries.setdefault(character.pattern, []).append((character, count**_CENSUS_COUNT_EXPONENT))
    return entries


def _create_census_templates(pattern: str, tolerance: TimingTolerance) -> list[Template]:
    """Return the timings that real lights of `pattern` show. Those listed without one add to the others' weights."""
    entries = _group_census_by_pattern().get(pattern, [])
    templates = [
        Template(character.sequence_s, shape_of(character), tolerance, weight)
        for character, weight in entries
        if character.sequence_s
    ]
    for character, weight in entries:
        if not character.sequence_s and (not templates or character.kind in ("Q", "VQ", "Iso")):
            templates += normalise_weights(_create_label_templates(character, tolerance), weight)
    return normalise_weights(templates, sum(weight for _, weight in entries))


def _create_all_wide_templates() -> list[Template]:
    templates = []
    for shape, weight in _SHAPE_WEIGHTS.items():
        templates += normalise_weights(create_wide_templates(shape, _WIDE_PERIODS_S, _WIDE_TOLERANCE), weight)
    templates = [each._replace(shape=_SINGLE_PULSE) if each.shape.group == (1,) else each for each in templates]
    for period_s in _ISOPHASE_PERIODS_S:
        templates.append(Template([period_s / 2] * 2, _SINGLE_PULSE, _WIDE_ISOPHASE_TOLERANCE, _ISOPHASE_WEIGHT))
    for period_s in _QUICK_PERIODS_S:
        sequence_s = [period_s * _QUICK_DUTY_CYCLE, period_s * (1 - _QUICK_DUTY_CYCLE)]
        templates.append(Template(sequence_s, _SINGLE_PULSE, _WIDE_TOLERANCE, weight=1))
    return templates


def _create_all_round_templates() -> list[Template]:
    templates = []
    for shape, weight in _SHAPE_WEIGHTS.items():
        if sum(shape.group) in _ROUND_PULSE_COUNTS:
            of_shape = create_round_templates(shape, _ROUND_PERIODS_S, _ROUND_TOLERANCE)
            templates += normalise_weights(of_shape, weight**_ROUND_SHAPE_EXPONENT)
    return templates + normalise_weights(create_interrupted_templates(_ROUND_TOLERANCE), 1)


@cache
def create_open_templates() -> list[Template]:
    """Return templates for any light with a period up to 30 s. Their weights add up to 1."""
    census_templates = []
    for pattern in _group_census_by_pattern():
        census_templates += _create_census_templates(pattern, _CENSUS_TOLERANCE)
    return [
        *normalise_weights(census_templates, 1 - _ROUND_WEIGHT - _WIDE_WEIGHT),
        *normalise_weights(_create_all_round_templates(), _ROUND_WEIGHT),
        *normalise_weights(_create_all_wide_templates(), _WIDE_WEIGHT),
    ]


def _create_candidate_templates(character: Character) -> list[Template]:
    shape = shape_of(character)
    sequence_s = with_timing(character).sequence_s
    if not character.sequence_s:
        return [
            *normalise_weights(_create_census_templates(character.pattern, _CANDIDATE_TOLERANCE), 1),
            *normalise_weights(_create_label_templates(character, _CANDIDATE_TOLERANCE), _UNCOUNTED_LABEL_WEIGHT),
            Template(sequence_s, shape, _FRAME_DROP_TOLERANCE, _FRAME_DROP_LABEL_WEIGHT),
        ]
    grid = itertools.product(_GRID_PERIOD_FACTORS, _GRID_FLASH_FACTORS)
    return [
        *(Template(vary_timing(sequence_s, *factors), shape, _GRID_TOLERANCE, weight=1) for factors in grid),
        Template(sequence_s, shape, _FRAME_DROP_TOLERANCE, _FRAME_DROP_GRID_WEIGHT),
        Template([_FAST_TIME_FACTOR * duration_s for duration_s in sequence_s], shape, _FAST_TOLERANCE, weight=1),
    ]


@lru_cache(maxsize=16)
def create_prior(group_timings: tuple[tuple[Character, ...], ...] = (), is_charted: bool = False) -> Prior:
    """Return the prior for these two attributes of `Candidates`. All groups are equally likely."""
    if not group_timings:
        templates = list(create_open_templates())
        aperiodic_probability = _APERIODIC_PROBABILITY
    else:
        other_probability = _UNCHARTED_PROBABILITY if is_charted else _UNLISTED_PROBABILITY
        templates = normalise_weights(create_open_templates(), other_probability)
        for index, timings in enumerate(group_timings):
            of_group = []
            for timing in timings:
                of_group += normalise_weights(_create_candidate_templates(timing), 1)
            templates += normalise_weights(of_group, (1 - other_probability) / len(group_timings), index)
        aperiodic_probability = other_probability
    templates.sort(key=attrgetter("weight"), reverse=True)
    return Prior(pack_templates(templates), aperiodic_probability)

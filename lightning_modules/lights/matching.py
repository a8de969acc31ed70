"""Match a scan's verdicts to the true lights of a video, simulated or real."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from buoylight.scene.sighting import Sighting
from buoylight.simulate.truth import LightTruth
from lightning_modules.lights.verdicts import is_right

MAX_DISTANCE_PX = 12
_STATE_DELAY_PERIODS = 2  # with the next, how long a change of state may take to be recognised
_STATE_DELAY_S = 2.0


class Matches(NamedTuple):
    """For each true light, its verdict or None; and the verdicts that fit no light."""

    verdicts: list[Sighting | None]
    false_verdicts: list[Sighting]


def is_at_light(verdict: Sighting, truth: LightTruth) -> bool:
    true_xy = truth.interpolate_xy(verdict.reading.decided_at_s or 0)
    return math.dist(true_xy, (verdict.x, verdict.y)) <= MAX_DISTANCE_PX


def is_state_right(verdict: Sighting, truth: LightTruth) -> bool:
    """Whether the light had the reported state at its end, or so shortly before that a change could not be seen."""
    if truth.final_state is None:
        return True
    delay_s = _STATE_DELAY_PERIODS * (truth.character.period_s or 0) + _STATE_DELAY_S
    return verdict.state.value in truth.states[truth.times_s >= truth.times_s[-1] - delay_s]


def match_verdicts(sightings: Iterable[Sighting], truths: Sequence[LightTruth]) -> Matches:
    """A verdict fits a light if its position, character and state are right. A second verdict on a light is false."""
    unmatched = [sighting for sighting in sightings if sighting.reading.character]
    verdicts = []
    for truth in truths:
        candidates = (each for each in unmatched if is_at_light(each, truth) and is_state_right(each, truth))
        match = next((each for each in candidates if is_right(each.reading.character, truth.character)), None)
        if match:
            unmatched.remove(match)
        verdicts.append(match)
    return Matches(verdicts, unmatched)

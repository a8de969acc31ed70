"""What a chart is worth: earlier decisions, a position from bearings, an alarm at a false one, and an inspection."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from buoylight.api import read, scan
from buoylight.chart.geo import Position, metres_from, moved
from buoylight.chart.lens import pinhole
from buoylight.chart.lights import Chart
from buoylight.chart.load import load_chart
from buoylight.chart.log import Log, build_log
from buoylight.chart.navigation.nmea import parse_nmea
from buoylight.chart.pilot import Pilot
from buoylight.scene.result import Scan
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.passage import Passage
from buoylight.simulate.sea import MODERATE, Footage
from lightning_modules import paths
from lightning_modules.evaluation import UNDECIDED, EncodedVideo, Evaluation, Row
from lightning_modules.lights.geometries import evaluate_geometry
from lightning_modules.lights.sea_trials import as_shown
from lightning_modules.lights.surveys import evaluate_survey
from lightning_modules.lights.verdicts import outcome
from lightning_modules.params import get_split, params

APPROACH = Position(56.4955, 11.4995)
_FIRST_SEEDS = {"validation": 0, "test": 90_000}
_FIRST_FOOTAGE_SEED = 6_000_000


class Voyage(NamedTuple):
    passage: Passage
    scan: Scan
    false_by_m: float
    checksum: str


@cache
def harbour_chart() -> Chart:
    return load_chart(paths.CHART)


def _decisions(number: int) -> list[Row]:
    """One charted light in a crop, read with and without the chart."""
    rng, pilot = random.Random(number), Pilot(harbour_chart(), Log.at_rest(APPROACH))
    truth = rng.choice([one.character for one in harbour_chart().visible(APPROACH, 0) if one.character.kind != "F"])
    lamp = Lamp.showing(truth)
    lamp = replace(lamp, sequence_s=as_shown(lamp.sequence_s, rng.uniform(0.98, 1.02), rng.uniform(0.9, 1.1)))
    footage = Footage(lamp, MODERATE, _FIRST_FOOTAGE_SEED + number, 40)
    video = EncodedVideo(footage, footage.fps, footage.crf)
    return [
        {"set": "decisions", "clip": number, "method": name, "checksum": video.checksum}
        | outcome(read(video, stop_early=True, model=paths.trained("reader"), pilot=its), truth)
        for name, its in (("no_chart", None), ("chart", pilot))
    ]


def _geometries(seed: int) -> list[Row]:
    row = evaluate_geometry(harbour_chart(), seed)
    verdict = UNDECIDED if "reason" in row else "alarm" if row["alarm"] else "fix"
    right = verdict != UNDECIDED and not row["astray"]
    return [{"set": "geometries", "clip": seed, "verdict": verdict, "right": right, "checksum": "none"} | row]


def sail(seed: int, seconds: float, size: Sequence[int]) -> Voyage:
    """Ten knots through a turn, with an NMEA log that is false by 800 m every other time."""
    rng, offset_m = random.Random(seed), 800 * (seed % 2)
    at, heading_deg = moved(APPROACH, [rng.uniform(-150, 150), rng.uniform(-100, 500)]), rng.uniform(0, 20)
    passage = Passage(harbour_chart(), at, heading_deg, 10, rng.choice([-0.5, 0.5]), seed, seconds, (size[0], size[1]))
    turn = rng.uniform(0, math.tau)
    nmea = passage.nmea((offset_m * math.cos(turn), offset_m * math.sin(turn)), rng.gauss(0, 1))
    pilot = Pilot(harbour_chart(), build_log(parse_nmea(nmea.encode())), pinhole(passage.fov_deg))
    video = EncodedVideo(passage, passage.fps, 23)
    return Voyage(passage, scan(video, model=paths.trained("reader"), pilot=pilot), offset_m, video.checksum)


def _passages(seed: int) -> list[Row]:
    """A fix is right if it raises the alarm exactly when the log is false."""
    passage, found, offset_m, checksum = sail(seed, params("evaluate_charts.seconds"), params("evaluate_charts.size"))
    rows = []
    for fix in found.fixes:
        row = {"set": "passages", "clip": seed, "checksum": checksum, "false_by_m": offset_m} | fix.fields()
        row |= {"verdict": UNDECIDED, "right": False, "miss_m": None}
        if fix.solution:
            row["verdict"] = "fix" if row["consistent"] else "alarm"
            row["right"] = row["consistent"] == (offset_m == 0)
            row["miss_m"] = np.hypot(*(metres_from(passage.at, fix.position)[0] - passage.ship_m(fix.time_s)))
        rows.append(row)
    return rows


def _surveys(seed: int) -> list[Row]:
    size = params("evaluate_charts.survey_size")
    return evaluate_survey(seed, params("evaluate_charts.seconds"), size, paths.trained("reader"))


def get_evaluations() -> list[Evaluation]:
    first_seed = _FIRST_SEEDS[get_split()]
    studies = {"decisions": _decisions, "geometries": _geometries, "passages": _passages, "surveys": _surveys}
    return [
        Evaluation(f"chart_{name}", compute_rows, [range(first_seed, first_seed + params(f"evaluate_charts.{name}"))])
        for name, compute_rows in studies.items()
    ]


if __name__ == "__main__":
    for evaluation in get_evaluations():
        evaluation.run()

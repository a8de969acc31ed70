"""Inspections of simulated video: every third aid has a planted fault, and the camera is not as stated."""

import random
from collections.abc import Sequence
from pathlib import Path

from buoylight.chart.findings import Finding
from buoylight.chart.inspection.clip import ClipInspection, inspect_clip
from buoylight.chart.lens import pinhole
from buoylight.chart.log import build_log
from buoylight.chart.navigation.nmea import parse_nmea
from buoylight.chart.pilot import Pilot
from buoylight.simulate.survey import Survey
from lightning_modules.evaluation import EncodedVideo, Row
from lightning_modules.lights.geometries import MAX_FOV_ERROR, MAX_MOUNT_ERROR_DEG

AIDS_PER_SURVEY = 10
FAULTS = tuple(finding for finding in Finding if finding.is_fault)
_FAULT_INTERVAL = 3  # in aids
_HIDDEN_INTERVAL = 30  # a multiple of _FAULT_INTERVAL
_UNDER_WAY_KNOTS = 5.0
_CRF = 23


def _plan_finding(aid_index: int) -> Finding:
    fault_index, remainder = divmod(aid_index, _FAULT_INTERVAL)
    if remainder == 0:
        return FAULTS[fault_index % len(FAULTS)]
    return Finding.NOT_OBSERVED if aid_index % _HIDDEN_INTERVAL == 1 else Finding.CONFORMS


def create_survey(seed: int, seconds: float, size: Sequence[int]) -> tuple[Survey, Pilot]:
    """The vessel is at rest for an even `seed`, and under way for an odd one."""
    rng = random.Random(seed)
    findings = [_plan_finding(seed * AIDS_PER_SURVEY + index) for index in range(AIDS_PER_SURVEY)]
    survey = Survey(findings, _UNDER_WAY_KNOTS if seed % 2 else 0, seed, seconds, (size[0], size[1]))
    nmea = survey.nmea((rng.gauss(0, 5), rng.gauss(0, 5)), rng.gauss(0, 1) + rng.uniform(-1, 1) * MAX_MOUNT_ERROR_DEG)
    lens = pinhole(survey.fov_deg * (1 + rng.uniform(-1, 1) * MAX_FOV_ERROR))
    return survey, Pilot(survey.chart, build_log(parse_nmea(nmea.encode())), lens)


def score_inspection(survey: Survey, inspection: ClipInspection) -> list[Row]:
    """`verdict` is the finding. It is `right` if it is the planted one, and a healthy aid may also go unobserved."""
    reports = {report.light: report for report in inspection.reports}
    rows = []
    for light, planted in zip(survey.chart.lights, survey.findings, strict=True):
        report = reports[light]
        rows.append(
            {
                "clip": f"{survey.seed}.{light.name.split()[-1]}",
                "label": light.character.label,
                "planted": planted.value,
                "verdict": report.finding.value,
                "right": report.finding is planted or not (planted.is_fault or report.finding.is_fault),
                "is_faulty": planted.is_fault,
                "is_accused": report.finding.is_fault,
                "reason": report.reason,
            }
        )
    return rows


def evaluate_survey(seed: int, seconds: float, size: Sequence[int], model: Path) -> list[Row]:
    survey, pilot = create_survey(seed, seconds, size)
    video = EncodedVideo(survey, survey.fps, _CRF)
    rows = score_inspection(survey, inspect_clip(video, pilot, model))
    return [{"set": "surveys", "checksum": video.checksum} | row for row in rows]

"""The findings as one HTML page, with a map and the evidence for each."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from buoylight.chart.findings import Finding, Tolerances
from buoylight.chart.geo import Position, metres_from
from buoylight.chart.inspection.reports import Record
from buoylight.chart.inspection.table import format_sequence
from buoylight.recognition.trace import LightTrace
from buoylight.scene.layout import place_labels
from buoylight.scene.pages import render_page, to_data_uri
from buoylight.scene.trace_plot import create_trace_plot

_MAP_SIZE = (930, 560)  # in SVG units
_MAP_MARGIN = 50
_MIN_MAP_SPAN_M = 300.0
_MAX_LABEL_COUNT = 150
_MAX_LABEL_LENGTH = 22
_LABEL_HEIGHT = 16
_LETTER_WIDTH = 7.5  # of the monospace font
_MARKER_RADIUS = 7
_MIN_PLOT_PEAK = 0.25  # in linear light


def encode_evidence(trace: LightTrace) -> dict[str, Any]:
    """A thumbnail and a plot, as values that JSON can hold.

    A plot is scaled to its largest value. Without flashes that would magnify noise, so a constant fourth channel,
    which is not drawn, sets a minimum.
    """
    if not trace.transitions:
        trace = replace(trace, rgb=np.c_[trace.rgb, np.full(len(trace.rgb), _MIN_PLOT_PEAK)])
    thumbnail = None if trace.thumbnail is None else to_data_uri(trace.thumbnail, ".png")
    return {"thumbnail": thumbnail, "plot": create_trace_plot(trace)._asdict()}


def _shorten_name(name: str) -> str:
    return name if len(name) <= _MAX_LABEL_LENGTH else f"…{name[1 - _MAX_LABEL_LENGTH :]}"


def _create_map(records: Sequence[Record], tracks: Sequence[Sequence[Position]]) -> dict[str, Any]:
    """North is up. The extent is that of the tracks and of the aids that were in the frame and in range."""
    origin = Position(*tracks[0][0])
    aids_m = metres_from(origin, [(record["lat"], record["lon"]) for record in records])
    tracks_m = [metres_from(origin, track) for track in tracks]
    is_observed = np.array([record["status"] == "decided" for record in records], bool)
    shown_m = np.concatenate([aids_m[is_observed] if is_observed.any() else aids_m, *tracks_m])
    spans_m = np.maximum(np.ptp(shown_m, axis=0), _MIN_MAP_SPAN_M)
    scale = float(((np.array(_MAP_SIZE) - 2 * _MAP_MARGIN) / spans_m).min())
    centre_m = (shown_m.min(0) + shown_m.max(0)) / 2

    def project(points_m: np.ndarray) -> np.ndarray:
        return ((points_m - centre_m) * [scale, -scale] + np.array(_MAP_SIZE) / 2).round(1)

    points = project(aids_m)
    indices = np.flatnonzero(((points > 0) & (points < _MAP_SIZE)).all(1)).tolist()
    markers = [
        {"index": index, "x": points[index, 0], "y": points[index, 1], "record": records[index], "corner": None}
        for index in indices
    ]
    labelled = [marker for marker in markers if is_observed[marker["index"]]][:_MAX_LABEL_COUNT]
    for marker in labelled:
        marker["text"] = f"{marker['index'] + 1}. {_shorten_name(marker['record']['name'])}"
    sizes = [(round(len(marker["text"]) * _LETTER_WIDTH), _LABEL_HEIGHT) for marker in labelled]
    corners = place_labels([(marker["x"], marker["y"]) for marker in labelled], sizes, _MAP_SIZE, _MARKER_RADIUS)
    for marker, corner, size in zip(labelled, corners, sizes, strict=True):
        if corner:
            nearest = np.clip((marker["x"], marker["y"]), corner, np.add(corner, size))
            marker.update(corner=corner, width=size[0], leader=nearest.tolist())
    bar_m = 10 ** math.floor(math.log10(_MAP_SIZE[0] / 3 / scale))
    return {
        "size": _MAP_SIZE,
        "markers": markers[::-1],  # faults are drawn last
        "tracks": [project(track_m).tolist() for track_m in tracks_m],
        "bar_length": round(bar_m * scale),
        "bar_text": f"{bar_m / 1000:g} km" if bar_m >= 1000 else f"{bar_m} m",
    }


def _describe_timing(character: str | None, sequence_s: Sequence[float] | None, period_s: float | None) -> str:
    parts = [character, format_sequence(sequence_s), f"period {period_s:.2f} s" if period_s else None]
    return ", ".join(filter(None, parts))


def _list_facts(record: Record) -> dict[str, str]:
    facts = {
        "Listed": _describe_timing(record["charted_character"], record["listed_sequence_s"], record["listed_period_s"]),
        "Measured": _describe_timing(record["character"], record["sequence_s"], record["measured_period_s"]),
        "Position": "{lat:.5f}, {lon:.5f} on the chart".format_map(record),
        "Remark": record["reason"],
    }
    if record["offset_m"] is not None:
        side = "left" if record["offset_m"] < 0 else "right"
        facts["Position"] += f"; seen {abs(record['offset_m'])} m to the {side} of that"
    if record["expected_flashes"]:
        facts["Flashes"] = "{missed_flashes} missed, of {expected_flashes} expected".format_map(record)
    if record["time_s"] is not None:
        facts["Seen from"] = (
            "{vessel_lat:.5f}, {vessel_lon:.5f}; {distance_m} m away, bearing {bearing_deg:05.1f}".format_map(record)
        )
        file_name = Path(record["source"]).name
        recording = f"{record['time_s']:.0f} s into {file_name}; in view for {record['watched_s']:.0f} s"
        facts["Time"] = ", ".join(filter(None, [record["time_utc"], recording]))
    return {term: text for term, text in facts.items() if text}


def render_inspection_page(
    records: Sequence[Record],
    tracks: Sequence[Sequence[Position]],
    tolerances: Tolerances,
    warnings: Sequence[str] = (),
) -> str:
    """`records` are merged ones, with an `evidence` field from `encode_evidence` where there is any."""
    rows = [
        record
        | {
            "finding_text": Finding(record["finding"]).text,
            "is_fault": Finding(record["finding"]).is_fault,
            "facts": _list_facts(record),
            "evidence": record.get("evidence"),
        }
        for record in records
    ]
    return render_page(
        "inspection.html",
        rows=rows,
        counts=Counter(row["finding_text"] for row in rows),
        map=_create_map(rows, tracks) if tracks else None,
        clip_count=len(tracks),
        tolerances=tolerances,
        warnings=warnings,
    )

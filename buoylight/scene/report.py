"""The HTML report of a scan: one page that needs no other file."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from buoylight.recognition.trace import LightTrace
from buoylight.scene.pages import render_page, to_data_uri
from buoylight.scene.sighting import Sighting
from buoylight.scene.trace_plot import TracePlot, create_trace_plot

if TYPE_CHECKING:
    from buoylight.scene.result import Scan

REPORT_SUFFIXES = (".html", ".htm")
_REASON_EXPLANATIONS = {
    "too short": "no rhythm has repeated often enough to show its period",
    "irregular": "its flashes fit no periodic rhythm",
    "colour unclear": "the rhythm is certain, but the flashes are too faint, or differ too much, to show a colour",
    "fixed light unclear": "the rhythm is certain, but the glow between flashes may or may not be a fixed light",
    "not among the candidates": "it has a regular rhythm that none of the given labels has",
    "frame rate too low": "a quicker rhythm would look the same at this frame rate",
    "not seen": "the chart has it in view",
}


class LightCard(NamedTuple):
    """The evidence on one light, as the `light_card` macro shows it."""

    id: int
    heading: str
    caption: str
    is_fault: bool
    facts: dict[str, str]
    thumbnail: str | None  # a data URI
    plot: TracePlot | None


def _format_state(state: str) -> str:
    return state.replace("_", " ")


def _explain_reason(reason: str) -> str:
    explanation = _REASON_EXPLANATIONS.get(reason)
    return f"{reason}: {explanation}" if explanation else reason


def _format_probability(probability: float) -> str:
    return "under 0.001" if probability < 0.001 else f"{min(probability, 0.999):.3f}"


def _describe_evidence(trace: LightTrace, has_verdict: bool) -> dict[str, str]:
    facts = {}
    if trace.expected_flash_count:
        facts["Flashes"] = f"{trace.missed_flash_count} missed, of {trace.expected_flash_count} expected"
    if trace.runner_up:
        label, probability = trace.runner_up
        facts["Runner-up" if has_verdict else "Likeliest"] = f"{label}, probability {_format_probability(probability)}"
    return facts


def create_light_card(sighting: Sighting, caption: str = "", is_fault: bool = False) -> LightCard:
    """`caption` follows the heading, and `is_fault` whether that is a warning."""
    reading = sighting.reading
    trace = sighting.trace
    position = f"x = {sighting.x:.0f}, y = {sighting.y:.0f}"
    if reading.character:
        facts = {"Decided": f"after {reading.decided_at_s:.1f} s, at {position}"}
        sequence = " + ".join(f"{duration_s:.2f}" for duration_s in reading.sequence_s or ())
        facts["Timing"] = f"{sequence} s, lit and dark in turn; period {reading.measured_period_s:.2f} s"
    else:
        facts = {"No verdict": _explain_reason(reading.reason or ""), "Last at": position}
        if sighting.pattern:
            facts["Rhythm"] = sighting.pattern.pattern
    if sighting.history:
        facts["History"] = "; ".join(
            f"{entry.character.label} {_format_state(entry.state)}, {entry.from_s:.0f} to {entry.to_s:.0f} s"
            for entry in sighting.history
        )
    if trace:
        facts |= _describe_evidence(trace, reading.character is not None)
    thumbnail = to_data_uri(trace.thumbnail, ".png") if trace and trace.thumbnail is not None else None
    heading = reading.character.label if reading.character else "Undecided"
    plot = create_trace_plot(trace) if trace else None
    return LightCard(sighting.id, heading, caption, is_fault, facts, thumbnail, plot)


def _create_row(record: Mapping[str, Any]) -> dict[str, Any]:
    finding = record.get("finding") or record.get("charted", "")
    chart_remark = ", ".join(filter(None, [record.get("name"), _format_state(finding)]))
    confidence = record.get("confidence")
    return {
        "id": record.get("id"),
        "character": record.get("character", "undecided"),
        "state": _format_state(record.get("state", "")),
        "confidence": "" if confidence is None else _format_probability(confidence),
        "remark": "; ".join(filter(None, [chart_remark, record.get("meaning") or _explain_reason(record["reason"])])),
    }


def render_scan_report(scan: Scan, source_name: str) -> str:
    decided_count = sum(sighting.reading.character is not None for sighting in scan.sightings)
    cards = [create_light_card(sighting, *scan.get_caption(sighting)) for sighting in scan.sightings]
    return render_page(
        "scan.html",
        source_name=source_name,
        duration_s=scan.duration_s,
        decided_count=decided_count,
        undecided_count=len(scan.sightings) - decided_count,
        clutter_count=scan.clutter_count,
        notices=scan.notices,
        overview=None if scan.view is None else to_data_uri(scan.picture(), ".jpg"),
        rows=[_create_row(record) for record in scan.lights()],
        fix=scan.fixes[-1].fields() if scan.fixes else None,
        cards=cards,
    )

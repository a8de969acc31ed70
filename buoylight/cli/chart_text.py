"""Sentences for what a chart adds to a record: a light's name and finding, and a fix."""

from buoylight.cli.output import Record

_CALIBRATION_NAMES = {"fov": "the field of view", "mount": "the mounting angle"}


def format_chart_match(record: Record) -> str:
    """The text that precedes a light's meaning or reason."""
    name = record["name"] or "on the chart"
    character = record.get("charted_character")
    finding = record.get("finding", "").replace("_", " ").upper()
    match record["charted"]:
        case "matched":
            return f"{name}; "
        case "uncharted":
            return "NOT ON THE CHART; "
        case "not_seen" if finding:
            return f"{finding}: {name}, {character}, shows a steady light, and its rhythm was "
        case "not_seen":
            return f"{name}, {character}, is due in view and was "
    return f"{finding}: DIFFERS from the chart, where {name} is {character}; " if character else f"{finding}; "


def _format_calibration(fix: Record) -> str:
    text = f" Field of view {fix['fov_deg']:.1f} +/- {fix['fov_error_deg']:.1f},"
    text += f" mount {fix['mount_deg']:.1f} +/- {fix['mount_error_deg']:.1f} degrees."
    if unresolved := " or ".join(_CALIBRATION_NAMES[name] for name in fix["unresolved"]):
        text += f" These lights cannot separate {unresolved} from the position."
    return text


def _format_heading_source(fix: Record) -> str:
    if fix.get("heading_is_course"):
        return f" The course over ground ({fix['heading_source']}) stands in for the heading."
    return f" Heading from {fix['heading_source']}." if fix.get("heading_source") else ""


def format_fix(fix: Record) -> str:
    if fix["status"] != "decided":
        return f"No fix at {fix['time_s']:.0f} s: {fix['reason']}"
    position = f"{fix['lat']:.5f}, {fix['lon']:.5f} within {fix['error_m']:.0f} m, from {fix['lights']} lights"
    verdict = "agrees" if fix["consistent"] else "DOES NOT AGREE"
    comparison = f"The claimed position, {fix['offset_m']:.0f} m away, {verdict}."
    return (
        f"Fix at {fix['time_s']:.0f} s: {position}. {comparison}{_format_calibration(fix)}{_format_heading_source(fix)}"
    )

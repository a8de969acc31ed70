"""Print the records of `read` and `scan`."""

from collections.abc import Callable, Generator
from contextlib import closing

from buoylight.cli.chart_text import format_chart_match, format_fix
from buoylight.cli.output import Record, print_error, print_json, print_line, print_table


def _format_changes(record: Record) -> str:
    """Return the text that precedes a light's meaning, if it is not active or has had another character."""
    history = record.get("history")
    if not history:
        return ""
    text = ""
    latest = history[-1]
    if record["state"] != "active":
        state = record["state"].replace("_", " ")
        text = f"{state.upper() if state in ('dark', 'steady') else state} since {latest['from_s']:.0f} s; "
    elif len(history) > 1 and (previous := history[-2])["state"] != "active":
        text = f"was {previous['state'].replace('_', ' ')} from {previous['from_s']:.0f} to {previous['to_s']:.0f} s; "
    if earlier := [entry for entry in history if entry["character"] != record.get("character")]:
        text += f"was {earlier[-1]['character']} until {earlier[-1]['to_s']:.0f} s; "
    return text


def _format_reading(record: Record) -> list[str]:
    if record["kind"] == "clutter":
        return ["clutter", "", "", f"{record['count']} not listed: glints, reflections and the like"]
    if record["status"] == "undecided":
        rhythm = f"; the rhythm is {record['pattern']}" if "pattern" in record else ""
        return ["undecided", "", "", _format_changes(record) + record["reason"] + rhythm]
    if record["status"] == "withdrawn":
        return [record["character"], "", "", "withdrawn"]
    confidence = "" if record["confidence"] is None else f"{record['confidence']:.3f}"
    remark = _format_changes(record) + record["meaning"]
    return [record["character"], confidence, f"{record['decided_at_s']:.1f} s", remark]


def format_verdict(record: Record) -> list[str]:
    """Return the cells of the columns Light, Confidence, After and Meaning."""
    *cells, remark = _format_reading(record)
    return [*cells, format_chart_match(record) + remark if "charted" in record else remark]


def print_records(
    records: Generator[Record], as_json: bool, headers: list[str], format_row: Callable[[Record], list[str]]
) -> int:
    """Print `records`, and return the exit status. Closing the generator stops its workers if printing fails."""
    rows = []
    fixes = []
    exit_status = 0
    with closing(records):
        for record in records:
            if as_json:
                print_json(record)
            if record["status"] == "error":
                print_error(record["reason"])
                exit_status = 1
            elif record["kind"] == "fix":
                fixes.append(record)
            else:
                rows.append(format_row(record))
            if "warning" in record:
                print_error(record["warning"])
    if not as_json:
        if rows:
            print_table([[*headers, "Light", "Confidence", "After", "Meaning"], *rows])
        for fix in fixes:
            print_line(format_fix(fix))
    return exit_status

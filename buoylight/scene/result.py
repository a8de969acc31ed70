"""What a scan found, as records, pictures and files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from buoylight.errors import InputError
from buoylight.io.outputs import write_file
from buoylight.io.pictures import write_picture
from buoylight.recognition.history import LightState
from buoylight.scene.drawing import Label, annotate_frame
from buoylight.scene.pages import to_data_uri
from buoylight.scene.report import REPORT_SUFFIXES, render_scan_report
from buoylight.scene.sighting import Sighting
from buoylight.scene.trace_files import TRACE_SUFFIXES, write_traces
from buoylight.scene.trace_plot import create_trace_plot, render_trace_svg

if TYPE_CHECKING:
    from buoylight.chart.fix import Fix
    from buoylight.chart.pilot import Pilot

_SUMMARY_COLUMNS = ("id", "x", "y", "status", "character", "state", "confidence", "decided_at_s", "meaning", "reason")
_DETAIL_COLUMNS = (
    "rhythm",
    "colour",
    "period_s",
    "measured_period_s",
    "sequence_s",
    "first_seen_s",
    "last_seen_s",
    "history",
)
_CHART_COLUMNS = ("charted", "name", "charted_character", "finding", "bearing_deg", "time_utc")


def validate_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}")


def light_fields(sighting: Sighting, pilot: Pilot | None) -> dict[str, Any]:
    return sighting.fields() | (pilot.describe_light(sighting) if pilot else {})


def get_caption(sighting: Sighting, pilot: Pilot | None) -> tuple[str, bool]:
    """Return a light's name and finding, or else its state if that is not active; and whether that is a fault."""
    naming = pilot.get_naming(sighting) if pilot else None
    has_failed = sighting.state in (LightState.DARK, LightState.STEADY)
    if naming and naming.finding and naming.is_fault:
        return naming.caption, naming.is_fault
    state = "" if sighting.state is LightState.ACTIVE else sighting.state.replace("_", " ")
    caption = ", ".join(filter(None, [naming.caption if naming else "", state]))
    return caption, has_failed or bool(naming and naming.is_fault)


@dataclass
class Scan:
    """The final record of every light. A notebook displays it as a picture and a table."""

    sightings: list[Sighting]
    view: np.ndarray | None = field(repr=False)  # the last frame
    labels: Sequence[Label] = field(repr=False)  # of the lights in that frame
    pilot: Pilot | None = field(default=None, repr=False)
    duration_s: float = 0.0
    clutter_count: int = 0  # tracks that changed repeatedly and are no lights
    notices: Sequence[tuple[float, str]] = ()  # the time and text of each loss of tracking, or overload

    @property
    def fixes(self) -> list[Fix]:
        """With a chart and a heading: one for a ship at rest, and one every 10 s under way."""
        return self.pilot.fixes if self.pilot else []

    def lights(self) -> list[dict[str, Any]]:
        """As `buoylight scan --json` prints them. With a chart, those that were due and not seen come last."""
        unseen = [naming.fields() for naming in self.pilot.not_seen()] if self.pilot else []
        return [light_fields(sighting, self.pilot) for sighting in self.sightings] + unseen

    def get_caption(self, sighting: Sighting) -> tuple[str, bool]:
        return get_caption(sighting, self.pilot)

    def to_dataframe(self) -> Any:
        """One row a light, with the same columns whatever was found. Needs pandas."""
        import pandas as pd

        chart_columns = _CHART_COLUMNS if self.pilot else ()
        return pd.DataFrame(self.lights(), columns=[*_SUMMARY_COLUMNS, *_DETAIL_COLUMNS, "pattern", *chart_columns])

    def picture(self) -> np.ndarray:
        """The last frame with every light that is in it, as 8-bit RGB."""
        if self.view is None:
            raise InputError("there is no frame to draw on")
        return annotate_frame(self.view, self.labels)

    def plot(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the picture as .png or .jpg. An existing file is replaced only with `overwrite`."""
        write_picture(Path(path), self.picture(), overwrite)

    def plot_traces(self, path: str | Path, overwrite: bool = False) -> None:
        """Write a plot of each light's trace and fitted rhythm, as one .svg file."""
        validate_suffix(Path(path), (".svg",))
        plots = [create_trace_plot(light.trace, light.title) for light in self.sightings if light.trace]
        write_file(Path(path), render_trace_svg(plots).encode(), overwrite)

    def save_traces(self, path: str | Path, overwrite: bool = False) -> None:
        """Write each light's samples and transitions as .csv, .json or .jsonl."""
        validate_suffix(Path(path), TRACE_SUFFIXES)
        write_traces(Path(path), self.sightings, overwrite)

    def save_report(self, path: str | Path, overwrite: bool = False, source_name: str = "the video") -> None:
        """Write the overview and the evidence on each light as one .html page."""
        validate_suffix(Path(path), REPORT_SUFFIXES)
        write_file(Path(path), render_scan_report(self, source_name).encode(), overwrite)

    def _repr_html_(self) -> str:
        columns = [*_SUMMARY_COLUMNS, *(("name", "charted") if self.pilot else ())]
        rows = [columns, *([light.get(name) or "" for name in columns] for light in self.lights())]
        table = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row)}</tr>" for row in rows)
        uri = "" if self.view is None else to_data_uri(self.picture(), ".jpg")
        return f'<img alt="The lights in the last frame" src="{uri}"><table>{table}</table>'

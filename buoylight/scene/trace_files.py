"""Write the samples and transitions of a scan's lights as CSV or JSON."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from buoylight.io.outputs import atomic_write
from buoylight.recognition.trace import LightTrace
from buoylight.scene.sighting import Sighting

TRACE_SUFFIXES = (".csv", ".json", ".jsonl")
_CSV_COLUMNS = ("id", "kind", "time_s", "red", "green", "blue", "variance", "visible", "x", "y", "lit")


def _round(values: np.ndarray, decimals: int) -> list:
    return values.astype(float).round(decimals).tolist()


def _get_sample_columns(trace: LightTrace) -> dict[str, list]:
    red, green, blue = _round(trace.rgb.T, 6)
    x, y = _round(trace.xy.T, 2)
    return {
        "time_s": _round(trace.times_s, 4),
        "red": red,
        "green": green,
        "blue": blue,
        "variance": _round(trace.variance, 10),
        "visible": trace.visible.tolist(),
        "x": x,
        "y": y,
    }


def _list_transitions(trace: LightTrace) -> list[dict[str, Any]]:
    return [
        {"time_s": round(time_s, 4), "variance": round(variance, 6), "lit": lit}
        for time_s, variance, lit in trace.transitions
    ]


def _iterate_records(sightings: Sequence[Sighting]) -> Iterator[dict[str, Any]]:
    for sighting in sightings:
        if trace := sighting.trace:
            yield sighting.fields() | {"samples": _get_sample_columns(trace), "transitions": _list_transitions(trace)}


def _write_csv(file: TextIO, sightings: Sequence[Sighting]) -> None:
    writer = csv.DictWriter(file, _CSV_COLUMNS)
    writer.writeheader()
    for record in _iterate_records(sightings):
        samples = record["samples"]
        for values in zip(*samples.values(), strict=True):
            writer.writerow({"id": record["id"], "kind": "sample"} | dict(zip(samples, values, strict=True)))
        writer.writerows({"id": record["id"], "kind": "transition"} | each for each in record["transitions"])


def write_traces(path: Path, sightings: Sequence[Sighting], overwrite: bool = False) -> None:
    """The suffix of `path` must be one of `TRACE_SUFFIXES`."""
    with (
        atomic_write(path, overwrite) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as file,
    ):
        match path.suffix.lower():
            case ".csv":
                _write_csv(file, sightings)
            case ".json":
                json.dump(list(_iterate_records(sightings)), file)
            case _:
                file.writelines(json.dumps(record) + "\n" for record in _iterate_records(sightings))

"""`buoylight scan` on real videos: its verdicts, its time against bare decoding, and its memory.

The argument is a CSV file beside the videos, with the columns file, light, label, time_s, x and y. Each row gives the
position of one light at one time, and positions between rows are interpolated. A video without any light has one row
with only `file`. A video that may hold unlabelled lights also has a row whose `label` is `unknown`.
With a column `state`, a verdict's state must be right too.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import numpy as np
import pandas as pd
from timing import decode, from_the_shell, record, seconds

from buoylight.characters.notation import parse
from buoylight.methods.protocol import Reading
from buoylight.recognition.history import LightState
from buoylight.scene.sighting import Sighting
from buoylight.simulate.truth import LightTruth
from lightning_modules.lights.matching import is_at_light, match_verdicts

UNKNOWN = "unknown"


def create_truth(rows: pd.DataFrame) -> LightTruth:
    states = rows.state.ffill().bfill().dropna() if "state" in rows else []
    return LightTruth(parse(rows.label.iloc[-1]), rows.time_s.to_numpy(), rows[["x", "y"]].to_numpy(), np.array(states))


def parse_verdict(record: dict[str, Any]) -> Sighting:
    reading = Reading(parse(record["character"]), decided_at_s=record["decided_at_s"])
    return Sighting(record["id"], record["x"], record["y"], reading, state=LightState(record["state"]))


def count_verdicts(verdicts: list[Sighting], labels: pd.DataFrame) -> dict[str, int]:
    """Where there may be unlabelled lights, only a wrong verdict on a labelled light is false."""
    truths = [create_truth(rows) for _, rows in labels.groupby("light")]
    matched, false_verdicts = match_verdicts(verdicts, truths)
    if UNKNOWN in labels.label.values:
        false_verdicts = [each for each in false_verdicts if any(is_at_light(each, truth) for truth in truths)]
    right_count = len(matched) - matched.count(None)
    return {"light_count": len(truths), "right_count": right_count, "false_count": len(false_verdicts)}


def measure_video(path: Path, labels: pd.DataFrame) -> dict[str, float]:
    with TemporaryDirectory() as directory:
        output_path = Path(directory) / "scan.jsonl"
        scan_s, peak_mb = from_the_shell(["buoylight", "scan", str(path), "--json"], output_path)
        records = [json.loads(line) for line in output_path.read_text(encoding="utf-8").splitlines()]
    verdicts = [parse_verdict(each) for each in records if each["kind"] == "light" and each["status"] == "decided"]
    with av.open(path) as container:
        duration_s = container.duration / av.time_base
    times = {"scan_s": scan_s, "decode_s": seconds(lambda: decode(path), runs=1), "duration_s": duration_s}
    return count_verdicts(verdicts, labels) | times | {"peak_mb": peak_mb}


def main(labels_path: Path) -> None:
    videos = pd.read_csv(labels_path).groupby("file")
    rows = {name: measure_video(labels_path.parent / str(name), labels) for name, labels in videos}
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.round(1).to_string())
    figures = table[["light_count", "right_count", "false_count"]].sum().to_dict() | {
        "video_count": len(table),
        "decode_ratio": table.scan_s.sum() / table.decode_s.sum(),
        "min_real_time_factor": (table.duration_s / table.scan_s).min(),
        "peak_mb": table.peak_mb.max(),
    }
    record({f"real_video.{name}": float(value) for name, value in figures.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]))

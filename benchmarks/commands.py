"""Every command from the shell and from Python, on a small input and one ten times as large, beside a baseline.

The baseline is the least that any program must do with the same input.
"""

import contextlib
import csv
import io
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np
from timing import decode, from_the_shell, record, seconds

import buoylight
from buoylight import cli
from buoylight.characters.census import load_census
from buoylight.characters.notation import parse
from buoylight.chart.load import load_chart
from buoylight.io.encoding import write_video
from buoylight.io.video import Video
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.sea import CALM, Footage
from lightning_modules import detect
from lightning_modules.surf.__main__ import main as surf
from lightning_modules.surf.scene import Scene

SEED = 4711


class Case(NamedTuple):
    words: list[object]
    call: Callable[[], object] | None  # None: the command's own `main`
    baseline: Callable[[], object]


def _looped(path: Path, frames: list, fps: int, times: int) -> Path:
    write_video(path, ((number / fps, frame) for number, (_, frame) in enumerate(frames * times)), fps, 23, "superfast")
    return path


def cases(folder: Path, times: int) -> Iterator[tuple[str, Case]]:
    rng, crop, out = np.random.default_rng(SEED), folder / "crop.mp4", folder / "out.mp4"
    Footage(Lamp.showing(parse("Fl(3)G.10s")), CALM, SEED, 30 * times).save(crop)
    yield "read", Case(["buoylight", "read", crop], partial(buoylight.read, crop), partial(decode, crop))
    words = [
        "buoylight",
        "simulate",
        "Fl(3)G.10s",
        "--seconds",
        30 * times,
        "--seed",
        SEED,
        "--out",
        out,
        "--overwrite",
    ]
    yield "simulate", Case(words, None, partial(write_video, out, list(Video(crop)), 25, overwrite=True))
    scene = _looped(folder / "scene.mp4", list(Harbour(8, seed=SEED, seconds=10, size=(960, 540))), 25, times)
    yield "scan", Case(["buoylight", "scan", scene], partial(buoylight.scan, scene), partial(decode, scene))
    labels = [character.label for character, _ in load_census()]
    words = ["buoylight", "explain", *labels[: 20 * times]]
    yield "explain", Case(words, None, partial(subprocess.run, [sys.executable, "-c", ""]))
    chart, places = folder / "chart.csv", rng.uniform((50, 0), (60, 15), (3000 * times, 2))
    rows = [(f"Light {n}", *place.round(5), labels[n % len(labels)]) for n, place in enumerate(places)]
    chart.write_text("".join(",".join(map(str, row)) + "\n" for row in [("name", "lat", "lon", "character"), *rows]))
    table = lambda: list(csv.DictReader(chart.read_text().splitlines()))  # noqa: E731
    yield "chart", Case(["buoylight", "chart", chart], partial(load_chart, chart), table)
    waves = _looped(folder / "surf.mp4", list(Scene("reef", SEED, 5, (768, 288)).frames(16)), 16, times)
    yield "rides", Case(["lightning_modules.surf", "rides", waves], None, partial(decode, waves))
    words = ["lightning_modules.detect", waves, "--out", folder / "boxes", "--overwrite"]
    yield "detect", Case(words, None, lambda: write_video(out, Video(waves), overwrite=True))


def main() -> None:
    cv2.setNumThreads(1)
    mains, figures = (
        {"buoylight": cli.main, "lightning_modules.surf": surf, "lightning_modules.detect": detect.main},
        {},
    )
    for size, times, runs in (("small", 1, 3), ("large", 10, 1)):
        with TemporaryDirectory() as folder:
            for name, case in cases(Path(folder), times):
                words, key = list(map(str, case.words)), f"bench.{name}.{size}"
                with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                    figures[f"{key}.call_s"] = seconds(case.call or partial(mains[words[0]], words[1:]), runs)
                middle = sorted(from_the_shell(words) for _ in range(runs))[runs // 2]
                figures[f"{key}.shell_s"], figures[f"{key}.peak_mb"] = middle
                figures[f"{key}.baseline_s"] = seconds(case.baseline, runs)
    record(figures)


if __name__ == "__main__":
    main()

"""The time that Numba compiles on a first run, and that of the README's two quick-start lines with an empty cache."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import command, record, seconds


def main() -> None:
    with TemporaryDirectory() as name:
        directory = Path(name)
        clip = directory / "clip.mp4"
        command("simulate", "Fl(2)G.5s", "--out", clip)
        os.environ["NUMBA_CACHE_DIR"] = str(directory / "first_cache")
        cold_s, warm_s = (seconds(partial(command, "scan", clip), runs=1) for _ in range(2))
        os.environ["NUMBA_CACHE_DIR"] = str(directory / "second_cache")
        scene = directory / "harbour.mp4"
        simulate_s = seconds(partial(command, "simulate", "--scene", "--out", scene), runs=1)
        scan_s = seconds(partial(command, "scan", scene, "--out", directory / "annotated.mp4"), runs=1)
    record({"first_run.compile_s": cold_s - warm_s, "first_run.simulate_s": simulate_s, "first_run.scan_s": scan_s})


if __name__ == "__main__":
    main()

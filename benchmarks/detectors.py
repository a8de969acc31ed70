"""Both detector commands on 1080p video, beside the time that decoding it takes."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from timing import decode, record, seconds

from buoylight.io.encoding import write_video
from lightning_modules import detect
from lightning_modules.surf import __main__ as surf
from lightning_modules.surf.scene import Scene
from lightning_modules.surf.shipped import WEIGHTS_PATH

DURATION_S = 4
FPS = 25
SIZE = (1920, 1080)


def tile_distant_band(pixels: np.ndarray) -> np.ndarray:
    """Repeat a small frame across the middle of a 1080p one, where its surfers are about 10 pixels tall."""
    band = np.tile(pixels, (1, SIZE[0] // pixels.shape[1], 1))
    margin_px = (SIZE[1] - len(band)) // 2
    return np.pad(band, ((margin_px, margin_px), (0, 0), (0, 0)), "mean")


def main() -> None:
    cv2.setNumThreads(1)
    with TemporaryDirectory() as directory:
        path = Path(directory, "video.mp4")
        distant_path = Path(directory, "distant.mp4")
        frames = list(Scene("reef", 4711, DURATION_S, (384, 216)).frames(FPS))
        write_video(path, ((time_s, cv2.resize(pixels, SIZE)) for time_s, pixels in frames), FPS)
        write_video(distant_path, ((time_s, tile_distant_band(pixels)) for time_s, pixels in frames), FPS)
        detect_arguments = [str(path), "--out", f"{directory}/boxes", "--overwrite"]
        commands: dict[str, Callable[[], object]] = {
            "decode": partial(decode, path),
            "detect": partial(detect.main, detect_arguments),
            "detect_checkpoint": partial(detect.main, [*detect_arguments, "--weights", str(WEIGHTS_PATH)]),
            "rides": partial(surf.main, ["rides", str(path)]),
            "rides_distant": partial(surf.main, ["rides", str(distant_path)]),
        }
        figures = {}
        for name, command in commands.items():
            with contextlib.redirect_stdout(io.StringIO()):
                if command():  # the first run imports the libraries
                    raise SystemExit(f"{name} failed")
                figures[f"detectors.{name}_1080p_fps"] = DURATION_S * FPS / seconds(command, runs=1)
    record(figures)


if __name__ == "__main__":
    main()

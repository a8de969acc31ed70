"""Plant simulated lights on a real video, and write their ground truth beside it."""

import csv
import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from buoylight.characters.character import Character
from buoylight.errors import InputError
from buoylight.io.encoding import check_video_name, write_video
from buoylight.io.frames import Frames
from buoylight.io.outputs import atomic_write, check_outputs
from buoylight.io.video import Video, open_video
from buoylight.simulate.anchors import SceneAnchors
from buoylight.simulate.labels import parse_simulated_label
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.optics import Lens
from buoylight.simulate.sea import SEAS, Sea
from buoylight.simulate.signals import draw_characters, draw_log_uniform, draw_propagation
from buoylight.simulate.truth import LightTruth, compute_states, is_in_view
from buoylight.simulate.voyages import Voyage
from buoylight.simulate.waterfront import GAMMA

_DEFAULT_LIGHT_COUNT = 5
_CANDIDATE_COUNT = 100
_CANDIDATE_REGION = ((0.1, 0.35), (0.9, 0.9))  # two corners, in fractions of the frame's width and height
_MIN_SEPARATION_PX = 30
_MAX_BACKGROUND_LEVEL = 160  # of the brightest channel; a lamp adds little to a pixel near saturation
_PATCH_RADIUS_BLURS = 7  # contains the lens's halo
_SHUTTER_S = 0.02
_CRF = 18


class Planting(NamedTuple):
    """The ground truth of each planted light, the file that holds it, and what was irregular in the source."""

    lights: list[LightTruth]
    truth_path: Path
    warnings: list[str]


def _read_frames(video: Video, size: tuple[int, int]) -> Iterator[tuple[float, np.ndarray]]:
    """Writable frames of `size`, also if the source changes its resolution."""
    return ((time_s, cv2.resize(frame, size)) for time_s, frame in video)


def _validate_positions(positions: Sequence[Sequence[float]], light_count: int, size: tuple[int, int]) -> np.ndarray:
    try:
        xy = np.array([(x, y) for x, y in positions], float)
    except TypeError, ValueError:
        raise InputError(f"positions must be pairs of numbers (x, y), not {positions!r}") from None
    if len(xy) != light_count:
        raise InputError(f"give one position for each label, not {len(xy)} for {light_count}")
    for x, y in xy:
        if not (0 <= x < size[0] and 0 <= y < size[1]):
            raise InputError(f"the position {x:g},{y:g} is outside the {size[0]} x {size[1]} frame")
    return xy


def _select_paths(paths_xy: np.ndarray, first_frame: np.ndarray, count: int) -> list[np.ndarray]:
    """At most `count` separate paths, ranked by their time in view, and then by whether they start on a dark pixel."""
    height, width = first_frame.shape[:2]
    columns, rows = paths_xy[:, 0].astype(int).clip(0, (width - 1, height - 1)).T
    is_bright = first_frame[rows, columns].max(1) > _MAX_BACKGROUND_LEVEL
    outside_counts = np.count_nonzero(~is_in_view(paths_xy, (width, height)), axis=1)
    selected: list[np.ndarray] = []
    for path_xy in paths_xy[np.lexsort((is_bright, outside_counts))]:
        if all(math.dist(path_xy[0], other_xy[0]) >= _MIN_SEPARATION_PX for other_xy in selected):
            selected.append(path_xy)
    return selected[:count]


def _simulate_light(
    character: Character, times_s: np.ndarray, xy: np.ndarray, size: tuple[int, int], sea: Sea, rng: np.random.Generator
) -> tuple[LightTruth, np.ndarray]:
    """The light's ground truth, and its spot in each frame as (x, y, red, green, blue)."""
    propagation = draw_propagation(sea, times_s, rng)
    rgbs = Lamp.showing(character).light(times_s, _SHUTTER_S, rng) * draw_log_uniform(sea.power, 1, rng)
    states = compute_states(np.array("active"), propagation.is_hidden, is_in_view(xy, size))
    return LightTruth(character, times_s, xy, states), np.hstack([xy, rgbs * propagation.gains[:, None]])


def _draw_spots(frames: Frames, spots: np.ndarray, lens: Lens) -> Iterator[tuple[float, np.ndarray]]:
    """Add `spots`, (frames, lights, 5), in linear light. Only a patch around each of them is converted."""
    radius_px = math.ceil(_PATCH_RADIUS_BLURS * lens.blur_px)
    for (time_s, frame), frame_spots in zip(
        frames, spots, strict=False
    ):  # a file that is being recorded may have grown
        for spot in frame_spots:
            left, top = (spot[:2] - radius_px).astype(int).clip(0)
            patch = frame[top : top + 2 * radius_px + 1, left : left + 2 * radius_px + 1]
            view = (patch / np.float32(255)) ** GAMMA
            lens.add_spots(view, spot[None] - (left, top, 0, 0, 0))
            patch[:] = np.rint(255 * view.clip(0, 1) ** (1 / GAMMA))
        yield time_s, frame


def _write_truth(path: Path, video_name: str, lights: Sequence[LightTruth]) -> None:
    """The row `unknown` says that the video may also hold lights of its own."""
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "light", "label", "time_s", "x", "y", "state"])
        writer.writerow([video_name, "", "unknown", "", "", "", ""])
        for number, light in enumerate(lights, 1):
            writer.writerows(
                [video_name, number, light.character.label, f"{time_s:.3f}", f"{x:.1f}", f"{y:.1f}", state]
                for time_s, (x, y), state in zip(light.times_s, light.xy, light.states, strict=True)
            )


def plant_lights(
    source: str | Path,
    out: str | Path,
    labels: Sequence[str] = (),
    positions: Sequence[Sequence[float]] = (),
    *,
    truth: str | Path | None = None,
    sea: str = "calm",
    seed: int = 0,
    fps: float | None = None,
    overwrite: bool = False,
    progress: Callable[[Frames], Frames] = iter,
) -> Planting:
    """Write `source` to `out` with simulated lights that move with the scene, and their ground truth to `truth`.

    `source` is a video or, with `fps`, a directory of pictures. Without `labels`, common characters are drawn from
    `seed`. `positions` are the lights' pixels in the first frame; by default, ones that stay in view are chosen. `sea`
    is a key of `SEAS`. `truth` defaults to `out` with the suffix .csv. An existing file is replaced only with
    `overwrite`. `progress` wraps each of the two passes over the frames.
    """
    if sea not in SEAS:
        raise InputError(f"sea must be one of {', '.join(SEAS)}, not {sea!r}")
    if not (isinstance(seed, int | np.integer) and seed >= 0):
        raise InputError(f"seed must be a whole number, 0 or more, not {seed!r}")
    rng = np.random.default_rng(seed)
    characters = [parse_simulated_label(label) for label in ([labels] if isinstance(labels, str) else labels)]
    characters = characters or draw_characters(Voyage.labels, len(positions) or _DEFAULT_LIGHT_COUNT, rng)
    out = Path(out)
    check_video_name(out)
    truth_path = Path(truth) if truth else out.with_suffix(".csv")
    if truth_path.suffix.lower() != ".csv":
        raise InputError(f"{truth_path}: the name must end in .csv")
    check_outputs([source], [], [out, truth_path], overwrite)

    video = open_video(source, fps=fps)
    _, first_frame = next(iter(video))
    size = first_frame.shape[1], first_frame.shape[0]
    if len(positions):
        start_xy = _validate_positions(positions, len(characters), size)
    else:
        start_xy = rng.uniform(*_CANDIDATE_REGION, (_CANDIDATE_COUNT, 2)) * size
    anchors = SceneAnchors(first_frame, start_xy)
    anchors_xy = {time_s: anchors.update(time_s, frame) for time_s, frame in progress(_read_frames(video, size))}
    times_s = np.array(list(anchors_xy))
    candidates_xy = np.stack(list(anchors_xy.values()), 1)
    paths_xy = list(candidates_xy) if len(positions) else _select_paths(candidates_xy, first_frame, len(characters))
    if len(paths_xy) < len(characters):
        raise InputError(
            f"{source}: has room for only {len(paths_xy)} of {len(characters)} lights; give their positions"
        )

    conditions = replace(SEAS[sea], defocus_share=0)  # a defocused lamp would not fit a sharp video
    simulated = [
        _simulate_light(character, times_s, xy, size, conditions, rng)
        for character, xy in zip(characters, paths_xy, strict=True)
    ]
    lights = [light for light, _ in simulated]
    spots = np.stack([light_spots for _, light_spots in simulated], 1)
    frames = _draw_spots(progress(_read_frames(video, size)), spots, Lens(conditions, size[1], rng))
    with atomic_write(truth_path, overwrite) as temporary_path:
        # The prefix also keeps a spreadsheet from reading the name as a formula.
        _write_truth(temporary_path, f"./{Path(os.path.relpath(out, truth_path.parent)).as_posix()}", lights)
        write_video(out, frames, crf=_CRF, overwrite=overwrite)
    warnings = [video.warning] if video.warning else []
    if anchors.lost_count:
        warnings.append(
            f"camera motion unknown in {anchors.lost_count} of {len(times_s)} frames, where the lights stay still"
        )
    return Planting(lights, truth_path, warnings)

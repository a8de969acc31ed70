"""Read one light from a cropped video, or scan whole frames for all.

Types from the chart and scene packages are annotated through the package (`buoylight.Pilot`), which imports them on
first use. Thus `inspect.signature` resolves them, and a call that needs neither package does not load it.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

import buoylight
from buoylight.characters.candidates import read_candidates
from buoylight.characters.character import Character
from buoylight.characters.meaning import validate_region
from buoylight.characters.notation import parse
from buoylight.characters.timing import with_timing
from buoylight.errors import InputError
from buoylight.io.encoding import write_video
from buoylight.io.frames import Frames
from buoylight.io.outputs import check_outputs
from buoylight.io.sources import OpenedSource, open_source
from buoylight.methods.baseline import Baseline, can_read
from buoylight.methods.cnn_gru import CnnGruMethod, load_card
from buoylight.methods.protocol import Method, Reading, run
from buoylight.methods.runtime import PACKAGED
from buoylight.methods.segments import SegmentedMethod

Source = str | Path | np.ndarray | Frames
Among = str | Path | Character | Iterable[Character | str] | None
Region = Literal["A", "B"] | None
_UNCHARTED_PRIOR = 0.5  # the baseline's prior of one of the paper's classes that the chart lacks, against 1


def _parse_candidate(label: Character | str) -> Character:
    if isinstance(label, Character):
        return label
    if not isinstance(label, str):
        raise InputError(f"among must hold labels such as 'Fl(2)G.5s', not {label!r}")
    character = parse(label)
    with_timing(character)  # refuses a label that has no period
    return character


def _load_candidates(among: Among, model: Path, pilot: buoylight.Pilot | None) -> list[Character]:
    if pilot and among:
        raise InputError("give candidates or a chart, not both")
    if pilot:
        return pilot.candidates()
    if among is None:
        return []
    if isinstance(among, Path):
        return read_candidates(among)
    if isinstance(among, str):
        if among == "paper":
            return load_card(model)[0].characters
        if os.path.exists(among):  # noqa: PTH110, since a label need not be a valid path
            return read_candidates(Path(among))
        try:
            return [_parse_candidate(among)]
        except InputError as error:
            raise InputError(f"{among}: no such file, and not a valid label ({error})") from None
    labels = list(among) if isinstance(among, Iterable) else [among]
    return list(map(_parse_candidate, labels))


def _create_baseline(candidates: list[Character], model: Path, charted: bool) -> Baseline:
    paper_templates = load_card(model)[0].timed_characters
    if not charted:
        return Baseline(candidates or paper_templates)
    single_colour_lights = (
        replace(light, colours=(colour,)) for light in candidates if not light.alternating for colour in light.colours
    )
    charted_templates = list(filter(can_read, single_colour_lights))
    charted_labels = {template.label for template in charted_templates}
    templates = charted_templates + paper_templates
    return Baseline(templates, [1 if template.label in charted_labels else _UNCHARTED_PRIOR for template in templates])


def new_method(
    name: str, among: Among = None, model: str | Path = PACKAGED, pilot: buoylight.Pilot | None = None
) -> Method:
    """Create the method `name`, "reader", "cnn-gru" or "baseline", to be driven by `feed` and `finish`.

    `among` limits the result to "paper" (the paper's 20 labels), a file of labels, one label, or a list of labels.
    `model` is a directory of exported weights. With a `pilot`, the lights that its chart has in view are the prior
    of the reader and of the baseline.
    """
    model = Path(model)
    candidates = _load_candidates(among, model, pilot)
    if name == "reader":
        from buoylight.methods.reader import Reader
        from buoylight.recognition.candidates import Candidates  # Numba takes a moment to import

        return SegmentedMethod(partial(Reader, Candidates(candidates, charted=bool(pilot)), model))
    if name == "cnn-gru":
        labels = set() if pilot else {candidate.label for candidate in candidates}
        return SegmentedMethod(partial(CnnGruMethod, model, among=labels))
    if name == "baseline":
        templates = [] if isinstance(among, str) and among == "paper" else candidates
        return SegmentedMethod(partial(_create_baseline, templates, model, charted=bool(pilot)))
    raise InputError(f"there is no method {name!r}")


def _start_pilot(pilot: buoylight.Pilot | None, opened: OpenedSource, region: Region) -> None:
    validate_region(region)
    if pilot:
        pilot.start_video(opened.get_duration_s(), region)


def read(
    source: Source,
    method: str = "reader",
    among: Among = None,
    stop_early: bool = False,
    model: str | Path = PACKAGED,
    pilot: buoylight.Pilot | None = None,
    fps: float | None = None,
    *,
    box: Sequence[int] | None = None,
    region: Region = None,
) -> Reading:
    """Read the one light in a cropped video, or in `box`, (x, y, width, height) in pixels.

    `source` is a file, an address, a stream of (seconds, RGB frame) or, with `fps`, a directory of pictures, an array
    of frames or a file without timestamps. `stop_early` returns the first verdict instead of the final one. `region`
    is the IALA region that the `meaning` field assumes. See `new_method` for `method`, `among`, `model` and `pilot`.
    """
    opened = open_source(source, fps, box)
    _start_pilot(pilot, opened, region)
    reading = run(new_method(method, among, model, pilot), opened.frames, stop_early)
    return replace(reading, region=region) if region else reading


def scan(
    source: Source,
    among: Among = None,
    stop_early: bool = False,
    model: str | Path = PACKAGED,
    out: str | Path | None = None,
    tell: Callable[[Any], None] | None = None,
    pilot: buoylight.Pilot | None = None,
    fps: float | None = None,
    *,
    region: Region = None,
    overwrite: bool = False,
    mask: str | Path | np.ndarray | None = None,
    warn: Callable[[float, str], None] | None = None,
) -> buoylight.Scan:
    """Find and read every rhythmic light in `source`. Parameters that `read` has too mean the same here.

    `out` names an annotated video to write, which replaces an existing file only with `overwrite`. `mask` is a picture
    that is white, or a boolean array that is true, in the region to exclude. `tell` is called with a light at each
    change of its character or state, and with each fix. `warn` is called with the time and a message when tracking is
    lost or overloaded. A `pilot` serves one scan: it names the lights and fixes the position.
    """
    from buoylight.recognition.candidates import Candidates
    from buoylight.scene.masks import load_mask, validate_mask_shape
    from buoylight.scene.scanner import Scanner
    from buoylight.scene.watch import Watch

    if out:
        check_outputs([name for name in (source, mask) if isinstance(name, str | Path)], [], [Path(out)], overwrite)
    excluded = None if mask is None else load_mask(mask)
    opened = open_source(source, fps, prefetch=True)
    _start_pilot(pilot, opened, region)
    candidates = Candidates(_load_candidates(among, Path(model), pilot), charted=bool(pilot))
    scanner = Scanner(candidates, Path(model), copy_frames=opened.may_reuse_buffer, mask=excluded)
    frames = opened.frames
    if excluded is not None:
        frames = validate_mask_shape(frames, excluded, "mask" if isinstance(mask, np.ndarray) else str(mask))
    watch = Watch(scanner, frames, tell, pilot, region, warn)
    if out:
        write_video(Path(out), watch.annotated(), crf=23, preset="superfast", overwrite=overwrite)
    else:
        deque(watch, maxlen=0)
    return watch.result(stop_early)

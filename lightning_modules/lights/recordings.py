"""A folder of videos with a labels.csv."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from buoylight.characters.character import Character
from buoylight.characters.notation import parse
from buoylight.errors import InputError
from buoylight.io.frames import Frames
from buoylight.io.tables import read_table
from buoylight.io.video import Video
from buoylight.methods.resample import Resampler

_ALIASES = {"filename": "file", "file_name": "file", "video": "file", "character": "label", "characteristic": "label"}


class Recording(NamedTuple):
    path: Path
    character: Character


def recordings(folder: Path) -> list[Recording]:
    """The labelled videos; none if the folder holds nothing but its README."""
    files = [file for file in sorted(folder.glob("[!.]*")) if file.name != "README.md"]
    if not files:
        return []
    table = next((file for file in files if file.name.lower() == "labels.csv"), None)
    if table is None:
        raise InputError(f"{folder}: holds {files[0].name}, but no labels.csv with the columns file and label")
    found: dict[Path, Recording] = {}
    for line, row in read_table(table, "file", "label", aliases=_ALIASES, optional=()):
        path = folder / row["file"].replace("\\", "/")
        try:
            if not path.is_file():
                raise InputError(f"there is no video {row['file']!r}")
            character = parse(row["label"])
            if character.period_s is None and character.kind != "F":
                raise InputError(f"{character.label} has no period")
            if path in found:
                raise InputError(f"{row['file']!r} is listed twice")
        except InputError as error:
            raise InputError(f"{table}, line {line}: {error}") from None
        found[path] = Recording(path, character)
    return list(found.values())


def small_clip(video: Path | Frames) -> np.ndarray:
    """A video as the paper's methods see it: (frames, 32, 32, 3) at 25 frames a second."""
    resample, frames = Resampler(), Video(video) if isinstance(video, Path) else video
    return np.array([small for time_s, frame in frames for small in resample(time_s, frame)])

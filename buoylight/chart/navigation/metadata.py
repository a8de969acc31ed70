"""When and where a phone says that it recorded a video."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import av

from buoylight.chart.geo import Position
from buoylight.chart.navigation.records import NULL_ISLAND
from buoylight.io.video import Video

_LOCATION_KEYS = ("com.apple.quicktime.location.iso6709", "location")
_APPLE_START_KEY = "com.apple.quicktime.creationdate"  # unlike creation_time, it survives an export
_ISO_6709 = re.compile(r"([+-]\d{1,2}(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?:[+-][\d.]+)?(?:CRS.*)?/?")
_MIN_YEAR = 2001  # a camera whose clock was never set gives 1904, 1970 or 2000


class ClipMetadata(NamedTuple):
    start_unix_s: float | None = None
    position: Position | None = None


def _parse_location(text: str) -> Position | None:
    if not (match := _ISO_6709.fullmatch(text.strip())):
        return None
    position = Position(float(match[1]), float(match[2]))
    return position if abs(position.lat) <= 90 and abs(position.lon) <= 180 and position != NULL_ISLAND else None


def _parse_time(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text.partition(";")[0])  # FFmpeg joins the values of a repeated tag
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment.year >= _MIN_YEAR else None


def read_metadata(path: str | Path) -> ClipMetadata:
    """Fields that are missing or invalid are None, as they are for a source that is no video file.

    Android stamps `creation_time` when the recording ends, and other cameras when it starts.
    """
    if not Path(path).is_file():
        return ClipMetadata()
    with Video(path)._open_container() as container:
        tags = {key.lower(): value for key, value in container.metadata.items()}
        duration_s = (container.duration or 0) / av.time_base
    start_unix_s = _parse_time(tags.get(_APPLE_START_KEY, ""))
    if start_unix_s is None and (start_unix_s := _parse_time(tags.get("creation_time", ""))):
        is_android = any(key.startswith("com.android.") for key in tags)
        start_unix_s -= duration_s if is_android else 0
    positions = (_parse_location(tags.get(key, "")) for key in _LOCATION_KEYS)
    return ClipMetadata(start_unix_s, next(filter(None, positions), None))

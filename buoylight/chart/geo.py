"""Positions as people write them, and metres between them."""

import re
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from buoylight.errors import InputError

NM_M = 1852.0
_MINUTE_DECIMALS = 4
_TO_ASCII = str.maketrans("−．", "-.")  # the minus sign and the full-width full stop
_NUMBER = r"\d+(?:[.,]\d+)?(?:e[-+]\d\d?)?"
_ANGLE = re.compile(
    rf"([NSEW+-]?) ?({_NUMBER})(?:[-°º:d ]+({_NUMBER})(?:[-'′’`:m ]+({_NUMBER}))?)?[°º'′’`\"″” ]*([NSEW]?)",
    re.IGNORECASE,
)


class Position(NamedTuple):
    lat: float
    lon: float


def degrees(text: object, hemispheres: str = "") -> float:
    """From decimal degrees, or degrees, minutes and seconds, with a sign or one of the `hemispheres`, NS or EW."""
    match = _ANGLE.fullmatch(" ".join(str(text).translate(_TO_ASCII).split()))
    what = {"NS": "latitude", "EW": "longitude", "": "bearing"}[hemispheres]
    if match is None:
        raise InputError(f"{str(text)!r} is not a {what}" if text not in ("", None) else f"there is no {what}")
    sign, parts = (match[1] + match[5]).upper(), [float(part.replace(",", ".")) for part in match.groups()[1:4] if part]
    value = sum(part / 60**place for place, part in enumerate(parts))
    too_large = value > {"NS": 90, "EW": 180, "": 360}[hemispheres] or any(part > 60 for part in parts[1:])
    if too_large or sign not in ("", "+", "-", *hemispheres) or any(part % 1 for part in parts[:-1]):
        raise InputError(f"{str(text)!r} is not a {what}")
    return -value if sign in ("-", "S", "W") else value


def position(lat: object, lon: object) -> Position:
    return Position(degrees(lat, "NS"), degrees(lon, "EW"))


def parse_position(text: str) -> Position:
    parts = text.split(";" if ";" in text else ",")
    if len(parts) != 2:
        raise InputError(f"{text!r} is not a position; give LAT,LON, as in 55.9,12.6")
    return position(*parts)


def format_nmea_position(position: Position) -> list[str]:
    """The four fields ddmm.mmmm, N or S, dddmm.mmmm, E or W."""
    fields = []
    for angle_deg, digit_count, (positive, negative) in ((position.lat, 2, "NS"), (wrapped(position.lon), 3, "EW")):
        whole_deg, minutes = divmod(round(abs(float(angle_deg)) * 60, _MINUTE_DECIMALS), 60)
        fields.append(f"{whole_deg:0{digit_count}.0f}{minutes:0{_MINUTE_DECIMALS + 3}.{_MINUTE_DECIMALS}f}")
        fields.append(negative if angle_deg < 0 else positive)
    return fields


@cache
def _earth() -> Any:
    from pyproj import Geod

    return Geod(ellps="WGS84")


def metres_from(origin: Position, places: Any) -> np.ndarray:
    """(east, north) of (lat, lon) pairs, on a plane that keeps bearings and distances from the origin."""
    lat, lon = np.reshape(places, (-1, 2)).T.tolist()
    bearing, _, distance = _earth().inv([origin.lon] * len(lat), [origin.lat] * len(lat), lon, lat)
    return np.stack([np.sin(np.radians(bearing)), np.cos(np.radians(bearing))], 1) * np.array(distance)[:, None]


def compute_legs(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the bearings in degrees and the distances in metres between two arrays of (lat, lon) rows."""
    bearings_deg, _, distances_m = _earth().inv(*starts.T[::-1].tolist(), *ends.T[::-1].tolist())
    return np.array(bearings_deg) % 360, np.array(distances_m)


def moved(origin: Position, east_north_m: Any) -> Position:
    lon, lat, _ = _earth().fwd(origin.lon, origin.lat, float(bearing_deg(east_north_m)), float(np.hypot(*east_north_m)))
    return Position(lat, lon)


def bearing_deg(east_north_m: Any) -> np.ndarray:
    east, north = np.moveaxis(np.asarray(east_north_m), -1, 0)
    return np.degrees(np.arctan2(east, north)) % 360


def wrapped(angle_deg: Any) -> np.ndarray:
    """From -180 to 180."""
    return (np.asarray(angle_deg) + 180) % 360 - 180

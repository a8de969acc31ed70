"""Classify the structure that carries a light. Each chart format translates its codes into these words."""

import re
from functools import lru_cache
from typing import NamedTuple

from buoylight.characters.meaning import AidType

_BUOY_WORDS = r"buoy|float|floating|vessel|lightbuoy|lightship|lightvessel|lanby"
_TOWER_WORDS = r"light ?house|tower|light major|major light"
_FIXED_WORDS = (
    r"light minor|minor light|harbou?r light|landmark|platform|piles?|post"
    r"|\w*pole|mast|column|dolphin|spindle|pedestal|pipe|pylon|tripod|hut|house|building|dwelling"
    r"|cairn|pier|mole|breakwater|jetty|bridge|structure|fixed"
)
_LEADING_WORDS = r"leading|ldg|range(?: light| front| rear|$)|(?:front|rear) (?:range|light)"
_PLATFORM_WORDS = r"offshore platform|wind ?(?:turbine|motor)"
# The first pattern that matches decides.
_TYPE_PATTERNS = {
    AidType.LEADING: _LEADING_WORDS,
    AidType.CHANNEL_TO_PORT: r"preferred channel (?:[ab] )?(?:to )?port",
    AidType.CHANNEL_TO_STARBOARD: r"preferred channel (?:[ab] )?(?:to )?starboard",
    AidType.NORTH: r"(?:n|north) cardinal|cardinal(?: \w+)? (?:n|north)",
    AidType.EAST: r"(?:e|east) cardinal|cardinal(?: \w+)? (?:e|east)",
    AidType.SOUTH: r"(?:s|south) cardinal|cardinal(?: \w+)? (?:s|south)",
    AidType.WEST: r"(?:w|west) cardinal|cardinal(?: \w+)? (?:w|west)",
    AidType.CARDINAL: r"cardinal",
    AidType.PORT: r"port(?= (?:[ab]|hand|lateral|buoy|beacon|mark)\b|$)",
    AidType.STARBOARD: r"starboard|stbd",
    AidType.LATERAL: r"lateral|preferred channel",
    AidType.ISOLATED_DANGER: r"isolated danger",
    AidType.SAFE_WATER: r"safe water|fairway buoy",
    AidType.WRECK: r"emergency wreck|wreck buoy",
    AidType.SPECIAL: r"special|buoy installation",
    AidType.LIGHT_VESSEL: r"light ?(?:vessel|ship|float)|lanby",
    AidType.PLATFORM: _PLATFORM_WORDS,
    AidType.SECTOR: r"sector",
    AidType.MARK: r"buoy|lightbuoy|beacon",
    AidType.LIGHTHOUSE: _TOWER_WORDS,
    AidType.MINOR_LIGHT: _FIXED_WORDS,
}


class Structure(NamedTuple):
    aid_type: AidType = AidType.UNKNOWN
    floating: bool = True  # or not known to stand on the ground


def _contains_word(text: str, pattern: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", text))


@lru_cache(maxsize=4096)
def classify_structure(description: str) -> Structure:
    """From words such as `lighthouse`, `buoy_cardinal north` or `PORT (B) G, beacon, topmark`."""
    text = " ".join(re.findall("[a-z]+", description.lower()))
    matches = (aid_type for aid_type, pattern in _TYPE_PATTERNS.items() if _contains_word(text, pattern))
    is_fixed = _contains_word(text, f"beacon|sector|{_TOWER_WORDS}|{_FIXED_WORDS}|{_LEADING_WORDS}|{_PLATFORM_WORDS}")
    return Structure(next(matches, AidType.UNKNOWN), _contains_word(text, _BUOY_WORDS) or not is_fixed)

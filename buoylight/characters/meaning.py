"""What a light means in the IALA buoyage system, from its character or from its type on a chart.

Port and starboard are those of a ship that comes in from the sea.
"""

from enum import Enum

from buoylight.characters.character import Character
from buoylight.errors import InputError

REGIONS = ("A", "B")


class AidType(Enum):
    """The function of an aid to navigation. Each value is the text of its `meaning` field."""

    UNKNOWN = "unknown"
    MARK = "buoy or beacon: see the chart for its purpose"  # its character gives its function, if it can
    BUOY = "buoy: see the chart for its purpose"
    LATERAL = "lateral mark: see the chart for its side"
    PORT = "lateral mark: port hand"
    STARBOARD = "lateral mark: starboard hand"
    CHANNEL_TO_PORT = "preferred channel mark: main channel to port"
    CHANNEL_TO_STARBOARD = "preferred channel mark: main channel to starboard"
    CARDINAL = "cardinal mark: see the chart for its side"
    NORTH = "north cardinal mark: pass north of it"
    EAST = "east cardinal mark: pass east of it"
    SOUTH = "south cardinal mark: pass south of it"
    WEST = "west cardinal mark: pass west of it"
    ISOLATED_DANGER = "isolated danger mark: danger beneath, navigable water around"
    SAFE_WATER = "safe water mark: navigable water all around"
    SPECIAL = "special mark: see the chart for its purpose"
    WRECK = "emergency wreck mark: a new danger"
    LIGHTHOUSE = "lighthouse or light tower: see the chart"
    MINOR_LIGHT = "light on a fixed structure: see the chart"
    LEADING = "leading light: in line with its pair, it marks a track"
    DIRECTIONAL = "directional light: its narrow beam marks a track"
    SECTOR = "sector light: its colour depends on the bearing; see the chart"
    LIGHT_VESSEL = "light vessel or light float: see the chart"
    PLATFORM = "offshore platform or wind turbine: keep clear"
    AERONAUTICAL = "aeronautical or air obstruction light: not meant for ships"


CARDINAL_TYPES = {"": AidType.NORTH, "(3)": AidType.EAST, "(6)+LFl": AidType.SOUTH, "(9)": AidType.WEST}
_OPPOSITE_SIDE = {
    AidType.PORT: AidType.STARBOARD,
    AidType.STARBOARD: AidType.PORT,
    AidType.CHANNEL_TO_PORT: AidType.CHANNEL_TO_STARBOARD,
    AidType.CHANNEL_TO_STARBOARD: AidType.CHANNEL_TO_PORT,
}


def validate_region(region: str | None) -> None:
    if region is not None and region not in REGIONS:
        raise InputError(f"region must be 'A' or 'B', not {region!r}")


def _classify_white(character: Character) -> AidType | None:
    if character.kind in ("Q", "VQ"):
        return CARDINAL_TYPES.get(character.rhythm.removeprefix(character.kind))
    if character.rhythm == "Fl(2)":
        return AidType.ISOLATED_DANGER
    if character.rhythm in ("Iso", "Oc", "Mo(A)") or character.pattern == "LFl.10s":
        return AidType.SAFE_WATER
    return None


def _classify_character(character: Character) -> AidType | None:
    """The type of mark that shows `character` in region A, or None if no mark does."""
    if character.alternating and set(character.colours) == {"Bu", "Y"}:
        return AidType.WRECK
    if character.kind in ("F", "Dir"):
        return None
    if character.colour == "W":
        return _classify_white(character)
    if character.colour == "Y":
        return AidType.SPECIAL
    if character.rhythm == "Fl(2+1)":
        return {"R": AidType.CHANNEL_TO_STARBOARD, "G": AidType.CHANNEL_TO_PORT}.get(character.colour)
    return {"R": AidType.PORT, "G": AidType.STARBOARD}.get(character.colour)


def _describe_mark(type_in_a: AidType, region: str | None) -> str:
    """Region B swaps the sides of red and green. Without a `region`, both sides are given."""
    type_in_b = _OPPOSITE_SIDE.get(type_in_a)
    if type_in_b is None or region == "A":
        return type_in_a.value
    if region == "B":
        return type_in_b.value
    side_in_b = type_in_b.value.partition(": ")[2].removeprefix("main channel ")
    return f"{type_in_a.value} in region A, {side_in_b} in region B"


def meaning(character: Character, region: str | None = None) -> str:
    """What `character` would mean on a buoy or beacon in `region`. A lighthouse may show any character."""
    validate_region(region)
    if not character.colours:
        return "unknown without the colour"
    if aid_type := _classify_character(character):
        return f"if it is a buoy or beacon, {_describe_mark(aid_type, region)}"
    return "not a buoyage character: a lighthouse, beacon or other light; see the chart"


def describe_charted_aid(aid_type: AidType, character: Character, region: str | None = None) -> str:
    """The meaning of a charted light. `character` supplies only what `aid_type` leaves open, such as the side."""
    if aid_type is AidType.UNKNOWN:
        return meaning(character, region)
    implied_type = _classify_character(character)
    is_refinement = (
        aid_type is AidType.MARK
        or (aid_type is AidType.LATERAL and implied_type in _OPPOSITE_SIDE)
        or (aid_type is AidType.CARDINAL and implied_type in CARDINAL_TYPES.values())
    )
    return _describe_mark(implied_type, region) if implied_type and is_refinement else aid_type.value

"""Parse the free-text remarks of a light list for sectors and for the conditions under which a light shows.

NGA writes `W. 100°-120°, R.(5M)-200°, obsc.-270°`, where an arc without a start continues the one before it.
The US Coast Guard writes `Obscured from 110° to 272°, red from 099° to 110°`.
Text that limits a light in a way that cannot be parsed makes it uncertain: it may be seen, but is not expected.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from buoylight.characters.character import COLOURS, Character
from buoylight.characters.notation import parse
from buoylight.chart.sectors import ALL_ROUND, Sector, build_beam, subtract_arcs
from buoylight.errors import InputError

MAX_REMARKS_LENGTH = 2000
_FLAGS = re.IGNORECASE | re.ASCII
_TYPOGRAPHY = str.maketrans("^º˚–—−`′’", "°°°---'''")
_BEARING = r"(?<!\d)\d{1,3}(?:\.\d{1,3})?(?: ?°(?:\d\d?(?:\.\d{1,3})?'?)?)?(?!\d)"
_BOUND = rf"(?:{_BEARING}|shore)"
_THROUGH = r"(?:-|(?:clock ?wise )?\b(?:to|through)\b)"
_RANGE_LINE = r"(?:the )?(?:range|leading|channel|cent(?:er|re)) ?(?:cent(?:er|re) ?)?line"
_ARC = re.compile(
    rf"(?P<half_width>{_BEARING}) (?:on )?(?:each|either) side of (?:bearing )?(?:(?P<axis>{_BEARING})|{_RANGE_LINE}"
    rf"(?: of channel)?(?: \(bearing {_BEARING}\))?)"
    rf"|between (?P<first>{_BEARING}) and (?P<second>{_BEARING})"
    rf"|(?:(?P<start>{_BOUND}) ?)?{_THROUGH} ?(?P<end>{_BOUND})",
    _FLAGS,
)
_BEAM = re.compile(
    rf"visible (?:only )?on (?:(?:a )?(?:bearing|range) (?:of )?(?P<axis>{_BEARING})|{_RANGE_LINE})(?: only)?", _FLAGS
)
# A full stop ends a sentence unless it belongs to an abbreviation, such as W., Fl., obsc. or Nov.
_SENTENCE_END = re.compile(
    r"(?<=[°')\d])\.(?!\d| [WRGY]\.? ?-)|(?<=[a-z]{3})(?<!Iso)(?<!Dir)\.(?= ?[A-Z])|(?<=\dM)\.|\.(?= [A-Z][a-z]{3})"
)
_MISSING_DASH = re.compile(rf"(?<=, [WRGY]\.) ?(?={_BEARING}(?:,|\.(?!\d)))")
_DEPENDS_ON_DISTANCE = re.compile(r"\b(?:beyond|within|except|miles?)\b", _FLAGS)
_CONNECTIVES = re.compile(r"\b(?:and|from|thence|light|is|sectors?|when bearing|bearings?)\b|[,;:()]", _FLAGS)
_ALL_ROUND = re.compile(r"visible (?:all[ -]a?round|360°?$)", _FLAGS)
_RANGE = re.compile(r"\((\d{1,2}(?:\.\d)?) ?M\)")
_REDUCED = re.compile(r"\b(?:unintens|faint|part(?:ial|ly)|may be|occas)", _FLAGS)
_MODIFIERS = re.compile(
    r"\b(?:(?:un)?intens(?:ified)?|faint|part(?:ial)?ly obscured|occas(?:ional)?|visible|vis|only"
    r"|when (?:right|left) of white beam)\b\.?",
    _FLAGS,
)
_OBSCURED = re.compile(r"\b(?:obsc(?:ured)?|dark|unlit|not visible|invisible)\b", _FLAGS)
_OTHER_SIGNAL = re.compile(r"\b(?:reserve|emergency|by day|in fog|horns?|racon|azimuth)\b", _FLAGS)
_DAY = r"(?:by day|in (?:the )?day(?:time|light)|during (?:the )?day(?:time|light)?(?: hours)?|day(?:time|light)?)"
_FOG = r"(?:in|during) (?:periods of )?(?:fog|(?:poor|reduced|low|restricted) visibility)"
_SHOWN = r"(?:(?:shown|lighted|lit|exhibited|operates|visible) )?"
# Each pattern must match a whole sentence: "Emergency light when main light is extinguished" describes a lit light.
_CONDITIONS = {
    "extinguished": r"(?:light )?(?:(?:temp\.?|temporarily|reported|permanently) )*"
    r"(?:exting(?:uished)?|discontinued|destroyed|unlit|disused)(?: until further notice)?(?: ?\(.*\)|,? \d{4})?",
    "day": rf"{_SHOWN}(?:only {_DAY}|{_DAY} only)|day(?:time)? light(?: only)?",
    "fog": rf"{_SHOWN}(?:only {_FOG}|{_FOG} only|in fog)|fog light only",
    "occasional": rf"occas(?:ional)?|seasonal|fog (?:detector )?light|shown by day|(?:maintained|shown) from .*"
    rf"|{_SHOWN}{_FOG}"
    rf"|{_SHOWN}(?:only )?(?:on request|on demand|when|occasionally)\b.*|.*\b(?:radio[- ]activated|unreliable)\b.*"
    r"|(?:fishing light )?shown [A-Z]{3,9}\.? \d.*|removed (?:when|if|in winter).*|replaced by .*",
}


@dataclass
class Remarks:
    """The arcs and conditions that remarks state. `is_incomplete` means that the light may also show elsewhere."""

    qualifiers: set[str] = field(default_factory=set)
    coloured: list[Sector] = field(default_factory=list)
    visible: list[Sector] = field(default_factory=list)
    reduced: list[Sector] = field(default_factory=list)
    obscured: list[Sector] = field(default_factory=list)
    uncertain: list[Sector] = field(default_factory=list)
    is_incomplete: bool = False
    is_obscured_elsewhere: bool = False


def _parse_bearing(text: str | None) -> float | None:
    """None for a bound that is no bearing, such as "shore"."""
    numbers = [float(number) for number in re.findall(r"[\d.]+", text or "")]
    if not numbers:
        return None
    bearing_deg = numbers[0] + sum(numbers[1:]) / 60
    return bearing_deg if bearing_deg <= 360 and sum(numbers[1:]) < 60 else None


def _parse_arc(match: re.Match[str], previous: Sector | None, line_deg: float | None) -> Sector | None:
    """None if a bound is unknown."""
    if match["half_width"]:
        axis_deg = _parse_bearing(match["axis"]) if match["axis"] else line_deg
        half_width_deg = _parse_bearing(match["half_width"])
        return build_beam(axis_deg, half_width_deg) if axis_deg is not None and half_width_deg else None
    start_text = match["start"] or match["first"]
    start_deg = _parse_bearing(start_text) if start_text or previous is None else previous.end_deg
    end_deg = _parse_bearing(match["end"] or match["second"])
    if start_deg is None or end_deg is None or start_deg == end_deg:
        return None
    return Sector((), start_deg, end_deg)


def _parse_sector_colours(text: str, character: Character) -> tuple[tuple[str, ...], bool] | None:
    """The colours of `W.`, `red` or `Al.W.G.`, and whether the sector has the rhythm of `character`."""
    text = re.sub(r"\band\b|[,;:]|\( *\)", " ", text).strip()
    for label in (f"{character.rhythm.removeprefix('Al.')} {text}", text):
        try:
            sector_character = parse(label)
        except InputError:
            continue
        is_same_rhythm = label != text or character.kind in ("Dir", sector_character.kind)
        return sector_character.colours, is_same_rhythm
    return None


def _add_clause(remarks: Remarks, description: str, arc: Sector, character: Character, sentence: str) -> bool:
    """Record `arc` as its `description` in `sentence` says. Return False if the description is not understood."""
    if range_match := _RANGE.search(description):
        arc = arc._replace(range_nm=float(range_match[1]))
    is_reduced = bool(_REDUCED.search(description))
    subject = _MODIFIERS.sub("", _RANGE.sub("", description))
    subject = re.sub(
        r"\b(?:light|is|shows|from|thence|sectors?|(?:when )?bearings?)\b|\( *\)|\($", "", subject, flags=_FLAGS
    )
    has_subject = bool(re.search("[A-Za-z]", _CONNECTIVES.sub("", subject)))
    if is_reduced:
        remarks.uncertain.append(arc)
    if _OBSCURED.search(description) and not is_reduced:
        starts_with_obscured = _OBSCURED.match(_CONNECTIVES.sub("", description).lstrip(". "))
        depends_on_distance = _DEPENDS_ON_DISTANCE.search(sentence)
        (remarks.obscured if starts_with_obscured and not depends_on_distance else remarks.uncertain).append(arc)
    elif not has_subject:
        is_limit = re.search(r"\bvis", description, _FLAGS)
        (remarks.visible if is_limit else remarks.reduced).append(arc)
    elif parsed := _parse_sector_colours(subject.strip(" .,;()"), character):
        colours, is_same_rhythm = parsed
        remarks.coloured.append(arc._replace(colours=colours))
        if not is_same_rhythm:
            remarks.uncertain.append(arc)
    else:
        return is_reduced
    return True


def _remove_other_signals(sentence: str, character: Character) -> str:
    """The part of `sentence` before any clause on something else, such as a horn, a reserve light or `F.R.`."""
    if other := _OTHER_SIGNAL.search(sentence):
        sentence = sentence[: other.start()].replace(";", ",").rpartition(",")[0]
    rhythms = re.findall(r"\b(F|Fl|Oc|Iso|Q|Dir)[. ]+(?:\(\d\))?[WRGY]\b", sentence)
    has_other_rhythm = rhythms and character.kind != "Dir" and not any(map(character.kind.endswith, rhythms))
    return "" if has_other_rhythm else sentence


def _parse_sector_sentence(remarks: Remarks, sentence: str, character: Character, line_deg: float | None) -> None:
    matches = list(_ARC.finditer(sentence)) if "°" in sentence else []
    colour_words = "|".join(COLOURS.values())
    starts_with_colour = re.match(rf"(?:(?-i:[WRGY])\b|(?:{colour_words}) (?:from|sector|\d))", sentence, _FLAGS)
    description = ""
    position = 0
    previous = None
    is_understood = bool(matches)
    for match in matches:
        text = sentence[position : match.start()]
        position = match.end()
        if _RANGE.search(text) and not re.search("[A-Za-z]", _RANGE.sub("", text)):
            description = _RANGE.sub("", description) + text
        elif re.search("[A-Za-z]", _CONNECTIVES.sub("", text)):
            description = text
        arc = _parse_arc(match, previous, line_deg)
        if arc and arc.width_deg > 180 and "of white beam" in description:  # listed outward from the centre line
            arc = Sector((), arc.end_deg, arc.start_deg)
        if arc is None and _OBSCURED.search(description):
            remarks.uncertain.append(ALL_ROUND)
        if arc is None or not _add_clause(remarks, description, arc, character, sentence):
            is_understood = False
        elif "°" in text:  # a bearing outside any arc: the start of this arc cannot be trusted
            is_understood = False
            remarks.uncertain.append(arc)
        end_deg = _parse_bearing(match["end"])
        previous = None if end_deg is None else Sector((), end_deg=end_deg)
    tail = sentence[position:]
    if re.search(r"obsc(?:ured|\.)? elsewhere", tail, _FLAGS):
        remarks.is_obscured_elsewhere = True
    elif re.search(r"obsc|not visible", tail, _FLAGS):
        remarks.uncertain.append(ALL_ROUND)
    elif re.search(r"°|visible|\bexcept\b|\band on\b", tail, _FLAGS):
        is_understood = False
    states_lit_arcs = (starts_with_colour and matches) or re.search("visible|limit of visibility", sentence, _FLAGS)
    if states_lit_arcs and not is_understood:
        remarks.is_incomplete = True


def _normalise_remarks(text: str) -> str:
    text = re.sub(r"(?<=[.)])[ \t]*\n(?=[A-Z][a-z]{3})", ". ", text)  # a line break may end a sentence
    text = " ".join(text.translate(_TYPOGRAPHY).split())
    text = re.sub(r"(?<=\d) ?deg(?:rees)?\b", "°", text)
    text = re.sub(rf"(?<=[°']) ?\({_BEARING}\)", "", text)  # a sector's width, after its bearings
    return _MISSING_DASH.sub("-", text)


def parse_remarks(text: str, character: Character, line_deg: float | None = None) -> Remarks:
    """`line_deg` is the true bearing of the leading line on which the light stands, if known."""
    if len(text) > MAX_REMARKS_LENGTH:
        raise InputError(f"the remarks are longer than the limit of {MAX_REMARKS_LENGTH} characters")
    text = _normalise_remarks(text)
    if centre_line := re.search(rf"line[a-z ]{{0,12}}\(bearing ({_BEARING})\)", text, _FLAGS):
        line_deg = _parse_bearing(centre_line[1])
    remarks = Remarks()
    has_unknown_beam = False
    for sentence in filter(None, (part.strip(" .") for part in _SENTENCE_END.split(text))):
        conditions = {name for name, pattern in _CONDITIONS.items() if re.fullmatch(pattern, sentence, _FLAGS)}
        remarks.qualifiers |= conditions
        if conditions or _ALL_ROUND.match(sentence):
            continue
        beam = _BEAM.fullmatch(sentence)
        axis_deg = _parse_bearing(beam["axis"]) if beam and beam["axis"] else line_deg
        if beam is None:
            _parse_sector_sentence(remarks, _remove_other_signals(sentence, character), character, line_deg)
        elif axis_deg is None:
            has_unknown_beam = True
        else:
            remarks.visible.append(build_beam(axis_deg))
    if has_unknown_beam and not (remarks.visible or remarks.coloured):
        remarks.is_incomplete = True
    return remarks


def build_sectors(
    remarks: Remarks, colours: tuple[str, ...], ranges_nm: Mapping[str, float]
) -> tuple[list[Sector], list[Sector]]:
    """The lit sectors of a light whose label has `colours`, and the arcs in which it is uncertain.

    A colour of the label that no remark places fills the rest, as white does in `Fl W 6s. Red from 185° to 343°`.
    """
    placed = {colour for sector in remarks.coloured for colour in sector.colours}
    unplaced = tuple(colour for colour in colours if colour not in placed)
    uncertain = list(remarks.uncertain)
    if remarks.visible or (remarks.coloured and (remarks.is_obscured_elsewhere or not unplaced)):
        filled = remarks.visible + subtract_arcs(remarks.reduced, remarks.visible)
    else:
        filled = [ALL_ROUND]
    filled = [arc._replace(colours=unplaced or colours) for arc in subtract_arcs(filled, remarks.coloured)]
    if remarks.coloured and (unplaced or colours) != ("W",):  # the colour there is a guess
        uncertain += filled
    if remarks.is_incomplete:
        unknown = subtract_arcs([Sector(colours)], remarks.coloured + remarks.visible)
        filled = subtract_arcs(filled, unknown) + unknown
        uncertain += unknown
    sectors = []
    for sector in subtract_arcs(remarks.coloured + filled, remarks.obscured):
        colour_range_nm = max((ranges_nm[colour] for colour in sector.colours if colour in ranges_nm), default=None)
        sectors.append(sector._replace(range_nm=sector.range_nm or colour_range_nm))
    return sectors, uncertain

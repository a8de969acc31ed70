"""Parse a label as charts, lists and people spell it.

Examples: `Fl(3)G.15s (1.5+1.5+1.5+1.5+1.5+7.5)`, `Gp.Oc (2) W.R. 10s 15m 9M`, `Oc(3)WRG.12s18m13-9M`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from buoylight.characters.character import COLOURS, KINDS, Character
from buoylight.errors import InputError

MAX_LABEL_LENGTH = 2000
_STATUTE_MILE_NM = 0.869
_FLAGS = re.IGNORECASE | re.ASCII
_TYPOGRAPHY = str.maketrans("–—−·“”", '---.""')
_WORDS = {"fixed": "F", "flashing": "Fl", "occulting": "Oc", "occ": "Oc", "isophase": "Iso", "quick": "Q", "qk": "Q"}
_KINDS = {kind.lower(): kind for kind in KINDS} | _WORDS
_COLOURS = {word.lower(): code for code, name in COLOURS.items() for word in (code, name)}


def _join_alternatives(patterns: Iterable[str]) -> str:
    return "|".join(sorted(patterns, key=len, reverse=True))


def _build_kind_pattern(kind: str) -> str:
    """Dots may separate the parts of a rhythm, and a capital i may replace the l of Fl."""
    return r"\.?".join(re.findall("[A-Z][a-z]*", kind)).replace("Fl", "F[li]")


_KIND = _join_alternatives([*map(_build_kind_pattern, KINDS), *_WORDS])
_COLOUR = rf"(?:{_join_alternatives(_COLOURS)})[-/;]?"
_GROUP = r"\( ?\d{1,3}(?: ?\+ ?\d{1,3})* ?\)"
_NUMBER = r"\d+(?:[.,]\d+)?"
_UNIT_END = r"(?![A-Z_])"  # charts print the next number without a space: 5s41m21M
_SIGNALS = "Horn|Bell|Gong|Whis(?:tle)?|Siren|Dia|Reed|Racon|V-AIS|AIS|Priv(?:ate)?|Ra ?Ref"
_TRAILERS = {
    "period": rf"{_NUMBER} ?s(?:ec(?:ond)?s?)?{_UNIT_END}|{_NUMBER}\.?$",
    "height": rf"{_NUMBER} ?(?:(?-i:m)|ft){_UNIT_END}",
    "range": rf"{_NUMBER}(?:[-/]{_NUMBER})* ?(?:nmi|NM|St ?M|M){_UNIT_END}",
    "sequence": rf"\( ?{_NUMBER}(?: ?\+ ?{_NUMBER})+ ?\)",
    "note": r'\([A-Z][A-Z .,-]{2,}(?:\d{4})?\)|"[^"]*"',
    "signal": rf"(?:{_SIGNALS})\b ?(?:\(\w{{1,3}}\) ?(?:{_NUMBER} ?s\b)?|{_NUMBER} ?s\b)?",
}


class Label(NamedTuple):
    """`notes` holds the lower-case prefixes and bracketed notes, such as "dir" and "occas"."""

    character: Character
    range_nm: float | None
    notes: tuple[str, ...] = ()


@dataclass
class _Scanner:
    """Consumes the parts of `label` from left to right, and skips the dots and spaces between them."""

    label: str
    remainder: str
    trailers: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def consume(self, pattern: str) -> str:
        match = re.match(pattern, self.remainder, _FLAGS)
        if not match:
            return ""
        self.remainder = self.remainder[match.end() :].lstrip(". ")
        return match.group()

    def consume_all(self, pattern: str) -> list[str]:
        return [word.lower() for word in iter(lambda: self.consume(pattern), "")]

    def consume_colours(self) -> tuple[str, ...]:
        return tuple(_COLOURS[word.rstrip("-/;")] for word in self.consume_all(f"(?!(?:{_SIGNALS})\\b){_COLOUR}"))

    def consume_trailer(self) -> bool:
        """Consume one period, height, range, sequence, note or other signal. Return False if none is next."""
        for name, pattern in _TRAILERS.items():
            if name in self.trailers or not (text := self.consume(pattern)):
                continue
            if name == "note":
                self.notes.append(text.strip("(). ").lower() if text.startswith("(") else text)
            elif name != "signal":
                self.trailers[name] = text
            return True
        return False

    def consume_trailers(self) -> None:
        while self.consume_trailer():
            pass


def _parse_numbers(text: str) -> tuple[float, ...]:
    return tuple(float(number.replace(",", ".")) for number in re.findall(_NUMBER, text))


def _normalise_label(label: str) -> str:
    text = " ".join(label.translate(_TYPOGRAPHY).split())
    text = re.sub(r"(?<=\d[smM]), ?(?=\d)", " ", text)
    text = re.sub(r"(?<!\d)\d+(?:,\d+){2,}(?=M)", lambda ranges: ranges[0].replace(",", "/"), text)
    text = re.sub(r"(?<=\dM) ?\(U\)", "", text)  # unwatched
    # In capitals, as in FL.5S41M21M, only its position distinguishes the height from the range.
    return re.sub(r"(\dS\d+)M(?=\d)", r"\1m", text)


def _consume_kind(scanner: _Scanner) -> tuple[str, bool]:
    """The rhythm, and whether colours alternate. A count of lamps is skipped."""
    scanner.consume(r"[2-9](?=[ A-Z])")
    scanner.notes += scanner.consume_all(r"Aero|Dir|Ldg|G[pr](?=[. FOLQV])")
    alternating = bool(scanner.consume("Alt?"))
    if alternating:
        # OpenStreetMap spells group alternating Al.Gr. Unless two colours or a rhythm follow, Gr is green and red.
        is_group = scanner.consume(rf"Gp|(?-i:Gr)(?=[. ]*(?:(?:{_GROUP})?(?:[. ]*{_COLOUR}){{2}}|F[li]|Oc))")
        if is_group and not re.match(_KIND, scanner.remainder, _FLAGS):
            return "Fl", alternating
    if spelling := scanner.consume(_KIND).replace(".", "").lower():
        return _KINDS.get(spelling) or _KINDS[spelling.replace("fi", "fl")], alternating
    if not (alternating or "dir" in scanner.notes):
        raise InputError(f"{scanner.label!r} does not start with a rhythm ({', '.join(KINDS[:-1])})")
    return "F" if alternating else "Dir", alternating


def _consume_group(scanner: _Scanner, kind: str) -> tuple[str, tuple[int, ...]]:
    """The kind and its group. `Fl(2)(3)` is `Fl(2+3)`, and `Oc(2)Fl(3)` is `OcFl(2+3)`."""
    groups = scanner.consume(rf"{_GROUP}(?:\(\d{{1,3}}\))*")  # a second bracket with a + is a sequence
    if kind == "Oc" and scanner.consume(r"\+? ?F[li]" if groups else r"\+ ?F[li]"):
        kind = "OcFl"
        groups = (groups or "(1)") + scanner.consume(_GROUP)
    counts = tuple(map(int, _parse_numbers(groups)))
    return kind, () if groups.count("(") > 1 and set(counts) == {1} else counts


def _parse_range(text: str) -> float | None:
    """The longest of the ranges in `text`, in nautical miles."""
    distance = max(_parse_numbers(text), default=None)
    return round(distance * _STATUTE_MILE_NM, 1) if distance and "st" in text.lower() else distance


@lru_cache(maxsize=4096)
def parse_label(label: str) -> Label:
    if len(label) > MAX_LABEL_LENGTH:
        raise InputError(f"{label[:30]!r}...: longer than the limit of {MAX_LABEL_LENGTH} characters")
    scanner = _Scanner(label, _normalise_label(label))
    kind, alternating = _consume_kind(scanner)
    letters = scanner.consume(r"\( ?[A-Z]{1,4} ?\)").strip("( )").upper() if kind == "Mo" else ""
    kind, group = _consume_group(scanner, kind)
    colours = scanner.consume_colours()
    long_flash = bool(scanner.consume(r"\+ ?L\.?F[li](?:\(1\))?"))
    if long_flash:
        if kind == "Fl" and len(group) < 2 and (long_group := scanner.consume(r"\(\d{1,2}\)")):
            kind = "FlLFl"
            group = (*(group or (1,)), int(long_group.strip("()")))
            long_flash = False
        long_colours = scanner.consume_colours()
        if colours and long_colours and long_colours != colours:
            raise InputError(f"{label!r}: the long flash has other colours than the flashes before it")
        colours = colours or long_colours
    scanner.consume_trailers()
    colours = colours or scanner.consume_colours()  # some lists put the colour after the period
    scanner.consume_trailers()
    if scanner.remainder:
        has_second_light = re.match(rf"[,+&] ?\d? ?(?:{_KIND})|(?:{_KIND})\b", scanner.remainder, _FLAGS)
        advice = "give each light its own label" if has_second_light else "a label looks like Fl(2)G.5s"
        raise InputError(f"{label!r}: cannot read {scanner.remainder!r}; {advice}")
    period_s = max(_parse_numbers(scanner.trailers.get("period", "")), default=None)
    sequence_s = _parse_numbers(scanner.trailers.get("sequence", ""))
    try:
        character = Character(kind, group, colours or ("W",), period_s, sequence_s, letters, long_flash, alternating)
    except InputError as error:
        raise InputError(f"{label!r}: {error}") from None
    return Label(character, _parse_range(scanner.trailers.get("range", "")), tuple(scanner.notes))


def parse(label: str) -> Character:
    """Read a label in any letter case, with dots or spaces between its parts. No colour means white."""
    return parse_label(label).character

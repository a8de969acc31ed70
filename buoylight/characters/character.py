"""The character of a light (Table I of Schöller et al. 2022)."""

import math
from dataclasses import dataclass, replace

from buoylight.errors import InputError

_BASIC_KINDS = ("F", "Fl", "LFl", "Oc", "Iso", "Q", "VQ", "UQ", "IQ", "IVQ", "IUQ", "Mo", "FFl", "FLFl")
COMPOSITE_KINDS = ("OcFl", "FlLFl", "FIso")
KINDS = (*_BASIC_KINDS, *COMPOSITE_KINDS, "Dir")
COLOURS = {"W": "white", "R": "red", "G": "green", "Y": "yellow", "Bu": "blue"}
COLOURS |= {"Or": "orange", "Am": "amber", "Vi": "violet"}  # charts have these, and no method tells them
QUICK_BEAT_S = {"Q": 1.0, "VQ": 0.5, "UQ": 0.25}
MAX_PERIOD_S = 300
MAX_GROUP = 50


@dataclass(frozen=True)
class Character:
    """Rhythm, colour and period of a light, with its timing where that is known.

    `sequence_s` alternates lit and dark seconds, starts lit and adds up to the period.
    `group` counts flashes, or the eclipses of an occulting light; `letters` are those of a Morse light.
    The kind `Dir` is a directional light whose rhythm is not given.
    For `OcFl` and `FlLFl`, `group` counts the pulses of each of the two parts in turn.
    """

    kind: str
    group: tuple[int, ...] = ()
    colours: tuple[str, ...] = ("W",)
    period_s: float | None = None
    sequence_s: tuple[float, ...] = ()
    letters: str = ""
    long_flash: bool = False
    alternating: bool = False

    def __post_init__(self) -> None:
        if self.kind in COMPOSITE_KINDS and self.group[1:] == (1,):
            object.__setattr__(self, "group", self.group[:1])
        if self.kind == "FlLFl" and len(self.group) < 2 and not self.long_flash:  # the same as Fl+LFl
            object.__setattr__(self, "kind", "Fl")
            object.__setattr__(self, "long_flash", True)
        if self.group == (1,) and not self.long_flash:
            object.__setattr__(self, "group", ())
        if self.period_s is None and self.sequence_s:
            object.__setattr__(self, "period_s", round(sum(self.sequence_s), 3))
        if self.period_s is None and self.is_continuous_quick:
            object.__setattr__(self, "period_s", QUICK_BEAT_S[self.kind])
        if fault := self._fault():
            raise InputError(fault)

    def _fault(self) -> str | None:
        if self.kind not in KINDS:
            return f"{self.kind} is not one of the rhythms {', '.join(KINDS)}"
        if not set(self.colours) <= COLOURS.keys():
            return f"colours must be among {', '.join(COLOURS)}"
        if self.group and (min(self.group) < 1 or sum(self.group) > MAX_GROUP):
            return f"a group has 1 to {MAX_GROUP} flashes"
        if self.group and self.kind in ("F", "Iso", "FIso", "Mo", "Dir"):
            return f"{self.kind} takes no group of flashes"
        if self.kind in COMPOSITE_KINDS and len(self.group) > 2:
            return f"{self.kind} takes at most two group counts, one for each part"
        if bool(self.letters) != (self.kind == "Mo"):
            return "Morse letters go with Mo, as in Mo(A)"
        if self.long_flash and self.kind not in ("Fl", *QUICK_BEAT_S):
            return f"{self.kind} takes no +LFl"
        if self.alternating and len(set(self.colours)) < 2:
            return "an alternating light needs two colours"
        if self.period_s is not None and not 0 < self.period_s <= MAX_PERIOD_S:
            return f"the period must be above 0 and at most {MAX_PERIOD_S} s"
        if self.sequence_s and (len(self.sequence_s) % 2 or min(self.sequence_s) <= 0):
            return "a sequence is pairs of lit and dark seconds, all above 0"
        if (
            self.sequence_s
            and self.group
            and self.kind not in COMPOSITE_KINDS
            and (flashes := len(self.sequence_s) // 2) % (sum(self.group) + self.long_flash)
        ):
            return f"the sequence has {flashes} flash{'es' * (flashes > 1)}, which does not fit {self.rhythm}"
        if self.sequence_s and not math.isclose(sum(self.sequence_s), self.period_s or 0, rel_tol=0.01):
            return f"the sequence adds up to {sum(self.sequence_s):g} s, but the period is {self.period_s:g} s"
        return None

    @property
    def is_continuous_quick(self) -> bool:
        return self.kind in QUICK_BEAT_S and not (self.group or self.long_flash or self.alternating)

    @property
    def rhythm(self) -> str:
        """The label without colour and period: `Fl(2+1)`, `Q(6)+LFl`, `Mo(A)`."""
        inside = self.letters or "+".join(map(str, self.group))
        return "Al." * self.alternating + self.kind + f"({inside})" * bool(inside) + "+LFl" * self.long_flash

    @property
    def colour(self) -> str:
        return "".join(self.colours)

    @property
    def label(self) -> str:
        """As on a chart: `Fl(3)G.15s`. A continuous quick light shows its period only if that is unusual."""
        text = self.rhythm + "." * (bool(self.colours) and not self.rhythm.endswith(")")) + self.colour
        if self.period_s is None or (self.is_continuous_quick and self.period_s == QUICK_BEAT_S[self.kind]):
            return text
        return f"{text}.{self.period_s:g}s"

    @property
    def pattern(self) -> str:
        """The label without its colour: `Fl(3).15s`."""
        return replace(self, colours=(), alternating=False).label

    def __str__(self) -> str:
        timing = "+".join(f"{seconds:g}" for seconds in self.sequence_s)
        return f"{self.label} ({timing})" if timing else self.label

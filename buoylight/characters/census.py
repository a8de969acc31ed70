"""How many real lights show each pattern."""

from functools import cache
from pathlib import Path

from buoylight.characters.character import Character
from buoylight.characters.notation import parse

CENSUS_PATH = Path(__file__).with_name("census.tsv")
# Buoyage characters that the census, being mostly of fixed marks, has too few of.
_BUOYAGE = (
    *("Q(3).10s", "VQ(3).5s", "Q(6)+LFl.15s", "VQ(6)+LFl.10s", "Q(9).15s", "VQ(9).10s", "VQ"),
    *("Fl(2+1).6s", "Fl(2+1).10s", "Fl(2+1).15s", "Mo(A).8s", "Mo(U).15s", "IQ.13s", "Oc.1.5s (1+0.5)"),
)
_BUOYAGE_COUNT = 12


@cache
def load_census() -> list[tuple[Character, int]]:
    """Real patterns, most with their sequence, and how many lights show each."""
    rows = [line.split("\t") for line in CENSUS_PATH.read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    counted = [(parse(label), int(count)) for count, label in rows]
    return counted + [(parse(label), _BUOYAGE_COUNT) for label in _BUOYAGE]

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from buoylight.characters.candidates import read_candidates
from buoylight.characters.character import COLOURS, KINDS, Character
from buoylight.characters.meaning import meaning
from buoylight.characters.notation import parse
from buoylight.characters.schedule import lit_at
from buoylight.characters.timing import with_timing
from buoylight.characters.vocabulary import Vocabulary
from buoylight.errors import InputError


@st.composite
def characters(draw):
    kind = draw(st.sampled_from(KINDS))
    group = () if kind in ("F", "Iso", "FIso", "Mo", "Dir") else tuple(draw(st.lists(st.integers(1, 9), max_size=2)))
    colours = tuple(draw(st.lists(st.sampled_from(list(COLOURS)), min_size=1, max_size=3, unique=True)))
    return Character(
        kind,
        group,
        colours,
        draw(st.integers(25, 300)) / 10,
        letters=draw(st.text("ABUZ", min_size=1, max_size=2)) if kind == "Mo" else "",
        long_flash=kind in ("Q", "VQ") and draw(st.booleans()),
        alternating=len(colours) > 1 and draw(st.booleans()),
    )


def test_the_papers_example():
    text = "Fl(3)G.15s (1.5+1.5+1.5+1.5+1.5+7.5)"
    assert parse(text) == Character("Fl", (3,), ("G",), 15, (1.5, 1.5, 1.5, 1.5, 1.5, 7.5))
    assert str(parse(text)) == text


@given(characters())
def test_printing_and_parsing_gives_the_same_character(character):
    assert parse(str(character)) == character
    if character.kind != "Dir":
        assert parse(str(with_timing(character))) == with_timing(character)


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("fl (2+1) g 6S", "Fl(2+1)G.6s"),
        ("Fl.3s", "Fl.W.3s"),
        ("Fl(1) R 2,5 s", "Fl.R.2.5s"),
        ("V.Q.(6)+L.Fl.W. 10s", "VQ(6)+LFl.W.10s"),
        ("Q R 1s", "Q.R"),
        ("Mo (a) W 8s", "Mo(A)W.8s"),
        ("Al.Fl.Bu.Y.3s", "Al.Fl.BuY.3s"),
        ("Fl.R (1+4)", "Fl.R.5s"),
    ],
)
def test_spellings(typed, label):
    assert parse(typed).label == label


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "does not start with a rhythm"),
        ("Fl.X.3s", "cannot read 'X.3s'"),
        ("Fl.R.3s (1+1)", "adds up to 2 s"),
        ("Fl.R.3s (1+1+1)", "pairs"),
        ("Fl(0)R.3s", "1 to 50"),
        ("Fl.R.0s", "above 0"),
        ("Mo.W.8s", "Morse letters"),
        ("Iso(2)W.4s", "no group"),
        ("Fl(2)R.10s (1+9)", "has 1 flash"),
    ],
)
def test_bad_labels_name_the_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse(typed)


def test_ten_seconds_are_25_lit_frames_and_225_dark():
    lit = lit_at(with_timing(parse("Fl.G.10s")).sequence_s, np.arange(500) / 25)
    assert lit.tolist() == ([True] * 25 + [False] * 225) * 2


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("Fl.R.3s", "port hand in region A, starboard hand in region B"),
        ("Fl(2+1)R.6s", "main channel to starboard in region A"),
        ("VQ.W", "north cardinal"),
        ("Q(3)W.10s", "east cardinal"),
        ("Q(6)+LFl.W.15s", "south cardinal"),
        ("VQ(9)W.10s", "west cardinal"),
        ("Fl(2)W.5s", "isolated danger"),
        ("LFl.W.10s", "safe water"),
        ("Fl.Y.4s", "special"),
        ("Al.Fl.BuY.3s", "wreck"),
        ("Fl(3)W.15s", "not a buoyage character"),
    ],
)
def test_meanings(label, words):
    assert words in meaning(parse(label))


def test_the_region_picks_the_side():
    assert meaning(parse("Q.G"), "A") == "if it is a buoy or beacon, lateral mark: starboard hand"
    assert meaning(parse("Q.G"), "B") == "if it is a buoy or beacon, lateral mark: port hand"
    assert meaning(parse("Fl(2+1)G.6s"), "B").endswith("main channel to starboard")
    with pytest.raises(InputError, match="region"):
        meaning(parse("Q.G"), "C")


def test_a_new_pattern_or_colour_is_one_more_entry(vocabulary):
    assert vocabulary.sizes == {"patterns": 10, "colours": 2}
    wider = Vocabulary(["Fl.3s (0.3+2.7)", "Fl.3s (0.5+2.5)", "Oc.4s (3+1)"], ["R", "Y"])
    assert [c.label for c in wider.characters] == ["Fl.R.3s", "Fl.Y.3s", "Oc.R.4s", "Oc.Y.4s"]


def test_candidate_lists_as_people_save_them(tmp_path):
    path = tmp_path / "among.txt"
    path.write_bytes('\ufeff# Harbour\r\n\r\n"fl r 3s";\r\nQ.G (0,3+0,7)  # pier\r\n'.encode())
    assert list(map(str, read_candidates(path))) == ["Fl.R.3s", "Q.G (0.3+0.7)"]
    path.write_text("Q.G\nFl.R\n")
    with pytest.raises(InputError, match="among.txt, line 2: Fl.R has no period"):
        read_candidates(path)

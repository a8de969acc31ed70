"""Sectors and conditions in the remarks of a light list."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from buoylight.chart.entry import Entry, NoLight, build_light
from buoylight.chart.sectors import Sector, subtract_arcs
from buoylight.errors import InputError


def build_remarked_light(label, remarks):
    return build_light(Entry("", "", 56, 11, label, remarks=remarks), "")


@pytest.mark.parametrize(
    ("label", "remarks", "expected"),
    [
        ("Fl.WRG.3s", "W. 010°-020°, R.-050°, obsc.-200°, G.-230°30`.", "W10-20 R20-50 G200-230.5"),
        ("Fl.WR.3s", "W. 350°-020°, R.(4M)-090°, W.-100°.", "W350-20 R20-90 W90-100"),
        ("Fl.WRG.3s", "G. 084-124°, W. 128°. R.-136°30.", "G84-124 W124-128 R128-136.5"),
        ("Dir.WRG", "F.G. 045°- 048°, Al.G.W.-049°, F.W.-050°, F.R.-053°.", "G45-48 GW48-49 W49-50 R50-53"),
        ("Fl W 6s", "Red from 100° to 200°, covers the reef.", "R100-200 W200-100"),
        ("Fl W 6s", "Red from 010° to 020° and 200° to 210°.", "R10-20 R200-210 W20-200 W210-10"),
        ("Fl W 6s", "Obscured from 100° to 200°, red from 090° to 100°.", "R90-100 W200-90"),
        ("Fl W 6s", "Obscured from 100° to 120° and from 200° to 220°.", "W120-200 W220-100"),
        ("Fl.WR.6s", "R. 010°-020°, W.-030°, obscured elsewhere.", "R10-20 W20-30"),
        (
            "Q W",
            "White 1° each side of centerline (bearing 050°). Red when right of white beam (049°-045°).",
            "W49-51 R45-49",
        ),
        ("Q G", "Visible 2° each side of 001°.", "G359-3"),
        ("Q G", "Reserve light.\nVisible 010°-020° and 030°-040°.\nHorn points 100°.", "G10-20 G30-40"),
        ("Q G", "Obscured from 010 to 020 degrees; emergency light if it fails.", "G20-10"),
        ("Q W", "Shows red from 010° to 020°, covers Horn Reef.", "R10-20 W20-10"),
        ("Q.WR", "W.100°-120°(20°), R.120°-150°(30°).", "W100-120 R120-150"),
        ("Q G", "Visible 360°.", "G0-0"),
        ("Q G", "F.R. visible 010°-020° on the pier. Range 3M by day, visible 040°-050°.", "G0-0"),
        ("Q G", "Emergency light of reduced intensity when main light is extinguished.", "G0-0"),
        ("Q G", "Shown by day Nov. 1 to Mar. 31. In line 022° with unlit beacon.", "G0-0"),
    ],
)
def test_sectors(label, remarks, expected):
    light = build_remarked_light(label, remarks)
    assert " ".join(f"{''.join(colours)}{start:g}-{end:g}" for colours, start, end, _ in light.sectors) == expected
    assert light.uncertain_arcs == ()


def test_a_sector_has_its_own_range():
    light = build_remarked_light("Fl.WR.3s 9M", "W. 350°-020°, R.(4M)-090°.")
    assert [sector.range_nm for sector in light.sectors] == [9, 4]


@pytest.mark.parametrize(
    "remarks",
    [
        "Occasional.",
        "Shown on request.",
        "Shown in reduced visibility.",
        "Shown Apr. 1 to Nov. 15.",
        "Obscured by trees on some bearings.",
        "Partially obscured 040°-060°.",
        "Obscured 040°-060° when within 2 miles.",
        "Visible 100°-200°, (unintensified)-060°.",
        "Visible 344°-shore.",
        "Visible on range line only.",
    ],
)
def test_an_uncertain_light_is_a_candidate_but_is_not_expected(remarks):
    light = build_remarked_light("Fl.W.5s", remarks)
    assert light.seen_from(50, 1000, 0)
    assert not light.is_expected(50, 1000)


@pytest.mark.parametrize(
    "remarks",
    ["Extinguished.", "Visible 010°-020°.  Temporarily extinguished (2009).", "Shown by day only.", "Shown in fog."],
)
def test_unlit_lights(remarks):
    with pytest.raises(NoLight, match="not lit at night"):
        build_remarked_light("Fl.W.5s", remarks)


ARCS = st.builds(Sector, st.just(()), st.integers(0, 360), st.integers(0, 360))


@given(ARCS, st.lists(ARCS, max_size=3))
def test_subtraction_agrees_with_brute_force(sector, arcs):
    pieces = subtract_arcs([sector], arcs)
    for bearing_deg in (degree + 0.5 for degree in range(360)):
        expected = sector.contains(bearing_deg) and not any(arc.contains(bearing_deg) for arc in arcs)
        assert any(piece.contains(bearing_deg) for piece in pieces) == expected


WORDS = ["W.", "R.", "obsc.", "Visible ", "-", " to ", "360°", "000°", "999°", "010°99`", "(5M)", "shore", ", ", ". "]


@given(st.lists(st.sampled_from(WORDS), max_size=12).map("".join))
def test_any_remarks_give_valid_sectors_or_an_input_error(remarks):
    with contextlib.suppress(InputError):
        for sector in build_remarked_light("Fl.WR.5s", remarks).sectors:
            assert sector.colours and 0 <= sector.start_deg <= 360 and 0 <= sector.end_deg <= 360

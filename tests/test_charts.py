"""Chart files of every kind, and labels as lists spell them."""

import json

import numpy as np
import osmium
import pytest

from buoylight.characters.notation import parse, parse_label
from buoylight.chart.geo import Position, degrees, moved
from buoylight.chart.load import load_chart
from buoylight.errors import InputError

TAGS = {"seamark:type": "light_minor", "seamark:name": "Nørre Hage"} | {
    f"seamark:light:{n}:{key}": value
    for n, (colour, start, end, miles) in enumerate([("red", "350", "10", "4"), ("white", "10", "90.5", "7")], 1)
    for key, value in {
        **{"character": "Fl", "group": "2", "period": "6", "sequence": "0.5+(1),0.5+(4)", "colour": colour},
        **{"sector_start": start, "sector_end": end, "range": miles},
    }.items()
}
OSM = "<osm version='0.6'><node id='1' version='1' lat='55.5' lon='-12.25'>{}</node></osm>".format(
    "".join(f"<tag k='{key}' v='{value}'/>" for key, value in TAGS.items())
)
NGA = {
    "name": "-Nørre Hage.",
    "position": "55°30'00\"N \n12°15'00\"W",
    "characteristic": "Fl.(2)R.W.\nperiod 6s \nfl. 0.5s, ec. 1.0s \nfl. 0.5s, ec. 4.0s \n",
    "range": "W. 7 \nR. 4",
    "remarks": "R. 350°-010°, W.-090°30`.  Shown 24 hours.\n",
}
POINT = {"type": "Point", "coordinates": [-12.25, 55.5]}
FILES = {
    "a.json": json.dumps({"elements": [{"type": "node", "id": 1, "lat": 55.5, "lon": -12.25, "tags": TAGS}]}),
    "a.geojson": json.dumps({"features": [{"geometry": POINT, "properties": TAGS}]}),
    "a.osm": OSM,
    "nga.json": json.dumps({"ngalol": [NGA, NGA | {"characteristic": "T(- )\nperiod 30s"}]}),
    "a.csv": "My chart\n\nName;Latitude;LONGITUDE;Character;Range (NM);Sector start;Sector end;Sequence\n"
    "Nørre Hage;55°30,0'N;012 15 00 W;Fl (2) R 6s;4;350;10;0.5+1+0.5+4\n"
    "Nørre Hage;55,5;-12,25;gp fl(2) w 6 s 7M;;10;90,5;0.5+(1)+0.5+(4)\n",
}


def write_and_load(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_text(text, encoding)
    return load_chart(tmp_path / name)


@pytest.mark.parametrize("name", [*FILES, "a.pbf"])
def test_every_format_gives_the_same_light(tmp_path, name):
    if name == "a.pbf":
        (tmp_path / "a.osm").write_text(OSM, "utf-8")
        with osmium.SimpleWriter(tmp_path / name) as writer:
            for node in osmium.FileProcessor(tmp_path / "a.osm"):
                writer.add(node)
    (light,) = (write_and_load(tmp_path, name, FILES[name]) if name in FILES else load_chart(tmp_path / name)).lights
    assert (light.name, light.place, str(light.character)) == ("Nørre Hage", (55.5, -12.25), "Fl(2)RW.6s (0.5+1+0.5+4)")
    assert light.sectors == ((("R",), 350, 10, 4), (("W",), 10, 90.5, 7))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert write_and_load(tmp_path, "a.csv", FILES["a.csv"], encoding).lights[0].name == "Nørre Hage"


def test_the_coast_guards_list(tmp_path):
    cells = {
        "Aid_x0020_Name": "Point Light",
        "Position_x0020__x0028_Latitude_x0029_": "17-32-30.000N",
        "Position_x0020__x0028_Longitude_x0029_": "152-15-00.000W",
        "Characteristic": "Fl (2+1)G 6s",
        "Remarks": "Obscured from 306° to 101°.",
    }
    record = "".join(f"<{tag}>{text}</{tag}>" for tag, text in cells.items())
    (light,) = write_and_load(tmp_path, "a.xml", f"<root><dataroot><Vol>{record}</Vol></dataroot></root>").lights
    assert (light.character.label, light.sectors[0][1:3]) == ("Fl(2+1)G.6s", (101, 306))
    assert light.place == pytest.approx((17 + 32.5 / 60, -152.25))


@pytest.mark.parametrize(("toward_deg", "miles", "colour"), [(0, 3, "R"), (0, 5, None), (45, 5, "W"), (180, 1, None)])
def test_what_is_visible_follows_sector_and_range(tmp_path, toward_deg, miles, colour):
    chart, angle = write_and_load(tmp_path, "a.osm", OSM), np.radians(toward_deg)
    ship = moved(Position(55.5, -12.25), -1852 * miles * np.array([np.sin(angle), np.cos(angle)]))
    assert [one.character.colour for one in chart.visible(ship)] == [colour] * bool(colour)


def test_nothing_is_dropped_in_silence(command, tmp_path):
    rows = ["lat,lon,character,sequence", "1,2,Iso.6s,0.6+(5.4)", "1,3,Fl.G.1Os,", "91,3,Q,", "1,4,T(- ),", "1,5,,"]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    status, (light,), complaints = command("chart", tmp_path / "a.csv", "--skipped")
    assert (status, light["character"], light["sequence_s"]) == (0, "Iso.W", None) and "10% of the time" in light[
        "note"
    ]
    causes = ["line 3: 'Fl.G.1Os': cannot read '1Os'", "line 4: '91' is not a latitude", "racons", "without a light"]
    assert all(cause in line for cause, line in zip(causes, complaints, strict=False))
    assert "2 that cannot be read, 1 racons, 1 without a light character" in complaints[-1]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '{"features": [', "not valid JSON"),
        ("a.json", "[1]", "not GeoJSON"),
        ("a.json", '{"features": [{"geometry": 3}]}', "not built as"),
        ("a.xml", "<a><b></a>", "not valid XML"),
        ("a.csv", "", "no header line"),
        ("a.csv", "lat,lon,character,Range (km)\n1,2,Q,9", "must be in nautical miles"),
        ("a.000", "nonsense", "not a whole S-57"),
        ("a.zip", "nonsense", "cannot be unpacked"),
        ("a.json", '{"features": [' + "1" * 5000 + "]}", "not valid JSON"),
        ("a.pbf", "nonsense", "not a whole OpenStreetMap"),
    ],
)
def test_bad_charts(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        write_and_load(tmp_path, name, text)


def test_near_a_position(command, tmp_path):
    _, records, _ = command(
        "chart", "data/harbour.csv", "--at", "56.5,11.5", "--within", 0.2, "--plot", tmp_path / "a.png"
    )
    assert [record["name"] for record in records] == ["No. 2", "No. 1"] and (tmp_path / "a.png").exists()
    assert command("chart", "data/harbour.csv", "--at", "-56.5,11.5")[:2] == (0, [])


@pytest.mark.parametrize(
    "text", ["-33.925", "33.925 S", "S 33° 55.5'", "33-55-30.0S", "33°55′30″s", "-3.3925E+01", "−33,925"]
)
def test_latitudes(text):
    assert degrees(text, "NS") == pytest.approx(-33.925)


@pytest.mark.parametrize(
    ("spelling", "label"),
    [
        ("Fl (2+1)G 6s", "Fl(2+1)G.6s"),
        ("V.Q.(6)+L.Fl.W. 10s", "VQ(6)+LFl.W.10s"),
        ("Q.(6)W.+L.FI.W. 15s", "Q(6)+LFl.W.15s"),
        ("Gp.L.Fl(2+1)G. 5s", "LFl(2+1)G.5s"),
        ("2 Oc.W.R G.1,5s", "Oc.WRG.1.5s"),
        ("2 F.G (vert.)", "F.G"),
        ("Fl (3) 15s R 29m 23M", "Fl(3)R.15s"),
        ("Fl(2) 20m 10s 12M", "Fl(2)W.10s"),
        ("Alt R.W.G", "Al.F.RWG"),
        ("Dir.W.R.G.", "Dir.WRG"),
        ("Q W-R 1s", "Q.WR"),
        ("ISO G 4S", "Iso.G.4s"),
        ("Mo(U)15s", "Mo(U)W.15s"),
        ("F.L.Fl.(2)W. 15s", "FLFl(2)W.15s"),
        ("Oc.Or. 6s", "Oc.Or.6s"),
        ("OcFl.W.10s", "OcFl.W.10s"),
        ("Oc(2)Fl(3)R 20s", "OcFl(2+3)R.20s"),
        ("FlLFl W 10s", "Fl+LFl.W.10s"),
        ("Fl(2)+LFl(3)W 20s", "FlLFl(2+3)W.20s"),
        ("Fl(2)(3)W 20s", "Fl(2+3)W.20s"),
        ("Al.Gr(2) white red 10s", "Al.Fl(2)WR.10s"),
        ("Alt.Gp.Fl.(2)W.R. 10s", "Al.Fl(2)WR.10s"),
        ("Al.Gr.4s", "Al.F.GR.4s"),
        ("Al.GRW.6s", "Al.F.GRW.6s"),
        ("Al.Gr.W.6s", "Al.F.GRW.6s"),
        ("Fl(2)(1+1+1+7)", "Fl(2)W.10s"),
        ("FIso R 6s", "FIso.R.6s"),
    ],
)
def test_spellings(spelling, label):
    assert parse(spelling).label == label


@pytest.mark.parametrize(
    ("printed", "label", "range_nm"),
    [
        ("Fl.5s41m21M", "Fl.W.5s", 21),
        ("FL.5S41M21M", "Fl.W.5s", 21),
        ("Oc(3)WRG.12s18m13–9M", "Oc(3)WRG.12s", 13),
        ("Fl.WR.2·5s21m18/15M", "Fl.WR.2.5s", 18),
        ("Fl.WRG.4s21m18,15,12M(U)", "Fl.WRG.4s", 18),
        ("Fl(2) 10s, 14m, 7M", "Fl(2)W.10s", 7),
        ("Iso.G.4s6M", "Iso.G.4s", 6),
        ("Q.14m5M", "Q.W", 5),
        ("2F.R(vert)7m3M", "F.R", 3),
        ("Ldg.Oc.R.4s12m(occas)", "Oc.R.4s", None),
        ("Fl.10s30m24M Horn(2)30s Racon(T)", "Fl.W.10s", 24),
        ("Q(3)10s Bell", "Q(3)W.10s", None),
        ("VQ Whis", "VQ.W", None),
        ('Fl R 4s 16ft 10 St M "6" Priv', "Fl.R.4s", 8.7),
        ("Fl.G.5s 7 nmi", "Fl.G.5s", 7),
    ],
)
def test_labels_as_charts_print_them(printed, label, range_nm):
    parsed = parse_label(printed)
    assert (parsed.character.label, parsed.range_nm) == (label, range_nm)


def test_miles_are_not_metres():
    assert [parse_label(label).range_nm for label in ("fl.5s 9/6m", "Fl.5s 12m", "Fl.5s 12m 7M", "Fl.WR.5s 9/6M")] == [
        9,
        None,
        7,
        9,
    ]


@pytest.mark.parametrize("label", ["F.R., Fl.R.", "Iso Oc Y Y 2s 3s", "Fl.2(G). 3s", "Fl 5s 6s", "F Fl Y W-Y 5s", "3s"])
def test_the_grammar_does_not_guess(label):
    with pytest.raises(InputError):
        parse(label)


def build_overpass(*tag_sets):
    nodes = [{"type": "node", "id": index, "lat": 56, "lon": 11, "tags": tags} for index, tags in enumerate(tag_sets)]
    return json.dumps({"elements": nodes})


def build_light_tags(**tags):
    return {f"seamark:light:{key}": value for key, value in ({"character": "Fl.R.4s"} | tags).items()}


@pytest.mark.parametrize(
    "tags",
    [
        build_light_tags(exhibition="day"),
        build_light_tags(exhibition="fog"),
        build_light_tags(status="private;extinguished"),
        build_light_tags(category="emergency"),
        build_light_tags(visibility="obscured"),
        build_light_tags(character="Fl.R.4s (exting)"),
        build_light_tags() | {"seamark:status": "not_in_use"},
        build_light_tags() | {"seamark:date_end": "2020-01-01"},
        build_light_tags() | {"seamark:date_start": "2999"},
    ],
)
def test_a_light_that_is_not_lit_at_night_is_counted_and_left_out(tmp_path, tags):
    chart = write_and_load(tmp_path, "a.json", build_overpass(tags))
    assert chart.summary() == "0 lights; records left out: 1 not lit at night"
    assert chart.visible(Position(56.001, 11)) == []


@pytest.mark.parametrize(
    ("tag_sets", "visible_deg", "expected_deg"),
    [
        ([build_light_tags(exhibition="day;night")], [0, 90, 200], [0, 90, 200]),
        ([build_light_tags(category="directional", orientation="200")], [200], [200]),
        ([build_light_tags(category="leading", orientation="200")], [0, 90, 200], [200]),
        ([build_light_tags(category="directional")], [0, 90, 200], []),
        ([build_light_tags(status="occasional")], [0, 90, 200], []),
        ([build_light_tags() | {"seamark:period_start": "--0415"}], [0, 90, 200], []),
        ([build_light_tags(visibility="obscured", sector_start="300", sector_end="60")], [90, 200], []),
        (
            [build_light_tags(), build_light_tags(visibility="obscured", sector_start="300", sector_end="60")],
            [90, 200],
            [90, 200],
        ),
        (
            [build_light_tags(), build_light_tags(visibility="faint", sector_start="300", sector_end="60")],
            [0, 90, 200],
            [90, 200],
        ),
    ],
)
def test_tags_decide_where_a_light_is_visible_and_expected(tmp_path, tag_sets, visible_deg, expected_deg):
    (light,) = write_and_load(tmp_path, "a.json", build_overpass(*tag_sets)).lights
    assert [toward_deg for toward_deg in (0, 90, 200) if light.seen_from(toward_deg, 2000, 0)] == visible_deg
    assert [toward_deg for toward_deg in (0, 90, 200) if light.is_expected(toward_deg, 2000)] == expected_deg


@pytest.mark.parametrize("text", ["13 nmi", "13NM", "13-9M", "9;13", "13,0 nautical miles"])
def test_range_spellings(tmp_path, text):
    (light,) = write_and_load(tmp_path, "a.json", build_overpass(build_light_tags(range=text))).lights
    assert light.fields()["range_nm"] == 13


def test_an_area_across_longitude_180(tmp_path):
    geometry = {"type": "LineString", "coordinates": [[179.9999, -16.8], [-179.9997, -16.8]]}
    features = [{"geometry": geometry, "properties": build_light_tags()}]
    chart = write_and_load(tmp_path, "a.geojson", json.dumps({"features": features}))
    assert chart.lights[0].place == pytest.approx((-16.8, -179.9999), abs=1e-7)
    assert len(chart.visible(Position(-16.8, 179.99))) == 1


def test_a_csv_chart_may_be_larger_than_10_mb(tmp_path):
    rows = [f"1,{index},Q,{'x' * 100_000}" for index in range(110)]
    assert len(write_and_load(tmp_path, "a.csv", "\n".join(["lat,lon,character,comment", *rows])).lights) == 110


def test_a_light_on_two_charts_counts_once(command, tmp_path):
    (tmp_path / "a.csv").write_text("name,lat,lon,character\n,0,179.99995,Q.R\nMole,1,1,Fl.G.3s\nA,2,2,Q\nB,2.0001,2,Q")
    (tmp_path / "b.csv").write_text(
        "name,lat,lon,character,type\nPier,0,-179.99995,Q.R,tower\nMOLE,1.001,1,Fl.G.3s,\nGate,1,1,Fl.R.3s,\nC,2,2,Q,"
    )
    _, records, _ = command("chart", tmp_path / "a.csv", tmp_path / "b.csv", tmp_path / "a.csv")
    assert [record["name"] for record in records] == ["Pier", "Mole", "A", "B", "Gate"]
    assert records[0]["meaning"].startswith("lighthouse")
    assert records[-1]["source"] == str(tmp_path / "b.csv")


@pytest.mark.parametrize(
    ("aid_type", "label", "region", "expected"),
    [
        ("Lighthouse", "Fl(2)W.10s", None, "lighthouse"),
        ("tower", "Fl.R.3s", None, "lighthouse"),
        ("pile", "Fl.R.3s", None, "light on a fixed structure"),
        ("leading light", "Q.W", None, "leading light"),
        ("buoy", "Fl.R.3s", "B", "lateral mark: starboard hand"),
        ("lateral beacon", "Fl.R.3s", None, "lateral mark: port hand in region A, starboard hand in region B"),
        ("port-hand buoy", "Fl.G.3s", "A", "lateral mark: port hand"),
        ("cardinal buoy", "Q(9)15s", None, "west cardinal"),
        ("buoy_cardinal", "Fl(2)W.5s", None, "cardinal mark: see the chart"),
        ("", "Fl.R.3s", "A", "if it is a buoy or beacon, lateral mark: port hand"),
    ],
)
def test_the_type_column_decides_the_meaning(command, tmp_path, aid_type, label, region, expected):
    (tmp_path / "a.csv").write_text(f"lat,lon,character,type\n1,2,{label},{aid_type}")
    _, (record,), _ = command("chart", tmp_path / "a.csv", *(["--region", region] if region else []))
    assert record["meaning"].startswith(expected)


@pytest.mark.parametrize(
    ("tags", "expected", "floating"),
    [
        ({"seamark:type": "light_major"}, "lighthouse", False),
        ({"man_made": "lighthouse"}, "lighthouse", False),
        ({"seamark:type": "light_minor"}, "light on a fixed structure", False),
        ({"seamark:type": "light_minor", "seamark:light:category": "rear"}, "leading light", False),
        ({"seamark:type": "buoy_lateral", "seamark:buoy_lateral:category": "starboard"}, "lateral mark: star", True),
        ({"seamark:type": "beacon_cardinal", "seamark:beacon_cardinal:category": "east"}, "east cardinal", False),
        ({"seamark:type": "buoy_special_purpose"}, "special mark", True),
    ],
)
def test_seamark_types(tmp_path, tags, expected, floating):
    (light,) = write_and_load(tmp_path, "a.json", build_overpass(build_light_tags() | tags)).lights
    assert light.get_meaning().startswith(expected)
    assert light.floating == floating


@pytest.mark.parametrize(
    ("name", "structure", "expected", "floating"),
    [
        ("Ship Channel.", "White round tower; 16.", "lighthouse", False),
        ("Port Royal.", "Red beacon.", "light on a fixed structure", False),
        ("-Bay Range, front.", "Red post.", "leading light", False),
        ("-Buoy 2.", "W. CARDINAL YBY, pillar, topmark.", "west cardinal", True),
        ("-No 9.", "STARBOARD (B) R, tower, topmark.", "lateral mark: starboard hand", False),
    ],
)
def test_nga_structures(tmp_path, name, structure, expected, floating):
    record = NGA | {"name": name, "structure": structure, "characteristic": "Q.R.", "remarks": None}
    (light,) = write_and_load(tmp_path, "a.json", json.dumps({"ngalol": [record]})).lights
    assert light.get_meaning().startswith(expected)
    assert light.floating == floating


def test_coast_guard_structures_and_leading_lines(tmp_path):
    columns = ("Aid_Name", "Structure", "Location", "Remarks", "Both_x002F_Night_x002F_Day")
    rows = [
        ("Site K", "Yellow spherical buoy.", "", "", "NIGHT"),
        ("Buoy Point Light 4", "TR on pile.", "", "", "BOTH"),
        ("Bay Range Front Light", "KRW on post.", "", "Visible 4° each side of rangeline.", "NIGHT"),
        ("Bay Range Rear Light", "KRW on tower.", "400 yards, 002° from front light.", "", "DAY"),
    ]
    common = "<PositionLatitude>1</PositionLatitude><PositionLongitude>2</PositionLongitude>"
    common += "<Characteristic>Q R</Characteristic>"
    cells = ("".join(f"<{tag}>{text}</{tag}>" for tag, text in zip(columns, row, strict=True)) for row in rows)
    records = "".join(f"<Aid>{common}{text}</Aid>" for text in cells)
    lights = write_and_load(tmp_path, "a.xml", f"<root>{records}</root>").lights
    types = [(light.aid_type.name, light.floating) for light in lights]
    assert types == [("SPECIAL", True), ("STARBOARD", False), ("LEADING", False)]
    assert lights[2].sectors[0][1:3] == (358, 6)

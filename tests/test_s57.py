"""S-57 cells, their updates and exchange sets. The files are written here, in ISO 8211."""

import shutil
import struct

import pytest

from buoylight.chart.load import list_chart_files, load_chart
from buoylight.errors import InputError

UNIT_END = b"\x1f"
FIELD_END = b"\x1e"
FIELD_FORMATS = {
    "0001": ("0500", "", "(b12)"),
    "DSID": (
        "1600",
        "RCNM!RCID!EXPP!INTU!DSNM!EDTN!UPDN!UADT!ISDT!STED!PRSP!PSDN!PRED!PROF!AGEN!COMT",
        "(b11,b14,2b11,3A,2A(8),R(4),b11,2A,b11,b12,A)",
    ),
    "VRID": ("1600", "RCNM!RCID!RVER!RUIN", "(b11,b14,b12,b11)"),
    "SG2D": ("2500", "*YCOO!XCOO", "(2b24)"),
    "FRID": ("1600", "RCNM!RCID!PRIM!GRUP!OBJL!RVER!RUIN", "(b11,b14,2b11,2b12,b11)"),
    "FOID": ("1600", "AGEN!FIDN!FIDS", "(b12,b14,b12)"),
    "ATTF": ("2600", "*ATTL!ATVL", "(b12,A)"),
    "FSPT": ("2600", "*NAME!ORNT!USAG!MASK", "(B(40),3b11)"),
}
OBJECT_CODES = {"BCNCAR": 5, "BOYLAT": 17, "LNDMRK": 74, "LIGHTS": 75}
ATTRIBUTE_CODES = {"CATCAM": 13, "CATLAM": 36, "CATLIT": 37, "COLOUR": 75, "DATEND": 85, "EXCLIT": 92, "FUNCTN": 94}
ATTRIBUTE_CODES |= {"LITCHR": 107, "LITVIS": 108, "OBJNAM": 116, "ORIENT": 117, "SECTR1": 136, "SECTR2": 137}
ATTRIBUTE_CODES |= {"SIGGRP": 141, "SIGPER": 142, "STATUS": 149}
RED_FLASH = {"LITCHR": 2, "COLOUR": 3, "SIGGRP": "(1)", "SIGPER": 4}
INSERT, MODIFY = 1, 3
COORDINATE_FACTOR = 1_000_000  # GDAL's default for a file without a DSPM record


def encode_record(fields, leader=" D     {:05}   5504"):
    directory = b""
    body = b""
    for tag, content in fields:
        directory += f"{tag}{len(content) + 1:05}{len(body):05}".encode()
        body += content + FIELD_END
    body_offset = 24 + len(directory) + 1
    return f"{body_offset + len(body):05}{leader.format(body_offset)}".encode() + directory + FIELD_END + body


def encode_data_record(**fields):
    return encode_record([("0001", b"\1\0"), *fields.items()])


def encode_feature(record_id, layer, attributes, version=1):
    instruction = INSERT if version == 1 else MODIFY
    values = (struct.pack("<H", ATTRIBUTE_CODES[name]) + str(value).encode() for name, value in attributes.items())
    fields = {
        "FRID": struct.pack("<BIBBHHB", 100, record_id, 1, 2, OBJECT_CODES[layer], version, instruction),
        "FOID": struct.pack("<HIH", 1, record_id, 1),
        "ATTF": UNIT_END.join(values) + UNIT_END,
    }
    if instruction == INSERT:
        fields["FSPT"] = struct.pack("<BI3B", 110, 1, 255, 255, 255)
    return encode_data_record(**fields)


def write_dataset(path, records=(), edition=1, update_number=0, usage_band=5):
    definitions = [
        (tag, f"{controls};&   {tag}\x1f{names}\x1f{formats}".encode())
        for tag, (controls, names, formats) in FIELD_FORMATS.items()
    ]
    header = encode_record([("0000", b"0000;&   \x1f0001DSID"), *definitions], "3LE1 09{:05} ! 5504")
    identity = struct.pack("<BIBB", 10, 1, 1 if path.suffix == ".000" else 2, usage_band)
    identity += f"{path.name}\x1f{edition}\x1f{update_number}\x1f202401012024010103.1\1\x1f2.0\x1f\1\1\0\x1f".encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join([header, encode_data_record(DSID=identity), *records]))
    return path


def write_cell(path, features=(("LIGHTS", RED_FLASH),), lat=56.0, **header):
    """All `features` stand on one node."""
    coordinates = struct.pack("<ii", round(lat * COORDINATE_FACTOR), 11 * COORDINATE_FACTOR)
    node = encode_data_record(VRID=struct.pack("<BIHB", 110, 1, 1, INSERT), SG2D=coordinates)
    records = [encode_feature(index, *feature) for index, feature in enumerate(features, 1)]
    return write_dataset(path, [node, *records], **header)


def write_update(path, period_s, version=2, edition=1):
    """Set the period of the cell's first light."""
    record = encode_feature(1, "LIGHTS", {"SIGPER": period_s}, version)
    return write_dataset(path, [record], edition, update_number=int(path.suffix[1:]))


def load_labels(*paths):
    return [light.character.label for light in load_chart(*paths).lights]


def test_updates_are_applied_in_order(tmp_path):
    cell = write_cell(tmp_path / "A.000")
    assert load_chart(cell).lights[0].place == (56, 11)
    updates = [write_update(tmp_path / "A.001", 5), write_update(tmp_path / "A.002", 6, version=3)]
    write_cell(tmp_path / "B.000")
    assert load_labels(cell) == ["Fl.R.6s"]
    assert list_chart_files(cell) == [cell, *updates]


def test_a_reissue_takes_only_later_updates(tmp_path):
    cell = write_cell(tmp_path / "A.000", update_number=3)
    write_update(tmp_path / "A.003", 9)
    assert load_labels(cell) == ["Fl.R.4s"]
    write_update(tmp_path / "a.004", 6)
    assert load_labels(cell) == ["Fl.R.6s"]


def test_a_new_edition_ignores_old_updates(tmp_path):
    write_update(tmp_path / "1/A.001", 9)
    write_cell(tmp_path / "1/A.000", [("LIGHTS", RED_FLASH | {"SIGPER": 8})])
    write_cell(tmp_path / "2/A.000", edition=2)
    assert load_labels(tmp_path) == ["Fl.R.4s"]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("A.002", {}, "update 001 is missing"),
        ("A.001", {"edition": 2}, "updates edition 2"),
        ("A.001", {"edition": 0}, "cancelled"),
        ("A.001", {"version": 7}, "cannot be applied"),
    ],
)
def test_a_cell_whose_updates_do_not_fit_is_refused(tmp_path, name, options, cause):
    write_update(tmp_path / name, 5, **options)
    with pytest.raises(InputError, match=cause):
        load_chart(write_cell(tmp_path / "A.000"))


@pytest.mark.parametrize("removed_bytes", [5, 60, 110, 200, 10_000])
def test_a_truncated_update_is_refused(tmp_path, removed_bytes):
    update = write_update(tmp_path / "A.001", 5)
    update.write_bytes(update.read_bytes()[:-removed_bytes])
    with pytest.raises(InputError, match=r"A\.00[01]: "):
        load_chart(write_cell(tmp_path / "A.000"))


def test_an_update_with_a_damaged_directory_is_refused(tmp_path):
    update = write_update(tmp_path / "A.001", 5)
    update.write_bytes(update.read_bytes().replace(b"ATTF0000500025", b"ATTF000050\xd5025"))
    with pytest.raises(InputError, match="A.001: the update is truncated or damaged"):
        load_chart(write_cell(tmp_path / "A.000"))


def test_an_update_needs_its_cell(tmp_path):
    update = write_update(tmp_path / "weekly/A.001", 5)
    with pytest.raises(InputError, match="give the cell"):
        load_chart(update)
    assert load_labels(write_cell(tmp_path / "base/A.000"), update.parent) == ["Fl.R.5s"]


def test_an_exchange_set_and_its_zip(tmp_path):
    root = tmp_path / "ENC_ROOT"
    cell = write_cell(root / "A/1/0/A.000")
    write_update(root / "A/1/1/A.001", 5)
    write_cell(root / "COAST/COAST.000", [("LIGHTS", RED_FLASH | {"SIGPER": 5})], lat=56.0001, usage_band=3)
    write_cell(root / "LAND/LAND.000", [("LNDMRK", {"OBJNAM": "Church"})])
    write_cell(root / "OLD/OLD.000", lat=57)
    write_dataset(root / "OLD/OLD.001", edition=0, update_number=1)
    (root / "CATALOG.031").write_text("catalogue")
    (root / "._A.000").write_text("resource fork")
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path, "ENC_ROOT")
    assert load_labels(cell) == ["Fl.R.5s"]
    assert len(list_chart_files(root)) == 6
    for path in (root, root / "CATALOG.031", archive):
        chart = load_chart(path)
        assert [(light.character.label, light.place) for light in chart.lights] == [("Fl.R.5s", (56, 11))]
        assert [record.where for record in chart.skipped if record.is_error] == ["cell OLD"]


@pytest.mark.parametrize(
    "attributes",
    [{"EXCLIT": 2}, {"EXCLIT": 3}, {"STATUS": "8,11"}, {"STATUS": 4}, {"CATLIT": 17}, {"DATEND": 20200101}],
)
def test_only_the_night_light_of_a_structure_counts(tmp_path, attributes):
    features = [("LIGHTS", RED_FLASH | {"EXCLIT": 4}), ("LIGHTS", RED_FLASH | {"COLOUR": 1} | attributes)]
    assert load_labels(write_cell(tmp_path / "A.000", features)) == ["Fl.R.4s"]


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ([RED_FLASH | {"CATLIT": 1, "ORIENT": 90}], (87, 93)),
        ([RED_FLASH, RED_FLASH | {"LITVIS": 7, "SECTR1": 340, "SECTR2": 20}], (20, 340)),
    ],
)
def test_beams_and_obscured_sectors(tmp_path, features, expected):
    (light,) = load_chart(write_cell(tmp_path / "A.000", [("LIGHTS", feature) for feature in features])).lights
    assert [sector[1:3] for sector in light.sectors] == [expected]


@pytest.mark.parametrize(
    ("rhythm_code", "group", "expected"),
    [
        (15, "(1)(1)", "OcFl"),
        (15, "(2)(3)", "OcFl(2+3)"),
        (2, "(2)(3)", "Fl(2+3)"),
        (14, "(2)(3)", "FlLFl(2+3)"),
        (25, "(6)(1)", "Q(6)+LFl"),
        (13, "()(2)", "FFl(2)"),
        (12, "(U)", "Mo(U)"),
    ],
)
def test_signal_groups(tmp_path, rhythm_code, group, expected):
    cell = write_cell(tmp_path / "A.000", [("LIGHTS", RED_FLASH | {"LITCHR": rhythm_code, "SIGGRP": group})])
    assert load_chart(cell).lights[0].character.rhythm == expected


@pytest.mark.parametrize(
    ("carrier", "expected", "floating"),
    [
        (("BOYLAT", {"CATLAM": 2}), "lateral mark: starboard hand", True),
        (("BOYLAT", {"CATLAM": 4}), "preferred channel mark: main channel to port", True),
        (("BCNCAR", {"CATCAM": 3}), "south cardinal", False),
        (("LNDMRK", {"FUNCTN": 33}), "lighthouse", False),
    ],
)
def test_the_carrier_gives_the_meaning(tmp_path, carrier, expected, floating):
    (light,) = load_chart(write_cell(tmp_path / "A.000", [("LIGHTS", RED_FLASH), carrier])).lights
    assert light.get_meaning("A").startswith(expected)
    assert light.floating == floating

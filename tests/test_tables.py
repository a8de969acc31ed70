"""The table reader that charts, logs and labels share."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from buoylight.errors import InputError
from buoylight.io.tables import read_table, read_text


@pytest.fixture(scope="module")
def read_rows(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "a.csv"

    def read_text_rows(text, **options):
        path.write_bytes(text.encode())
        return list(read_table(path, "lat", "lon", **options))

    return read_text_rows


CELLS = st.text('ab1 ,;"\t|', max_size=6)


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=4), st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]))
def test_rows_written_by_csv_module_round_trip(read_rows, rows, separator, line_end):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator=line_end).writerows([("Lat.", "LON (deg)", "name"), *rows])
    stripped = [[cell.strip() for cell in row] for row in rows]
    expected = [dict(zip(("lat", "lon", "name"), row, strict=True)) for row in stripped if any(row)]
    assert [row for _, row in read_rows(buffer.getvalue())] == expected


@pytest.mark.parametrize(
    "rows",
    [
        '1,2,"B\n3,4,C\n5,6,D',
        '1,2,"B\n3,4,"C"\n5,6,D',
        '1,2,"B\n3,4,pole 6"\n5,6,D',
        '1,"2,B\n3,"4",C',
        '1,2,"B\n3,4',
        '1,2,"B\n' + "3,4,C\n" * 30_000,
    ],
    ids=range(6),
)
def test_unclosed_quote_is_refused_at_its_line(read_rows, rows):
    with pytest.raises(InputError, match="a.csv, line 3: a quote is not closed"):
        read_rows(f"lat,lon,name\n0,0,A\n{rows}")


def test_unclosed_quote_in_header_is_refused(read_rows):
    with pytest.raises(InputError, match="line 1: a quote is not closed"):
        read_rows('lat,lon,"name\n1,2,A\n')


def test_line_breaks_and_quotes_in_cells_are_kept(read_rows):
    rows = read_rows('"Title\nlat,"lon\n(deg)",name\n1,2,"Old pier,\nnorth" \n3,4,pole 6"\n')
    assert [(line, row["name"]) for line, row in rows] == [(4, "Old pier,\nnorth"), (6, 'pole 6"')]


def test_duplicate_column_is_refused_only_if_used(read_rows):
    text = "lat,lon,Speed (kn),Speed (m/s)\n1,2,3,4"
    assert read_rows(text, optional=()) == [(2, {"lat": "1", "lon": "2"})]
    with pytest.raises(InputError, match=r"duplicate column 'speed' in header \(columns 3 and 4\)"):
        read_rows(text)


def test_column_name_precedes_its_alias(read_rows):
    assert read_rows("y,lat,lon\n0,1,2", aliases={"y": "lat"}) == [(2, {"y": "0", "lat": "1", "lon": "2"})]


@given(st.text("a1,.\n−°éøŠ℃Туви昏惰✅", min_size=1, max_size=40), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_text_is_never_read_as_windows_1252(tmp_path_factory, text, encoding):
    path = tmp_path_factory.getbasetemp() / "unicode.txt"
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


def test_windows_1252_text(tmp_path):
    (tmp_path / "a.txt").write_bytes("Rønne,55°5'N".encode("cp1252"))
    assert read_text(tmp_path / "a.txt") == "Rønne,55°5'N"


def test_size_limit_is_a_parameter(read_rows):
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_rows("lat,lon\n" + "1,2\n" * 250_000, limit=1_000_000)

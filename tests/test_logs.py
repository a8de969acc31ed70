"""Logs as tables and as GPX. All values are invented."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from gpxpy.gpx import GPX, GPXTrack, GPXTrackPoint, GPXTrackSegment
from hypothesis import given
from hypothesis import strategies as st

from buoylight.chart.geo import Position, moved
from buoylight.chart.log import load_log
from buoylight.errors import InputError


@pytest.fixture(scope="module")
def load_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "a.txt"

    def load_written_text(text, **options):
        path.write_text(text, encoding="utf-8")
        return load_log(path, **options)

    return load_written_text


def render_table(times, time_heading="time"):
    rows = (f"{time};{55 + index * 5e-5:.5f};-12.25;10" for index, time in enumerate(times))
    return "\n".join([f"{time_heading};lat;lon;heading", *rows])


def assert_one_second_apart(log, row_count):
    expected = [(index, 55 + index * 5e-5, -12.25) for index in range(row_count)]
    assert log.places == pytest.approx(np.array(expected), abs=1e-5)


TIME_FORMATS = [
    *("%H:%M:%S", "%H:%M:%S.%f UTC", "%H.%M.%S", "%H%M%S", "%H%M%S.00", "%I:%M:%S %p", "%a %H:%M:%S"),
    *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S,250", "%Y/%m/%d %H:%M:%S %z", "%Y%m%dT%H%M%SZ", "%Y%m%d%H%M%S"),
    *("%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S.50 %p", "%d.%m.%y %H.%M.%S", "%d-%m-%Y %H.%M.%S", "%y-%m-%d %H:%M:%S"),
    *("%H:%M:%S %d/%m/%Y", "%a %d/%m/%Y %H:%M:%S", "%d %b %Y %H:%M:%S", "%A, %B %d, %Y %I:%M:%S %p"),
    *("%a %b %d %H:%M:%S CEST %Y", "%a %b %d %Y %H:%M:%S GMT+0200 (Central European Summer Time)", "%d-%b-%y %H:%M:%S"),
]


@pytest.mark.parametrize("time_format", TIME_FORMATS)
def test_time_formats_across_minutes_noon_and_midnight(load_text, time_format):
    for boundary in ("2024-02-02", "2024-03-01", "2025-01-01", "2024-05-13", "2024-10-13T12:00", "2024-05-13T21:31"):
        start = datetime.fromisoformat(boundary).replace(tzinfo=UTC) - timedelta(seconds=2)
        log = load_text(render_table((start + timedelta(seconds=index)).strftime(time_format) for index in range(4)))
        assert_one_second_apart(log, 4)
        assert log.warnings == ()


@pytest.mark.parametrize(
    ("heading", "times"),
    [
        ("time", [1715635800 + index for index in range(3)]),
        ("timestamp", [1715635800000 + 1000 * index for index in range(3)]),
        ("Time", [(1715635800 + index) * 10**9 for index in range(3)]),
        ("time", range(58, 62)),
        ("time", range(213058, 213062)),
        ("time", [93059, 93100]),
        ("time", [235959, 0, 1]),
        ("time", ["０．５", "1.5"]),
        ("t", ["-0,5", "0,5", "1,5"]),
        ("Time (ms)", [0, 1000, 2000]),
        ("time", ["9:59:59", "10:00:00", "10:00:01"]),
        ("time", ["12:59:59", "01:00:00", "01:00:01"]),
        ("time", ["2024-05-01 23:59:58", "23:59:59", "00:00:00"]),
        ("Date;UTC", ["1/2/2024;23:59:59", "2/2/2024;00:00:00"]),
        ("Date", ["1/2/2024 23:59:59", "2/2/2024 00:00:00"]),
        ("Time (local);Time (UTC)", ["21:00;19:00:00", "21:00;19:00:01"]),
    ],
)
def test_time_columns(load_text, heading, times):
    assert_one_second_apart(load_text(render_table(times, heading)), len(times))


@pytest.mark.parametrize("change", ["2024-03-31T01:00Z", "2024-10-27T01:00Z"])
@pytest.mark.parametrize("time_format", ["%Y-%m-%d %H:%M:%S", "%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"])
def test_daylight_saving_change(load_text, change, time_format):
    moments = [datetime.fromisoformat(change) + timedelta(seconds=index) for index in range(-10, 10)]
    times = [moment.astimezone(ZoneInfo("Europe/Copenhagen")).strftime(time_format) for moment in moments]
    assert_one_second_apart(load_text(render_table(times)), 20)


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (["46156.89583", "46156.89595"], "day numbers"),
        (["1,000", "1,001", "1,002"], "thousands separators"),
        (["999.5", "1,000.5", "1,001.5"], "line 3: '1,000.5' is not a time"),
        (["1/2/2024 21:30"] * 2, "line 2: .* no seconds"),
        (["01/02/2024 21:30:00", "02/02/2024 21:30:07"], "line 3: the order of day and month in '02/02/2024'"),
        (["31/31/2024 21:30:00", "31/31/2024 21:30:01"], "line 2: '31/31/2024' is not a date"),
        ([0, 1000, 2000], "seconds or milliseconds"),
        (["21:30:05", "21:30:06", "21:10:07", "21:10:08"], "line 4: the clock steps back by 1199 s"),
        (["noon", "dusk"], "line 2: 'noon' is not a time"),
        ([], "fewer than two valid positions"),
    ],
)
def test_ambiguous_or_invalid_times_are_refused(load_text, times, cause):
    with pytest.raises(InputError, match=f"a.txt: .*{cause}"):
        load_text(render_table(times))


@pytest.mark.parametrize("order", [range(19, -1, -1), np.random.default_rng(0).permutation(20)])
def test_rows_in_another_order(load_text, order):
    header, *rows = render_table(f"2024-05-01 21:30:{second:02}" for second in range(20)).splitlines()
    assert_one_second_apart(load_text("\n".join([header, *(rows[index] for index in order)])), 20)


@pytest.mark.parametrize("row", ["4;;;10", "4;NaN;#N/A;10", "4;0;0;10", "4;55.0002;-1", ";55;-12.25;10", "x;55;-12;10"])
def test_bad_row_is_skipped_and_counted(load_text, row):
    lines = render_table(range(10)).splitlines()
    lines[5] = row
    log = load_text("\n".join(lines))
    assert log.places[:, 0].tolist() == [0, 1, 2, 3, 5, 6, 7, 8, 9]
    assert log.skipped_count == 1 and "(first at line 6)" in log.warnings[0]


def test_sensors_in_separate_rows(load_text):
    log = load_text("time,lat,lon,hdg\n0,,,10\n0,55,12,\n0.5,,,11\n1,55.00005,12,\n1,,,12")
    assert log.places[:, 0].tolist() == [0, 1] and log.headings.tolist() == [[0, 10], [0.5, 11], [1, 12]]


def test_hemisphere_columns(load_text):
    assert load_text("time,lat,N/S,lon,E/W\n0,33.5,S,70.25,W\n1,33.5,S,70.25,W").place(0) == (-33.5, -70.25)


@pytest.mark.parametrize(
    ("headings", "cells", "name", "expected_deg"),
    [
        ("COG,Heading", "20,10°T", "heading", 10),
        ("Heading (M),Heading (T)", "6,10", "heading", 10),
        ("Heading (°M),COG", "6,20", "course", 20),
        ("Heading [rad],note", "1.5708,", "heading", 90),
        ("heading,course", "511,-1", "track", 0),
    ],
)
def test_heading_columns(load_text, headings, cells, name, expected_deg):
    log = load_text(f"time,lat,lon,{headings}\n0,55,12,{cells}\n1,55.00005,12,{cells}")
    assert (log.heading_source, log.heading_deg(0.5)) == (name, pytest.approx(expected_deg, abs=0.01))


@given(st.lists(st.text("0123456789:./- TZ+e,apm", max_size=24), max_size=5))
def test_any_times_give_valid_log_or_input_error(load_text, times):
    try:
        log = load_text(render_table(times))
    except InputError:
        return
    assert np.isfinite(log.places).all() and (np.diff(log.places[:, 0]) > 0).all()


def build_gpx(course_deg=None):
    """A track across longitude 180 at 5 m/s towards 053 degrees, in two segments of which the later comes first."""
    start = datetime(2024, 5, 1, 23, 59, 50, tzinfo=UTC)
    points = [
        GPXTrackPoint(*moved(Position(-16.8, 179.9996), (4 * index, 3 * index)), time=start + timedelta(seconds=index))
        for index in range(20)
    ]
    for point in points:
        point.course = course_deg
    document = GPX()
    document.tracks.append(GPXTrack())
    document.tracks[0].segments = [GPXTrackSegment(points[10:]), GPXTrackSegment(points[:10])]
    return document


@pytest.mark.parametrize(("version", "name", "expected_deg"), [("1.0", "course", 50), ("1.1", "track", 53.13)])
def test_gpx_track(load_text, version, name, expected_deg):
    log = load_text(build_gpx(course_deg=50).to_xml(version), offset_s=2)
    assert log.places[:, 0].tolist() == list(range(-2, 18))
    assert log.place(9.5) == pytest.approx(moved(Position(-16.8, 179.9996), (46, 34.5)), abs=1e-7)
    assert log.get_heading_fields() == {"heading_source": name, "heading_is_course": True}
    assert log.headings[:, 1] == pytest.approx(expected_deg, abs=0.01)


def test_gpx_extension_and_point_without_time(load_text):
    document = build_gpx()
    document.tracks[0].segments[1].points[3].time = None
    extension = '<extensions><x:data xmlns:x="urn:x"><x:heading>48</x:heading></x:data></extensions></trkpt>'
    log = load_text(document.to_xml().replace("</trkpt>", extension))
    assert (log.heading_source, log.heading_deg(5)) == ("heading", 48)
    assert log.warnings == ("skipped 1 without a time (first at track point 4)",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<gpx><trk>", "not valid GPX"),
        ('<gpx><trk><trkseg><trkpt lat="x" lon="1"/></trkseg></trk></gpx>', "not valid GPX"),
        ('<gpx><rte><rtept lat="1" lon="1"/></rte></gpx>', "has no track"),
        ('<gpx><trk><trkseg><trkpt lat="1" lon="1"/></trkseg></trk></gpx>', "1 without a time"),
    ],
)
def test_unusable_gpx_is_refused(load_text, text, cause):
    with pytest.raises(InputError, match=f"a.txt: .*{cause}"):
        load_text(text)

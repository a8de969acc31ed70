"""NMEA 0183 logs. All values are invented."""

from datetime import datetime, timedelta

import numpy as np
import pynmea2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from buoylight.chart.log import load_log
from buoylight.errors import InputError

START = datetime(2026, 12, 31, 23, 59, 45)
RMC = "GNRMC,{clock},A,{position},5.0,20.0,{date},,,A"
HDT = "HEHDT,10.0,T"


def render_log(*templates, times_s=range(30)):
    """Return the lines of a log that repeats `templates`. The position moves north by 0.001' in each cycle."""
    lines = []
    for index, time_s in enumerate(times_s):
        moment = START + timedelta(seconds=time_s)
        values = {"clock": f"{moment:%H%M%S.%f}"[:9], "date": f"{moment:%d%m%y}", "zda_date": f"{moment:%d,%m,%Y}"}
        for template in templates:
            body = template.format(position=f"{3330 - index / 1000:.4f},S,07015.0000,W", **values)
            lines.append(body)
    return [f"${body}*{pynmea2.NMEASentence.checksum(body):02X}" for body in lines]


@pytest.fixture(scope="module")
def load_lines(tmp_path_factory):
    path = tmp_path_factory.mktemp("nmea") / "a.log"

    def load_written_lines(lines, encoding="latin-1", **options):
        path.write_bytes("\r\n".join(lines).encode(encoding))
        return load_log(path, **options)

    return load_written_lines


def assert_true_track(log, indices=range(30)):
    expected = [(index, -33.5 + index / 60_000, -70.25) for index in indices]
    assert log.places == pytest.approx(np.array(expected), abs=1e-7)


@pytest.mark.parametrize(
    "templates",
    [
        [RMC],
        [RMC + ",V"],
        ["GPRMC,{clock},A,{position},,,{date},,"],
        ["GPGGA,{clock},{position},4,09,1.0,12.0,M,,M,,"],
        ["GNGNS,{clock},{position},NAN,09,1.0,12.0,,,,V"],
        ["IIGLL,{position},{clock},A,D"],
        ["GPZDA,{clock},{zda_date},00,00", "IIGLL,{position}"],
        ["GPGGA,{clock},{position},1,09,1.0,12.0,M,,M,,", RMC, "PGRMC,A,218.8,100,,,,,,A,3,1,2,4,30", "GPGSV,1,1,00"],
        ["IIGLL,3300.000,S,07000.000,W,{clock},A", RMC],
    ],
)
def test_position_sentences_across_new_year(load_lines, templates):
    log = load_lines(render_log(*templates, HDT))
    assert_true_track(log)
    assert log.warnings == () and log.heading_deg(12.3) == 10


@pytest.mark.parametrize(
    ("template", "encoding"),
    [
        ("\xb5b\x05\x01\x00$\xff\x8d{}", "latin-1"),
        ("\\s:r3669961,c:1241544035*4A\\{}", "latin-1"),
        ("2026-12-31T23:59:45.120Z;N;{}", "latin-1"),
        ('17,"{}",port 2', "latin-1"),
        ("$GPGSV,3,1{}!AIVDM,1,1,,A,13u?etPv2;0n:dDPwUM1U1Cb069D,0*24", "latin-1"),
        ("{}", "utf-16"),
    ],
)
def test_bytes_around_sentences_are_ignored(load_lines, template, encoding):
    assert_true_track(load_lines([template.format(line) for line in render_log(RMC, HDT)], encoding))


@pytest.mark.parametrize("line_index", [9, 10, 11])
def test_truncated_sentence_never_gives_wrong_value(load_lines, line_index):
    lines = render_log("GPGLL,{position},{clock},A", "HCHDG,121.5,1.5,W,10.0,E", RMC, times_s=range(8))
    for length in range(7, len(lines[line_index])):
        log = load_lines([*lines[:line_index], lines[line_index][:length], *lines[line_index + 1 :]])
        assert_true_track(log, range(8))
        assert set(log.headings[:, 1]) == {130}


def test_skipped_sentences_are_counted_by_reason(load_lines):
    lines = render_log(RMC, HDT)
    lines[4] = lines[4].partition(",W")[0]
    lines[6] = lines[6].replace("07015", "07016")
    lines[8] = lines[8].partition("*")[0].replace(",A,", ",V,")
    log = load_lines(lines)
    assert_true_track(log, [0, 1, *range(5, 30)])
    assert log.skipped_count == 3
    assert log.warnings == (
        "skipped 1 truncated or malformed (first at line 5), 1 with a wrong checksum (first at line 7), "
        "1 without a valid position (first at line 9)",
    )


@pytest.mark.parametrize("error_s", [20, -20, 3600, -3600, 43200, 5000, 86400 * 7168])
@pytest.mark.parametrize("indices", [[2], [15], [20, 21, 22]])
@pytest.mark.parametrize("template", [RMC, "GPGLL,{position},{clock},A"])
def test_outlying_times_lose_no_other_position(load_lines, error_s, indices, template):
    times_s = [index + error_s if index in indices else index for index in range(30)]
    log = load_lines(render_log(template, HDT, times_s=times_s))
    kept = log.places[:, 0].astype(int).tolist()
    assert_true_track(log, kept)
    assert set(range(30)) - set(kept) <= set(indices) and log.skipped_count == 30 - len(kept)


@pytest.mark.parametrize(("start", "step_s"), [(1, 777), (1, -777), (3, -5000), (12, -3600), (12, 7200), (15, -86400)])
def test_clock_change_is_corrected_and_reported(load_lines, start, step_s):
    log = load_lines(render_log(RMC, HDT, times_s=[*range(start), *range(start + step_s, 30 + step_s)]))
    assert_true_track(log)
    assert log.warnings == (f"corrected 1 jump(s) of the clock (first at line {2 * start + 1})",)


def test_other_backward_step_is_refused(load_lines):
    with pytest.raises(InputError, match="a.log: line 31: the clock steps back by 499 s"):
        load_lines(render_log(RMC, HDT, times_s=[*range(500, 515), *range(15, 30)]))


def test_dates_preserve_long_gap(load_lines):
    times_s = [*range(15), *range(70_000, 70_015)]
    log = load_lines(render_log(RMC, HDT, times_s=times_s), offset_s=5)
    assert (log.places[:, 0] + 5).tolist() == times_s
    assert [log.covers(time_s) for time_s in (-7, 0, 100, 70_000, 70_020)] == [False, True, False, True, False]


@pytest.mark.parametrize(
    ("templates", "name", "expected_deg"),
    [
        ([RMC, "IIHDT,18.0,T", HDT], "HEHDT", 10),
        ([RMC, "HCHDG,30.0,,,4.0,E", "INTHS,11.0,A"], "INTHS", 11),
        ([RMC, "INTHS,11.0,V", "IIHDT,,T", "HCHDG,30.0,1.0,W,4.0,E"], "HCHDG", 33),
        (["HCHDG,30.0,,,,", RMC.replace(",,,A", ",4.0,W,A")], "HCHDG", 26),
        ([RMC.replace(",,,A", ",4.0,E,A"), "HCHDM,358.0,M"], "HCHDM", 2),
        ([RMC, "IIVHW,12.0,T,,M,5.0,N,,K"], "IIVHW", 12),
        ([RMC, "HCHDG,30.0,,,,"], "GNRMC", 20),
        (["GPGLL,{position},{clock},A", "GPVTG,21.0,T,,M,5.0,N,,K,A"], "GPVTG", 21),
        (["GPGLL,{position},{clock},A", "GPVTG,21.0,T,,M,0.0,N,,K,A"], "track", 0),
    ],
)
def test_one_heading_source_is_chosen(load_lines, templates, name, expected_deg):
    log = load_lines(render_log(*templates))
    is_course = name in ("GNRMC", "GPVTG", "track")
    assert log.get_heading_fields() == {"heading_source": name, "heading_is_course": is_course}
    assert log.headings[:, 1] % 360 == pytest.approx(expected_deg)
    assert any("stands in" in warning for warning in log.warnings) == is_course == (log.heading_sd_deg == 5)


def test_requested_heading_source(load_lines):
    lines = render_log(RMC, HDT, "IIHDT,18.0,T", "HCHDG,30.0,,,0.0,E")
    for request, expected_deg in {"iihdt": 18, "HDT": 10, "HDG": 30, "course": 20}.items():
        assert load_lines(lines, heading_source=request).heading_deg(5) == expected_deg
    with pytest.raises(InputError, match="no heading source 'THS'; the log has: HEHDT, IIHDT, HCHDG, GNRMC, track"):
        load_lines(lines, heading_source="THS")


def test_source_that_stops_early_is_not_preferred(load_lines):
    assert load_lines(render_log(RMC, "IIHDT,18.0,T") + ["$HEHDT,10.0,T"]).heading_source == "IIHDT"


def test_two_compasses_with_one_address_are_refused(load_lines):
    with pytest.raises(InputError, match="HEHDT alternates between two compasses 8 degrees apart"):
        load_lines(render_log(RMC, HDT, "HEHDT,18.0,T"))


def test_headings_are_spread_between_positions_and_unwrapped(load_lines):
    log = load_lines(render_log(RMC, "HEHDT,359.5,T", "HEHDT,0.5,T", times_s=[0, 2, 4]))
    assert log.headings.tolist() == [[0, 359.5], [1, 360.5], [2, 359.5], [3, 360.5], [4, 359.5]]


def test_course_of_vessel_at_rest_is_not_a_heading(load_lines, tmp_path, command):
    rng = np.random.default_rng(0)
    lines = [
        f"$GPRMC,2130{second:02},A,3330.000,S,07015.000,W,0.2,{rng.uniform(0, 360):.1f},010126,,"
        for second in range(30)
    ]
    log = load_lines(lines)
    assert log.heading_source is None and log.covers(5)
    (tmp_path / "a.log").write_text("\n".join(lines))
    status, _, (error,) = command(
        "scan", "a.mp4", "--chart", "data/harbour.csv", "--nav", tmp_path / "a.log", "--fov", 60
    )
    assert status == 1 and "neither a heading nor a steady course" in error


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(7, 60), st.text("0159.,-+ ANEV$*", max_size=5)), max_size=8))
def test_damaged_log_gives_valid_log_or_input_error(load_lines, edits):
    lines = [line.partition("*")[0] for line in render_log(RMC, "HCHDG,30.0,,,4.0,E", times_s=range(6))]
    for index, column, text in edits:
        lines[index] = lines[index][:column] + text + lines[index][column + 1 :]
    try:
        log = load_lines(lines)
    except InputError:
        return
    assert np.isfinite(log.places).all() and np.isfinite(log.headings).all() and (np.diff(log.places[:, 0]) > 0).all()

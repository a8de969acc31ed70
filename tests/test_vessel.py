"""Live navigation data in, targets out, and the clock and position of a phone's video. All sockets are on loopback."""

import itertools
import json
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

import numpy as np
import pynmea2
import pytest
from snapshots import SHIP, build_chart, create_tracks, format_navigation, observe, render_lights
from videos import encode_video, make_frames

from buoylight.chart.geo import NM_M, Position, metres_from, moved
from buoylight.chart.lens import pinhole
from buoylight.chart.log import Log, load_log
from buoylight.chart.navigation import live
from buoylight.chart.navigation.live import LiveLog
from buoylight.chart.navigation.metadata import read_metadata
from buoylight.chart.navigation.senders import open_sender
from buoylight.chart.pilot import Pilot
from buoylight.chart.snapshot import SceneSnapshot
from buoylight.chart.targets import Target, TargetSender, format_target
from buoylight.cli.parser import build_parser
from buoylight.cli.piloting import open_pilot, pilot_for
from buoylight.errors import InputError

ROWS = [
    ("Alder", -200, 500, "Q.R", "beacon"),
    ("Birch", -100, 1100, "Iso.W.2s", "beacon"),
    ("Cedar", 50, 380, "Q.G", "beacon"),
    ("Dogwood", 330, 750, "Fl.R.2s", "beacon"),
]
SHORE_ROWS = [("Shore", east_m, 1000, "F.W") for east_m in (-500, -250, 0, 280)]
TIMEOUT_S = 120


def wait_until(get_value):
    deadline_s = time.monotonic() + TIMEOUT_S
    while not (value := get_value()):
        assert time.monotonic() < deadline_s
        time.sleep(0.02)
    return value


def find_free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(handle_connection):
    """Yield the port of a TCP server that calls `handle_connection` with each connection."""

    class Handler(BaseRequestHandler):
        def handle(self):
            with suppress(ConnectionError):
                handle_connection(self.request)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@pytest.fixture
def no_startup_wait(monkeypatch):
    monkeypatch.setattr(live, "_STARTUP_TIMEOUT_S", 0)


def test_live_camera_and_live_nmea_each_break_and_targets_arrive(tmp_path):
    build_chart(tmp_path, ROWS)
    encode_video(tmp_path / "a.ts", list(render_lights(ROWS + SHORE_ROWS, 60, fps=15)), fps=15)
    chunks = np.array_split(np.fromfile(tmp_path / "a.ts", np.uint8), 600)
    breaks = SimpleNamespace(camera=threading.Event(), nmea=threading.Event())
    seconds = itertools.count()

    def send_video(connection):
        connection.recv(4096)
        connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
        for chunk in chunks:
            connection.sendall(chunk.tobytes())
            if breaks.camera.wait(0.1):
                return breaks.camera.clear()

    def send_nmea(connection):
        while not breaks.nmea.wait(1):
            connection.sendall(format_navigation(next(seconds)))
        breaks.nmea.clear()

    def receive_until_fix(lines):
        sentences = []
        while not sentences or (sentences[-1].target_name, sentences[-1].target_status) != ("VISUAL FIX", "T"):
            sentence = pynmea2.parse(lines.readline(), check=True)
            assert sentence.sentence_type in ("TLL", "TTM")
            if sentence.sentence_type == "TLL":
                sentences.append(sentence)
        return {sentence.target_name: sentence for sentence in sentences}

    def connect_plotter():
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", target_port), TIMEOUT_S)

    target_port = find_free_port()
    with serve(send_video) as camera_port, serve(send_nmea) as nmea_port:
        arguments = [sys.executable, "-m", "buoylight", "scan", f"http://127.0.0.1:{camera_port}/live", "--json"]
        arguments += ["--chart", tmp_path / "chart.csv", "--fov", "62", "--nav", f"tcp://127.0.0.1:{nmea_port}"]
        arguments += ["--nmea-out", f"tcp://:{target_port}"]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            watchdog = threading.Timer(TIMEOUT_S, process.kill)
            watchdog.start()
            try:
                with wait_until(connect_plotter) as plotter:
                    receive_until_fix(plotter.makefile())
                light = next(record for record in map(json.loads, process.stdout) if "bearing_deg" in record)
                for event, address in ((breaks.nmea, "tcp://"), (breaks.camera, "http://")):
                    event.set()
                    next(line for line in process.stderr if address in line and "reconnecting" in line)
                with connect_plotter() as plotter, plotter.makefile() as lines:
                    targets = receive_until_fix(lines) | receive_until_fix(lines)
            finally:
                process.send_signal(signal.SIGINT)
                process.communicate()
                watchdog.cancel()
    assert process.returncode == 0 and light["time_utc"].startswith("2024-05-13T21:0")
    assert len(targets.keys() & {row[0] for row in ROWS}) >= 3
    offsets_m = {row[0]: row[1:3] for row in ROWS} | {"VISUAL FIX": (0, 0)}
    for name, target in targets.items():
        offset_m = metres_from(SHIP, (target.latitude, target.longitude))[0]
        assert offset_m == pytest.approx(offsets_m[name], abs=60 if name == "VISUAL FIX" else 0.3)


def test_gpsd_is_asked_for_nmea():
    def answer_watch(connection):
        connection.sendall(b'{"class":"VERSION"}\r\n')
        if json.loads(connection.recv(4096).removeprefix(b"?WATCH=").rstrip(b";\n")) == {"enable": True, "nmea": True}:
            connection.sendall(format_navigation(0) + format_navigation(1))
        connection.recv(1)

    with serve(answer_watch) as port, LiveLog(f"gpsd://127.0.0.1:{port}") as source:
        assert source.get_log().place(0) == pytest.approx(SHIP)


def test_udp_datagrams_are_received(no_startup_wait):
    port = find_free_port(socket.SOCK_DGRAM)
    seconds = itertools.count()
    with LiveLog(f"udp://:{port}") as source, open_sender(f"udp://:{port}") as send:
        wait_until(lambda: send(format_navigation(next(seconds), heading_deg=33)) or len(source.get_log().headings))
        assert source.get_log().heading_deg(0) == 33


def test_growing_file_is_followed_from_its_end_and_through_rotation(tmp_path, no_startup_wait):
    path = tmp_path / "log.nmea"
    path.write_bytes(b"".join(format_navigation(second, Position(1, 1)) for second in range(9)))
    seconds = itertools.count(9)

    def append_and_check(position):
        data = format_navigation(next(seconds), position)
        with path.open("ab", buffering=0) as file:
            file.writelines([data[:20], data[20:]])
        places = source.get_log().places
        return len(places) and np.allclose(places[:, 1:], position)

    with LiveLog(path) as source:
        wait_until(lambda: append_and_check(SHIP))
        path.rename(tmp_path / "old.nmea")
        wait_until(lambda: append_and_check(Position(57, 12)))


@pytest.mark.parametrize("fault", [None, "silent", "frozen", "delayed", "no heading"])
def test_stale_data_gives_no_fix(tmp_path, monkeypatch, fault):
    """The fault starts 12 s into the video."""
    clock = SimpleNamespace(now_s=1000.0)
    monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: clock.now_s))
    source = LiveLog("tcp://:1")  # never opened
    pilot = Pilot(build_chart(tmp_path, ROWS), source, pinhole(60))
    for second in range(-3, 21):
        clock.now_s += 1
        sent_second = {"frozen": min(second, 12), "delayed": min(second, max(12, second - 6))}.get(fault, second)
        lines = format_navigation(sent_second + 10).splitlines()
        source._store_lines(lines[: {"silent": 0, "no heading": 1}.get(fault)] if second > 12 else lines)
        if second >= 0:
            pilot.update(SceneSnapshot(second, second, (1000, 500), create_tracks(ROWS)))
    *_, before, after = pilot.fixes
    assert before.fields()["time_utc"] == f"2024-05-13T21:00:{before.time_s + 10:06.3f}Z" and before.solution
    assert after.reason == ("no current position and heading" if fault else None)


def test_target_sentences_agree_and_hold_no_delimiters():
    target = Target("Très long $GPRMC,name*00\r\n!of Bøje ^7", Position(-16.99999999, -179.9999), "T", None, None)
    own_position = moved(target.position, (-1.5 * NM_M, 0))
    lines = format_target(7, target._replace(own_position=own_position)).encode("ascii").splitlines(keepends=True)
    tll, ttm = (pynmea2.parse(line.decode(), check=True) for line in lines)
    assert max(map(len, lines)) <= 82 and tll.target_name == ttm.name == "of Boje 7"
    assert (tll.latitude, tll.longitude) == pytest.approx(target.position) and tll.lat == "1700.0000"
    assert (ttm.target_number, float(ttm.distance), float(ttm.bearing)) == (7, 1.5, 90)


def test_targets_that_are_gone_are_sent_once_as_lost(tmp_path):
    pilot = Pilot(build_chart(tmp_path, ROWS), Log.at_rest(SHIP, 0), pinhole(60))
    batches = []
    pilot.listeners.append(TargetSender(pilot, batches.append))
    observe(pilot, create_tracks(ROWS))
    for time_s in (40, 50):
        pilot.update(SceneSnapshot(time_s, time_s, (1000, 500), create_tracks(ROWS[:1])))
    statuses = [[line.split(b",")[8] for line in batch.splitlines() if b"TLL" in line] for batch in batches[-3:]]
    assert statuses == [[b"T"] * 5, [b"T"] + [b"L"] * 4, [b"T"]]


def test_target_file_is_not_replaced(tmp_path):
    (tmp_path / "a.nmea").write_text("kept")
    with pytest.raises(InputError, match="a.nmea"), open_sender(tmp_path / "a.nmea"):
        pass
    assert (tmp_path / "a.nmea").read_text() == "kept"


def write_clip(path, tags):
    return str(encode_video(path, make_frames(2), metadata=tags))


@pytest.mark.parametrize(
    "tags",
    [
        {"creation_time": "2024-05-13T21:00:10Z", "location": "-16.5000-179.2500/"},
        {"creation_time": "2024-05-13T21:00:12Z", "location": "-16.5000-179.2500/", "com.android.version": "14"},
        {
            "creation_time": "2025-01-01T00:00:00Z",
            "com.apple.quicktime.creationdate": "2024-05-13T23:00:10+0200",
            "com.apple.quicktime.location.ISO6709": "-16.5000-179.2500+004.100/",
        },
    ],
)
def test_phone_metadata_gives_start_and_position(tmp_path, tags):
    assert read_metadata(write_clip(tmp_path / "a.mp4", tags)) == (1715634010, (-16.5, -179.25))


def test_one_log_is_matched_to_many_clips(tmp_path):
    build_chart(tmp_path, ROWS)
    sentences = (format_navigation(second, moved(SHIP, (0, second))) for second in range(300))
    (tmp_path / "log").write_bytes(b"".join(sentences))
    times = ["2024-05-13T21:00:10Z", "2024-05-13T21:03:00Z", "2024-05-13T22:00:00Z", None]
    clips = [write_clip(tmp_path / f"{n}.mp4", {"creation_time": text} if text else {}) for n, text in enumerate(times)]
    arguments = ["scan", *clips, "--chart", tmp_path / "chart.csv", "--nav", tmp_path / "log", "--clock-offset", 2]
    options = build_parser().parse_args(list(map(str, arguments)))
    options.pilot = pilot_for(options)
    for clip, north_m in zip(clips, (12, 182), strict=False):
        with open_pilot(options, clip) as pilot:
            assert metres_from(SHIP, pilot.log.place(0))[0] == pytest.approx((0, north_m), abs=0.3)
    for clip, cause in zip(clips[2:], ("does not cover", "no recording time"), strict=True):
        with pytest.raises(InputError, match=cause), open_pilot(options, clip):
            pass


@pytest.mark.parametrize(
    ("header", "times", "expected"),
    [
        ("time", ["2024-05-13T23:00:00+02:00", "2024-05-13T23:00:01+02:00"], "2024-05-13T21:00:00.000Z"),
        ("time", ["1715634000000", "1715634001000"], "2024-05-13T21:00:00.000Z"),
        ("time_utc", ["05/06/2024 21:00:00", "05/06/2024 21:00:01"], "21:00:00.000Z"),
        ("time", ["2024-05-13 21:00:00", "2024-05-13 21:00:01"], None),
        ("time", ["0", "1"], None),
    ],
)
def test_table_has_a_utc_clock_only_if_it_says_so(tmp_path, header, times, expected):
    (tmp_path / "log.csv").write_text("\n".join([f"{header},lat,lon", *(f"{text},56,11" for text in times)]))
    assert load_log(tmp_path / "log.csv").get_time_fields(0).get("time_utc") == expected

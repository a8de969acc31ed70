"""Live sources, served over HTTP on loopback."""

import itertools
import json
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
import numpy as np
import pytest
from videos import add_video_stream, encode_video, make_frames, mux_frames

from buoylight.errors import InputError
from buoylight.io import streams
from buoylight.io.frames import MAX_STEP_S
from buoylight.io.sources import Feed
from buoylight.io.streams import public_name

DURATION_S = 16
CAMERA_FPS = 10
NOISE = np.random.default_rng(0).integers(255, size=(96, 96, 3), dtype=np.uint8)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """/a.mp4 and /a.mjpeg are files. /camera is multipart JPEG, whose first pixels count its frames.

    /live is MPEG-TS at five times the speed, and ends after 16 s of video. /stall stays open and silent then.
    """
    directory = tmp_path_factory.mktemp("live")
    frames = make_frames(DURATION_S, side_px=64)
    encode_video(directory / "a.mp4", frames)
    encode_video(directory / "a.mjpeg", frames[:20], "mjpeg")
    with av.open(directory / "a.ts", "w") as container:
        mux_frames(add_video_stream(container, "libx264", (64, 64)), frames)
    transport_stream = (directory / "a.ts").read_bytes()
    is_closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.strip("/").partition("?")[0]
            self.send_response(200)
            if name == "camera":
                self.send_pictures()
            elif name in ("live", "stall"):
                self.send_transport_stream(is_stalling=name == "stall")
            else:
                self.send_header("Content-Length", str((directory / name).stat().st_size))
                self.end_headers()
                self.wfile.write((directory / name).read_bytes())

        def send_transport_stream(self, is_stalling):
            self.end_headers()
            for chunk in itertools.batched(transport_stream, len(transport_stream) // (10 * DURATION_S), strict=False):
                self.wfile.write(bytes(chunk))
                time.sleep(0.02)
            if is_stalling:
                is_closing.wait()

        def send_pictures(self):
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            start_s = time.monotonic()
            for index in range(60):
                pixels = NOISE.copy()
                pixels[:16, :16] = 4 * index
                jpeg = cv2.imencode(".jpg", pixels)[1].tobytes()
                time.sleep(max(start_s + index / CAMERA_FPS - time.monotonic(), 0))
                header = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                self.wfile.write(header + jpeg + b"\r\n")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.handle_error = lambda *_: None
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        is_closing.set()
        http.shutdown()


def test_verdicts_come_live_and_ctrl_c_ends_cleanly_after_a_break(server, tmp_path):
    address = server.replace("//", "//me:secret@") + "/live?token=secret"
    arguments = [sys.executable, "-m", "buoylight", "scan", address, "--json", "--out", tmp_path / "a.mp4"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        record = json.loads(process.stdout.readline())
        early_errors = ""
        while "reconnecting" not in early_errors and (line := process.stderr.readline()):
            early_errors += line
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
        watchdog.cancel()
    assert (record["source"], record["character"]) == (f"{server}/live", "Fl(2)G.5s")
    assert "reconnecting" in early_errors and "secret" not in early_errors + errors + output
    assert process.returncode == 0 and "Traceback" not in errors
    with av.open(tmp_path / "a.mp4") as container:
        assert container.streams.video[0].frames > 100


def test_a_slow_consumer_loses_frames(server):
    feed = Feed(f"{server}/live")
    times_s = []
    for time_s, _ in feed:
        times_s.append(time_s)
        time.sleep(0.05)
        if time_s > 8:
            break
    assert feed.dropped > 50 and times_s == sorted(set(times_s))
    assert feed.live and feed.duration_s is None


def test_a_silent_stream_reconnects_after_a_break(server, monkeypatch):
    monkeypatch.setattr(streams, "TIMEOUT_S", 1.0)
    messages = []
    frames = itertools.takewhile(lambda item: item[0] < DURATION_S + 2, Feed(f"{server}/stall", say=messages.append))
    steps_s = np.diff([time_s for time_s, _ in frames])
    assert "reconnecting" in messages[0] and steps_s.min() > 0 and steps_s.max() > MAX_STEP_S


def test_a_camera_without_timestamps_is_timed_by_arrival(server):
    """FFmpeg stamps it at 25 frames a second."""
    frames = list(itertools.islice(Feed(f"{server}/camera"), 20))
    indices = [round(frame[4:12, 4:12].mean() / 4) for _, frame in frames]
    steps_s = np.diff([time_s for time_s, _ in frames]) / np.diff(indices)
    assert np.median(steps_s) == pytest.approx(1 / CAMERA_FPS, rel=0.25)


def test_a_file_on_a_server_is_read_whole_and_once(server):
    feed = Feed(f"{server}/a.mp4")
    assert (sum(1 for _ in feed), feed.dropped) == (400, 0)


def test_a_file_on_a_server_without_timestamps_needs_fps(server):
    assert [time_s for time_s, _ in Feed(f"{server}/a.mjpeg", fps=10)] == pytest.approx(np.arange(20) / 10)
    with pytest.raises(InputError, match="--fps"):
        list(Feed(f"{server}/a.mjpeg"))


def test_an_address_that_does_not_answer(command):
    with ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler, bind_and_activate=False) as unstarted:
        unstarted.server_bind()
        port = unstarted.server_port
        status, _, (error,) = command("scan", f"rtsp://me:secret@127.0.0.1:{port}/a")
    assert status == 1 and f"rtsp://127.0.0.1:{port}/a: cannot be opened" in error


def test_only_addresses_lose_their_secrets():
    assert public_name("rtsp://me:p@ss@cam.local/a?key=1") == "rtsp://cam.local/a"
    assert public_name("what?.mp4") == "what?.mp4"

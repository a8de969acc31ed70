"""Signals, and failures of the standard streams."""

import errno
import io
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
import numpy as np
import pytest

from buoylight.cli import main, scan
from buoylight.cli.output import print_line, progress
from buoylight.cli.process import run_command
from buoylight.io.outputs import atomic_write

STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM]
needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@pytest.mark.parametrize("signal_number", STOP_SIGNALS)
def test_a_signal_removes_temporary_files(tmp_path, signal_number):
    def write_until_interrupted():
        with atomic_write(tmp_path / "out.mp4") as temporary_path:
            temporary_path.write_bytes(b"partial")
            signal.raise_signal(signal_number)

    previous_handler = signal.getsignal(signal_number)
    assert run_command(write_until_interrupted) == 128 + signal_number
    assert not list(tmp_path.iterdir())
    assert signal.getsignal(signal_number) == previous_handler


@pytest.fixture(scope="module")
def camera_address():
    """An HTTP camera on the loopback address. It sends 30 frames of MPEG-TS to each connection."""
    video = io.BytesIO()
    with av.open(video, "w", format="mpegts") as container:
        stream = container.add_stream("libx264", 25, width=64, height=64)
        for _ in range(30):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8))))
        container.mux(stream.encode(None))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + video.getvalue())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("signal_number", STOP_SIGNALS)
def test_a_signal_finishes_a_live_scan(command, camera_address, tmp_path, monkeypatch, signal_number):
    def signal_at_fifth_frame(feed):
        for frame_count, frame in enumerate(feed, 1):
            if frame_count == 5:
                assert feed.live
                signal.raise_signal(signal_number)
            yield frame

    monkeypatch.setattr(scan, "progress", lambda feed, *arguments: progress(signal_at_fifth_frame(feed), *arguments))
    outputs = [tmp_path / "out.mp4", tmp_path / "plot.png"]
    status, (record,), _ = command("scan", camera_address, "--out", outputs[0], "--plot", outputs[1])
    assert (status, record["reason"]) == (0, "no light")
    assert sorted(tmp_path.iterdir()) == outputs
    with av.open(outputs[0]) as container:
        assert container.streams.video[0].frames == 5


def test_an_interrupt_that_compiled_code_converts_is_still_an_interrupt():
    def convert_interrupt():
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt as error:
            raise SystemError("returned a result with an exception set") from error

    assert run_command(convert_interrupt) == 143


def test_a_bug_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError):
        run_command(lambda: 1 // 0)


def test_a_command_runs_outside_the_main_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(main, ["explain", "Q.G"]).result() == 0


def test_a_system_error_is_one_line(capsys):
    def fail():
        raise OSError(errno.ENOSPC, "No space left on device", "cache.nbi")

    assert run_command(fail) == 1
    assert capsys.readouterr().err == "buoylight: cache.nbi: No space left on device\n"


@needs_full_device
@pytest.mark.parametrize("arguments", [["explain", "Q.G"], ["explain", "Q.G", "--json"], ["--help"]])
def test_a_full_standard_output_is_one_line(arguments, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full_device:
        command_line = [sys.executable, "-m", "buoylight", *arguments]
        result = subprocess.run(command_line, stdout=full_device, stderr=subprocess.PIPE, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr == "buoylight: standard output: cannot be written: No space left on device\n"


def test_a_closed_pipe_is_silent_and_not_attributed_to_an_output_file(tmp_path, capsys, monkeypatch):
    def print_while_writing():
        with atomic_write(tmp_path / "out.mp4"):
            print_line("verdict")

    read_end, write_end = os.pipe()
    os.close(read_end)
    with os.fdopen(write_end, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert run_command(print_while_writing) == 141
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(("encoding", "expected_name"), [("cp1252", "\\u0141ø"), ("ascii", "\\u0141\\xf8")])
def test_a_legacy_terminal_gets_escaped_text_in_aligned_columns(tmp_path, monkeypatch, encoding, expected_name):
    chart = tmp_path / "Ł.csv"
    chart.write_text("name,lat,lon,character\nŁø,56,11,Fl.G.4s\n", encoding="utf-8")
    terminal = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    monkeypatch.setattr(sys, "stderr", terminal)
    assert main(["chart", str(chart)]) == main(["explain", "Iso.4s"]) == 0
    header, row, *other_lines = terminal.buffer.getvalue().decode(encoding).splitlines()
    assert row.startswith(expected_name)
    assert row.index("Fl.G.4s") == header.index("Light")
    assert any("\\u0141.csv" in line for line in other_lines)

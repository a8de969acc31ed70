import os
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

from buoylight import __version__
from buoylight.cli import main
from buoylight.io.encoding import write_video
from buoylight.io.video import Video

METHODS = ["reader", "cnn-gru", "baseline"]
LAMP_DIRECTORY = os.environ.get("BUOYLIGHT_LAMP_DIRECTORY")  # recordings of real Morse lamps, which take minutes
LAMPS = sorted(Path(LAMP_DIRECTORY).rglob("*.m??")) if LAMP_DIRECTORY else []
needs_lamps = pytest.mark.skipif(not LAMPS, reason="BUOYLIGHT_LAMP_DIRECTORY names no recordings")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "light.mp4"
    assert main(["simulate", "Fl(2)G.5s", "--out", str(path), "--sea", "still"]) == 0
    return path


@pytest.mark.parametrize("method", METHODS)
def test_a_simulated_light_is_read(command, video, method):
    status, (record,), errors = command("read", video, "--method", method)
    assert (status, errors) == (0, [])
    expected = {"source": str(video), "kind": "light", "status": "decided", "character": "Fl(2)G.5s", "rhythm": "Fl(2)"}
    assert record.items() >= (expected | {"colour": "G", "period_s": 5}).items()


@pytest.mark.parametrize("method", METHODS)
def test_a_video_cut_after_the_decision_gives_the_same_verdict(command, video, tmp_path, method):
    _, (whole,), _ = command("read", video, "--stop-early", "--method", method)
    frames = takewhile(lambda frame: frame[0] < whole["decided_at_s"] + 0.2, Video(video))
    write_video(tmp_path / "cut.mkv", frames, 25, crf=0, preset="ultrafast")
    _, (cut,), _ = command("read", tmp_path / "cut.mkv", "--stop-early", "--method", method)
    assert cut["character"] == whole["character"]
    assert cut["decided_at_s"] == pytest.approx(whole["decided_at_s"], abs=0.1)


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_bad_file_gets_one_line_and_the_rest_are_read(command, video, tmp_path, jobs):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "cut.mp4").write_bytes(video.read_bytes()[:5000])
    (tmp_path / "notes.txt").write_text("not a video\n" * 500)
    causes = {
        "missing.mp4": "no such file",
        "empty.mp4": "empty",
        "cut.mp4": "cut off",
        "notes.txt": "video",
        "": "folder",
    }
    files = [*(tmp_path / name for name in causes), video]
    status, records, errors = command("read", *files, "--method", "baseline", "--jobs", jobs)
    assert status == 1
    assert [record["status"] for record in records] == ["error"] * 5 + ["decided"]
    for line, (name, cause) in zip(errors, causes.items(), strict=True):
        assert str(tmp_path / name) in line and cause in line.split(": ")[-1]


@pytest.mark.parametrize("method", METHODS)
def test_one_second_is_too_short(command, tmp_path, method):
    command("simulate", "Fl.R.10s", "--out", tmp_path / "a.webm", "--seconds", 1, "--sea", "still")
    status, (record,), _ = command("read", tmp_path / "a.webm", "--method", method)
    assert (status, record["status"], record["reason"]) == (0, "undecided", "too short")


@pytest.mark.parametrize("method", ["reader", "cnn-gru"])  # Equation 4 always takes the nearest template
def test_a_light_outside_the_candidates_is_not_forced_into_them(command, video, tmp_path, method):
    (tmp_path / "among.txt").write_text("Iso.R.4s\nFl.R.10s\n")
    _, (record,), _ = command("read", video, "--among", tmp_path / "among.txt", "--method", method)
    assert (record["status"], record["reason"]) == ("undecided", "not among the candidates")


def test_names_cannot_steer_the_terminal(command):
    assert command("read", "a\x1b[2J\n.mp4")[2] == ["buoylight: a\\x1b[2J\\n.mp4: no such file"]


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"buoylight {__version__}\n"


@pytest.mark.parametrize(("region", "expected", "other"), [("a", "starboard", "port"), ("B", "port", "starboard")])
def test_the_region_selects_the_meaning(command, video, region, expected, other):
    _, (record,), _ = command("read", video, "--stop-early", "--region", region)
    assert expected in record["meaning"] and other not in record["meaning"]


def test_a_matched_light_takes_its_name_from_any_chart(command, video, tmp_path):
    header = "name,lat,lon,character\n"
    (tmp_path / "a.csv").write_text(f"{header}Alder,-33.51,-70,Fl(2)G.5s\n")
    (tmp_path / "b.csv").write_text(f"{header}Birch,-33.49,-70,Iso.R.4s\n")
    charts = ["--chart", tmp_path / "a.csv", "--chart", tmp_path / "b.csv"]
    _, (record,), _ = command("read", video, "--stop-early", *charts, "--at", "-33.5,-70")
    assert (record["charted"], record["name"]) == ("matched", "Alder")


def test_explain(command, capsys):
    status, (good, bad), errors = command("explain", "Fl(3)G.15s", "Flash")
    assert good["sequence_s"] == [1.5, 1.5, 1.5, 1.5, 1.5, 7.5]
    assert (status, bad["status"], len(errors)) == (1, "error", 1)
    main(["explain", "Iso.4s"])
    assert "█" * 30 + "·" * 30 in capsys.readouterr().out


def test_the_command_needs_no_training_library(video):
    code = "import sys; from buoylight.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command_line = [sys.executable, "-c", code, "read", video, "--stop-early"]
    result = subprocess.run(command_line, capture_output=True, text=True, check=True)
    assert "Fl(2)G.5s" in result.stdout
    assert not {"torch", "pytorch_lightning", "dvc", "lightning_modules", "pandas"} & set(result.stdout.split())


@needs_lamps
@pytest.mark.parametrize("method", ["cnn-gru", "baseline"])
def test_real_recordings_are_read(command, method):
    status, records, _ = command("read", *LAMPS, "--method", method, "--stop-early")
    assert (status, len(records)) == (0, len(LAMPS))


@needs_lamps
@pytest.mark.parametrize("options", [[], ["--stop-early"]])
def test_real_signal_lamps_are_morse_or_undecided(command, options):
    _, records, _ = command("read", *LAMPS, *options)
    assert all(record["status"] == "undecided" or record["rhythm"].startswith("Mo") for record in records)

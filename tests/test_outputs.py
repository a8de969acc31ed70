"""No command replaces an existing file without --overwrite, and none replaces an input."""

import resource
import shutil
from pathlib import Path

import numpy as np
import pytest

from buoylight.errors import InputError
from buoylight.io.encoding import write_video
from buoylight.io.outputs import atomic_write, check_outputs, write_file

CHART = "name,lat,lon,character\nAlder,56.01,11.0,Fl.G.4s\n"
FIX = "scan in.mp4 --chart chart.csv --at 56,11 --heading 0 --fov 60"


@pytest.fixture(autouse=True)
def in_directory_with_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(Path("in.mp4"), [(index / 25, np.zeros((64, 64, 3), np.uint8)) for index in range(5)], 25)
    Path("chart.csv").write_text(CHART)


def list_files():
    return sorted(Path().rglob("*"))


@pytest.mark.parametrize(
    "command_line",
    [
        "simulate Q.G --seconds 1 --out out.mp4",
        "simulate Q.G --seconds 1 --sea still --out out.mp4",
        "simulate Q.G --seconds 1 --scene black --out out.mp4",
        "chart chart.csv --plot out.png",
        "scan in.mp4 --out out.mp4",
        "scan in.mp4 --plot out.png",
        f"{FIX} --fix-out out.json",
        f"{FIX} --fix-plot out.png",
    ],
)
def test_an_existing_file_needs_overwrite(command, command_line):
    arguments = command_line.split()
    output = Path(arguments[-1])
    output.write_bytes(b"precious")
    files = list_files()
    assert command(*arguments) == (1, [], [f"buoylight: {output}: already exists; pass --overwrite to replace it"])
    assert output.read_bytes() == b"precious"
    assert command(*arguments, "--overwrite")[0] == 0
    assert output.read_bytes() != b"precious"
    assert list_files() == files


@pytest.mark.parametrize("create_link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(("source", "output"), [("in.mp4", "link.mp4"), ("link.mp4", "in.mp4"), ("in.mp4", "in.mp4")])
def test_an_input_is_never_replaced(command, create_link, source, output):
    create_link(Path("link.mp4"), "in.mp4")
    content = Path("in.mp4").read_bytes()
    status, _, errors = command("scan", source, "--out", output, "--overwrite")
    assert (status, errors) == (1, [f"buoylight: {output}: would overwrite an input"])
    assert Path(output).read_bytes() == content


def test_an_s57_update_is_an_input(command):
    for name in ("CELL.000", "CELL.001"):
        Path(name).write_bytes(b"content")
    errors = command(*FIX.replace("chart.csv", "CELL.000").split(), "--fix-out", "CELL.001", "--overwrite")[2]
    assert errors == ["buoylight: CELL.001: would overwrite an input"]


@pytest.mark.parametrize("output", ["frames/1.mp4", "frames/nested/1.mp4", "in.mp4"])
def test_the_files_of_an_input_directory_are_inputs(output):
    Path("frames/nested").mkdir(parents=True)
    shutil.copy("in.mp4", "frames/1.mp4")
    shutil.copy("in.mp4", "frames/nested/1.mp4")
    Path("frames/2.mp4").symlink_to("../in.mp4")
    with pytest.raises(InputError, match="would overwrite an input"):
        check_outputs(["frames"], [], [Path(output)], overwrite=True)


def test_a_file_created_during_the_write_survives():
    output = Path("out.txt")
    expected_files = sorted([*list_files(), output])
    with pytest.raises(InputError, match="already exists"), atomic_write(output) as temporary_path:
        temporary_path.write_text("ours")
        output.write_text("theirs")
    assert (output.read_text(), list_files()) == ("theirs", expected_files)


def test_a_failed_write_keeps_the_previous_file():
    files = list_files()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match="chart.csv: cannot be written"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            write_file(Path("chart.csv"), bytes(200), overwrite=True)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (Path("chart.csv").read_text(), list_files()) == (CHART, files)

"""The detector commands replace an existing file only with --overwrite."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from buoylight.io.encoding import write_video
from buoylight.io.pictures import write_picture
from lightning_modules import detect
from lightning_modules.surf import __main__ as surf


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pixels = np.full((32, 64, 3), 110, np.uint8)
    write_picture(Path("a.png"), pixels)
    write_video(Path("a.mp4"), [(index / 8, pixels) for index in range(8)], 8)
    label = {"objects": [{"title": "surfer", "bbox": {"left": 1, "top": 1, "width": 5, "height": 5}}]}
    Path("export.json").write_text(json.dumps([{"Labeled Data": "a.png", "Label": label}]))
    shutil.copy(Path(__file__).parent / "data/v1/retinanet.pt", "v1.pt")
    Path("out").mkdir()


@pytest.mark.usefixtures("working_directory")
@pytest.mark.parametrize(
    ("module", "arguments", "output_name"),
    [
        (detect, "a.png --out out --weights v1.pt", "a.jpg"),
        (detect, "a.mp4 --out out --weights v1.pt", "a.mp4"),
        (surf, "rides a.mp4 --out out/rides.mp4", "rides.mp4"),
        (surf, "rides a.mp4 --table out/rides.csv", "rides.csv"),
        (surf, "simulate --seconds 0.1 --out out/surf.mp4", "surf.mp4"),
        (surf, "frames a.mp4 --out out", "a_000001.jpg"),
        (surf, "labelbox export.json --images . --out out/coco.json", "coco.json"),
    ],
)
def test_an_existing_output_needs_overwrite(capsys, module, arguments, output_name):
    output_path = Path("out", output_name)
    output_path.write_bytes(b"existing")
    assert module.main(arguments.split()) == 1
    assert capsys.readouterr().err.splitlines() == [
        f"buoylight: {output_path}: already exists; pass --overwrite to replace it"
    ]
    assert [path.read_bytes() for path in Path("out").iterdir()] == [b"existing"]
    assert module.main([*arguments.split(), "--overwrite"]) == 0
    assert output_path.read_bytes() != b"existing"


@pytest.mark.usefixtures("working_directory")
@pytest.mark.parametrize(("module", "arguments"), [(detect, "a.mp4 --out ."), (surf, "rides a.mp4 --out a.mp4")])
def test_an_input_is_never_replaced(capsys, module, arguments):
    content = Path("a.mp4").read_bytes()
    assert module.main([*arguments.split(), "--overwrite"]) == 1
    assert "would overwrite an input" in capsys.readouterr().err
    assert Path("a.mp4").read_bytes() == content

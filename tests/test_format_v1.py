"""Files of format version 1 still open. Release 0.1.0 wrote or read those in data/v1; never regenerate them.

The networks are small and untrained. `expected.json` holds what that release computed from each file.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from buoylight.characters.candidates import read_candidates
from buoylight.cli.journal import Journal
from buoylight.cli.parser import build_parser
from buoylight.methods.cnn_gru import StatefulNetwork, load_card
from lightning_modules import checkpoints
from lightning_modules.lipschitz.retinanet import RetinaNet
from lightning_modules.surf.yolo import Yolo

FIXTURES = Path(__file__).parent / "data/v1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
CLIP = str(FIXTURES / "clip.mp4")


def make_frames(frame_count, side_px):
    shape = (frame_count, side_px, side_px, 3)
    return (np.arange(np.prod(shape)) * 7 % 251).astype(np.uint8).reshape(shape)


def test_a_journal_keeps_its_entries_and_accepts_new_ones(command, tmp_path):
    path = Path(shutil.copy(FIXTURES / "journal.jsonl", tmp_path))
    original = path.read_bytes()
    arguments = ["read", CLIP, "--method", "baseline", "--journal", str(path)]
    status, records, _ = command(*arguments)
    assert status == 0
    assert path.read_bytes().startswith(original)
    old_records = [json.loads(line)["records"] for line in original.splitlines()[1:]]
    assert len(old_records) == 2
    assert list(Journal(build_parser().parse_args(arguments)).entries.values()) == [*old_records, records]


def test_a_candidate_list():
    candidates = read_candidates(FIXTURES / "candidates.txt")
    assert [[light.label, list(light.sequence_s or [])] for light in candidates] == EXPECTED["candidates.txt"]


def test_a_cnn_gru_export(command):
    network = StatefulNetwork(FIXTURES / "export")
    confidences = [network(frame) for frame in make_frames(5, 32)]
    np.testing.assert_allclose(confidences[-1], EXPECTED["export"], atol=1e-4)
    vocabulary, rule = load_card(FIXTURES / "export")
    assert (len(vocabulary.characters), rule.roll, rule.confidence_pattern) == (20, 5, 0.972)
    status, (record,), _ = command("read", CLIP, "--method", "cnn-gru", "--model", FIXTURES / "export")
    assert (status, record["status"]) == (0, "undecided")


@pytest.mark.parametrize(
    ("network_type", "name", "classes", "frame_count"),
    [(RetinaNet, "retinanet.pt", ["boat", "buoy"], 1), (Yolo, "yolo.pt", ["surfer"], 3)],
)
def test_a_detector_checkpoint(network_type, name, classes, frame_count):
    network = checkpoints.load(network_type, FIXTURES / name)
    image = torch.from_numpy(np.concatenate(make_frames(frame_count, 64), axis=2)).permute(2, 0, 1) / 255
    with torch.inference_mode():
        (detections,) = network([image])
    assert (network.classes, network.size) == (classes, (64, 64))
    for field, expected in EXPECTED[name].items():
        np.testing.assert_allclose(detections[field][: len(expected)], expected, rtol=1e-3, atol=1e-3)

"""`python -m lightning_modules.detect`. DETR is replaced by a tiny untrained one, so that nothing is downloaded."""

import json

import cv2
import numpy as np
import pytest
import torch

from buoylight.io.encoding import write_video
from buoylight.io.video import Video
from lightning_modules import detect
from lightning_modules.detection.detr import DetrBoatDetector
from lightning_modules.detection.folding import fold_batch_norms
from lightning_modules.detection.pictures import Detections, areas
from lightning_modules.detection.propagation import detect_in_frames
from lightning_modules.lipschitz.sea_by_day import sea_by_day
from lightning_modules.paths import SHIPPED


def test_detr_boxes_match_the_post_processing_of_transformers(tmp_path):
    import transformers

    torch.manual_seed(0)
    backbone = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8], depths=[1], out_features=["stage1"])
    sizes = {"d_model": 16, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8, "encoder_layers": 1, "decoder_layers": 1}
    labels = {"id2label": {0: "person", 1: "boat"}, "label2id": {"person": 0, "boat": 1}}
    config = transformers.DetrConfig(backbone_config=backbone, num_queries=1, init_std=0.3, **sizes, **labels)
    model = transformers.DetrForObjectDetection(config).eval()
    model.class_labels_classifier.bias.data[1] = 5
    model.save_pretrained(tmp_path)
    pixels = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    processor = transformers.DetrImageProcessor(do_resize=False)
    with torch.inference_mode():
        outputs = model(**processor(pixels, return_tensors="pt"))
    (expected,) = processor.post_process_object_detection(outputs, 0, [(48, 64)])
    network = DetrBoatDetector(tmp_path, long_side_px=64)
    fold_batch_norms(network)
    actual = detect.detect_objects(network, pixels, confidence=0)
    assert expected["labels"].tolist() == [1]
    assert actual.boxes == pytest.approx(expected["boxes"].numpy().clip(0, (64, 48, 64, 48)), abs=1e-3)
    assert actual.scores == pytest.approx(expected["scores"].numpy(), abs=1e-5)


def test_boxes_follow_their_object_between_detections_and_end_at_a_cut():
    rng = np.random.default_rng(0)
    texture, other = (cv2.resize(rng.integers(0, 256, (30, 60, 3), np.uint8), None, fx=4, fy=4) for _ in range(2))
    frames = [(index / 10, np.roll(texture, 3 * index, 1) if index < 8 else other) for index in range(11)]
    box = np.array([[40.0, 40, 90, 80]])
    results = list(detect_in_frames(frames, lambda _: Detections(box, np.zeros(1, int), np.ones(1)), fps=1))
    assert [frame.is_propagated for frame in results] == [False] + [True] * 9 + [False]
    assert results[7].detections.boxes == pytest.approx(box + (21, 0, 21, 0), abs=0.5)
    assert [len(frame.detections.boxes) for frame in results[8:]] == [0, 0, 1]


def test_boxes_are_in_the_images_own_pixels_and_a_bad_file_stops_no_other(tmp_path, capsys):
    pictures = (sea_by_day(seed, (160, 128)) for seed in range(50))
    picture = next(picture for picture in pictures if areas(picture.boxes).max(initial=0) > 400)
    large = cv2.resize(picture.pixels, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    cv2.imwrite(tmp_path / "a.png", large[..., ::-1])
    write_video(tmp_path / "b.mkv", [(index / 25, large) for index in range(3)], 25)
    (tmp_path / "bad.jpg").write_text("no picture")
    files = [str(tmp_path / name) for name in ("bad.jpg", "a.png", "b.mkv")]
    weights = ["--weights", str(SHIPPED / "retinanet/best.pt")]
    assert detect.main([*files, *weights, "--out", str(tmp_path / "out"), "--json"]) == 1
    out, err = capsys.readouterr()
    boxes = np.array([record["box"] for record in map(json.loads, out.splitlines()) if record["source"] == files[1]])
    assert np.abs(boxes / 4 - picture.boxes[areas(picture.boxes).argmax()]).max(1).min() < 5
    assert "bad.jpg: not a picture" in err
    assert len(list(Video(tmp_path / "out/b.mp4"))) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--confidence nan", "--confidence must be"),
        ("--fps 0", "--fps must be"),
        ("--weights missing.pt", "missing.pt: no such file"),
        ("--weights params.yaml", "params.yaml: not a readable checkpoint"),
    ],
)
def test_a_bad_option_gives_one_line(tmp_path, capsys, options, message):
    assert detect.main(["a.png", "--out", str(tmp_path), *options.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line

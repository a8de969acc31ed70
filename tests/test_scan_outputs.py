"""What users see of a scan: its records, live lines, mask, traces, report and drawings."""

import csv
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from videos import LAMP_RGB, encode_video

from buoylight import scan
from buoylight.cli import main
from buoylight.errors import InputError
from buoylight.io.sources import Feed
from buoylight.io.video import Video
from buoylight.recognition.transitions import Transition
from buoylight.scene.drawing import Label, annotate_frame, list_recent_flashes
from buoylight.scene.layout import place_labels
from buoylight.scene.scanner import Scanner

FPS = 15
WIDTH = 128
HEIGHT = 72
MARKUP = "<img src=x onerror=alert(1)>"


def draw_frame(time_s):
    """On the left, Fl.W.2s turns red at 14 s. On the right, Q.G goes dark at 12 s."""
    frame = np.full((HEIGHT, WIDTH, 3), (14, 16, 24), np.uint8)
    if (time_s - 0.5) % 2 < 0.5:
        cv2.circle(frame, (30, 36), 3, LAMP_RGB["W" if time_s < 14 else "R"], -1)
    if (time_s - 0.3) % 1 < 0.33 and time_s < 12:
        cv2.circle(frame, (100, 36), 3, LAMP_RGB["G"], -1)
    return cv2.GaussianBlur(frame, (5, 5), 0)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    frames = [(index / FPS, draw_frame(index / FPS)) for index in range(24 * FPS)]
    return encode_video(tmp_path_factory.mktemp("scan") / "lights.mp4", frames, fps=FPS)


@pytest.fixture(scope="module")
def result(video):
    return scan(video)


class PageParser(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags = []
        self.urls = []
        self.text = ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.urls += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_records_give_state_and_history(result):
    records = {record["character"]: record for record in json.loads(json.dumps(result.lights()))}
    assert {label: record["state"] for label, record in records.items()} == {"Q.G": "dark", "Fl.R.2s": "active"}
    assert [entry["character"] for entry in records["Fl.R.2s"]["history"]] == ["Fl.W.2s", "Fl.R.2s"]
    assert records["Q.G"]["last_seen_s"] == pytest.approx(11.63, abs=0.1)
    assert set(result.to_dataframe().state) == {"dark", "active"}


def test_live_source_prints_each_change_once(video, capsys, monkeypatch):
    monkeypatch.setattr(Video, "live", True)
    monkeypatch.setattr(Feed, "__iter__", lambda feed: iter(feed.video))  # so that no frame is dropped
    main(["scan", str(video), "--json"])
    records = map(json.loads, capsys.readouterr().out.splitlines())
    changes = [(record["character"], record["state"]) for record in records]
    assert sorted(changes) == [("Fl.R.2s", "active"), ("Fl.W.2s", "active"), ("Q.G", "active"), ("Q.G", "dark")]


def test_table_names_failures_and_gives_clutter_one_line(video, capsys, monkeypatch):
    monkeypatch.setattr(Scanner, "clutter_count", 37)
    assert main(["scan", str(video)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 4
    assert "DARK since 12 s" in lines[1]
    assert "was Fl.W.2s until 14 s" in lines[2] or "was Fl.W.2s until 15 s" in lines[2]
    assert "37 not listed" in lines[3]


def test_command_writes_a_report_and_traces_of_the_unmasked_light(command, video, tmp_path):
    mask = np.zeros((2 * HEIGHT, 2 * WIDTH), np.uint8)
    mask[:, WIDTH:] = 255
    cv2.imwrite(str(tmp_path / "mask.png"), mask)
    outputs = ["--report", tmp_path / "a.html", "--traces", tmp_path / "a.csv"]
    status, records, _ = command("scan", video, "--mask", tmp_path / "mask.png", *outputs)
    assert (status, [record["character"] for record in records]) == (0, ["Fl.R.2s"])
    with (tmp_path / "a.csv").open() as file:
        rows = list(csv.DictReader(file))
    rising_s = [float(row["time_s"]) for row in rows if row["lit"] == "True"]
    assert rising_s[-10:] == pytest.approx(np.arange(4.5, 24, 2), abs=1 / FPS)
    assert sum(row["kind"] == "sample" for row in rows) > 20 * FPS
    assert "Fl.R.2s" in PageParser((tmp_path / "a.html").read_text()).text


def test_bad_outputs_and_masks_are_refused(command, video, tmp_path):
    (tmp_path / "old.html").write_text("kept")
    (tmp_path / "text.png").write_text("no picture")
    cv2.imwrite(str(tmp_path / "black.png"), np.zeros((HEIGHT, WIDTH), np.uint8))
    cv2.imwrite(str(tmp_path / "square.png"), 255 * np.eye(HEIGHT, dtype=np.uint8))
    for arguments, cause in (
        (["--report", tmp_path / "old.html"], "already exists"),
        (["--report", tmp_path / "a.txt"], "must end in .html"),
        (["--traces", tmp_path / "a.txt"], "must end in .csv"),
        (["--traces", tmp_path / "a.csv", "--journal", tmp_path / "journal"], "no output file"),
        (["--mask", tmp_path / "missing.png"], "missing.png"),
        (["--mask", tmp_path / "text.png"], "text.png"),
        (["--mask", tmp_path / "black.png"], "excludes no pixel"),
        (["--mask", tmp_path / "square.png"], "another aspect ratio"),
        (["--mask", tmp_path / "square.png", "--plot", tmp_path / "square.png", "--overwrite"], "an input"),
    ):
        status, _, (error,) = command("scan", video, *arguments)
        assert status == 1
        assert cause in error
    assert (tmp_path / "old.html").read_text() == "kept"
    with pytest.raises(InputError, match="boolean"):
        scan(video, mask=np.zeros((HEIGHT, WIDTH), np.uint8))


def test_saved_traces_equal_those_in_python(result, tmp_path):
    result.save_traces(tmp_path / "a.json")
    result.save_traces(tmp_path / "a.jsonl")
    records = json.loads((tmp_path / "a.json").read_text())
    assert records == [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    for record, sighting in zip(records, result.sightings, strict=True):
        assert record["samples"]["green"] == pytest.approx(sighting.trace.rgb[:, 1], abs=1e-6)
        assert [each["lit"] for each in record["transitions"]] == [each.lit for each in sighting.trace.transitions]


def test_traces_are_plotted_as_svg(result, tmp_path):
    result.plot_traces(tmp_path / "a.svg")
    texts = list(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert all(sighting.title in texts for sighting in result.sightings)
    assert ElementTree.fromstring(result.sightings[0]._repr_svg_()).tag.endswith("svg")


def test_report_is_self_contained_and_shows_names_as_text(result, tmp_path):
    result.save_report(tmp_path / "a.html", source_name=MARKUP + "\udcff")
    page = PageParser((tmp_path / "a.html").read_text(encoding="utf-8"))
    assert all(url.startswith(("data:image/", "#")) for url in page.urls)
    assert (page.tags.count("img"), page.tags.count("svg"), page.tags.count("script")) == (3, 2, 0)
    for expected in (MARKUP, "Q.G dark, 12 to 24 s", "Runner-up"):
        assert expected in page.text


def test_report_of_no_frames(tmp_path):
    scan([]).save_report(tmp_path / "a.html")
    assert "Lights with a verdict: 0" in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize("seed", range(5))
def test_labels_cover_no_other_label_and_no_point(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform((0, 150), (640, 200), (30, 2))
    sizes = rng.integers((50, 15), (140, 45), (30, 2))
    corners = place_labels(points, sizes, (640, 360), 8)
    boxes = [(*corner, *(corner + size)) for corner, size in zip(corners, sizes, strict=True) if corner]
    assert len(boxes) >= 15
    coverage = np.zeros((360, 640), int)
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= 640 and 0 <= top < bottom <= 360
        coverage[top:bottom, left:right] += 1
    assert coverage.max() == 1
    assert not coverage[points[:, 1].astype(int), points[:, 0].astype(int)].any()


def test_names_are_transliterated_on_pictures():
    frame = np.zeros((200, 300, 3), np.uint8)
    original, transliterated, other = (
        annotate_frame(frame, [Label(150, 50, "1  Q.G", "G", [(0, 1)], name)]) for name in ("Nø\n5", "No 5", "No 6")
    )
    assert np.array_equal(original, transliterated)
    assert not np.array_equal(original, other)


def test_strip_shows_the_last_twelve_seconds():
    transitions = [Transition(time_s, 0, index % 2 == 0) for index, time_s in enumerate([1, 2, 7, 9, 15, 16, 19])]
    assert list_recent_flashes(transitions, 20) == [(0, 1), (7, 8), (11, 12)]

"""The annotation parsers, on generated data sets and against supervision's writers."""

import json
from pathlib import Path

import numpy as np
import pytest
import supervision as sv
from PIL import ExifTags, Image, ImageOps

from buoylight.errors import InputError
from lightning_modules.detection.annotations import load_picture, read_annotations

SIZE = (200, 100)
CLASSES = {"boat": ["Boat"], "buoy": ["buoy"], "ignore": ["gull"]}
CORNERS = [20, 10, 60, 50]
ROW = "0 0.2 0.3 0.2 0.4"  # CORNERS in an image of SIZE


def write_files(root, files):
    """Write a dict of relative path to text. None stands for a black image of SIZE."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            Image.new("RGB", SIZE).save(root / name)
        else:
            (root / name).write_text(text, encoding="utf-8")


def make_voc(boxes, filename="C:\\old\\a.png", size=SIZE, extra=""):
    template = "<object><name>{}</name>{}<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
    objects = "".join(
        template.format(name, extra, left + 1, top + 1, right, bottom) + "</object>"
        for name, left, top, right, bottom in boxes
    )
    size_element = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return f"<annotation><filename>{filename}</filename>{size_element}{objects}</annotation>"


def make_coco(images=({"id": 1, "file_name": "a.png"},), **fields):
    annotations = [{"image_id": image["id"], "category_id": 0, "bbox": [20, 10, 40, 40]} | fields for image in images]
    return json.dumps({"images": images, "categories": [{"id": 0, "name": "boat"}], "annotations": annotations})


def write_dataset(root, format_name, boxes):
    """Write one image with `boxes` of (name, left, top, right, bottom), and return the source to read."""
    names = list(dict.fromkeys(box[0] for box in boxes))
    write_files(root, {"images/a.png": None})
    if format_name == "voc":
        write_files(root, {"labels/other.xml": make_voc(boxes)})
        return root
    if format_name == "yolo":
        rows = [
            f"{names.index(name)} {(left + right) / 400} {(top + bottom) / 200} {(right - left) / 200} "
            f"{(bottom - top) / 100}"
            for name, left, top, right, bottom in boxes
        ]
        write_files(root, {"labels/a.txt": "\r\n\r\n".join(rows), "set.yaml": f"names: {names}"})
        return root / "set.yaml"
    document = json.loads(make_coco())
    document["categories"] = [{"id": index, "name": name} for index, name in enumerate(names)]
    document["annotations"] = [
        {"image_id": 1, "category_id": names.index(name), "bbox": [left, top, right - left, bottom - top]}
        for name, left, top, right, bottom in boxes
    ]
    write_files(root, {"set.json": json.dumps(document)})
    return root / "set.json"


def load_pictures(source, size=SIZE):
    return [load_picture(record, CLASSES, size) for record in read_annotations(source)]


def list_images(source, root):
    return [record.path.resolve().relative_to(root.resolve()).as_posix() for record in read_annotations(source)]


@pytest.mark.parametrize("format_name", ["yolo", "coco", "voc"])
class TestEachFormat:
    def test_gives_the_same_boxes(self, tmp_path, format_name):
        boxes = [("buoy", 20, 10, 40, 50), ("gull", 1, 1, 5, 5), ("BOAT", 100, 40, 202, 90)]
        (picture,) = load_pictures(write_dataset(tmp_path, format_name, boxes), (100, 100))
        assert picture.boxes == pytest.approx(np.array([[10, 5, 20, 25], [50, 20, 100, 45]]))
        assert picture.labels.tolist() == [1, 0]

    @pytest.mark.parametrize(
        ("box", "cause"),
        [
            (("buoy", 50, 10, 40, 50), "is empty"),
            (("buoy", 150, 10, 300, 50), "outside a.png"),
            (("whale", 1, 1, 9, 9), "whale"),
        ],
    )
    def test_names_a_bad_box(self, tmp_path, format_name, box, cause):
        with pytest.raises(InputError, match=rf"(a\.txt, line|set\.json, annotation|other\.xml, object) 1: .*{cause}"):
            load_pictures(write_dataset(tmp_path, format_name, [box]))

    def test_names_a_missing_image(self, tmp_path, format_name):
        source = write_dataset(tmp_path, format_name, [("buoy", *CORNERS)])
        (tmp_path / "images/a.png").unlink()
        with pytest.raises(InputError, match=r"no image named '(labels/)?a"):
            read_annotations(source)

    def test_reads_what_supervision_writes(self, tmp_path, format_name):
        rng = np.random.default_rng(0)
        expected = {}
        for index in range(4):
            top_left = rng.integers(0, 50, (index, 2))
            corners = np.hstack([top_left, top_left + rng.integers(5, 40, (index, 2))]).astype(float)
            write_files(tmp_path, {f"images/{index}.png": None})
            expected[f"{tmp_path}/images/{index}.png"] = sv.Detections(corners, class_id=rng.integers(0, 2, index))
        dataset = sv.DetectionDataset(["boat", "buoy"], list(expected), expected)
        if format_name == "yolo":
            dataset.as_yolo(None, f"{tmp_path}/labels", f"{tmp_path}/data.yaml")
        elif format_name == "coco":
            dataset.as_coco(None, f"{tmp_path}/annotations/all.json")
        else:
            dataset.as_pascal_voc(None, f"{tmp_path}/Annotations")
        for picture, detections in zip(load_pictures(tmp_path), expected.values(), strict=True):
            assert picture.boxes == pytest.approx(detections.xyxy, abs=0.01)
            assert picture.labels.tolist() == detections.class_id.tolist()


@pytest.fixture
def yolo_root(tmp_path):
    """A data set with images a, b and c in three subsets, an unlisted image and a plot."""
    for subset, stem in (("train", "a"), ("val", "b"), ("test", "c"), ("unlisted", "d")):
        write_files(tmp_path / "set", {f"images/{subset}/{stem}.png": None, f"labels/{subset}/{stem}.txt": ROW})
    lists = {"list.txt": "./images/train/a.png\r\n\r\nC:\\old\\set\\images\\val\\b.png\r\n"}
    write_files(tmp_path / "set", {"runs/detect/train_batch0.jpg": None} | lists)
    return tmp_path


@pytest.mark.parametrize(
    ("config_name", "config", "expected"),
    [
        ("set/data.yaml", "train: images/train\nval: images/train\ntest:", "a"),
        ("set/data.yaml", "train: [images/val, ./images/train/]\ntest: images/test", "cab"),
        ("set/data.yaml", "train:\xa0list.txt", "ab"),
        ("set/data.yaml", "train:\n  - images/train\n  - images/val", "ab"),
        ("set/data.yaml", "train: [list.txt, images/test/c.png]\nval: images/val", "cab"),
        ("set/data.yaml", "Train: images\\train\nvalid: ../images/val", "ab"),
        ("set/data.yaml", "path: ../datasets/moved\ntrain: images/train", "a"),
        ("set/data.yaml", "train: /content/set/images/train\nval: D:\\set\\images\\val", "ab"),
        ("set/data.yaml", "", "cadb"),
        ("config/data.yaml", "path: ../set\ntrain: images/train", "a"),
        ("config/data.yaml", "path: set\ntrain: list.txt", "ab"),
        ("config/data.yaml", "path: {root}/set\nval: images/val", "b"),
        ("config/data.yaml", "train: {root}/set/images/train\nval: ../set/list.txt", "ab"),
        ("data.yaml", "path: /content/set\ntrain: images/train", "a"),
    ],
)
def test_yolo_reads_only_the_listed_images(yolo_root, config_name, config, expected):
    write_files(yolo_root, {config_name: "names: [boat]\n" + config.format(root=yolo_root)})
    annotated = read_annotations(yolo_root / config_name)
    assert [(record.path.stem, len(record.boxes)) for record in annotated] == [(stem, 1) for stem in expected]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("names: [boat]\ntrain: images/train\nval: images/vall", "'val' path 'images/vall' does not exist"),
        ("names: [boat]\ntrain: runs", "none of the 1 images in 'train' has a label file"),
        ("names: [boat]\ntrain: images/train\ntrain: images/val", "line 3: .*duplicate key 'train'"),
        ("names: {1: boat}", "class id 0 is not among"),
        ("nc: 1", "expected 'names'"),
        ("names: [boat", "line 1: not valid YAML"),
    ],
)
def test_yolo_names_the_fault_in_its_config(yolo_root, config, cause):
    write_files(yolo_root, {"set/data.yaml": config})
    with pytest.raises(InputError, match=cause):
        read_annotations(yolo_root / "set/data.yaml")


def test_yolo_keeps_background_images_and_skips_an_unlabelled_subset(tmp_path):
    config = "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnames: [no]"
    images = dict.fromkeys(["train/images/a.png", "train/images/background.png", "test/images/unlabelled.png"])
    write_files(tmp_path, images | {"train/labels/a.txt": ROW, "data.yaml": config})
    with pytest.warns(UserWarning, match="skipped") as caught:
        annotated = read_annotations(tmp_path / "data.yaml")
    assert [[box.name for box in record.boxes] for record in annotated] == [["no"], []]
    assert len(caught) == 2


TRIANGLE = "0 0.1 0.1 0.3 0.1 0.2 0.5"


@pytest.mark.parametrize(
    "rows",
    [
        [f"{ROW} 0.87", f"{ROW} 12", f"{ROW} 0.87 12", f"{ROW} 0.87 1"],
        [f"{ROW} 0.87 1", f"{ROW} 0.91 1"],
        [TRIANGLE, f"{TRIANGLE} 0.87", f"{TRIANGLE} 12", f"{TRIANGLE} 0.87 12", ROW],
        ["0 0.2 0.1 0.3 0.3 0.2 0.5 0.1 0.3", "0 0.2 0.1 0.3 0.3 0.2 0.5 0.1 0.3 0.87"],
        ["0 0,2 0,3 0,2 0,4", "0,0.2,0.3,0.2,0.4", "0.0\t2e-1\t.3\t.2\t.4  # checked"],
    ],
    ids=["tracks", "one_track", "polygons", "oriented", "spellings"],
)
def test_yolo_rows_give_the_bounding_box(tmp_path, rows):
    write_files(tmp_path, {"images/a.png": None, "labels/a.txt": "\n".join(rows), "classes.txt": "boat\n"})
    assert load_pictures(tmp_path)[0].boxes == pytest.approx(np.array([CORNERS] * len(rows)))


def test_yolo_tells_a_border_vertex_from_a_track_id_by_the_other_rows(tmp_path):
    row = "0 0.1 0.1 0.3 0.1 0.2 1"
    write_files(tmp_path, {"images/a.png": None, "labels/a.txt": f"{row}\n{TRIANGLE}", "classes.txt": "boat"})
    assert load_pictures(tmp_path)[0].boxes[0] == pytest.approx([20, 10, 60, 100])
    write_files(tmp_path, {"labels/a.txt": f"{row}\n{ROW}"})
    with pytest.raises(InputError, match="line 1: the last value 1 is either a track id or"):
        read_annotations(tmp_path)


@pytest.mark.parametrize("row", ["0 0.5 0.5 0.2", "0 nan 0.5 0.2 0.2", "0 1e308 0.5 0.2 0.2", "boat 0.5 0.5 0.2 0.2"])
def test_yolo_names_a_malformed_row(tmp_path, row):
    write_files(tmp_path, {"images/a.png": None, "labels/a.txt": f"{ROW}\n{row}", "classes.txt": "boat"})
    with pytest.raises(InputError, match="a.txt, line 2: expected a"):
        read_annotations(tmp_path)


def test_yolo_drops_key_points(tmp_path):
    config = "names: [boat]\nkpt_shape: [2, 2]"
    write_files(tmp_path, {"a.png": None, "a.txt": f"{ROW} 0.9 0.9 0.8 0.8", "data.yaml": config})
    assert load_pictures(tmp_path)[0].boxes == pytest.approx(np.array([CORNERS]))


@pytest.mark.parametrize("source", ["", "notes.json", "classes.txt"])
def test_label_studio_yolo_export_needs_no_config(tmp_path, source):
    files = {"images/a.png": None, "labels/a.txt": "1" + ROW[1:], "classes.txt": "boat\nbuoy\n", "notes.json": "{}"}
    write_files(tmp_path, files)
    assert load_pictures(tmp_path / source)[0].labels.tolist() == [1]


def test_label_studio_json_export_gives_bounding_boxes(tmp_path):
    values = [
        {"x": 10, "y": 10, "width": 20, "height": 40, "rotation": 0, "rectanglelabels": ["boat"]},
        {"x": 30, "y": 10, "width": 20, "height": 40, "rotation": 90, "rectanglelabels": ["boat"]},
        {"points": [[10, 10], [30, 10], [20, 50]], "polygonlabels": ["boat"]},
        {"x": 5, "y": 5, "width": 1, "keypointlabels": ["boat"]},
    ]
    result = [{"original_width": 200, "original_height": 100, "value": value} for value in values]
    tasks = [
        {"data": {"image": "/data/upload/1/9e3779b9-a.png"}, "annotations": [{"result": result}]},
        {"data": {"image": "/data/local-files/?d=set%2Fb%20c.png"}, "annotations": [{"result": []}]},
        {"data": {"image": "/data/upload/1/skipped.png"}, "annotations": [{"result": [], "was_cancelled": True}]},
    ]
    write_files(tmp_path, {"a.png": None, "b c.png": None, "export.json": json.dumps(tasks)})
    labelled, background = load_pictures(tmp_path / "export.json")
    assert labelled.boxes == pytest.approx(np.array([CORNERS] * 3))
    assert len(background.boxes) == 0


@pytest.mark.parametrize(
    ("fields", "expected_ignored"),
    [
        ({"iscrowd": 1}, True),
        ({"iscrowd": True}, True),
        ({"iscrowd": 0, "ignore": 1}, True),
        ({"iscrowd": "0"}, False),
        ({"bbox": [], "segmentation": [[20, 10, 60, 10, 40, 50]], "image_id": 1.0}, False),
    ],
)
def test_coco_crowds_are_ignored_boxes(tmp_path, fields, expected_ignored):
    document = make_coco([{"id": 1, "file_name": "a.png", "video_id": 0}], **fields)
    write_files(tmp_path, {"a.png": None, "set.json": document})
    assert read_annotations(tmp_path / "set.json")[0].video == "0"
    (picture,) = load_pictures(tmp_path / "set.json")
    expected = ([], [CORNERS]) if expected_ignored else ([CORNERS], [])
    assert (picture.boxes.round().tolist(), picture.ignored_boxes.round().tolist()) == expected


def test_roboflow_coco_export_is_read_from_all_subsets(tmp_path):
    for subset in ("train", "valid"):
        write_files(tmp_path / subset, {"a.png": None, "_annotations.coco.json": make_coco()})
    assert list_images(tmp_path, tmp_path) == ["train/a.png", "valid/a.png"]


def test_coco_does_not_substitute_the_frame_of_another_video(tmp_path):
    images = [{"id": index, "file_name": f"D:/set/{video}/1.png"} for index, video in enumerate(["quay", "pier"])]
    write_files(tmp_path, {"pier/1.png": None, "quay/1.png": None, "annotations/set.json": make_coco(images)})
    assert list_images(tmp_path / "annotations/set.json", tmp_path) == ["quay/1.png", "pier/1.png"]
    (tmp_path / "quay/1.png").unlink()
    with pytest.raises(InputError, match="2 image entries refer to"):
        read_annotations(tmp_path / "annotations/set.json")


@pytest.mark.parametrize(("source", "expected_count"), [("", 2), ("VOC2007", 1), ("VOC2007/Annotations", 1)])
def test_voc_devkit_layout_and_difficult_objects(tmp_path, source, expected_count):
    annotation = make_voc([("boat", *CORNERS)], "a.jpg", extra="<difficult>1</difficult>")
    images = dict.fromkeys(["JPEGImages/a.jpg", "SegmentationClass/a.png", "SegmentationObject/a.png", "plots/a.jpg"])
    for year in ("VOC2007", "VOC2012"):
        write_files(tmp_path / year, images | {"Annotations/a.xml": annotation, "project.xml": "<project/>"})
    expected = ["VOC2007/JPEGImages/a.jpg", "VOC2012/JPEGImages/a.jpg"][:expected_count]
    assert list_images(tmp_path / source, tmp_path) == expected
    picture = load_pictures(tmp_path / source)[0]
    assert len(picture.boxes) == 0
    assert picture.ignored_boxes == pytest.approx(np.array([CORNERS]))


def test_linked_directories_are_followed_and_hidden_ones_skipped(tmp_path):
    write_files(tmp_path, {"store/a.png": None, "store/.cache/a.png": None, "set/set.json": make_coco()})
    (tmp_path / "set/images").symlink_to(tmp_path / "store")
    (tmp_path / "store/cycle").symlink_to(tmp_path / "set")
    assert read_annotations(tmp_path / "set/set.json")[0].path == Path(tmp_path, "set/images/a.png")


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_keeps_boxes_on_their_objects(tmp_path, suffix, orientation):
    stored = Image.new("RGB", SIZE)
    stored.paste("white", CORNERS)
    exif = stored.getexif()
    exif[ExifTags.Base.Orientation] = orientation
    stored.save(tmp_path / f"a{suffix}", exif=exif)
    upright = ImageOps.exif_transpose(stored)
    for labelled in [upright] if upright.size == SIZE else [upright, stored]:
        write_files(tmp_path, {"a.xml": make_voc([("boat", *labelled.getbbox())], size=labelled.size)})
        (picture,) = load_pictures(tmp_path, upright.size)
        assert np.abs(picture.pixels - np.array(upright, float)).mean() < 2
        assert picture.boxes[0] == pytest.approx(upright.getbbox())


def test_an_image_of_another_aspect_ratio_is_refused(tmp_path):
    write_files(tmp_path, {"a.png": None, "a.xml": make_voc([("boat", *CORNERS)], size=(100, 200))})
    with pytest.raises(InputError, match="is 200 x 100, but was labelled as 100 x 200"):
        load_pictures(tmp_path)

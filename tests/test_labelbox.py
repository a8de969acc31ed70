import json

import cv2
import numpy as np
import pytest

from buoylight.errors import InputError
from lightning_modules.detection.annotations import read_annotations
from lightning_modules.detection.labelbox import convert_to_coco
from lightning_modules.surf.__main__ import main

BOX = {"top": 5, "left": 10, "height": 20, "width": 30}
LINK = "https://example.org/project%2F4e688fae-f3e5-1e62-a180-308240f09a19-b%C3%B8lge%201.jpg?token=1"
OUTLINE = [{"x": x, "y": y} for x in (10, 40) for y in (5, 25)]


def new(name, labels):
    return json.dumps({"data_row": {"external_id": name, "row_data": LINK}, "projects": {"p": {"labels": labels}}})


OBJECTS = [{"name": "surfer", "bounding_box": BOX}, {"name": "peak", "point": {"x": 1, "y": 1}}]
SKIPPED = {"External ID": "gone.jpg", "Labeled Data": "", "Label": "Skip"}
FORMS = {
    "oldest": json.dumps([{"Labeled Data": LINK, "Label": {"surfer": [{"geometry": OUTLINE}]}}, SKIPPED]),
    "old": json.dumps(
        [{"Labeled Data": LINK, "Label": {"objects": [{"title": "surfer", "bbox": BOX}]}}, SKIPPED], indent=1
    ),
    "new": "\r\n\r\n".join([new("BØLGE 1.JPG", [{"annotations": {"objects": OBJECTS}}]), new("gone.jpg", [])]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_coco(tmp_path, capsys, form):
    cv2.imencode(".jpg", np.zeros((48, 64, 3), np.uint8))[1].tofile(tmp_path / "bølge 1.jpg")
    (tmp_path / "export").write_text(FORMS[form], encoding="utf-8-sig")
    assert main(["labelbox", f"{tmp_path}/export", "--images", str(tmp_path), "--out", f"{tmp_path}/coco.json"]) == 0
    (one,) = read_annotations(tmp_path / "coco.json")
    assert (one.path.name, one.size) == ("bølge 1.jpg", (64, 48))
    assert [(box.name, list(box.corners)) for box in one.boxes] == [("surfer", [10, 5, 40, 25])]
    assert "left out 1 pictures" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [(FORMS["old"], "no image named 'bølge 1.jpg'"), (FORMS["new"][:-9], "not a Labelbox"), ("[" * 10**5, "not a")],
    ids=["missing", "cut", "nested"],
)
def test_a_bad_export_is_named(tmp_path, text, cause):
    (tmp_path / "export.json").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"export.json: .*{cause}"):
        convert_to_coco(tmp_path / "export.json", tmp_path)


@pytest.mark.parametrize("change", [('"top": 5', '"top": NaN'), ('"surfer"', "null")])
def test_a_broken_object_is_refused(tmp_path, change):
    cv2.imencode(".jpg", np.zeros((48, 64, 3), np.uint8))[1].tofile(tmp_path / "bølge 1.jpg")
    (tmp_path / "export.json").write_text(FORMS["old"].replace(*change))
    with pytest.raises(InputError, match="an object on bølge 1.jpg"):
        convert_to_coco(tmp_path / "export.json", tmp_path)

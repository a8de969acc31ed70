import re
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
import yaml
from imgaug import augmenters as iaa
from scipy.stats import binomtest

from buoylight.errors import InputError
from buoylight.simulate.waterfront import waterfront
from lightning_modules import paths
from lightning_modules.lights.augment import AUGMENTATIONS, augment
from lightning_modules.lights.recipes import get_recipes
from lightning_modules.lights.recordings import recordings
from lightning_modules.params import params
from lightning_modules.report.docs import filled, pages, published_figures
from lightning_modules.report.results import share


@pytest.mark.parametrize("right", [0, 31, 44])
def test_intervals_match_scipy(right):
    expected = binomtest(right, 44).proportion_ci(method="wilson")
    assert share(pd.Series(np.arange(44) < right)) == pytest.approx((right / 44, *expected))


def test_the_tall_picture_equals_blurring_each_frame(recipe_of):
    clip = recipe_of("Q.R").clip(30)
    expected = iaa.GaussianBlur(1.5)(images=clip)
    assert np.abs(augment(clip, "gaussian_blur", [1.5, 1.5], 0).astype(int) - expected).max() <= 1


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_augmentations_follow_their_seed(name, recipe_of):
    clip, strength = recipe_of("Q.R").clip(100), params("augmentations")[name]
    assert np.array_equal(augment(clip, name, strength, 1), augment(clip, name, strength, 1))
    assert not np.array_equal(augment(clip, name, strength, 1), augment(clip, name, strength, 2))


@pytest.mark.parametrize(
    "text",
    [
        "file,label\na.mp4,Fl.R.2.5s\n",
        "\ufeffMy recordings;;\r\n\r\nLabel;Note;FILE\r\n;;\r\nfl r 2,5s;windy; a.mp4 \r\n",
        'file\tlabel\n"a.mp4"\t"Fl R 2.5 s"',
    ],
)
def test_labels_as_people_save_them(tmp_path, text):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "labels.csv").write_bytes(text.encode())
    assert [(r.path.name, r.character.label) for r in recordings(tmp_path)] == [("a.mp4", "Fl.R.2.5s")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "no labels.csv"),
        ("name,light\na.mp4,Q.R", "no header line"),
        ("file,label\nb.mp4,Q.R", "line 2: there is no video 'b.mp4'"),
        ("file,label\na.mp4,Q.R\na.mp4,Q.G", "line 3: 'a.mp4' is listed twice"),
        ("file,label\na.mp4,Fl.R.2,5s", "line 2: more cells"),
        ("file,label\na.mp4,Fl.R", "line 2: Fl.R has no period"),
    ],
)
def test_bad_labels_name_the_line(tmp_path, text, cause):
    (tmp_path / "a.mp4").touch()
    if text:
        (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        recordings(tmp_path)


def test_the_users_pattern_and_photograph_are_used(tmp_path, monkeypatch):
    settings = yaml.safe_load(Path("params.yaml").read_text())
    settings["vocabulary"]["patterns"].append("Oc.4s (3+1)")
    monkeypatch.chdir(tmp_path)
    Path("params.yaml").write_text(yaml.safe_dump(settings))
    cv2.imwrite(paths.writable(paths.BACKGROUNDS / "own.jpg"), waterfront(1))
    recipes = get_recipes("validation", 44)
    assert {recipe.pattern for recipe in recipes} == set(range(11))
    photographed = next(recipe for recipe in recipes if recipe.background == "data/backgrounds/own.jpg")
    assert photographed.clip(1).shape == (1, 32, 32, 3)


def test_the_numbers_in_the_docs_are_the_published_ones():
    assert filled("is <!--a.b:.1%-->?<!----> now", {"a.b": 0.5}) == "is <!--a.b:.1%-->50.0%<!----> now"
    for page in pages():
        text = page.read_text(encoding="utf-8")
        assert text == filled(text, published_figures()), f"{page} is out of date: run make publish"


def test_every_number_in_the_report_is_a_published_one():
    text = "".join(file.read_text(encoding="utf-8") for file in Path("paper").rglob("*.typ"))
    keys, figures = re.findall(r'#(?:number|percent)\("([^"]+)"', text), published_figures()
    assert keys and [key for key in keys if figures.get(key) is None] == []

"""The scanner on simulated whole views: which lights it finds and reads with their state, and which it makes up."""

from buoylight.api import scan
from lightning_modules import paths
from lightning_modules.evaluation import Evaluation, Row
from lightning_modules.lights.scenes import SceneKey, list_scene_keys, load_scene, score_scene
from lightning_modules.params import get_split


def _evaluate_scene(key: SceneKey) -> list[Row]:
    scene = load_scene(key)
    rows = score_scene(scene, scan(scene.video, model=paths.trained("reader")).sightings)
    return [{"set": key.kind, "clip": key.seed} | row for row in rows]


def get_evaluations() -> list[Evaluation]:
    return [Evaluation("scenes", _evaluate_scene, [list_scene_keys(get_split())])]


if __name__ == "__main__":
    get_evaluations()[0].run()

"""The surfer paper's six runs. They are one stage, since they share the frozen network's features."""

from lightning_modules.fitting import prepare
from lightning_modules.params import params
from lightning_modules.surf.cameras import AWAY
from lightning_modules.surf.features import Features
from lightning_modules.surf.footage import by_camera, whole, with_frames
from lightning_modules.surf.study import Trained, checkpoint, pseudo_labelled, starting_point, store, transfer


def main() -> None:
    settings = params("transfer_yolo")
    prepare(1, settings["threads"])
    sets = {name: with_frames(whole(name), 1) for name in ("train1", "dev1", "unlabelled")}
    second = {camera: with_frames(pictures, 1) for camera, pictures in by_camera("train2").items()}
    sets["train2"] = [picture for pictures in second.values() for picture in pictures]
    sets["away"] = [picture for camera in AWAY for picture in second[camera]]
    features = Features(starting_point(), sets, settings["copies"])
    done: dict[str, Trained] = {}
    for name, run in settings["runs"].items():
        if "pseudo" in run["sets"]:
            sets["pseudo"] = pseudo_labelled(features, done[run["start"]][0], settings["pseudo_confidence"])
        done[name] = transfer(features, run, done[run["start"]] if "start" in run else None)
        store(done[name], checkpoint(name))


if __name__ == "__main__":
    main()

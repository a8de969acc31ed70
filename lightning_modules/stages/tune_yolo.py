"""The confidence for each detector with every layer free. They err too seldom on dev set 1 to tune it there."""

from lightning_modules import paths
from lightning_modules.checkpoints import load
from lightning_modules.detection.inference import detect
from lightning_modules.detection.scores import Scores, best_f1
from lightning_modules.fitting import prepare
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params
from lightning_modules.surf.footage import SEEDS_APART, SETS, filmed, with_frames
from lightning_modules.surf.study import FREE, checkpoint
from lightning_modules.surf.yolo import Yolo

_FIRST_SEED = SEEDS_APART * (len(SETS) + 1)  # beyond the sets and the videos of rides


def main() -> None:
    prepare(0, threads=1)
    seeds, size = range(_FIRST_SEED, _FIRST_SEED + params("tune_yolo")["clips"]), params("surf_footage.size")
    jobs = [(camera, seed, (size[0], size[1])) for camera in SETS["train2"] for seed in seeds]
    pictures, best = parallel_map(filmed, jobs), {}
    for run, frames in FREE.items():
        found = detect(load(Yolo, checkpoint(run)), [one.pixels for one in with_frames(pictures, frames)])
        best[run] = best_f1(Scores(pictures, found, 1).matches())[1]
    paths.write_json(best, paths.trained("surf/confidence.json"))


if __name__ == "__main__":
    main()

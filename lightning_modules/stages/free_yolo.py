"""Train every layer, on one frame or on three. Nothing else differs between the two runs."""

import sys

from lightning_modules.detection.splits import Split
from lightning_modules.params import params
from lightning_modules.surf.footage import whole, with_frames
from lightning_modules.surf.study import FREE, checkpoint, store, train_free


def main(run: str) -> None:
    first, second, tune = (with_frames(whole(name), FREE[run]) for name in ("train1", "train2", "dev1"))
    store(train_free(Split(first + second, tune, []), FREE[run], params("free_yolo")["devices"]), checkpoint(run))


if __name__ == "__main__":
    main(sys.argv[1])

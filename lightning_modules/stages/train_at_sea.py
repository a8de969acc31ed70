"""Train the CNN-GRU further on the sea simulator: is the reader's lead just its data?

A view is 24 frames over 8 s of swell, lit and dark in turn. A clip walks to and fro through them in any rhythm.
"""

from dataclasses import replace

import numpy as np
import pytorch_lightning as pl
from torch.utils.data import DataLoader, Dataset, Subset

from buoylight.characters.schedule import lit_at
from buoylight.characters.vocabulary import Vocabulary
from buoylight.methods.resample import Resampler
from buoylight.simulate.generator import FPS, FRAMES
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.sea import Footage, compressed
from lightning_modules import paths
from lightning_modules.checkpoints import load
from lightning_modules.fitting import fit_module, prepare
from lightning_modules.lights.cnn_gru import CnnGru
from lightning_modules.lights.export import export_network
from lightning_modules.lights.module import LightClassifier
from lightning_modules.lights.sea_trials import Trial, trials
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params

_MOMENTS = 12


def _view(trial: Trial) -> list[np.ndarray]:
    assert trial.lamp
    footage = Footage(Lamp((1, 1), trial.lamp.colours, 1), replace(trial.sea, fps=(3,), dropped=(0, 0)), trial.seed, 8)
    footage.spots[::2, :5, 2:] = 0  # the lamp and its glitter
    return [np.array([Resampler()(0, frame)[0] for _, frame in compressed(footage)])]


class SeaClips(Dataset):
    """Each view keeps its colour, and takes the timing of some other trial."""

    def __init__(self, sources: list[Trial], count: int, vocabulary: Vocabulary) -> None:
        self.sources, self.views, self.count, self.vocabulary = sources, parallel_map(_view, sources), count, vocabulary

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray, int, int]:
        rng, times_s = np.random.default_rng(index), np.arange(FRAMES) / FPS
        view, timed = rng.integers(len(self.sources), size=2)
        lamp, patterned, coloured = self.sources[timed].lamp, self.sources[timed].truth, self.sources[view].truth
        assert lamp and patterned and coloured
        walk = rng.uniform(0, 2 * _MOMENTS) + times_s * rng.uniform(1, 3)
        moment = np.abs(walk % (2 * _MOMENTS - 2) - (_MOMENTS - 1)).round().astype(int)
        order = 2 * moment + lit_at(lamp.sequence_s, times_s + rng.uniform(0, sum(lamp.sequence_s)))
        return self.views[view], order, self.vocabulary.numbers(patterned)[0], self.vocabulary.numbers(coloured)[1]


class SeaData(pl.LightningDataModule):
    """Each epoch takes the next of the `clips`."""

    def __init__(self, clips: SeaClips, epochs: int, batch: int) -> None:
        super().__init__()
        self.clips = clips
        self.clips_per_epoch = len(clips) // epochs
        self.batch = batch

    def train_dataloader(self) -> DataLoader:
        assert self.trainer is not None
        first = self.trainer.current_epoch * self.clips_per_epoch
        return DataLoader(Subset(self.clips, range(first, first + self.clips_per_epoch)), self.batch)


def main() -> None:
    settings = params("train_at_sea")
    vocabulary = Vocabulary(**params("vocabulary"))
    step_count = settings["epochs"] * settings["steps_per_epoch"]
    sources = trials("train", {"paper": settings["views"]})
    data = SeaData(SeaClips(sources, step_count * settings["batch"], vocabulary), settings["epochs"], settings["batch"])
    prepare(settings["seed"], threads=1)
    network = load(CnnGru, paths.trained(settings["start"])).train()
    module = LightClassifier(network, settings["learning_rate"], step_count, settings["seed"], loss_times=16)
    history = fit_module(module, data, settings["epochs"], (settings, sources), validate=False)
    print(history.to_string(index=False))
    export_network(network, paths.trained("at_sea"))


if __name__ == "__main__":
    main()

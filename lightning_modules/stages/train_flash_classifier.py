"""Train the flash classifier on what the tracker finds in simulated clips, and export it."""

import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils.data import BatchSampler, DataLoader, RandomSampler, TensorDataset

from buoylight.recognition.classifier import CLASSIFIER_FILE
from buoylight.recognition.settings import SETTINGS_FILE
from buoylight.tracking.images import PATCH_SHAPE
from lightning_modules import paths
from lightning_modules.fitting import fit_module, prepare
from lightning_modules.lights.export import save_onnx
from lightning_modules.lights.flash_classifier import FlashModule
from lightning_modules.lights.flash_examples import extract_examples
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params
from lightning_modules.store import get_version, load_or_compute

_VALIDATION_INTERVAL = 20  # one clip in so many is for validation


def _get_examples_version() -> str:
    return get_version(extract_examples.__module__, paths.trained(f"reader/{SETTINGS_FILE}"))


def _create_loader(jobs: list[tuple[str, int]], batch_size: int) -> DataLoader:
    key = jobs, params("generate.spread")
    examples = load_or_compute("flashes", _get_examples_version(), key, lambda: parallel_map(extract_examples, jobs))
    data = TensorDataset(*(torch.from_numpy(np.array(column)) for column in zip(*examples, strict=True)))
    return DataLoader(data, None, sampler=BatchSampler(RandomSampler(data), batch_size, drop_last=False))


class FlashData(pl.LightningDataModule):
    """`clip_counts` gives the number of clips of each kind."""

    def __init__(self, clip_counts: dict[str, int], batch_size: int) -> None:
        super().__init__()
        jobs = [(kind, index) for kind, count in clip_counts.items() for index in range(count)]
        self.training = _create_loader([job for job in jobs if job[1] % _VALIDATION_INTERVAL], batch_size)
        self.validation = _create_loader([job for job in jobs if not job[1] % _VALIDATION_INTERVAL], batch_size)

    def train_dataloader(self) -> DataLoader:
        return self.training

    def val_dataloader(self) -> DataLoader:
        return self.validation


def main() -> None:
    settings = params("train_flash_classifier")
    data = FlashData(settings["clips"], settings["batch"])
    prepare(settings["seed"], threads=1)
    module = FlashModule(settings["width"], settings["learning_rate"], settings["epochs"] * len(data.training))
    history = fit_module(module, data, settings["epochs"], (settings, _get_examples_version()), gradient_clip=None)
    example = {"patches": torch.zeros(1, 4, *PATCH_SHAPE)}
    save_onnx(module.network, example, paths.writable(paths.trained(f"reader/{CLASSIFIER_FILE}")))
    history.to_csv(paths.trained("flash_classifier_history.csv"), index=False, lineterminator="\n")


if __name__ == "__main__":
    main()

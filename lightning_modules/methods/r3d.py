"""R3D-18 behind the streaming protocol."""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from buoylight.characters.vocabulary import Vocabulary
from buoylight.methods.protocol import TOO_SHORT, Reading
from buoylight.methods.resample import Resampler
from buoylight.simulate.generator import FRAMES
from lightning_modules.checkpoints import load
from lightning_modules.lights.r3d import R3d
from lightning_modules.params import params


@cache
def _load_network(path: Path) -> torch.nn.Module:
    torch.set_num_threads(1)
    return load(R3d, path).to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]


class R3dMethod:
    """Gathers the first 30 s and classifies them. A shorter clip needs at least half as much."""

    def __init__(self, model: Path) -> None:
        self.network = _load_network(model)
        self.vocabulary = Vocabulary(**params("vocabulary"))
        self.resample = Resampler()
        self.clip: list[np.ndarray] = []
        self.reading, self.time_s = TOO_SHORT, 0.0

    def feed(self, time_s: float, frame: np.ndarray) -> Reading:
        if len(self.clip) < FRAMES:
            self.clip += self.resample(time_s, frame)
            self.time_s = time_s
        return self.finish() if len(self.clip) >= FRAMES else self.reading

    @torch.no_grad()
    def finish(self) -> Reading:
        if self.reading is TOO_SHORT and len(self.clip) >= FRAMES // 2:
            images = torch.from_numpy(np.array(self.clip[:FRAMES]))[None]
            logits = self.network(images, torch.arange(images.shape[1])[None])
            pattern, colour = (strand.flatten().softmax(0).max(0) for strand in logits)
            character = self.vocabulary.character(int(pattern.indices), int(colour.indices))
            self.reading = Reading(character, None, float(pattern.values * colour.values), self.time_s)
        return self.reading

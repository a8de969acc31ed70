"""The paper's method at run time: the exported CNN-GRU, one frame at a time, and the decision algorithm."""

import json
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

import numpy as np

from buoylight.characters.vocabulary import Vocabulary
from buoylight.errors import InputError
from buoylight.methods.decision import Rule, apply_rule
from buoylight.methods.protocol import IRREGULAR, NOT_AMONG, TOO_SHORT, Reading
from buoylight.methods.resample import Resampler
from buoylight.methods.runtime import PACKAGED, session
from buoylight.simulate.generator import FRAMES


@cache
def load_card(folder: Path) -> tuple[Vocabulary, Rule]:
    """The classes that the exported network knows, and its tuned rule."""
    try:
        card = json.loads((folder / "cnn_gru.json").read_text(encoding="utf-8"))
        return Vocabulary(**card["vocabulary"]), Rule(**card["rule"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: holds no exported model ({error})") from None


class _Recent:
    """The last `length` rows, in one block of memory."""

    def __init__(self, length: int, width: int) -> None:
        self.length, self.store, self.end = length, np.zeros((2 * length, width), np.float32), 0

    def append(self, row: np.ndarray) -> None:
        if self.end == len(self.store):
            self.store[: self.length], self.end = self.store[self.length :], self.length
        self.store[self.end] = row
        self.end += 1

    @property
    def rows(self) -> np.ndarray:
        return self.store[max(0, self.end - self.length) : self.end]


class StatefulNetwork:
    """Keeps the hidden states between frames (Section V-D)."""

    def __init__(self, folder: Path = PACKAGED) -> None:
        self.session = session(folder / "cnn_gru.onnx")
        widths = {entry.name: entry.shape[-1] for entry in self.session.get_inputs()}
        self.h_pattern, self.h_colour = (np.zeros((1, widths[name]), np.float32) for name in ("h_pattern", "h_colour"))
        self.earlier = _Recent(FRAMES - 1, widths["h_pattern"])

    def __call__(self, frame: np.ndarray) -> np.ndarray:
        """The confidence in each pattern, then in each colour, after one more 32 x 32 frame."""
        inputs = {"frame": frame, "h_pattern": self.h_pattern, "h_colour": self.h_colour, "earlier": self.earlier.rows}
        confidences, self.h_pattern, self.h_colour = self.session.run(None, inputs)
        self.earlier.append(self.h_pattern)
        return confidences


class CnnGruMethod:
    """Its reading is the last one at which the rule fired. `among` holds the labels that may be reported."""

    def __init__(
        self,
        folder: Path = PACKAGED,
        rule: Rule | None = None,
        among: Collection[str] = (),
        network: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> None:
        self.vocabulary, tuned = load_card(folder)
        if unknown := set(among) - {character.label for character in self.vocabulary.characters}:
            raise InputError(f"the CNN-GRU was not trained on {', '.join(sorted(unknown))}")
        self.rule, self.among, self.periods_s = rule or tuned, among, np.array(self.vocabulary.periods_s)
        self.network, self.resample = network or StatefulNetwork(folder), Resampler()
        self.window = _Recent(self.rule.roll, sum(self.vocabulary.sizes.values()))
        self.frames, self.reading = 0, TOO_SHORT

    def feed(self, time_s: float, frame: np.ndarray) -> Reading:
        for small in self.resample(time_s, frame):
            self.window.append(self.network(small))
            self.frames += 1
            if self.frames >= self.rule.roll:
                self._judge(time_s)
        return self.reading

    def _judge(self, time_s: float) -> None:
        fires, pattern, colour, confidence = apply_rule(
            self.rule, self.window.rows, self.periods_s, self.frames - self.rule.roll
        )
        if fires[0]:
            character = self.vocabulary.character(pattern[0], colour[0])
            since_s = self.reading.decided_at_s if character == self.reading.character else time_s
            allowed = not self.among or character.label in self.among
            self.reading = Reading(character, None, float(confidence[0]), since_s) if allowed else NOT_AMONG
        elif self.reading is TOO_SHORT and self.frames >= FRAMES:
            self.reading = IRREGULAR

    def finish(self) -> Reading:
        return self.reading

"""The interface of the flash classifier, a small network that sees four pictures of one flash.

The pictures are (4, 16, 16, 3) 8-bit levels, centred on the lamp and scaled to its size. The 13 logits give the flash's
colour, what shows at its position between flashes, and whether it comes from a lamp that switches.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from buoylight.methods.runtime import session

COLOURS = ("W", "R", "G", "Bu", "Y")  # in the order in which charts join them

# The pictures: the mean of the lit frames, the mean of the dark ones before, and the nearest dark ones on each side.
LIT, BACKGROUND, BEFORE, AFTER = range(4)

# The logits. Those of `BETWEEN` are one for each of `COLOURS` as a second colour, then `DARK`, then `SAME_COLOUR`.
COLOUR = slice(0, 5)
BETWEEN = slice(5, 12)
LAMP = 12
DARK = len(COLOURS)
SAME_COLOUR = DARK + 1

CLASSIFIER_FILE = "eye.onnx"  # as in the model directories that users have exported

type FlashClassifier = Callable[[np.ndarray], np.ndarray]


def load_classifier(model_directory: Path) -> FlashClassifier:
    """The exported network, which is loaded at the first flash."""
    path = model_directory / CLASSIFIER_FILE

    def classify_flash(pictures: np.ndarray) -> np.ndarray:
        return session(path).run(None, {"patches": pictures[None]})[0][0]

    return classify_flash

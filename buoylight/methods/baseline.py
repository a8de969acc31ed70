"""The detection-theory baseline of Section IV: colour masks, Otsu's threshold and a bank of templates."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from buoylight.characters.character import Character
from buoylight.characters.schedule import lit_at
from buoylight.characters.timing import with_timing
from buoylight.errors import InputError
from buoylight.methods.protocol import NOT_AMONG, TOO_SHORT, Reading
from buoylight.methods.resample import Resampler
from buoylight.simulate.generator import FPS, FRAMES

# Bounds of hue (0 to 180), saturation and value (0 to 255). Hue is turned by 60 degrees so that red does not wrap.
_HSV_BOUNDS = {
    "R": ((15, 64, 0), (40, 255, 255)),
    "Y": ((45, 64, 0), (65, 255, 255)),
    "G": ((75, 64, 0), (120, 255, 255)),
    "Bu": ((125, 64, 0), (160, 255, 255)),
    "W": ((0, 0, 0), (180, 63, 255)),
}
_TURN_HUE = np.stack([(np.arange(256) + 30) % 180, np.arange(256), np.arange(256)], axis=1)[None].astype(np.uint8)


def masked(frame: np.ndarray, colours: Sequence[str]) -> list[np.ndarray]:
    """For each colour, the brightness of the pixels that have it, and 0 elsewhere (Figure 7)."""
    hsv = cv2.LUT(cv2.cvtColor(frame, cv2.COLOR_RGB2HSV), _TURN_HUE)
    return [hsv[..., 2] & cv2.inRange(hsv, *_HSV_BOUNDS[colour]) for colour in colours]  # type: ignore[call-overload]


def otsu(trace: np.ndarray) -> np.ndarray:
    """The trace as 0 and 1, split at Otsu's threshold."""
    levels = np.round(255 * (trace - trace.min()) / (np.ptp(trace) or 1)).astype(np.uint8)
    return cv2.threshold(levels, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1].ravel().astype(float)


def aligned_template(z: np.ndarray, sequence_s: Sequence[float]) -> np.ndarray:
    """Equations 1 and 2: the template s(k - k0) at the delay that correlates best with z."""
    delays = max(1, round(sum(sequence_s) * FPS))
    s = lit_at(sequence_s, (np.arange(len(z) + delays - 1) + 0.25) / FPS).astype(float)
    start = int(np.correlate(s, z).argmax())
    return s[start : start + len(z)]


def distance(z: np.ndarray, s: np.ndarray) -> float:
    """Equation 3."""
    return float(np.sqrt(np.sum((z - s) ** 2) / max(np.sum(s**2), 1)))


def choose(distances: np.ndarray, prior: np.ndarray) -> int | None:
    """Equation 4. 1 - D is clamped at zero, or a light that the prior rules out would beat every poor match."""
    scores = np.maximum(1 - distances, 0) * prior
    return int(scores.argmax()) if scores.any() else None


def can_read(character: Character) -> bool:
    return character.colour in _HSV_BOUNDS and character.kind not in ("F", "FFl", "FLFl")


class Baseline:
    """Gives a verdict after each 30 s, on those 30 s. `prior` is P(s_i | ENC) for each template, or uniform."""

    def __init__(self, templates: Sequence[Character], prior: Sequence[float] | None = None) -> None:
        self.templates = [with_timing(template) for template in templates]
        for template in self.templates:
            if not can_read(template):
                raise InputError(f"the baseline reads only lights of one signal colour that go dark, not {template}")
        self.prior = np.ones(len(templates)) if prior is None else np.array(prior, float)
        if self.prior.shape != (len(templates),) or (self.prior < 0).any():
            raise InputError("the prior needs one number, not below 0, for each template")
        self.colours = sorted({template.colour for template in self.templates})
        self.resample = Resampler()
        self.traces: deque[list[float]] = deque(maxlen=FRAMES)
        self.reading, self.unread, self.time_s = TOO_SHORT, 0, 0.0

    def feed(self, time_s: float, frame: np.ndarray) -> Reading:
        self.time_s = time_s
        for small in self.resample(time_s, frame):
            self.traces.append([cv2.mean(image)[0] for image in masked(small, self.colours)])  # type: ignore[index]
            self.unread += 1
        if self.unread >= FRAMES:
            self._decide()
        return self.reading

    def finish(self) -> Reading:
        if self.unread and len(self.traces) >= FPS * max(sum(t.sequence_s) for t in self.templates):
            self._decide()
        return self.reading

    def distances(self) -> np.ndarray:
        """D_i of each template, on the last 30 s."""
        z = dict(zip(self.colours, map(otsu, np.array(self.traces).T), strict=True))
        return np.array([distance(z[t.colour], aligned_template(z[t.colour], t.sequence_s)) for t in self.templates])

    def _decide(self) -> None:
        self.unread = 0
        best = choose(self.distances(), self.prior)
        if best is None:
            self.reading = NOT_AMONG
        elif (character := replace(self.templates[best], sequence_s=())) != self.reading.character:
            self.reading = Reading(character, decided_at_s=self.time_s)

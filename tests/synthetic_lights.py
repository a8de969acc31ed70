"""Samples and patches of one simulated lamp, as the tracker would pass them to a recogniser."""

import numpy as np

from buoylight.characters.notation import parse
from buoylight.recognition.model import RecognitionModel
from buoylight.recognition.recogniser import LightRecogniser
from buoylight.scene.sighting import create_sighting
from buoylight.simulate.lamp import Lamp
from buoylight.tracking.sample import SAMPLE_DTYPE

FPS = 20
GAMMA = 2.2
_OFFSETS = np.arange(16) - 8
_DISTANCES = np.hypot(_OFFSETS[:, None], _OFFSETS)
_SPOT = np.exp(-0.5 * (_DISTANCES / 1.5) ** 2)
_WEIGHTS = _SPOT / _SPOT.sum() - (_DISTANCES > 6) / (_DISTANCES > 6).sum()


def get_times_s(duration_s):
    return np.arange(round(duration_s * FPS)) / FPS


def emit_light(label, duration_s, seed=0):
    """Linear RGB for each frame. The same seed gives the same phase."""
    lamp = label if isinstance(label, Lamp) else Lamp.showing(parse(label))
    return lamp.light(get_times_s(duration_s), 0.5 / FPS, np.random.default_rng(seed))


def split_batches(light, visible=None, start_s=0.0, batch_size=2, background=0.004):
    """Return the samples and patches of `batch_size` frames at a time. The light's x is 100 plus the time."""
    rng = np.random.default_rng(0)
    linear = (np.reshape(background, (-1, 1, 1, 1)) + _SPOT[..., None] * light[:, None, None]).clip(0, 1)
    patches = (255 * linear ** (1 / GAMMA) + rng.normal(0, 1, linear.shape)).clip(0, 255).astype(np.uint8)
    samples = np.zeros(len(light), SAMPLE_DTYPE)
    samples["time_s"] = start_s + np.arange(len(light)) / FPS
    samples["rgb"] = np.einsum("yx,nyxc->nc", _WEIGHTS, (patches / 255) ** GAMMA)
    samples["variance"] = 1e-6
    samples["visible"] = True if visible is None else visible
    samples["x"] = 100 + samples["time_s"]
    samples["y"] = 50
    starts = range(batch_size, len(light), batch_size)
    return zip(np.split(samples, starts), np.split(patches, starts), strict=True)


def feed_light(recogniser, light, visible=None, start_s=0.0):
    """Return the sighting at each change."""
    batches = split_batches(light, visible, start_s)
    return [create_sighting(recogniser, 1) for batch in batches if recogniser.update(*batch)]


def recognise_light(light, visible=None, model=None):
    """Return the final sighting."""
    recogniser = LightRecogniser(model or RecognitionModel())
    feed_light(recogniser, light, visible)
    recogniser.interrupt()  # the scanner concludes, and then finishes
    recogniser.finish()
    return create_sighting(recogniser, 1)

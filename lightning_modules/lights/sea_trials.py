"""Labelled, compressed clips from the sea simulator, on which the reader is tuned and all methods are compared."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from buoylight.characters.census import load_census
from buoylight.characters.character import Character
from buoylight.characters.naming import shape_of
from buoylight.characters.notation import parse
from buoylight.characters.timing import with_timing
from buoylight.characters.vocabulary import Vocabulary
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.sea import MODERATE, ROUGH, Footage, Sea, compressed
from lightning_modules.evaluation import EncodedVideo
from lightning_modules.lights.seeds import FIRST_SEED
from lightning_modules.params import params
from lightning_modules.store import get_version, load_or_compute

SETS = ("paper", "open", "rough", "none", "families")
# Labels of each family; `{}` is a colour. Their periods are then stretched, so that many are on no list.
FAMILIES = {
    "Fl": ("Fl.{}.3s", "Fl.{}.7s", "Fl.{}.25s"),
    "LFl": ("LFl.{}.8s", "LFl.{}.14s"),
    "Oc": ("Oc.{}.4s", "Oc.{}.9s", "Oc(2){}.10s", "Oc(3){}.15s"),
    "Iso": ("Iso.{}.2s", "Iso.{}.7s"),
    "Q": ("Q.{}", "Q(3){}.10s", "Q(9){}.15s"),
    "VQ": ("VQ.{}", "VQ(3){}.5s", "VQ(9){}.10s"),
    "IQ": ("IQ.{}.13s", "IQ.{}.16s"),
    "group": ("Fl(2){}.7s", "Fl(3){}.12s", "Fl(5){}.20s"),
    "composite": ("Fl(2+1){}.12s", "Fl(3+1){}.20s"),
    "Q(6)+LFl": ("Q(6)+LFl.{}.15s", "VQ(6)+LFl.{}.10s"),
    "Morse": ("Mo(A){}.8s", "Mo(U){}.15s", "Mo(D){}.10s", "Mo(K){}.12s"),
    "FFl": ("FFl.{}.5s", "FFl.{}.9s"),
    "alternating": ("Al.Fl.BuY.3s (1+0.5+1+0.5)", "Al.Fl.WR.8s", "Al.Iso.RG.6s", "Al.WR.4s"),
}
_UNLISTED_SHARE = 0.15


@dataclass(frozen=True)
class Trial:
    set: str
    seed: int
    truth: Character | None
    lamp: Lamp | None
    sea: Sea
    seconds: float
    family: str = ""
    among: tuple[Character, ...] = ()

    def frames(self) -> Iterator[tuple[float, np.ndarray]]:
        return compressed(Footage(self.lamp, self.sea, self.seed, self.seconds))

    def _encode_video(self) -> EncodedVideo:
        footage = Footage(self.lamp, self.sea, self.seed, self.seconds)
        return EncodedVideo(footage, footage.fps, footage.crf)

    def load_video(self) -> EncodedVideo:
        """The same frames as `frames` gives. They are rendered once, and then come from the store."""
        key = self.lamp, self.sea, self.seed, self.seconds
        return load_or_compute("clips", get_version(Footage.__module__), key, self._encode_video)


def as_shown(sequence_s: tuple[float, ...], period_factor: float, pulse_factor: float) -> tuple[float, ...]:
    """A lantern's own timing. Its flashes, or the eclipses of an occulting light, still start on the beat."""
    steps_s = np.array(sequence_s) * period_factor
    pulses = np.arange(1 - int(steps_s[1::2].max() >= steps_s[::2].max()), len(steps_s), 2)
    longer_s = np.minimum(steps_s[pulses] * (pulse_factor - 1), 0.3 * np.roll(steps_s, -1)[pulses])
    steps_s[pulses] += longer_s
    steps_s[(pulses + 1) % len(steps_s)] -= longer_s
    return tuple(steps_s.tolist())


def _real(rng: random.Random, patterns: list[str] | None) -> Character:
    """A pattern from the census, with rare ones drawn more often than they occur, under the name it would be given.

    Some get a longer period, and so a timing that the reader has no template for.
    """
    entries = [(with_timing(c), count**0.5) for c, count in load_census() if patterns is None or c.pattern in patterns]
    if patterns:
        pattern = rng.choice(patterns)
        entries = [entry for entry in entries if entry[0].pattern == pattern]
    (listed,) = rng.choices([character for character, _ in entries], [weight for _, weight in entries])
    if not patterns and (listed.period_s or 0) >= 3 and rng.random() < _UNLISTED_SHARE:
        steps_s = list(listed.sequence_s)
        steps_s[int(np.argmax(steps_s))] += rng.choice([0.5, 1, 2, 3]) * ((listed.period_s or 0) <= 27)
        listed = replace(listed, period_s=round(sum(steps_s), 3), sequence_s=tuple(steps_s))
    named = listed if patterns else shape_of(listed).named(listed.sequence_s)
    return replace(named, period_s=listed.period_s, sequence_s=listed.sequence_s)


def _trial(name: str, number: int, seed: int, vocabulary: Vocabulary) -> Trial:
    rng, family = random.Random(seed), ""
    if name == "none":
        steady = Lamp((1, 1), (rng.choice("WRGY"),), floor=1) if number % 4 else None
        lamp = Lamp.erratic(np.random.default_rng(seed)) if number % 2 else steady
        return Trial(name, seed, None, lamp, rng.choice([MODERATE, ROUGH]), 40)
    if name == "families":
        family, colour = list(FAMILIES)[number % len(FAMILIES)], ("W", "R", "G", "Y", "Bu")[number % 5]
        truth = parse(rng.choice(FAMILIES[family]).format(colour))
        if not (truth.sequence_s or "Q" in truth.kind):
            truth = replace(truth, period_s=round((truth.period_s or 0) * rng.uniform(1, 1.2), 1))
    else:
        colour = rng.choice(vocabulary.colours if name == "paper" else "WWWRRRGGGYY")
        truth = replace(_real(rng, vocabulary.patterns if name == "paper" else None), colours=(colour,))
    lamp = Lamp.showing(truth)
    period_off, pulse_off = (0.1, 0.2) if name == "paper" else (0.02, 0.1)
    factors = (1 + off * rng.uniform(-1, 1) for off in (period_off, pulse_off))
    lamp = replace(lamp, sequence_s=as_shown(lamp.sequence_s, *factors))
    sea = {
        "paper": replace(MODERATE, fps=(25,), waves_share=0, flicker_share=0),
        "rough": ROUGH,
        "families": replace(MODERATE, flicker_share=0.5),
    }
    seconds = 45 if name == "paper" else 20 + 3 * (truth.period_s or 0)
    among = tuple(vocabulary.characters) if name == "paper" else ()
    return Trial(name, seed, replace(truth, sequence_s=()), lamp, sea.get(name, MODERATE), seconds, family, among)


def trials(split: str, counts: dict[str, int]) -> list[Trial]:
    """Each split has its own seeds, and so its own waterfronts."""
    vocabulary = Vocabulary(**params("vocabulary"))
    return [
        _trial(name, number, FIRST_SEED[split] + 100_000 * SETS.index(name) + number, vocabulary)
        for name, count in counts.items()
        for number in range(count)
    ]

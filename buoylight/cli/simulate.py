"""`buoylight simulate`."""

import random
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from buoylight.characters.character import Character
from buoylight.characters.timing import with_timing
from buoylight.characters.vocabulary import Vocabulary
from buoylight.cli.output import print_json, print_line, progress
from buoylight.errors import InputError
from buoylight.io.encoding import write_video
from buoylight.io.frames import Frames
from buoylight.io.outputs import check_outputs
from buoylight.methods.protocol import character_fields
from buoylight.simulate.generator import FPS, FRAMES
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.labels import parse_simulated_label
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.recipes import Spread, draw_recipe
from buoylight.simulate.sea import SEAS, Footage
from buoylight.simulate.voyages import VOYAGES

MAX_SECONDS = 3600


def _generate_still_frames(character: Character, seed: int, seconds: float) -> Iterator[tuple[float, np.ndarray]]:
    """The paper's generator with the exact timing, enlarged four times so that there is something to watch."""
    if character.alternating or character.kind in ("F", "FFl"):
        raise InputError(f"the paper's generator has only one colour and darkness; give {character.label} --sea calm")
    vocabulary = Vocabulary([str(character)], character.colours[:1])
    recipe = draw_recipe(random.Random(seed), vocabulary, 0, seed, "test", Spread(period=0, flash=0))
    lit = recipe.lit(round(seconds * FPS))
    for first in range(0, len(lit), FRAMES):
        part = replace(recipe, seed=recipe.seed + first).noisy(lit[first : first + FRAMES])
        for number, frame in enumerate(part, first):
            yield number / FPS, cv2.resize(frame, None, fx=4, fy=4)


def _prefetch_frames(frames: Frames) -> Iterator[tuple[float, np.ndarray]]:
    """Render each frame on a second thread, while the caller encodes the one before."""
    iterator = iter(frames)
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(next, iterator, None)
        while (item := future.result()) is not None:
            future = executor.submit(next, iterator, None)
            yield item


def main(options: Namespace) -> int:
    characters = [parse_simulated_label(label) for label in options.labels]
    if len(characters) != 1 and not options.scene:
        raise InputError("give one label, or --scene for a whole harbour")
    periods_s = [character.period_s or 0 for character in characters] or [12]
    seconds = max(30, 3 * max(periods_s)) if options.seconds is None else options.seconds
    if not 1 <= seconds <= MAX_SECONDS:
        raise InputError(f"--seconds must be from 1 to {MAX_SECONDS}")
    check_outputs([], [], [options.out], options.overwrite)
    write_output = partial(write_video, options.out, overwrite=options.overwrite)
    states: list[str | None] = ["active"]
    if options.scene:
        harbour = Harbour(characters or 7, VOYAGES[options.scene], options.seed, seconds)
        write_output(
            progress(_prefetch_frames(harbour), " frames", True, len(harbour.times_s)), harbour.fps, harbour.crf
        )
        truths = harbour.compute_truth()
        characters = [with_timing(truth.character) for truth in truths]
        states = [truth.final_state for truth in truths]
    elif options.sea == "still":
        write_output(_generate_still_frames(characters[0], options.seed, seconds), FPS)
    else:
        footage = Footage(Lamp.showing(characters[0]), SEAS[options.sea], options.seed, seconds)
        write_output(footage, footage.fps, footage.crf)
    if options.json:
        for character, state in zip(characters, states, strict=True):
            record = {"source": str(options.out), "kind": "light", "simulated": True, **character_fields(character)}
            print_json(record | {"sequence_s": character.sequence_s or None, "state": state})
    else:
        print_line(f"{options.out}: {seconds:g} s of {', '.join(light.label for light in characters)}, simulated")
    return 0

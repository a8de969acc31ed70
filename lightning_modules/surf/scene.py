"""A simulated stretch of surf video. Only those who ride a wave are labelled.

Others sit and wait, paddle on their bellies, or stand on a board with a paddle. Birds fly past.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from lightning_modules.detection.pictures import Picture, Size
from lightning_modules.detection.sprites import paint
from lightning_modules.surf import people
from lightning_modules.surf.cameras import CAMERAS, projected
from lightning_modules.surf.waves import Waves

_POP_UP_S, _PADDLE_S, _LINGER_S = 0.3, 2.0, 5.0
_BIRD = np.array([(-0.55, 1), (0, 0.3), (0.55, 1), (0, -0.3)])
_SPRAY = np.array([(-0.5, 0), (-1.3, 0.35), (-2.4, 0.25), (-1.5, 0)])


class Ride(NamedTuple):
    person: people.Person
    wave: int
    side: int
    start_s: float
    end_s: float
    crouch: float
    turn_s: float


class Idler(NamedTuple):
    person: people.Person
    joints: np.ndarray
    at: np.ndarray
    reach_m: np.ndarray  # it swings so far to either side, about once a minute
    phase: float


class Sprite(NamedTuple):
    at: np.ndarray
    lift_m: float
    shape: tuple[list[np.ndarray], list[np.ndarray]]
    facing: float = 1
    lean: float = 0
    riding: bool = False


def _between(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    return first + min(max(share, 0), 1) * (second - first)


class Scene:
    def __init__(self, camera: str, seed: int, seconds: float, size: Size) -> None:
        self.camera, self.size, self.seconds = CAMERAS[camera], size, seconds
        self.rng = rng = np.random.default_rng([seed, list(CAMERAS).index(camera)])
        self.waves = Waves(self.camera, size, seconds, rng)
        self.rides = [
            Ride(people.someone(rng), wave, side, start_s, start_s + rng.uniform(3, 8), *rng.uniform((0.3, 2), (1, 4)))
            for wave, break_s in enumerate(self.waves.break_s.tolist())
            for side in (-1, 1)
            for start_s in break_s + rng.uniform(0, 1.5, int(rng.random() < 0.85))
        ]
        self.idlers = [
            Idler(people.someone(rng), joints, self._anywhere(lowest), rng.normal(0, reach_m, 2), rng.uniform(0, 7))
            for joints, mean, lowest, reach_m in (
                (people.SEATED, 4.5, 0.55, 1),
                (people.PRONE, 2, 0.9, 6),
                (people.UPRIGHT, 0.3, 0.7, 5),
            )
            for _ in range(rng.poisson(mean))
        ]
        self.rocks = [self._rock() for _ in range(self.camera.rocks)]
        self.birds = [(self._anywhere(0.8), rng.normal(0, 6), rng.uniform(30, 230)) for _ in range(rng.poisson(1))]
        self.blur_px, self.noise = rng.uniform(0.3, 0.6) * size[0] / 256, rng.uniform(1, 3)

    def _anywhere(self, lowest: float) -> np.ndarray:
        return projected(self.waves.to_water, self.rng.uniform((0, 0.1), (1, lowest)) * self.size)

    def _rock(self) -> Sprite:
        angles = np.linspace(0, np.pi, 6)
        rim = np.column_stack([np.cos(angles), np.sin(angles)]) * self.rng.uniform(0.6, 1, (6, 1))
        shape = [rim * self.rng.uniform(0.4, 1.4, 2)], [np.array([60, 52, 46]) * self.rng.uniform(0.5, 1.4)]
        return Sprite(self._anywhere(1), 0, shape)

    def position_m(self, ride: Ride, time_s: float) -> np.ndarray:
        """Just ahead of the breaking lip, weaving on the face."""
        waves, swing = self.waves, 2 * np.pi * (time_s - ride.start_s) / ride.turn_s
        ahead_m = waves.peel[ride.wave] * (time_s - waves.break_s[ride.wave]) + 1.2 + 0.6 * np.sin(swing)
        x = waves.peak_m[ride.wave] + ride.side * ahead_m
        return np.array([x, waves.foot_m(ride.wave, x, time_s) + 1.2 + 0.6 * np.cos(swing)])

    def in_view(self, at: np.ndarray) -> bool:
        return bool((np.abs(projected(self.waves.to_pixels, at) / self.size - 0.5) < 0.5).all())

    def path(self, ride: Ride) -> tuple[np.ndarray, np.ndarray]:
        """Times and places of as much of a ride as the video shows."""
        times_s = np.arange(max(ride.start_s, 0), min(ride.end_s, self.seconds), 0.02)
        places = np.reshape([self.position_m(ride, time_s) for time_s in times_s], (-1, 2))
        shown = np.array([self.in_view(place) for place in places], bool)
        return times_s[shown], places[shown]

    def _rider(self, ride: Ride, time_s: float) -> Iterator[Sprite]:
        early_s, late_s = ride.start_s - time_s, time_s - ride.end_s
        at = self.position_m(ride, min(max(time_s, ride.start_s), ride.end_s))
        at += np.array([-0.4 * ride.side, 1.3]) * min(max(early_s, 0), _PADDLE_S)
        swing = 2 * np.pi * early_s / ride.turn_s
        joints = _between(people.UPRIGHT, people.CROUCHED, ride.crouch + 0.25 * np.sin(2 * swing))
        joints = _between(joints, people.PRONE, 0.5 + max(early_s, late_s) / _POP_UP_S)
        joints = _between(joints, people.SEATED, 2 * (early_s - _PADDLE_S))
        riding = ride.start_s <= time_s <= ride.end_s
        if riding:
            yield Sprite(at + (0, 0.01), 0, ([_SPRAY * (1, 0.7 + 0.5 * np.sin(swing))], [np.full(3, 215)]), ride.side)
        shape = people.outline(ride.person, joints, 0.72 + 0.12 * np.cos(swing))
        yield Sprite(at, 0, shape, ride.side, 0.28 * np.sin(swing) * riding, riding and self.in_view(at))

    def _sprites(self, time_s: float) -> Iterator[Sprite]:
        yield from self.rocks
        for ride in self.rides:
            if ride.start_s - 2 * _LINGER_S < time_s < ride.end_s + _LINGER_S:
                yield from self._rider(ride, time_s)
        for one in self.idlers:
            at, stroke = one.at + one.reach_m * np.sin(time_s / 9 + one.phase), np.sin(3 * time_s + one.phase)
            standing = one.joints is people.UPRIGHT
            joints = _between(one.joints, people.CROUCHED, standing * (0.2 + 0.2 * stroke))
            shape = people.outline(one.person, joints, 0.5 if one.joints is people.SEATED else 0.9, standing)
            yield Sprite(at, self.waves.lift_m(at, time_s), shape, np.sign(one.reach_m[0]), 0.06 * stroke)
        for at, speed, grey in self.birds:
            wings = _BIRD * (1, 0.1 + 0.25 * np.sin(17 * time_s + grey))
            yield Sprite(np.array([(at[0] + speed * time_s + 50) % 100 - 50, at[1]]), 2, ([wings], [np.full(3, grey)]))

    def picture(self, time_s: float) -> Picture:
        pixels, boxes, to_pixels = self.waves.pixels(time_s), [], self.waves.to_pixels
        sway = 0.001 * self.size[0] * np.sin(np.array([2.3, 3.1]) * time_s)  # the wind in the camera's mast
        upright = np.array([1, np.cos(np.radians(self.camera.elevation_deg))])
        for one in sorted(self._sprites(time_s), key=lambda one: -to_pixels[2, :2] @ one.at):
            at = projected(to_pixels, one.at)
            if (np.abs(at / self.size - 0.5) < 0.7).all():
                px_per_m = self.size[0] / self.camera.view_m * self.camera.distance_m / (to_pixels[2] @ (*one.at, 1))
                at[1] -= one.lift_m * px_per_m
                polygons = people.placed(one.shape[0], at, px_per_m * upright * (one.facing, 1), one.lean)
                box = paint(pixels, polygons, list(np.array(one.shape[1]) * self.waves.light))
                if one.riding:
                    boxes.append(box + np.tile(sway, 2))
        swayed = cv2.warpAffine(pixels, np.c_[np.eye(2), sway], self.size, borderMode=cv2.BORDER_REPLICATE)
        grain = self.noise * self.rng.standard_normal((*pixels.shape[:2], 1), np.float32)
        filmed = cv2.convertScaleAbs(cv2.GaussianBlur(swayed, (0, 0), self.blur_px) + grain)
        return Picture(filmed, np.reshape(boxes, (-1, 4)).clip(0, self.size * 2), np.zeros(len(boxes), int))

    def frames(self, fps: float) -> Iterator[tuple[float, np.ndarray]]:
        return ((n / fps, self.picture(n / fps).pixels) for n in range(round(self.seconds * fps)))

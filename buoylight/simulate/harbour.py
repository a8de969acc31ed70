"""A whole view from a ship's bridge, with its ground truth: a shore full of lights, and a few buoys among them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from buoylight.characters.character import Character
from buoylight.io.frames import Cropper
from buoylight.simulate.clutter import Glitter, Reflections, ShoreLights, Spray, Traffic
from buoylight.simulate.foreground import Masts, draw_overlay
from buoylight.simulate.lamp import Lamp
from buoylight.simulate.optics import Lens, ScatteredLight, Sensor
from buoylight.simulate.pose import CameraPose, project_angles
from buoylight.simulate.scenery import Scenery
from buoylight.simulate.signals import RotatingOptic, blend_colour, draw_characters, draw_log_uniform, draw_propagation
from buoylight.simulate.smooth_noise import SmoothNoise
from buoylight.simulate.truth import LightTruth, compute_states, is_in_view
from buoylight.simulate.voyages import VOYAGES, Role, Voyage

_SHUTTER_FRACTIONS = (0.3, 1.0)  # of the frame interval
_MAX_ROW_LENGTH = 12  # in lights
_FOV_FRACTION = 0.8  # that the lights span
_BOB_PERIODS_S = (2.5, 7.0)
_DRIFT_SLOPE = 1 / 8  # of vertical to horizontal speed
_EVENT_FRACTIONS = (0.4, 0.5)  # of the duration
_SECTOR_COLOURS = ("W", "R", "G")
_LIGHTHOUSE_DEPRESSIONS_DEG = (-5.0, -1.0)
_LIGHTHOUSE_POWERS = (4.0, 20.0)
_FLOOD_POWERS = (50.0, 150.0)
_FLOOD_DIMMING = 0.015  # the automatic exposure's reaction to each unit of a flooding lamp's power
_EXPOSURE_TIME_CONSTANT_S = 0.5
_EXPOSURE_SWING_PERIODS_S = (8.0, 30.0)
_EXPOSURE_PUMP_PERIODS_S = (2.5, 6.0)
_EXPOSURE_PUMP_SHARPNESS = 2.0


class Harbour:
    """Simulated frames, the same each time for one seed. `compute_truth` gives their ground truth.

    `lights` are the characters at the start, or how many to draw from `voyage.labels`. `rgbs` is each light's emission
    in each frame, (lights, frames, 3) in linear light. `fps` defaults to one of the rates of `voyage.sea`.
    """

    def __init__(
        self,
        lights: Sequence[Character] | int = 7,
        voyage: Voyage = VOYAGES["harbour"],
        seed: int = 0,
        seconds: float = 40,
        size: tuple[int, int] = (1280, 720),
        fps: float | None = None,
    ) -> None:
        self.rng = rng = np.random.default_rng([seed, 3])
        sea = voyage.sea
        self.voyage = voyage
        self.seed = seed
        self.size = size
        sea_fps = float(rng.choice(sea.fps))
        self.fps = fps or sea_fps
        self.crf = int(rng.uniform(*sea.crf))
        self.lights = draw_characters(voyage.labels, lights, rng) if isinstance(lights, int) else list(lights)
        self.lens = Lens(sea, size[1], rng)
        self.pose = CameraPose(voyage, size, seconds, rng)
        self.fov_deg = self.pose.fov_deg
        self._masts = Masts(voyage.mast_count, size[0], rng)
        self._place_lights()
        is_kept = rng.random(round(seconds * self.fps)) >= rng.uniform(*sea.dropped)
        is_kept[[0, -1]] = True
        self.times_s = np.flatnonzero(is_kept) / self.fps
        shutter_s = rng.uniform(*_SHUTTER_FRACTIONS) / self.fps
        emissions = [Lamp.showing(light).light(self.times_s, shutter_s, rng) for light in self.lights]
        self.rgbs = np.reshape(emissions, (-1, len(self.times_s), 3))
        self.rgbs *= draw_log_uniform(sea.power, len(self.lights), rng)[:, None, None]
        self._propagations = [draw_propagation(sea, self.times_s, rng) for _ in self.lights]
        self._final_characters = list(self.lights)
        self._lamp_states = np.full(self.rgbs.shape[:2], "active")
        self._rotating_optics: dict[int, RotatingOptic] = {}
        self._flood_indices: list[int] = []
        for index, role in enumerate(voyage.roles[: len(self.lights)]):
            self._assign_role(index, role)

    def _place_lights(self) -> None:
        """Side by side, and in several rows if there are many. Angles are (bearing, depression) at mid-time."""
        rng = self.rng
        voyage = self.voyage
        count = len(self.lights)
        slots = rng.permutation(count) if voyage.roles else np.arange(count)
        row_count = 1 + count // (_MAX_ROW_LENGTH + 1)
        across = (slots + rng.uniform(0.25, 0.75, count)) / max(count, 1) - 0.5
        down = (slots % row_count + rng.uniform(0.1, 0.9, count)) / row_count
        min_depression_deg, max_depression_deg = voyage.depression_deg
        depressions_deg = min_depression_deg + down * (max_depression_deg - min_depression_deg + row_count - 1)
        self._angles_deg = np.c_[across * (_FOV_FRACTION * self.fov_deg + self.pose.sweep_deg / 2), depressions_deg]
        self._velocities_deg_s = voyage.drift_deg_s * rng.uniform(-1, 1, (count, 1)) * [1, _DRIFT_SLOPE]
        # On flat water, both depression and parallax are inversely proportional to distance.
        self._velocities_deg_s[:, 0] += voyage.parallax_deg_s * depressions_deg.clip(0) / max_depression_deg
        bobs_deg = np.degrees(rng.uniform(*voyage.sea.bob_px, count) / self.pose.focal_px)
        self._bobs_deg = np.where(depressions_deg > 0, bobs_deg, 0)
        self._bobbing = SmoothNoise(rng, _BOB_PERIODS_S, (count, 2))

    def _assign_role(self, index: int, role: Role) -> None:
        rng = self.rng
        light = self.lights[index]
        event_s = rng.uniform(*_EVENT_FRACTIONS) * self.times_s[-1]
        match role:
            case "dark" | "steady":
                self.fail_light(index, role, event_s)
            case "sector" if not light.alternating:
                colour = str(rng.choice([each for each in _SECTOR_COLOURS if each != light.colours[0]]))
                self.rgbs[index] = blend_colour(self.rgbs[index], self.times_s - event_s, colour, rng)
                self._final_characters[index] = replace(light, colours=(colour,))
            case "rotating":
                self._rotating_optics[index] = optic = RotatingOptic(light, self.times_s, rng)
                self.rgbs[index] = optic.rgbs * rng.uniform(*_LIGHTHOUSE_POWERS)
                self._angles_deg[index, 1] = rng.uniform(*_LIGHTHOUSE_DEPRESSIONS_DEG)
                self._velocities_deg_s[index] = 0
                self._bobs_deg[index] = 0
            case "flood":
                self.rgbs[index] *= rng.uniform(*_FLOOD_POWERS) / (self.rgbs[index].max() or 1)
                self._flood_indices.append(index)

    def fail_light(self, index: int, state: Literal["dark", "steady"], from_s: float = 0) -> None:
        """Make light `index` go dark, or stick on, from `from_s` to the end."""
        has_failed = self.times_s >= from_s
        rgbs = self.rgbs[index]
        rgbs[has_failed] = 0 if state == "dark" else rgbs[rgbs.sum(1).argmax()]
        self._lamp_states[index, has_failed] = state

    def positions(self, time_s: float) -> np.ndarray:
        """The pixel of each light at `time_s`: (lights, 2)."""
        angles_deg = self._angles_deg + self._velocities_deg_s * (time_s - self.pose.mid_time_s)
        angles_deg += self._bobs_deg[:, None] * self._bobbing.sample(time_s)
        return project_angles(self.pose.compute_matrix(time_s), angles_deg)

    def compute_truth(self) -> list[LightTruth]:
        """For each light, its final character, and its position and state in every frame."""
        paths_xy = np.stack([self.positions(time_s) for time_s in self.times_s], 1)
        truths = []
        for index, xy in enumerate(paths_xy):
            is_hidden = self._propagations[index].is_hidden | self._masts.is_covering(xy[:, 0])
            states = compute_states(self._lamp_states[index], is_hidden, is_in_view(xy, self.size))
            truths.append(LightTruth(self._final_characters[index], self.times_s, xy, states))
        return truths

    def crop_frames(self, index: int) -> Iterator[tuple[float, np.ndarray]]:
        """The frames in a fixed window around light `index`, as a user would cut them for `read`."""
        cropper = Cropper(self.compute_truth()[index].compute_box(self.size))
        return ((time_s, cropper.crop(frame).copy()) for time_s, frame in self)

    def _draw_exposure_gains(self, rng: np.random.Generator) -> np.ndarray:
        """A slow swing, an oscillation, and the automatic exposure's reaction to a flooding lamp."""
        swing = SmoothNoise(rng, _EXPOSURE_SWING_PERIODS_S).sample(self.times_s)
        gains = np.exp(rng.uniform(*self.voyage.sea.exposure_swing) * swing)
        pump = np.sin(math.tau * self.times_s / rng.uniform(*_EXPOSURE_PUMP_PERIODS_S))
        gains *= 2 ** (self.voyage.exposure_stops * np.tanh(_EXPOSURE_PUMP_SHARPNESS * pump))
        lag_frames = _EXPOSURE_TIME_CONSTANT_S * self.fps
        kernel = np.exp(-np.arange(5 * lag_frames) / lag_frames)
        glare = np.convolve(self.rgbs[self._flood_indices].max(2).sum(0), kernel / kernel.sum())[: len(gains)]
        return gains / (1 + _FLOOD_DIMMING * glare)

    def _add_scattered_light(self, view: np.ndarray, light_spots: np.ndarray, time_s: float) -> None:
        if not (self._rotating_optics or self._flood_indices):
            return
        scattered = ScatteredLight(self.size)
        for index, optic in self._rotating_optics.items():
            scattered.add_loom(light_spots[index, :2], optic.compute_beam_rgbs(time_s))
        for spot in light_spots[self._flood_indices]:
            scattered.add_glare(spot[:2], spot[2:])
        scattered.add_to_view(view)

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        """Each frame is drawn from far to near in linear light, and then exposed."""
        rng = np.random.default_rng([self.seed, 4])
        voyage = self.voyage
        scenery = Scenery(voyage, self.pose, self.lens, self.seed, rng)
        shore = ShoreLights(voyage, self.pose, self.times_s, rng)
        traffic = Traffic(voyage, self.pose, rng)
        glitter = Glitter(voyage, rng)
        spray = Spray(voyage, self.size, self.fps, rng)
        depressions_deg = np.r_[self._angles_deg[:, 1], shore.depressions_deg[: voyage.reflected_count]]
        heights_px = self.pose.focal_px * np.radians(-depressions_deg).clip(0)
        reflections = Reflections(heights_px, voyage.ripple_strength, self.lens, rng)
        sensor = Sensor(voyage.sea, self.size, rng)
        exposure_gains = self._draw_exposure_gains(rng)
        received_rgbs = self.rgbs * np.reshape([each.gains for each in self._propagations], (*self.rgbs.shape[:2], 1))
        spot_gains = np.r_[1, 1, scenery.white_balance]
        view = np.zeros((self.size[1], self.size[0], 3), np.float32)
        for frame_index, time_s in enumerate(self.times_s.tolist()):
            camera_matrix = self.pose.compute_matrix(time_s)
            scenery.update_windows(time_s)
            scenery.backdrop.draw_on_view(view, camera_matrix, time_s, voyage.ripple_strength)
            shore_spots = shore.list_spots(camera_matrix, frame_index)
            self.lens.add_spots(view, np.vstack([shore_spots, traffic.list_spots(camera_matrix, time_s)]) * spot_gains)
            for strip in scenery.strips:
                strip.draw_on_view(view, camera_matrix, time_s, voyage.ripple_strength)
            light_spots = np.hstack([self.positions(time_s), received_rgbs[:, frame_index]])
            mirrored_spots = reflections.list_spots(
                np.vstack([light_spots, shore_spots[: voyage.reflected_count]]), time_s
            )
            near_spots = [light_spots, mirrored_spots, glitter.list_spots(camera_matrix, time_s), spray.list_spots()]
            self.lens.add_spots(view, np.vstack(near_spots) * spot_gains)
            self._add_scattered_light(view, light_spots, time_s)
            self._masts.draw_on_view(view)
            frame = sensor.expose_frame(view, exposure_gains[frame_index])
            if voyage.has_overlay:
                draw_overlay(frame, time_s)
            yield time_s, frame

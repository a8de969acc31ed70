"""People with and without boards, as polygons in metres: x points ahead and y up from the water."""

from typing import NamedTuple

import numpy as np

# Joints: back foot, back knee, hip, front knee, front foot, shoulder, back hand, front hand, crown.
UPRIGHT = np.array(
    [(-0.15, 0), (-0.1, 0.5), (0, 0.95), (0.12, 0.5), (0.15, 0), (0.03, 1.42), (-0.2, 0.9), (0.3, 1), (0.05, 1.75)]
)
CROUCHED = np.array(
    [(-0.4, 0), (-0.05, 0.3), (-0.2, 0.5), (0.3, 0.45), (0.35, 0), (0.2, 0.85), (-0.4, 0.8), (0.7, 0.6), (0.32, 1.12)]
)
SEATED = np.array(
    [(0.2, 0), (0.25, 0.1), (0, 0.1), (0.4, 0.12), (0.35, 0), (0.04, 0.62), (-0.2, 0.1), (0.35, 0.2), (0.06, 0.95)]
)
PRONE = np.array(
    [(-1, 0.2), (-0.6, 0.1), (-0.1, 0.12), (-0.55, 0.1), (-1, 0.1), (0.4, 0.2), (0.1, 0), (0.9, 0.1), (0.65, 0.42)]
)
_LIMBS = np.array([(0, 1), (1, 2), (2, 3), (3, 4), (5, 6), (5, 7), (2, 5), (5, 8)])
_HALF_WIDTHS_M = np.array([0.06, 0.09, 0.09, 0.06, 0.05, 0.05, 0.16, 0.09])[:, None]
_BOARD = np.array([(-0.5, 0), (-0.3, 0.06), (0.25, 0.06), (0.5, 0.04), (0.25, -0.07), (-0.3, -0.07)])
_PADDLE = np.array([(0.2, 1.55), (0.23, 1.55), (0.63, 0), (0.57, 0)])


class Person(NamedTuple):
    stature: float  # as a share of 1.75 m
    suit: np.ndarray
    top: np.ndarray
    skin: np.ndarray
    board: np.ndarray
    board_m: float


def someone(rng: np.random.Generator) -> Person:
    """Mostly in a dark wetsuit, on a pale board."""
    suit, skin = rng.uniform(12, 45) + rng.uniform(0, 14, 3), np.array([205, 150, 120]) * rng.uniform(0.3, 1)
    top = [suit, skin, rng.uniform(10, 235, 3)][rng.choice(3, p=[0.6, 0.2, 0.2])]
    board = rng.uniform(60, 245, 3) if rng.random() < 0.35 else np.full(3, rng.uniform(190, 245))
    return Person(rng.uniform(0.88, 1.08), suit, top, 0.6 * skin, board, rng.uniform(1.7, 2.6))


def outline(
    person: Person, joints: np.ndarray, board: float = 1, paddle: bool = False
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Polygons and their colours. `board` is the share of its length that shows."""
    starts, ends = (joints * person.stature)[_LIMBS.T]
    along = ends - starts
    across = along[:, ::-1] * (1, -1) * _HALF_WIDTHS_M / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-6)
    polygons = list(np.stack([starts + across, ends + across, ends - across, starts - across], 1))
    colours = [person.suit] * 4 + [person.top] * 3 + [person.skin]
    if board:
        polygons, colours = [_BOARD * (board * person.board_m, 1), *polygons], [person.board, *colours]
    return (polygons + [_PADDLE], colours + [person.suit]) if paddle else (polygons, colours)


def placed(polygons: list[np.ndarray], at: np.ndarray, scale: np.ndarray, lean: float) -> list[np.ndarray]:
    """In pixels. `scale` is in pixels a metre, across and up; a negative one faces left."""
    turn = np.array([[np.cos(lean), np.sin(lean)], [-np.sin(lean), np.cos(lean)]]) * scale * (1, -1)
    return [polygon @ turn + at for polygon in polygons]

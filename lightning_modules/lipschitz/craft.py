"""Outlines of boats, buoys and things that are neither, as coloured polygons.

A shape is about 1 long. Its waterline is at y = 0, and y runs upward.
"""

from collections.abc import Callable, Sequence

import numpy as np

Colour = Sequence[float]
Shape = list[tuple[np.ndarray, Colour]]
Rng = np.random.Generator

WHITE, BLACK, RED = (238, 238, 232), (28, 28, 32), (195, 40, 35)
GREEN, YELLOW, GLASS = (25, 135, 75), (232, 195, 40), (40, 52, 66)
_HULLS = (WHITE, WHITE, WHITE, BLACK, RED, (30, 50, 110), (105, 112, 120), (35, 90, 70), (110, 65, 40))
_CARGO = (RED, (40, 80, 150), (200, 110, 40), (130, 135, 140), GREEN)


def _pick(rng: Rng, choices: Sequence) -> Colour:
    return choices[int(rng.integers(len(choices)))]


def _block(x: float, y: float, width: float, height: float, taper: float = 1.0) -> np.ndarray:
    """Standing on (x, y)."""
    half = np.array([-1, 1, taper, -taper]) * width / 2
    return np.column_stack([x + half, [y, y, y + height, y + height]])


def _ball(x: float, y: float, width: float, height: float) -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 14, endpoint=False)
    return np.column_stack([x + width / 2 * np.cos(turn), y + height / 2 * np.sin(turn)])


def _hull(rng: Rng, height: float) -> Shape:
    bow = height * rng.uniform(1, 1.5)
    outline = np.array([(-0.47, 0), (rng.uniform(0.33, 0.45), 0), (0.5, bow), (0.1, height), (-0.5, height)])
    return [(outline, _pick(rng, _HULLS)), (_block(-0.06, 0, 0.82, 0.2 * height), _pick(rng, (BLACK, RED)))]


def _decks(x: float, y: float, width: float, height: float, count: int) -> Shape:
    shape: Shape = []
    for deck in range(count):
        at, long = y + deck * height, width * 0.8**deck
        shape += [
            (_block(x, at, long, height, 0.9), WHITE),
            (_block(x, at + 0.45 * height, 0.8 * long, 0.3 * height), GLASS),
        ]
    return shape


def _sailing_boat(rng: Rng) -> Shape:
    top, cloth = rng.uniform(0.9, 1.3), _pick(rng, (WHITE, WHITE, WHITE, (215, 200, 165), (150, 60, 45)))
    main = np.array([(0.03, 0.2), (0.03, top), (-rng.uniform(0.25, 0.45), 0.2)])
    jib = np.array([(0.07, 0.16), (0.05, 0.9 * top), (0.48, 0.16)])
    return [(_block(0.04, 0.1, 0.025, top - 0.1), GLASS), (main, cloth), (jib, cloth), *_hull(rng, 0.12)]


def _motor_boat(rng: Rng) -> Shape:
    return _decks(rng.uniform(-0.15, 0.1), 0.14, rng.uniform(0.35, 0.6), 0.13, int(rng.integers(1, 3))) + _hull(
        rng, 0.15
    )


def _ferry(rng: Rng) -> Shape:
    decks = int(rng.integers(2, 4))
    funnel = _block(rng.uniform(-0.2, 0.05), 0.1, 0.08, 0.07 * decks + 0.08, 0.8), _pick(rng, _CARGO)
    return [funnel, *_decks(-0.03, 0.1, 0.82, 0.07, decks), *_hull(rng, 0.11)]


def _freighter(rng: Rng) -> Shape:
    stacks = [(_block(x, 0.09, 0.11, rng.uniform(0.02, 0.12)), _pick(rng, _CARGO)) for x in np.arange(-0.2, 0.35, 0.12)]
    return [*stacks, *_decks(-0.38, 0.09, 0.17, 0.06, 3), *_hull(rng, 0.1)]


def _trawler(rng: Rng) -> Shape:
    masts = [(_block(x, 0.15, 0.025, rng.uniform(0.25, 0.4)), BLACK) for x in (-0.3, 0.15)]
    return [*masts, *_decks(rng.uniform(-0.2, 0.2), 0.18, 0.28, 0.2, 1), *_hull(rng, 0.19)]


def _dinghy(rng: Rng) -> Shape:
    places = rng.uniform(-0.3, 0.2, rng.integers(1, 4))
    return [*((_ball(x, 0.22, 0.11, 0.26), _pick(rng, _CARGO)) for x in places), *_hull(rng, 0.13)]


def _can_or_cone(rng: Rng) -> Shape:
    colour, width = _pick(rng, (RED, GREEN, YELLOW)), rng.uniform(0.55, 0.8)
    return [
        (_block(0, 0, width, 1, float(rng.choice([0.9, 0.15]))), colour),
        (_block(0, 0, 1.15 * width, 0.12), BLACK),
    ]


def _pillar(rng: Rng) -> Shape:
    """A lateral, cardinal, danger or safe-water mark, with its top mark."""
    pairs = ((RED, RED), (GREEN, GREEN), (YELLOW, BLACK), (BLACK, YELLOW), (BLACK, RED), (RED, WHITE), (YELLOW, YELLOW))
    (low, high), width = pairs[rng.integers(len(pairs))], rng.uniform(0.22, 0.36)
    top = _ball(0, 0.88, 0.24, 0.24) if rng.random() < 0.4 else _block(0, 0.76, 0.26, 0.24, float(rng.choice([0.1, 1])))
    tower = [(_block(0, 0.1, width, 0.32, 0.8), low), (_block(0, 0.42, 0.8 * width, 0.34, 0.5), high)]
    return [*tower, (top, high), (_block(0, 0, rng.uniform(0.35, 0.6), 0.16, 0.9), low)]


def _mooring(rng: Rng) -> Shape:
    colour = _pick(rng, (RED, YELLOW, WHITE, (240, 120, 30)))
    return [(_block(0, 0.5, 0.12, 0.25), BLACK), (_ball(0, 0.32, 0.75, 0.64), colour)]


def _rock(rng: Rng) -> Shape:
    xs = np.linspace(-0.5, 0.5, 7)
    return [(np.column_stack([xs, [0, *rng.uniform(0.1, 0.45, 5), 0]]), np.array([70, 66, 60]) * rng.uniform(0.5, 1.6))]


def _gull(rng: Rng) -> Shape:
    lift = rng.uniform(0.1, 0.35)
    return [(np.array([(-0.5, lift), (0, 0), (0.5, lift), (0, 0.16)]), _pick(rng, (WHITE, GLASS)))]


def _breaker(rng: Rng) -> Shape:
    return [(_ball(x, 0.06, 0.4, rng.uniform(0.08, 0.25)), WHITE) for x in rng.uniform(-0.3, 0.3, 3)]


def house(rng: Rng) -> Shape:
    height = rng.uniform(0.35, 0.9)
    walls = _block(0, 0, 1, height), _pick(rng, (WHITE, WHITE, (190, 150, 110), (150, 70, 55)))
    return [walls, (_block(0, height, 1.1, 0.3, 0.6), _pick(rng, (BLACK, (150, 70, 55))))]


Maker = Callable[[Rng], Shape]
BOATS: tuple[Maker, ...] = (_sailing_boat, _sailing_boat, _motor_boat, _ferry, _freighter, _trawler, _dinghy)
BUOYS: tuple[Maker, ...] = (_can_or_cone, _pillar, _pillar, _mooring)
CLUTTER: tuple[Maker, ...] = (_rock, _gull, _breaker, _breaker)

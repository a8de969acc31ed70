"""A usual timing for a label that comes without one. A label does not fix its timing: real lanterns vary widely."""

from collections.abc import Sequence
from dataclasses import replace

from buoylight.characters.character import QUICK_BEAT_S, Character
from buoylight.errors import InputError

_CODES = ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.."
MORSE = dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", _CODES.split(), strict=True))
LONG_FLASH_S = 2.0
_COMPOSITE_FLASH_S = 0.5
_COMPOSITE_ECLIPSE_S = 1.0
_QUICK_FLASH_S = {"Q": 0.3, "VQ": 0.2, "UQ": 0.1}


def grouped(group: tuple[int, ...], pulse_s: float, gap_s: float, between_s: float) -> list[float]:
    """Pulses and the gaps between them, without the gap that closes the period."""
    return [s for count in group or (1,) for s in [pulse_s, gap_s] * (count - 1) + [pulse_s, between_s]][:-1]


def _closed(body_s: list[float], period_s: float, rest: float = 1.5) -> list[float]:
    """Add the closing gap. The body is squeezed if that gap would not be `rest` times the longest inner one."""
    squeeze = min(1.0, period_s / (sum(body_s) + rest * max(body_s[1::2], default=body_s[0])))
    return [s * squeeze for s in body_s] + [period_s - sum(body_s) * squeeze]


def _quick(character: Character, period_s: float) -> list[float]:
    kind = character.kind.removeprefix("I")
    beat_s, flash_s = QUICK_BEAT_S[kind], _QUICK_FLASH_S[kind]
    if character.is_continuous_quick:
        return [flash_s / beat_s * period_s, (1 - flash_s / beat_s) * period_s]
    group = character.group or (max(10, round(0.75 * period_s / beat_s)),)
    body_s = grouped(group, flash_s, beat_s - flash_s, 3 * beat_s - flash_s)
    return _closed(body_s + [beat_s - flash_s, LONG_FLASH_S] * character.long_flash, period_s)


def _build_composite_sequence(character: Character, period_s: float) -> list[float]:
    """`OcFl` is an occulting light followed by flashes; `FlLFl` is flashes followed by long flashes."""
    first_count, second_count = (*character.group, 1, 1)[:2]
    if character.kind == "OcFl":
        pulses_s = [period_s / 2] + [LONG_FLASH_S] * (first_count - 1) + [_COMPOSITE_FLASH_S] * second_count
    else:
        pulses_s = [_COMPOSITE_FLASH_S] * first_count + [LONG_FLASH_S] * second_count
    body_s = [duration_s for pulse_s in pulses_s for duration_s in (pulse_s, _COMPOSITE_ECLIPSE_S)]
    return _closed(body_s[:-1], period_s)


def _one_colour(character: Character, period_s: float) -> list[float]:
    kind, group = character.kind, character.group
    if kind.endswith("Q"):
        return _quick(character, period_s)
    if kind in ("OcFl", "FlLFl"):
        return _build_composite_sequence(character, period_s)
    if kind in ("Iso", "FIso"):
        return [period_s / 2, period_s / 2]
    if kind == "Oc":
        eclipse_s = 1.0 if group else min(period_s / 4, 2)
        *body_s, lit_s = _closed(grouped(group, eclipse_s, 1.5, 4), period_s, rest=2)
        return [lit_s, *body_s]
    if kind == "Mo":
        letters = (
            [s for sign in MORSE[letter] for s in (0.5 if sign == "." else 1.5, 0.5)] for letter in character.letters
        )
        return _closed([s for letter in letters for s in [*letter[:-1], 1.5]][:-1], period_s)
    flash_s = LONG_FLASH_S if kind.endswith("LFl") else min(max(period_s / 10, 0.3), 1.5 if group else 1)
    gap_s = max(flash_s, 1, 1.5 - flash_s)
    body_s = grouped(group, flash_s, gap_s, 2.5 * gap_s)
    return _closed(body_s + [gap_s, LONG_FLASH_S] * character.long_flash, period_s)


def with_timing(character: Character) -> Character:
    """The character with its own sequence if it has one, or else a usual one. A fixed light has none."""
    if character.sequence_s or character.kind == "F":
        return character
    if character.kind == "Dir":
        raise InputError(f"{character.label} does not say its rhythm")
    if character.period_s is None:
        raise InputError(f"{character.label} has no period; add one, as in {character.label}.5s")
    turns = len(character.colours) if character.alternating else 1
    sequence_s = _one_colour(replace(character, alternating=False), character.period_s / turns) * turns
    return replace(character, sequence_s=tuple(round(s, 3) for s in sequence_s))


def vary_timing(sequence_s: Sequence[float], period_factor: float, flash_factor: float) -> list[float]:
    """Scale the period and the flashes. The eclipses share what is left, in their nominal proportions."""
    period_s, lit_s = sum(sequence_s) * period_factor, sum(sequence_s[::2])
    flash_factor = min(flash_factor, 0.95 * period_s / lit_s)
    dark_factor = (period_s - lit_s * flash_factor) / sum(sequence_s[1::2])
    return [round(s * (dark_factor if i % 2 else flash_factor), 3) for i, s in enumerate(sequence_s)]

"""Draw lights onto frames: a ring, the character, a caption, and a strip of the recent rhythm."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from anyascii import anyascii

from buoylight.io.pictures import INK
from buoylight.recognition.transitions import Transition
from buoylight.scene.layout import place_labels

STRIP_S = 12.0
_GREY = (165, 165, 165)
_PANEL_COLOUR = (28, 28, 28)
_STRIP_COLOUR = (70, 70, 70)
_CAPTION_COLOUR = (215, 215, 215)
_FAULT_COLOUR = (255, 160, 40)
_MAX_CAPTION_LENGTH = 48
_FONT = cv2.FONT_HERSHEY_SIMPLEX


class Label(NamedTuple):
    """A ring at (`x`, `y`), with a panel beside it unless there is neither `text` nor `caption`."""

    x: float
    y: float
    text: str = ""
    colour: str = ""  # W, R, G, Y or Bu
    flashes_s: Sequence[tuple[float, float]] | None = None  # start and end within the strip; None for no strip
    caption: str = ""  # a second line: the name, the finding or the state
    is_fault: bool = False


class _Style(NamedTuple):
    """Sizes in pixels, in proportion to the frame."""

    font_scale: float
    thickness: int
    padding: int
    line_height: int
    radius: int
    strip_width: int

    @classmethod
    def from_height(cls, height_px: int) -> _Style:
        scale = max(height_px / 720, 0.75)
        return cls(0.5 * scale, *(max(round(size * scale), 1) for size in (1, 4, 17, 11, 96)))


def list_recent_flashes(transitions: Sequence[Transition], now_s: float) -> list[tuple[float, float]]:
    """Return the flashes of the `STRIP_S` before `now_s`, in seconds from the start of the strip."""
    start_s = now_s - STRIP_S
    flashes_s = []
    end_s = now_s
    for time_s, _, lit in reversed(transitions):
        if end_s <= start_s:
            break
        if lit:
            flashes_s.append((max(time_s - start_s, 0), end_s - start_s))
        end_s = time_s
    return flashes_s[::-1]


def _list_lines(label: Label) -> list[tuple[str, tuple[int, int, int]]]:
    """Return the text and colour of each line. OpenCV's font has only ASCII, so a name is transliterated."""
    caption = "".join(letter if letter.isprintable() else " " for letter in anyascii(label.caption))
    if len(caption) > _MAX_CAPTION_LENGTH:  # the finding is at the end
        half = _MAX_CAPTION_LENGTH // 2
        caption = f"{caption[:half]}...{caption[-half:]}"
    lines = [
        (label.text, INK.get(label.colour, _GREY)),
        (caption, _FAULT_COLOUR if label.is_fault else _CAPTION_COLOUR),
    ]
    return [line for line in lines if line[0]]


def _measure_panel(label: Label, style: _Style) -> tuple[int, int]:
    widths = [cv2.getTextSize(text, _FONT, style.font_scale, style.thickness)[0][0] for text, _ in _list_lines(label)]
    height = len(widths) * style.line_height + style.padding
    if label.flashes_s is not None:
        widths.append(style.strip_width)
        height += 3 * style.padding
    return max(widths) + 2 * style.padding, height


def _draw_panel(panel: np.ndarray, label: Label, style: _Style) -> None:
    padding = style.padding
    panel[:] = _PANEL_COLOUR
    for row, (text, colour) in enumerate(_list_lines(label), 1):
        origin = (padding, row * style.line_height - padding // 2)
        cv2.putText(panel, text, origin, _FONT, style.font_scale, colour, style.thickness, cv2.LINE_AA)
    if label.flashes_s is not None:
        strip = panel[-3 * padding : -padding, padding:-padding]
        strip[:] = _STRIP_COLOUR
        for start, end in (np.reshape(label.flashes_s, (-1, 2)) / STRIP_S * strip.shape[1]).astype(int):
            strip[:, start : end + 1] = INK.get(label.colour, _GREY)


def annotate_frame(frame: np.ndarray, labels: Sequence[Label]) -> np.ndarray:
    """Return a copy of `frame` with `labels`. Faults come first, and a panel for which there is no room is omitted."""
    picture = frame.copy()
    style = _Style.from_height(len(frame))
    for label in labels:
        colour = _FAULT_COLOUR if label.is_fault else INK.get(label.colour, _GREY)
        cv2.circle(picture, (round(label.x), round(label.y)), style.radius, colour, style.thickness, cv2.LINE_AA)
    labels = sorted(filter(_list_lines, labels), key=lambda label: not label.is_fault)
    sizes = [_measure_panel(label, style) for label in labels]
    corners = place_labels([label[:2] for label in labels], sizes, (frame.shape[1], frame.shape[0]), style.radius)
    placed = [(label, corner, size) for label, corner, size in zip(labels, corners, sizes, strict=True) if corner]
    for label, corner, size in placed:
        centre = np.array(label[:2])
        end = centre.clip(corner, np.add(corner, size))
        start = centre + (end - centre) * style.radius / np.linalg.norm(end - centre)
        start_px, end_px = np.round([start, end]).astype(int).tolist()
        cv2.line(picture, start_px, end_px, INK.get(label.colour, _GREY), style.thickness, cv2.LINE_AA)
    for label, (left, top), (width, height) in placed:
        _draw_panel(picture[top : top + height, left : left + width], label, style)
    return picture

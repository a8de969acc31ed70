"""Outline and describe the compact changes between a frame and its aligned reference."""

import math

import numpy as np

from buoylight.compilation import compile_inner, compile_kernel
from buoylight.tracking.config import DetectionConfig

CELL_PX = 8
DETECTION_DTYPE = np.dtype(
    [
        ("x", float),
        ("y", float),
        ("previous_x", float),  # where the previous pass found it, in this frame's coordinates
        ("previous_y", float),
        ("radius_px", float),  # at half of the peak
        ("strength", float),  # the peak change, in 8-bit levels
        ("modulation", float),  # the change over the lit contrast: 1 if it goes dark, and less if it scintillates
        ("threshold", float),  # the detection threshold at its position
        ("red", float),  # the mean of lit minus dark
        ("green", float),
        ("blue", float),
        ("colour", float, 3),  # their absolute values, as a unit vector
        ("time_s", float),  # set by the tracker
        ("pass_count", int),  # of consecutive passes that found it
        ("is_rising", bool),
    ],
    align=True,
)
_CLUTTER_CELL_COUNT = 16  # those at a distance of two cells, which leaves out a light's own
_SURROUND_PX = 4  # the margin around a source in which motion and background are measured
_MIN_COVERING_AREA_PX = 30  # so large a source may cover other lights, whose dimming is then no sign of motion
_MAX_AREA_PX = 2**15
_MIN_LENGTH = 1e-9

type ImagePair = tuple[np.ndarray, np.ndarray]


@compile_inner
def _get_level(image: np.ndarray, row: int, column: int) -> int:
    """The largest channel, as a signed integer."""
    return int(np.intp(max(image[row, column, 0], image[row, column, 1], image[row, column, 2])))


@compile_inner
def _measure_neighbours(maxima: np.ndarray, mean_maxima: np.ndarray, row: int, column: int) -> tuple[float, float]:
    """Return the largest change in and next to a cell, and the clutter level around it."""
    peak = clutter = 0.0
    for other_row in range(max(row - 2, 0), min(row + 3, maxima.shape[0])):
        for other_column in range(max(column - 2, 0), min(column + 3, maxima.shape[1])):
            if max(abs(other_row - row), abs(other_column - column)) == 2:
                clutter += mean_maxima[other_row, other_column] / _CLUTTER_CELL_COUNT
            else:
                peak = max(peak, maxima[other_row, other_column])
    return peak, clutter


@compile_inner
def _fill_region(changes: ImagePair, min_level: float, labels: np.ndarray, label: int, region: np.ndarray) -> int:
    """Grow `region`, rows of (row, column), from its first pixel over all above `min_level`, and give those `label`.

    Returns its area, or 0 if it touches a pixel that has another label, since it is then a stronger source's halo.
    """
    rise, fall = changes
    labels[region[0, 0], region[0, 1]] = label
    area = 1
    index = 0
    is_halo = False
    while index < area < _MAX_AREA_PX - 8:
        for row in range(max(region[index, 0] - 1, 0), min(region[index, 0] + 2, rise.shape[0])):
            for column in range(max(region[index, 1] - 1, 0), min(region[index, 1] + 2, rise.shape[1])):
                if labels[row, column]:
                    is_halo |= labels[row, column] != label
                elif max(_get_level(rise, row, column), _get_level(fall, row, column)) > min_level:
                    labels[row, column] = label
                    region[area, 0] = row
                    region[area, 1] = column
                    area += 1
        index += 1
    return 0 if is_halo else area


@compile_inner
def _describe_source(
    changes: ImagePair, images: ImagePair, region: np.ndarray, area: int, config: DetectionConfig, source: np.void
) -> bool:
    """Fill in `source`, and return false if it is elongated, or has only moved or scintillated."""
    is_rising = source["is_rising"]
    change = changes[0] if is_rising else changes[1]
    opposite = changes[1] if is_rising else changes[0]
    bright = images[0] if is_rising else images[1]
    dim = images[1] if is_rising else images[0]
    top = bottom = region[0, 0]
    left = right = region[0, 1]
    strength = mass = moment_x = moment_y = red = green = blue = lit_level = 0.0
    for index in range(area):
        row = region[index, 0]
        column = region[index, 1]
        top = min(top, row)
        bottom = max(bottom, row)
        left = min(left, column)
        right = max(right, column)
        level = float(_get_level(change, row, column))
        strength = max(strength, level)
        mass += level
        moment_x += level * column
        moment_y += level * row
        red += (float(bright[row, column, 0]) - dim[row, column, 0]) / area
        green += (float(bright[row, column, 1]) - dim[row, column, 1]) / area
        blue += (float(bright[row, column, 2]) - dim[row, column, 2]) / area
        lit_level += _get_level(bright, row, column) / area
    width = right - left + 1
    height = bottom - top + 1
    if max(width, height) > config.max_elongation * (min(width, height) + 1):
        return False

    opposite_peak = 0
    surround_total = 0.0
    surround_area = 0
    for row in range(max(top - _SURROUND_PX, 0), min(bottom + _SURROUND_PX + 1, change.shape[0])):
        for column in range(max(left - _SURROUND_PX, 0), min(right + _SURROUND_PX + 1, change.shape[1])):
            # A change of colour has both signs in the same pixels, and motion has them in adjacent pixels.
            if area < _MIN_COVERING_AREA_PX or not (top <= row <= bottom and left <= column <= right):
                opposite_peak = max(opposite_peak, _get_level(opposite, row, column) - _get_level(change, row, column))
            surround_total += _get_level(bright, row, column)
            surround_area += 1
    source["x"] = moment_x / mass
    source["y"] = moment_y / mass
    source["radius_px"] = math.sqrt(width * height) / 2
    source["strength"] = strength
    source["red"] = red
    source["green"] = green
    source["blue"] = blue
    length = math.sqrt(red * red + green * green + blue * blue) + _MIN_LENGTH
    source["colour"][0] = abs(red) / length
    source["colour"][1] = abs(green) / length
    source["colour"][2] = abs(blue) / length
    source["pass_count"] = 1
    change_level = max(red, green, blue)
    source["modulation"] = modulation = change_level / max(
        lit_level - surround_total / surround_area, change_level, 1.0
    )
    return opposite_peak <= config.max_opposite_ratio * strength and modulation >= config.min_modulation


@compile_kernel
def find_sources(
    changes: ImagePair,
    images: ImagePair,
    cells: np.ndarray,
    maxima: np.ndarray,
    mean_maxima: np.ndarray,
    config: DetectionConfig,
    sources: np.ndarray,
) -> int:
    """Fill the start of `sources`, and return their number.

    `changes` is (rise, fall), and `images` is (frame, reference). `maxima` holds the largest change in each cell, and
    `cells` the flat indices of those to search, strongest first. A source is outlined at half of the strongest change
    nearby.
    """
    rise, fall = changes
    height, width, _ = rise.shape
    labels = np.zeros((height, width), np.uint16)
    region = np.empty((_MAX_AREA_PX, 2), np.intp)
    count = 0
    for index in range(len(cells)):
        cell = cells[index]
        cell_row = cell // maxima.shape[1]
        cell_column = cell % maxima.shape[1]
        maximum = maxima[cell_row, cell_column]
        if count == len(sources):
            break
        peak, clutter = _measure_neighbours(maxima, mean_maxima, cell_row, cell_column)
        source = sources[count]
        source["threshold"] = config.min_level + config.clutter_factor * clutter
        if maximum <= max(source["threshold"], peak / 2):
            continue
        for row in range(cell_row * CELL_PX, min((cell_row + 1) * CELL_PX, height)):
            for column in range(cell_column * CELL_PX, min((cell_column + 1) * CELL_PX, width)):
                if max(_get_level(rise, row, column), _get_level(fall, row, column)) == maximum:
                    region[0, 0] = row
                    region[0, 1] = column
        if labels[region[0, 0], region[0, 1]]:
            continue
        source["is_rising"] = _get_level(rise, region[0, 0], region[0, 1]) == maximum
        area = _fill_region(changes, peak / 2, labels, index + 1, region)
        if area and _describe_source(changes, images, region, area, config, source):
            count += 1
    return count

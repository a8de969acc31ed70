"""The lens and sensor of camera.py for a frame of any shape, and the light that the lens and the air scatter."""

import cv2
import numpy as np

from buoylight.simulate.camera import _ENCODE, _add_spots, _sense, lens_profile
from buoylight.simulate.sea import Sea
from buoylight.simulate.signals import BEAM_AZIMUTHS_RAD

_REFERENCE_HEIGHT_PX = 720  # at which the blur is that of `Sea`
_MIN_HEIGHT_RATIO = 0.6
_BLUR_EXPONENT = 0.7
_BLOOMS = (0.01, 0.03)
_NOISE_MARGIN_ROWS = 64
_SCATTER_CELL_COUNT = 160  # across the frame
_GLARE_GAIN = 0.04
_GLARE_RADIUS = 0.015  # in frame widths, as are the next two
_LOOM_LENGTH = 0.4
_LOOM_WAIST = 0.004
_LOOM_SPREAD_RAD = 0.06
_LOOM_GAIN = 0.04
_LOOM_FORWARD_SCATTERING = 1.2


class Lens:
    """A point spread function, drawn from `sea` for a frame of `height_px` rows."""

    def __init__(self, sea: Sea, height_px: int, rng: np.random.Generator) -> None:
        scale = max(height_px / _REFERENCE_HEIGHT_PX, _MIN_HEIGHT_RATIO) ** _BLUR_EXPONENT
        self.blur_px = scale * rng.uniform(*sea.blur_px)
        self.defocus_px = scale * rng.uniform(*sea.defocus_px) if rng.random() < sea.defocus_share else 0.0
        self._profile = lens_profile(self.blur_px, self.defocus_px, rng.uniform(*_BLOOMS)) / (1 + self.defocus_px / 2)

    def add_spots(self, view: np.ndarray, spots: np.ndarray) -> None:
        """Add point lights, rows of (x, y, red, green, blue), to `view` in linear light."""
        _add_spots(view, spots, self._profile, np.ones(len(view)))

    def blur_picture(self, picture: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(picture, (0, 0), (self.blur_px + self.defocus_px) / 2)


class Sensor:
    """Turns linear light into 8-bit frames of `size`, with noise."""

    def __init__(self, sea: Sea, size: tuple[int, int], rng: np.random.Generator) -> None:
        sample_count = 3 * size[0] * (size[1] + _NOISE_MARGIN_ROWS)
        self._noise = rng.uniform(*sea.noise) * rng.standard_normal(sample_count, np.float32)
        self._rng = rng

    def expose_frame(self, view: np.ndarray, gain: float) -> np.ndarray:
        noise = self._noise[self._rng.integers(len(self._noise) - view.size) :]
        return _sense(view.ravel(), gain, noise, _ENCODE).reshape(view.shape)


class ScatteredLight:
    """Glare and looms in one frame of `size`. They are smooth, so they are summed on a coarse grid."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        width, height = size
        row_count = max(round(_SCATTER_CELL_COUNT * height / width), 1)
        self._x_px = (np.arange(_SCATTER_CELL_COUNT) + 0.5) * width / _SCATTER_CELL_COUNT - 0.5
        self._y_px = (np.arange(row_count) + 0.5) * height / row_count - 0.5
        self._grid = np.zeros((row_count, _SCATTER_CELL_COUNT, 3), np.float32)

    def _compute_offsets(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From `xy` to each column and to each row, in frame widths: (columns,) and (rows, 1)."""
        return (self._x_px - xy[0]) / self._size[0], (self._y_px[:, None] - xy[1]) / self._size[0]

    def add_glare(self, xy: np.ndarray, rgb: np.ndarray) -> None:
        """Veiling glare, which falls with the square of the distance from the lamp."""
        across, down = self._compute_offsets(xy)
        self._grid += np.multiply.outer(_GLARE_GAIN / (1 + (across**2 + down**2) / _GLARE_RADIUS**2), rgb)

    def add_loom(self, xy: np.ndarray, beam_rgbs: np.ndarray) -> None:
        """Horizontal beams in haze, each foreshortened by its azimuth and brightest when it faces the camera."""
        across, down = self._compute_offsets(xy)
        lengths = _LOOM_LENGTH * np.sin(BEAM_AZIMUTHS_RAD + BEAM_AZIMUTHS_RAD[1] / 2)
        distances = np.divide.outer(across, lengths, dtype=np.float32)  # negative on the lighthouse's other side
        scattering = np.exp(_LOOM_FORWARD_SCATTERING * (np.cos(BEAM_AZIMUTHS_RAD) - 1))
        column_rgbs = np.where(distances > 0, 1 / (1 + distances**2) ** 2, 0) @ (scattering[:, None] * beam_rgbs)
        half_widths = _LOOM_WAIST + _LOOM_SPREAD_RAD * np.abs(across)
        squared_offsets = np.square(down / half_widths, dtype=np.float32)
        self._grid += np.dstack([_LOOM_GAIN / (1 + squared_offsets**2)] * 3) * column_rgbs.astype(np.float32)

    def add_to_view(self, view: np.ndarray) -> None:
        view += cv2.resize(self._grid, self._size)

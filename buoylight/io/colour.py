"""Convert HDR (HLG, PQ) and wide-gamut pixels to 8-bit BT.709.

The signal is decoded to display light by BT.2100, in units of the reference white of BT.2408, then converted to
BT.709 primaries and encoded with the inverse of BT.1886. A pixel above the reference white is scaled down as a whole,
so a bright lamp keeps its hue and saturation. FFmpeg's own conversion desaturates such pixels, which turns green white.
"""

from functools import cache

import numba
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

_REFERENCE_WHITE_NITS = 203
_HLG_PEAK_NITS = 1000
_HLG_SYSTEM_GAMMA = 1.2
_PQ_PEAK_NITS = 10_000
_SDR_GAMMA = 2.4
_TABLE_BITS = 12
_MAX_INDEX = 2**_TABLE_BITS - 1
_TABLE_INPUTS = np.linspace(0, 1, _MAX_INDEX + 1)

# CIE 1931 (x, y) of red, green and blue. All are taken with the white point D65.
_D65_XY = (0.3127, 0.3290)
_P3_XY = ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060))
_PRIMARIES_XY: dict[int, tuple[tuple[float, float], ...]] = {
    ColorPrimaries.BT709: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060)),
    ColorPrimaries.BT2020: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    ColorPrimaries.SMPTE431: _P3_XY,
    ColorPrimaries.SMPTE432: _P3_XY,
}


def _compute_rgb_to_xyz(primaries: int) -> np.ndarray:
    xyz = np.array([(x / y, 1, (1 - x - y) / y) for x, y in (*_PRIMARIES_XY[primaries], _D65_XY)]).T
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3])


def _decode_pq(signal: np.ndarray) -> np.ndarray:
    """The EOTF of BT.2100 Table 4, as a fraction of the peak luminance."""
    m1, m2 = 2610 / 16384, 2523 / 32
    c1, c2, c3 = 3424 / 4096, 2413 / 128, 2392 / 128
    root = signal ** (1 / m2)
    return (np.maximum(root - c1, 0) / (c2 - c3 * root)) ** (1 / m1)


def _decode_hlg(signal: np.ndarray) -> np.ndarray:
    """The inverse OETF of BT.2100 Table 5: scene light from 0 to 1."""
    a, b, c = 0.17883277, 0.28466892, 0.55991073
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)


@cache
def _build_tables(transfer: int, primaries: int) -> tuple[np.ndarray, ...]:
    """The arguments of `_convert_pixels` that follow `pixels`."""
    gain_table = np.ones_like(_TABLE_INPUTS)
    if transfer == ColorTrc.ARIB_STD_B67:
        decoding_table = _decode_hlg(_TABLE_INPUTS)
        gain_table = _HLG_PEAK_NITS / _REFERENCE_WHITE_NITS * (_TABLE_INPUTS**2) ** (_HLG_SYSTEM_GAMMA - 1)
    elif transfer == ColorTrc.SMPTE2084:
        decoding_table = _decode_pq(_TABLE_INPUTS)
        gain_table *= _PQ_PEAK_NITS / _REFERENCE_WHITE_NITS
    else:
        decoding_table = _TABLE_INPUTS**_SDR_GAMMA
    rgb_to_xyz = _compute_rgb_to_xyz(primaries)
    to_bt709 = np.linalg.solve(_compute_rgb_to_xyz(ColorPrimaries.BT709), rgb_to_xyz)
    matrix = np.vstack([to_bt709, rgb_to_xyz[1]])
    encoding_table = np.round(255 * (_TABLE_INPUTS**2) ** (1 / _SDR_GAMMA)).astype(np.uint8)
    return decoding_table, matrix, gain_table, encoding_table


@numba.njit(cache=True, nogil=True, fastmath=True, inline="always")
def _get_table_index(light: float) -> int:
    """Tables of light are indexed by its square root, which keeps them precise near black."""
    return int(np.sqrt(min(max(light, 0.0), 1.0)) * _MAX_INDEX + 0.5)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _convert_pixels(
    pixels: np.ndarray,
    decoding_table: np.ndarray,
    matrix: np.ndarray,
    gain_table: np.ndarray,
    encoding_table: np.ndarray,
) -> np.ndarray:
    """`matrix` has rows for BT.709 red, green and blue, and one for the luminance that indexes `gain_table`."""
    output = np.empty(pixels.shape, np.uint8)
    shift = 16 - _TABLE_BITS
    for index in range(len(pixels)):
        r = decoding_table[pixels[index, 0] >> shift]
        g = decoding_table[pixels[index, 1] >> shift]
        b = decoding_table[pixels[index, 2] >> shift]
        red = matrix[0, 0] * r + matrix[0, 1] * g + matrix[0, 2] * b
        green = matrix[1, 0] * r + matrix[1, 1] * g + matrix[1, 2] * b
        blue = matrix[2, 0] * r + matrix[2, 1] * g + matrix[2, 2] * b
        gain = gain_table[_get_table_index(matrix[3, 0] * r + matrix[3, 1] * g + matrix[3, 2] * b)]
        peak = max(red, green, blue)
        if gain * peak > 1:
            gain = 1 / peak
        output[index, 0] = encoding_table[_get_table_index(gain * red)]
        output[index, 1] = encoding_table[_get_table_index(gain * green)]
        output[index, 2] = encoding_table[_get_table_index(gain * blue)]
    return output


def convert_to_bt709(pixels: np.ndarray, transfer: int, primaries: int) -> np.ndarray:
    """Convert 16-bit RGB with H.273 codes `transfer` and `primaries`. Unknown primaries count as BT.2020."""
    tables = _build_tables(transfer, primaries if primaries in _PRIMARIES_XY else ColorPrimaries.BT2020)
    return _convert_pixels(np.ascontiguousarray(pixels).reshape(-1, 3), *tables).reshape(pixels.shape)

"""HDR and wide-gamut video yields the colours of its BT.709 original."""

import av
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorTrc
from videos import LAMP_RGB, add_video_stream, make_frames, mux_frames

from buoylight import read
from buoylight.io.video import Video

HLG, PQ = ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084
BT2020_MATRIX_CODE = 9
FROM_BT709 = {  # BT.2087 gives the first matrix
    ColorPrimaries.BT2020: [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]],
    ColorPrimaries.SMPTE432: [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]],
}
COLOURS = np.array([*LAMP_RGB.values(), (128, 128, 128), (20, 24, 36), (0, 0, 0)], np.uint8)
PATCHES = COLOURS[None].repeat(16, 0).repeat(16, 1)


def encode_signal(pixels, transfer, primaries, white_nits):
    """BT.2100's inverse EOTFs, with SDR white shown at `white_nits`."""
    light = (pixels / 255) ** 2.4 @ np.transpose(FROM_BT709[primaries])
    if transfer == PQ:
        power = (light * white_nits / 10_000) ** 0.1593017578125
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    if transfer == HLG:
        light = light * white_nits / 1000
        scene = light * np.maximum(light @ [0.2627, 0.6780, 0.0593], 1e-12)[..., None] ** (-0.2 / 1.2)
        logarithmic = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        return np.where(scene <= 1 / 12, np.sqrt(3 * scene), logarithmic).clip(0, 1)
    return light ** (1 / 2.4)


def encode_hdr(path, frames, transfer, white_nits=203, primaries=ColorPrimaries.BT2020):
    converted = {}
    for pixels in {id(pixels): pixels for _, pixels in frames}.values():
        signal = np.round(65535 * encode_signal(pixels, transfer, primaries, white_nits)).astype(np.uint16)
        frame = av.VideoFrame.from_ndarray(signal, format="rgb48le")
        frame = frame.reformat(format="yuv420p10le", dst_colorspace="BT2020", dst_color_range="MPEG")
        frame.color_trc, frame.color_primaries = transfer, primaries
        converted[id(pixels)] = frame
    with av.open(path, "w") as container:
        stream = add_video_stream(container, "libx264", frames[0][1].shape, "yuv420p10le", crf="10")
        encoder = stream.codec_context
        encoder.color_trc, encoder.color_primaries, encoder.colorspace = transfer, primaries, BT2020_MATRIX_CODE
        mux_frames(stream, [(time_s, converted[id(pixels)]) for time_s, pixels in frames])
    return path


def decode_patches(path):
    return next(iter(Video(path)))[1][8, 8::16].astype(int)


@pytest.mark.parametrize("transfer", [HLG, PQ, ColorTrc.BT709])
@pytest.mark.parametrize("primaries", FROM_BT709)
def test_colours_match_the_original(tmp_path, transfer, primaries):
    path = encode_hdr(tmp_path / "a.mov", [(0, PATCHES)], transfer, primaries=primaries)
    assert np.abs(decode_patches(path) - COLOURS).max() <= 8


@pytest.mark.parametrize(("transfer", "white_nits"), [(HLG, 600), (PQ, 1000), (PQ, 8000)])
def test_highlights_keep_hue_and_saturation(tmp_path, transfer, white_nits):
    lamps = COLOURS[: len(LAMP_RGB)].astype(float)
    patches = decode_patches(encode_hdr(tmp_path / "a.mov", [(0, PATCHES)], transfer, white_nits))
    assert np.abs(patches[: len(lamps)] - 255 * lamps / lamps.max(1, keepdims=True)).max() <= 10


@pytest.mark.parametrize(("transfer", "white_nits"), [(HLG, 600), (PQ, 100)])
def test_every_colour_is_read(tmp_path, transfer, white_nits):
    for colour in LAMP_RGB:
        frames = make_frames(9, [(0, 0.5)], 2, colour, fps=12)
        reading = read(encode_hdr(tmp_path / f"{colour}.mov", frames, transfer, white_nits))
        assert reading.character.label == f"Fl.{colour}.2s"


@pytest.mark.parametrize("transfer", [HLG, PQ])
def test_grey_stays_grey(tmp_path, transfer):
    ramp = np.arange(256, dtype=np.uint8)[None, :, None].repeat(16, 0).repeat(3, 2)
    frame = next(iter(Video(encode_hdr(tmp_path / "a.mov", [(0, ramp)], transfer))))[1]
    assert np.array_equal(frame[..., 0], frame[..., 2])

"""Small videos for the tests of decoding, timing and live sources."""

from fractions import Fraction

import av
import cv2
import numpy as np

LAMP_RGB = {"R": (255, 50, 40), "G": (40, 240, 150), "W": (250, 245, 235), "Y": (255, 195, 30), "Bu": (50, 90, 255)}
FL2_5S = ((0, 0.5), (1.5, 2))  # the flashes of Fl(2).5s


def draw_lamp(is_lit, colour="G", side_px=32):
    pixels = np.full((32, 32, 3), (14, 16, 24), np.uint8)
    if is_lit:
        cv2.circle(pixels, (16, 14), 4, LAMP_RGB[colour], -1)
    return cv2.resize(cv2.GaussianBlur(pixels, (5, 5), 0), (side_px, side_px))


def make_frames(duration_s, flashes_s=FL2_5S, period_s=5, colour="G", fps=25, start_s=0, side_px=32):
    """(seconds, frame) of a still lamp whose cycle begins 0.41 s after `start_s`."""
    dark, lit = (draw_lamp(is_lit, colour, side_px) for is_lit in (False, True))
    times_s = np.arange(round(duration_s * fps)) / fps
    is_lit = [any(on_s <= (time_s - 0.41) % period_s < off_s for on_s, off_s in flashes_s) for time_s in times_s]
    return [(start_s + time_s, lit if state else dark) for time_s, state in zip(times_s, is_lit, strict=True)]


def add_video_stream(container, codec, shape, pix_fmt=None, fps=25, **options):
    stream = container.add_stream(codec, fps, options)
    encoder = stream.codec_context
    encoder.height, encoder.width = shape[:2]
    encoder.pix_fmt = pix_fmt or ("yuvj420p" if codec == "mjpeg" else "yuv420p")
    encoder.thread_count = 1
    return stream


def mux_frames(stream, frames, time_base=Fraction(1, 1000)):
    """`frames` holds (seconds, RGB array or av.VideoFrame)."""
    stream.codec_context.time_base = time_base
    for time_s, pixels in frames:
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24") if isinstance(pixels, np.ndarray) else pixels
        frame.pts = round(time_s / time_base)
        frame.time_base = time_base
        stream.container.mux(stream.encode(frame))
    stream.container.mux(stream.encode())


def encode_video(path, frames, codec="libx264", fps=25, metadata=None):
    """Encode at a time base of 1 / `fps`, in the container that the suffix of `path` names."""
    options = {"movflags": "faststart+use_metadata_tags"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", container_options=options) as container:
        container.metadata.update(metadata or {})
        mux_frames(add_video_stream(container, codec, frames[0][1].shape, fps=fps), frames, Fraction(1, fps))
    return path

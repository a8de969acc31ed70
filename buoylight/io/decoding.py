"""Decode an open container: choose the video stream, skip damaged packets, and produce upright BT.709 pixels."""

import math
import re
import time
from collections.abc import Callable, Iterator
from itertools import chain

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import ColorPrimaries, Colorspace, ColorTrc, VideoReformatter

from buoylight.io.timing import Stamped

_TEXT_FORMATS = ("tty", "bin", "xbin", "adf", "idf")  # FFmpeg plays text files as video
_PICTURE_DISPOSITIONS = Disposition.attached_pic | Disposition.timed_thumbnails
_MIN_VIDEO_FPS = 2  # a slower or shorter stream is a thumbnail track if there is another stream
_MIN_VIDEO_DURATION_S = 1.5
_DEFAULT_FPS = 25
_MAX_CONSECUTIVE_READ_ERRORS = 100
_HDR_TRANSFERS = (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)
_WIDE_PRIMARIES = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE431, ColorPrimaries.SMPTE432)
_UNSPECIFIED_MATRIX = 2  # H.273
_MIN_SPEED_RATIO = 1.9  # Android rewrites timestamps for slow motion and time-lapse of about twice or more
_MIN_SLOW_MOTION_FPS = 48
_MAX_RATE_EXCESS = 1.25


def get_stated_duration_s(stream: av.VideoStream) -> float | None:
    """The length of `stream` on its own clock according to the header. Matroska stores its end time in a tag."""
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if match := re.fullmatch(r"(\d+):(\d+):(\d+(?:\.\d+)?)", stream.metadata.get("DURATION", "")):
        hours, minutes, seconds = map(float, match.groups())
        start_s = float((stream.start_time or 0) * stream.time_base)
        return 3600 * hours + 60 * minutes + seconds - start_s
    return None


def get_frame_rate(stream: av.VideoStream) -> float:
    """The nominal playback rate. FFmpeg's guess can be a multiple of it where frame times vary."""
    guessed_fps = float(stream.guessed_rate or _DEFAULT_FPS)
    average_fps = float(stream.average_rate or guessed_fps)
    return guessed_fps if guessed_fps <= _MAX_RATE_EXCESS * average_fps else average_fps


def _rank_stream(stream: av.VideoStream) -> tuple[bool, bool, int]:
    duration_s = get_stated_duration_s(stream) or math.inf
    is_moving = stream.frames != 1 and duration_s >= _MIN_VIDEO_DURATION_S and get_frame_rate(stream) >= _MIN_VIDEO_FPS
    if stream.codec_context is None:
        return is_moving, False, 0
    return is_moving, True, stream.codec_context.width * stream.codec_context.height


def select_video_stream(container: InputContainer) -> av.VideoStream | None:
    """The largest video stream that is not a cover picture or a thumbnail track; the first of equals."""
    if container.format.name in _TEXT_FORMATS:
        return None
    streams = [stream for stream in container.streams.video if not stream.disposition & _PICTURE_DISPOSITIONS]
    return max(streams, key=_rank_stream, default=None)


def has_timestamps(container: InputContainer) -> bool:
    """False for raw streams, multipart JPEG and pictures, for which FFmpeg invents timestamps."""
    is_picture_format = container.format.name.startswith("image2") or container.format.name.endswith("_pipe")
    return not (is_picture_format or container.format.flags & av.format.Flags.no_timestamps.value)


def get_time_scale(container: InputContainer, stream: av.VideoStream) -> float:
    """Real seconds per second of playback: below 1 for slow motion, and above 1 for time-lapse.

    Android also writes `com.android.capture.fps` into ordinary video, whose rate can fall well below it in the dark.
    """
    tags = {key.lower(): value for key, value in (container.metadata | stream.metadata).items()}
    match = re.match(r"\d+(\.\d+)?", tags.get("com.android.capture.fps", ""))
    if not match or not (capture_fps := float(match[0])):
        return 1.0
    scale = get_frame_rate(stream) / capture_fps
    reaches_capture_rate = math.isclose(float(stream.guessed_rate or 0), capture_fps, rel_tol=0.05)
    is_slow_motion = scale <= 1 / _MIN_SPEED_RATIO and capture_fps >= _MIN_SLOW_MOTION_FPS and not reaches_capture_rate
    return scale if is_slow_motion or scale >= _MIN_SPEED_RATIO else 1.0


def read_packets(stream: av.VideoStream, on_damage: Callable[[], None]) -> Iterator[av.Packet]:
    """Yield packets until the end or an I/O error. Invalid data is skipped, with one `on_damage` call for each run."""
    assert isinstance(stream.container, InputContainer)
    error_count = 0
    while error_count < _MAX_CONSECUTIVE_READ_ERRORS:
        try:
            for packet in stream.container.demux(stream):
                if packet.size:
                    error_count = 0
                    yield packet
            return
        except av.InvalidDataError:
            if error_count == 0:
                on_damage()
            error_count += 1
        except av.FFmpegError:
            on_damage()
            return


def decode_frames(
    stream: av.VideoStream, is_timed: bool, on_damage: Callable[[], None]
) -> Iterator[Stamped[av.VideoFrame]]:
    """Yield the intact frames in display order, and call `on_damage` for each packet or frame that is skipped.

    A frame without a timestamp, and every frame unless `is_timed`, is stamped by counting from the last timestamp.
    """
    decoder = stream.codec_context
    numerator, denominator = stream.time_base.numerator, stream.time_base.denominator
    frame_rate = get_frame_rate(stream)
    has_only_dts = stream.container.format.name == "avi"  # FFmpeg's guesses of its presentation times are unordered
    last_timestamp_s = 0.0
    step_count = 0  # from `last_timestamp_s` to the next frame
    arrival_s = 0.0
    for packet in chain(read_packets(stream, on_damage), [None]):  # None drains the decoder
        if packet is not None:
            arrival_s = time.monotonic()
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            on_damage()
            step_count += 1
            continue
        for frame in frames:
            ticks = frame.dts if has_only_dts else frame.best_effort_timestamp
            if is_timed and ticks is not None:
                last_timestamp_s = ticks * numerator / denominator
                step_count = 0
            if frame.is_corrupt:
                on_damage()
            else:
                yield Stamped(last_timestamp_s + step_count / frame_rate, arrival_s, frame)
            step_count += 1


def _apply_display_matrix(pixels: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The matrix maps (x, y) to (a x + c y, b x + d y). It is rounded to the nearest of the eight orientations."""
    (a, b), (c, d) = matrix.reshape(3, 3)[:2, :2].tolist()
    x_factor, y_factor = a, d
    if abs(b) > abs(a):
        pixels = pixels.swapaxes(0, 1)
        x_factor, y_factor = c, b
    if x_factor < 0:
        pixels = pixels[:, ::-1]
    if y_factor < 0:
        pixels = pixels[::-1]
    return pixels


def convert_frame(frame: av.VideoFrame, reformatter: VideoReformatter) -> np.ndarray:
    """Return `frame` as upright 8-bit BT.709 RGB, possibly as a strided view. FFmpeg maps EXIF to a display matrix."""
    pixels: np.ndarray
    if frame.color_trc in _HDR_TRANSFERS or frame.color_primaries in _WIDE_PRIMARIES:
        from buoylight.io.colour import convert_to_bt709  # Numba takes a moment to import

        matrix = Colorspace.BT2020 if frame.colorspace == _UNSPECIFIED_MATRIX else None
        deep_frame = reformatter.reformat(frame, format="rgb48le", src_colorspace=matrix, threads=1)
        pixels = convert_to_bt709(deep_frame.to_ndarray(), frame.color_trc, frame.color_primaries)
    else:
        pixels = reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()
    side_data = frame.side_data
    if side_data and (display_matrix := side_data.get("DISPLAYMATRIX")) is not None:
        return _apply_display_matrix(pixels, np.frombuffer(bytes(display_matrix), np.int32))
    return pixels

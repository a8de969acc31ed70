"""Encode a stream of (seconds, RGB frame): to a video file, or through H.264 and back."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from buoylight.errors import InputError
from buoylight.io.frames import Frames
from buoylight.io.outputs import atomic_write

_CODECS = {".mp4": "libx264", ".mov": "libx264", ".mkv": "libx264", ".webm": "libvpx-vp9"}


def _for_encoding(frames: Frames, rate: float) -> Iterator[av.VideoFrame]:
    """Stamped in ticks of 1 / `rate` seconds, and cut to an even size."""
    reformatter, tick = VideoReformatter(), -1
    for time_s, pixels in frames:
        if min(pixels.shape[:2]) < 2:
            raise InputError(f"a frame of shape {pixels.shape} cannot be encoded: the minimum is 2 x 2 pixels")
        even = np.ascontiguousarray(pixels[: len(pixels) // 2 * 2, : pixels.shape[1] // 2 * 2])
        frame = reformatter.reformat(av.VideoFrame.from_numpy_buffer(even, "rgb24"), format="yuv420p", threads=1)
        frame.pts = tick = max(round(time_s * rate), tick + 1)
        frame.time_base = 1 / Fraction(rate).limit_denominator(1001)
        yield frame


def check_video_name(path: Path) -> None:
    if path.suffix.lower() not in _CODECS:
        raise InputError(f"{path}: the name must end in {', '.join(_CODECS)}")


def write_video(
    path: Path,
    frames: Frames,
    fps: float | None = None,
    crf: int = 20,
    preset: str = "veryfast",
    overwrite: bool = False,
) -> None:
    """Without `fps`, frames keep their times to the millisecond. The file appears only once it is whole."""
    check_video_name(path)
    source = _for_encoding(frames, fps or 1000)
    if (first := next(source, None)) is None:
        return
    layout = {"movflags": "faststart"} if path.suffix.lower() in (".mp4", ".mov") else {}
    speed = {"deadline": "realtime", "cpu-used": "8"} if path.suffix.lower() == ".webm" else {"preset": preset}
    with atomic_write(path, overwrite) as draft, av.open(f"file:{draft}", "w", container_options=layout) as container:
        options, rate = {"crf": str(crf), "threads": "1", **speed}, Fraction(fps or 25).limit_denominator(1001)
        stream = container.add_stream(_CODECS[path.suffix.lower()], rate, options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height, codec.time_base = first.width, first.height, first.time_base
        for frame in itertools.chain([first], source, [None]):
            container.mux(stream.encode(frame))


def encode_packets(frames: Frames, fps: float, crf: int) -> Iterator[tuple[int, bytes]]:
    """H.264 packets in decoding order, each with its presentation time in frames."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.pix_fmt = "yuv420p"
    encoder.time_base = Fraction(1, round(fps))
    encoder.framerate = 1 / encoder.time_base
    encoder.options = {"crf": str(crf), "preset": "veryfast"}
    encoder.thread_count = 1
    for frame in itertools.chain(_for_encoding(frames, fps), [None]):
        if frame is not None and not encoder.is_open:
            encoder.width, encoder.height = frame.width, frame.height
        yield from ((packet.pts or 0, bytes(packet)) for packet in encoder.encode(frame))


def _create_packet(pts: int, payload: bytes) -> av.Packet:
    packet = av.Packet(len(payload))  # allocated by FFmpeg, with the padding that its decoders read
    packet.update(payload)
    packet.pts = pts
    return packet


def decode_packets(packets: Iterable[tuple[int, bytes]], fps: float) -> Iterator[tuple[float, np.ndarray]]:
    """The frames of `encode_packets`."""
    decoder = av.CodecContext.create("h264", "r")
    decoder.thread_count = 1
    reformatter = VideoReformatter()
    for packet in itertools.chain(itertools.starmap(_create_packet, packets), [None]):
        for frame in decoder.decode(packet):
            yield (frame.pts or 0) / fps, reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()


def transcode_frames(frames: Frames, fps: float, crf: int) -> Iterator[tuple[float, np.ndarray]]:
    """The frames after H.264 and back. They are made as they are asked for, so a reading that stops early is quick."""
    return decode_packets(encode_packets(frames, fps, crf), fps)

"""Video files and picture directories as a stream of (seconds, upright BT.709 RGB frame)."""

import math
import re
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from buoylight.errors import InputError
from buoylight.io.decoding import (
    convert_frame,
    decode_frames,
    get_frame_rate,
    get_stated_duration_s,
    get_time_scale,
    has_timestamps,
    read_packets,
    select_video_stream,
)
from buoylight.io.frames import MAX_PIXELS, Box, Cropper, validate_fps
from buoylight.io.timing import Stamped, Timeline, drop_outliers, flag_stalls, stamp_by_arrival

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
_MAX_FRAME_NUMBER = 999_999  # a larger number in a file name is a date or a time
_MIN_THREADED_HEIGHT_PX = 360
_TRUNCATION_TOLERANCE_S = 1.0
_FPS_TOLERANCE = 0.02


class Video:
    """The frames of a file, cropped to `box` and timed from 0. `fps` times a file that has no timestamps.

    Damaged packets are skipped, and a truncated file is read as far as it goes. `warning` reports both.
    """

    live = False

    def __init__(self, path: str | Path, box: Box | None = None, fps: float | None = None) -> None:
        validate_fps(fps)
        self.path = Path(path)
        self.name = str(path)
        self.box = box
        self.fps = fps
        self._reset_state()

    def _reset_state(self) -> None:
        self.damaged_count = 0
        self.timeline = Timeline()
        self._is_truncated = False
        self._is_fps_ignored = False

    @property
    def warning(self) -> str | None:
        """What was irregular in the frames so far, in one line."""
        remarks = []
        if self._is_truncated:
            remarks.append(f"truncated or damaged: read as far as {self.timeline.time_s:.1f} s")
        if self.damaged_count:
            remarks.append(f"damaged packets skipped: {self.damaged_count}")
        if self.timeline.break_count:
            remarks.append(f"gaps or clock resets: {self.timeline.break_count}")
        if self._is_fps_ignored:
            remarks.append("--fps was ignored, because the video has timestamps")
        return "; ".join(remarks) or None

    @cached_property
    def duration_s(self) -> float | None:
        """The real length, or None if live. Where the header cannot give it, the packets are read without decoding."""
        with self._open_stream() as (container, stream):
            if self.live:
                return None
            scale = self._get_time_scale(container, stream)
            if stated_s := _get_reliable_duration_s(container, stream):
                return scale * stated_s
            step_s = 1 / get_frame_rate(stream)
            packets = read_packets(stream, lambda: None)
            if not has_timestamps(container):
                return scale * step_s * sum(1 for _ in packets)
            ticks = (packet.pts if packet.dts is None else packet.dts for packet in packets)
            items = (Stamped(scale * float(tick * stream.time_base), 0.0, None) for tick in ticks if tick is not None)
            times = Timeline().assign_times(drop_outliers(items, scale * step_s))
            return max((time_s + scale * step_s for time_s, _ in times), default=None)

    def _make_error(self, cause: str) -> InputError:
        return InputError(f"{self.name}: {cause}")

    def _count_damage(self) -> None:
        self.damaged_count += 1

    def _open_container(self) -> InputContainer:
        if not self.path.is_file():
            raise self._make_error("is a folder, not a video" if self.path.is_dir() else "no such file")
        if not self.path.stat().st_size:
            raise self._make_error("the file is empty")
        options = {"protocol_whitelist": "file", "pattern_type": "none"}  # a name with %d is not a pattern
        try:
            return av.open(f"file:{self.path.resolve()}", options=options)
        except PermissionError:
            raise self._make_error("no permission to read it") from None
        except av.FFmpegError:
            raise self._make_error("not a video, or cut off before its index was written") from None

    @contextmanager
    def _open_stream(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        with self._open_container() as container:
            stream = select_video_stream(container)
            if stream is None:
                raise self._make_error("holds no video")
            decoder = stream.codec_context
            if decoder is None:
                raise self._make_error("its codec is not supported")
            self._check_size(decoder.width, decoder.height)
            decoder.thread_count = 1 if decoder.height < _MIN_THREADED_HEIGHT_PX else 0
            yield container, stream

    def _check_size(self, width: int, height: int) -> None:
        if width * height > MAX_PIXELS:
            raise self._make_error("its frames are larger than the limit of 8192 x 4352")

    def _get_time_scale(self, container: InputContainer, stream: av.VideoStream) -> float:
        """Real seconds per second of the stamps from `decode_frames`."""
        if has_timestamps(container):
            return get_time_scale(container, stream)
        if self.fps is None:
            raise self._make_error("is not a video with timestamps; give its frame rate with --fps")
        return get_frame_rate(stream) / self.fps

    def _stamp_frames(self, container: InputContainer, stream: av.VideoStream) -> Iterator[Stamped[av.VideoFrame]]:
        """The decoded frames, stamped in real seconds."""
        is_timed = has_timestamps(container)
        items = decode_frames(stream, is_timed, self._count_damage)
        if self.live and not is_timed:
            return stamp_by_arrival(items)
        scale = self._get_time_scale(container, stream)
        real_fps = get_frame_rate(stream) / scale
        self._is_fps_ignored = not math.isclose(self.fps or real_fps, real_fps, rel_tol=_FPS_TOLERANCE)
        if scale != 1:
            items = (item._replace(stamp_s=scale * item.stamp_s) for item in items)
        items = drop_outliers(items, 1 / real_fps)
        return flag_stalls(items) if self.live else items

    def _read_frames(self) -> Iterator[tuple[float, np.ndarray]]:
        """Open the source once, and continue `timeline` with its uncropped frames."""
        with self._open_stream() as (container, stream):
            reformatter = VideoReformatter()
            time_s = None
            for time_s, frame in self.timeline.assign_times(self._stamp_frames(container, stream), self.live):
                self._check_size(frame.width, frame.height)
                try:
                    pixels = convert_frame(frame, reformatter)
                except av.FFmpegError:
                    raise self._make_error(f"its colour format ({frame.format.name}) is not supported") from None
                yield time_s, pixels
            if time_s is None:
                raise self._make_error("truncated or damaged: no frame can be decoded")
            if not self.live and (stated_s := _get_reliable_duration_s(container, stream)):
                played_s = time_s / get_time_scale(container, stream) + 1 / get_frame_rate(stream)
                self._is_truncated = played_s < stated_s - _TRUNCATION_TOLERANCE_S

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        self._reset_state()
        cropper = Cropper(self.box, self.name) if self.box else None
        for time_s, pixels in self._read_frames():
            yield time_s, np.ascontiguousarray(cropper.crop(pixels) if cropper else pixels)


def _get_reliable_duration_s(container: InputContainer, stream: av.VideoStream) -> float | None:
    """The stated duration, unless FFmpeg estimated it from the bit rate or from stamps that may have been reset."""
    if not has_timestamps(container) or container.duration_estimation_method in ("pts", "bitrate"):
        return None
    if len(container.streams) == 1 and container.duration and not get_stated_duration_s(stream):
        return (container.duration - (container.start_time or 0)) / av.time_base
    return get_stated_duration_s(stream)


def _get_frame_indices(files: list[Path]) -> list[int]:
    """The position of each file in time. If the names end in a frame counter, a missing file leaves a gap."""
    matches = [re.search(r"(\d+)\D*$", file.stem) for file in files]
    numbers = [int(match[1]) for match in matches if match]
    steps = [second - first for first, second in pairwise(numbers)]
    is_numbered = len(numbers) == len(files) > 1 and max(numbers) <= _MAX_FRAME_NUMBER
    if is_numbered and min(steps) == statistics.median_low(steps) == 1:
        return [number - numbers[0] for number in numbers]
    return list(range(len(files)))


class PictureDirectory(Video):
    """Pictures in the order of the numbers in their names, at `fps`."""

    fps: float

    def __init__(self, path: str | Path, box: Box | None, fps: float | None) -> None:
        super().__init__(path, box, fps)
        if fps is None:
            raise self._make_error("a folder of frames needs --fps")
        files = [file for file in self.path.glob("[!.]*") if file.suffix.lower() in _PICTURE_SUFFIXES]
        if not files:
            raise self._make_error(f"the folder holds no pictures ({', '.join(_PICTURE_SUFFIXES)})")
        files.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.stem))
        self._files = dict(zip(_get_frame_indices(files), files, strict=True))
        self._errors: list[InputError] = []
        self.duration_s = (max(self._files) + 1) / fps

    @property
    def warning(self) -> str | None:
        skipped = self._errors and f"unreadable pictures skipped: {len(self._errors)}, the first is {self._errors[0]}"
        return "; ".join(filter(None, (skipped, super().warning))) or None  # type: ignore[arg-type]

    def _read_pictures(self) -> Iterator[Stamped[np.ndarray]]:
        self._errors = []
        for index, file in self._files.items():
            try:
                _, pixels = next(iter(Video(file, fps=self.fps)))
            except InputError as error:
                self._errors.append(error)
            else:
                yield Stamped(index / self.fps, 0.0, pixels)
        if len(self._errors) == len(self._files):
            raise self._errors[0]

    def _read_frames(self) -> Iterator[tuple[float, np.ndarray]]:
        return self.timeline.assign_times(self._read_pictures())


def open_video(path: str | Path, box: Box | None = None, fps: float | None = None) -> Video:
    return PictureDirectory(path, box, fps) if Path(path).is_dir() else Video(path, box, fps)

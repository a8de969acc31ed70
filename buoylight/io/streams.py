"""Cameras and network streams, which reconnect while they are live."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

import av
import numpy as np
from av.container import InputContainer

from buoylight.errors import InputError
from buoylight.io.video import Video

_SCHEMES = ("http", "https", "rtsp", "rtsps")
_CAMERA_FORMATS = {"linux": "v4l2", "darwin": "avfoundation", "win32": "dshow"}
_NETWORK_OPTIONS = {
    "protocol_whitelist": "http,https,tcp,tls,rtp,udp,crypto",
    "formatprobesize": "65536",  # by default, FFmpeg waits for 1 MB of a raw JPEG stream before it accepts the format
    "analyzeduration": "300000",
    "fpsprobesize": "2",
}
TIMEOUT_S = 5.0
_RETRY_DELAY_S = 0.5


def is_remote(name: str) -> bool:
    return name.partition("://")[0].lower() in _SCHEMES or name.startswith("camera:")


def public_name(name: str) -> str:
    """An address without its user, password and query, which may all be secrets."""
    return re.sub(r"(?<=://).*@|\?.*", "", name, flags=re.DOTALL) if is_remote(name) else name


def _open_camera(device: str) -> InputContainer:
    if sys.platform == "linux" and device.isdecimal():
        device = f"/dev/video{device}"
    elif sys.platform == "win32":
        device = f"video={device}"
    return av.open(device, format=_CAMERA_FORMATS.get(sys.platform))


def _open_url(url: str) -> InputContainer:
    """RTSP tries TCP, which loses no packets, and then UDP. Cameras refuse TCP with various status codes."""
    try:
        return av.open(url, options=_NETWORK_OPTIONS | {"rtsp_transport": "tcp"}, timeout=TIMEOUT_S)
    except av.FFmpegError as error:
        if not url.startswith("rtsp:") or isinstance(error, av.ExitError | av.HTTPUnauthorizedError):
            raise
    return av.open(url, options=_NETWORK_OPTIONS | {"rtsp_transport": "udp"}, timeout=TIMEOUT_S)


class Stream(Video):
    """A camera or an address. It is `live` unless it turns out to have an end, as a file on a web server has.

    A live stream reconnects until `stopped` is set, and passes one line to `report` for each loss of connection.
    """

    def __init__(
        self, address: str, fps: float | None, stopped: threading.Event, report: Callable[[str], None]
    ) -> None:
        super().__init__(address, fps=fps)
        self.address = address
        self.name = public_name(address)
        self.live = True
        self.duration_s = None  # finding it would take a second connection, which a camera may not allow
        self._stopped = stopped
        self._report = report

    def _open_container(self) -> InputContainer:
        try:
            if self.address.startswith("camera:"):
                return _open_camera(self.address.removeprefix("camera:"))
            container = _open_url(urlsplit(self.address).geturl())
        except av.ExitError:
            raise self._make_error(f"cannot be opened: no video within {TIMEOUT_S:g} s") from None
        except av.FFmpegError as error:
            raise self._make_error(f"cannot be opened: {error.strerror}") from None
        except ValueError:
            raise self._make_error("is not an address that this build of FFmpeg can open") from None
        is_file = container.format.name != "hls" and (container.size or 0) > 0  # HLS gives the size of its playlist
        self.live = not (container.duration or is_file)
        return container

    def _read_frames(self) -> Iterator[tuple[float, np.ndarray]]:
        reported_s = None
        while not self._stopped.is_set():
            try:
                yield from super()._read_frames()
            except InputError:
                if self.timeline.time_s < 0 or not self.live:
                    raise
            if not self.live:
                return
            if reported_s != self.timeline.time_s:
                reported_s = self.timeline.time_s
                self._report(f"{self.name}: the stream broke off at {reported_s:.1f} s; reconnecting")
            self._stopped.wait(_RETRY_DELAY_S)

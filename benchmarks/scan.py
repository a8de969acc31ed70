"""`buoylight scan` from the shell against bare decoding, by frame size and number of lights; and its memory.

The simulated videos are kept in build/benchmarks, since making them takes longer than scanning them.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from timing import command, decode, from_the_shell, in_turn, record

from buoylight.io.encoding import write_video
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.voyages import VOYAGES
from lightning_modules import paths

VIDEOS = {  # lights, size, frames a second, seconds, kind of scene
    "720p": (5, (1280, 720), 25, 60, "harbour"),
    "fifty": (50, (1280, 720), 25, 60, "harbour"),
    "1080p": (7, (1920, 1080), 25, 40, "harbour"),
    "clutter": (7, (1920, 1080), 25, 20, "clutter"),
    "4k": (7, (3840, 2160), 30, 12, "harbour"),
}


def video(name: str) -> Path:
    path, (lights, size, fps, length_s, kind) = paths.BUILD / "benchmarks" / f"{name}.mp4", VIDEOS[name]
    if not path.exists():
        write_video(paths.writable(path), Harbour(lights, VOYAGES[kind], 77, length_s, size, fps), fps, 23)
    return path


def peak_mb(minutes: int) -> float:
    """Of the command, on one file that holds the 1080p video over and over."""
    length_s = VIDEOS["1080p"][3]
    with TemporaryDirectory() as folder:
        with av.open(path := f"{folder}/long.mp4", "w") as long:
            for start_s in range(0, 60 * minutes, length_s):
                with av.open(video("1080p")) as short:
                    stream = long.streams[0] if start_s else long.add_stream_from_template(short.streams[0])
                    for packet in short.demux():
                        if packet.size and start_s + packet.dts * packet.time_base < 60 * minutes:
                            ticks = round(start_s / packet.time_base)
                            packet.pts, packet.dts, packet.stream = packet.pts + ticks, packet.dts + ticks, stream
                            long.mux(packet)
        return from_the_shell(["buoylight", "scan", path])[1]


def main() -> None:
    command("scan", video("720p"))
    if "--memory" in sys.argv:
        record({"scan.minute_mb": peak_mb(1), "scan.hour_mb": peak_mb(60)})
        return
    ways = {"scan": partial(command, "scan"), "decode": decode}
    times_s = in_turn({(name, way): partial(ways[way], video(name)) for name in VIDEOS for way in ways}, runs=5)
    figures = {}
    for name, (_, _, fps, length_s, _) in VIDEOS.items():
        figures[f"scan.{name}_fps"] = fps * length_s / times_s[name, "scan"]
        figures[f"scan.{name}_ratio"] = times_s[name, "scan"] / times_s[name, "decode"]
    record(figures | {"scan.fifty_over_five": figures["scan.720p_fps"] / figures["scan.fifty_fps"]})


if __name__ == "__main__":
    main()

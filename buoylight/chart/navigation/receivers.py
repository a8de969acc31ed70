"""Byte streams of live NMEA 0183: a TCP server, gpsd, UDP datagrams, or a file that grows.

Each reader is a generator for one connection. It yields b"" while it waits, so that its caller can stop, and it
returns or raises OSError when the connection is lost.
"""

import os
import socket
import time
from collections.abc import Generator
from pathlib import Path

from buoylight.chart.navigation.addresses import Address

Chunks = Generator[bytes]
SILENCE_TIMEOUT_S = 10.0  # a TCP connection that is silent for so long is taken as lost
_CONNECT_TIMEOUT_S = 3.0
_POLL_INTERVAL_S = 0.1
_CHUNK_BYTES = 65536
_GPSD_WATCH = b'?WATCH={"enable":true,"nmea":true};\n'  # gpsd translates binary protocols into NMEA


def _receive(connection: socket.socket) -> bytes | None:
    """Return None if nothing arrives within the poll interval."""
    connection.settimeout(_POLL_INTERVAL_S)
    try:
        return connection.recv(_CHUNK_BYTES)
    except TimeoutError:
        return None


def _read_tcp(address: Address) -> Chunks:
    with socket.create_connection((address.host, address.port), _CONNECT_TIMEOUT_S) as connection:
        if address.scheme == "gpsd":
            connection.sendall(_GPSD_WATCH)
        last_arrival_s = time.monotonic()
        while (chunk := _receive(connection)) != b"":
            if chunk:
                last_arrival_s = time.monotonic()
            elif time.monotonic() - last_arrival_s > SILENCE_TIMEOUT_S:
                raise TimeoutError(f"no data for {SILENCE_TIMEOUT_S:g} s")
            yield chunk or b""


def _read_udp(address: Address) -> Chunks:
    family, kind, _, _, socket_address = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as receiver:
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # a plotter may listen to the same broadcast
        receiver.bind(socket_address)
        while True:
            datagram = _receive(receiver)
            yield datagram + b"\n" if datagram else b""


def _read_growing_file(path: Path) -> Chunks:
    """What the file already holds has an unknown age, and is skipped. Rotation or truncation ends the stream."""
    with path.open("rb", buffering=0) as file:
        is_regular = path.is_file()  # a serial device or a pipe has no end to seek
        if is_regular:
            file.seek(0, os.SEEK_END)
        while True:
            if chunk := file.read(_CHUNK_BYTES):
                yield chunk
                continue
            stat = path.stat()
            if not is_regular or not os.path.samestat(stat, os.fstat(file.fileno())) or stat.st_size < file.tell():
                return
            time.sleep(_POLL_INTERVAL_S)
            yield b""


def read_chunks(source: Address | Path) -> Chunks:
    if isinstance(source, Path):
        return _read_growing_file(source)
    return _read_udp(source) if source.scheme == "udp" else _read_tcp(source)

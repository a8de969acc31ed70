"""Where outgoing NMEA 0183 goes: to the clients of a TCP server, in UDP datagrams, or into a file.

No network consumer can stall or end the scan. One that falls behind is disconnected.
"""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from buoylight.chart.navigation.addresses import Address, parse_address
from buoylight.errors import InputError
from buoylight.io.outputs import translate_write_errors

Send = Callable[[bytes], None]
OUTPUT_SCHEMES = ("tcp", "udp")
_MAX_CLIENTS = 32


class _TcpServer:
    """Clients wait in the listening socket's backlog, and are accepted when there is something to send."""

    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._clients: list[socket.socket] = []
        listener.setblocking(False)

    def _accept_clients(self) -> None:
        with suppress(OSError):
            while len(self._clients) < _MAX_CLIENTS:
                self._clients.append(self._listener.accept()[0])

    def send(self, data: bytes) -> None:
        self._accept_clients()
        for client in list(self._clients):
            try:
                client.setblocking(False)
                client.sendall(data)
            except OSError:
                self._clients.remove(client)
                client.close()

    def close(self) -> None:
        for client in self._clients:
            client.close()


def _open_socket(address: Address, stack: ExitStack, report: Callable[[str], None]) -> Send:
    family, *_, socket_address = socket.getaddrinfo(address.host, address.port)[0]
    if address.scheme == "tcp":
        server = _TcpServer(stack.enter_context(socket.create_server(socket_address, family=family)))
        stack.callback(server.close)
        return server.send
    sender = stack.enter_context(socket.socket(family, socket.SOCK_DGRAM))
    sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)

    def send_datagrams(data: bytes) -> None:
        try:
            for sentence in data.splitlines(keepends=True):
                sender.sendto(sentence, socket_address)
        except OSError as error:
            report(f"{address}: targets were not sent: {error.strerror}")

    return send_datagrams


def _open_file(path: Path, stack: ExitStack, overwrite: bool) -> Send:
    """The file is written as the scan runs, so that another program can follow it."""
    with translate_write_errors(path):
        file = stack.enter_context(path.open("wb" if overwrite else "xb", buffering=0))

    def write_sentences(data: bytes) -> None:
        with translate_write_errors(path):
            file.write(data)

    return write_sentences


@contextmanager
def open_sender(
    destination: str | Path, overwrite: bool = False, report: Callable[[str], None] = lambda _: None
) -> Iterator[Send]:
    """`destination` is tcp://HOST:PORT to listen on, udp://HOST:PORT to send to, or a file."""
    with ExitStack() as stack:
        if address := parse_address(str(destination), OUTPUT_SCHEMES):
            try:
                send = _open_socket(address, stack, report)
            except OSError as error:
                raise InputError(f"{address}: cannot be opened: {error.strerror}") from None
        else:
            send = _open_file(Path(destination), stack, overwrite)
        yield send

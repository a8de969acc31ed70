"""Network addresses for NMEA 0183, in and out."""

from typing import NamedTuple
from urllib.parse import urlsplit

from buoylight.errors import InputError

_DEFAULT_PORTS = {"tcp": 10110, "udp": 10110, "gpsd": 2947}  # as registered with IANA
_LOOPBACK = "127.0.0.1"


class Address(NamedTuple):
    scheme: str
    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


def parse_address(text: str, schemes: tuple[str, ...] = tuple(_DEFAULT_PORTS)) -> Address | None:
    """Return None if `text` is a path. A missing host is loopback, and a missing port is the scheme's usual one."""
    scheme, separator, _ = text.partition("://")
    if not separator:
        return None
    if scheme.lower() not in schemes:
        raise InputError(
            f"{scheme}:// is not supported here; give a file or {', '.join(f'{name}://' for name in schemes)}"
        )
    try:
        parts = urlsplit(text)
        port = _DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
        host = (parts.hostname or _LOOPBACK).encode("idna").decode()
    except ValueError:
        port = 0
    if not port or parts.username is not None or parts.path.strip("/") or parts.query or host.isdecimal():
        raise InputError(f"a {scheme} address is {scheme}://HOST:PORT or {scheme}://:PORT, with a port from 1 to 65535")
    return Address(parts.scheme, host, port)

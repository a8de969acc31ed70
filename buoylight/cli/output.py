"""Print for people or for programs. Names from files stay plain text."""

import json
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from tqdm import tqdm

Record = dict[str, Any]

tqdm.set_lock(threading.RLock())  # the default is a named semaphore, which a killed worker would leak


class StandardOutputError(Exception):
    """Writing to standard output failed. It is no `OSError`, so it is not attributed to an open output file."""


@contextmanager
def translate_stdout_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StandardOutputError(f"standard output: cannot be written: {error.strerror}") from error


def make_error_record(source: str, reason: str) -> Record:
    return {"source": source, "kind": "light", "status": "error", "reason": reason}


def plain(text: object) -> str:
    """Escape control characters, so that `text` cannot emit terminal escape sequences or line breaks."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def print_error(message: str) -> None:
    """Print one line on standard error. A failure to do so does not abort the command."""
    with suppress(OSError):
        print(f"buoylight: {plain(message)}", file=sys.stderr)


def print_line(text: str) -> None:
    with translate_stdout_errors():
        print(plain(text), flush=True)


def progress(items: Iterable, unit: str, shown: bool, total: int | None = None) -> tqdm:
    """A bar on standard error, if that is a terminal and the work takes over a second."""
    return tqdm(items, total=total, unit=unit, leave=False, delay=1, disable=None if shown else True)


def print_json(record: Record) -> None:
    with translate_stdout_errors():
        print(json.dumps(record), flush=True)


def _escape_cell(cell: object) -> str:
    """Escape what standard output cannot encode before the columns are measured, so that they stay aligned."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return plain(cell).encode(encoding, "backslashreplace").decode(encoding)


def print_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[_escape_cell(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    with translate_stdout_errors():
        for row in cells:
            print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())

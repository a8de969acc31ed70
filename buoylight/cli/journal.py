"""The `--journal` file: a header line, then one JSON line with the records of each finished source."""

import hashlib
import io
import json
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import lock_descriptor

import buoylight
from buoylight.cli.output import Record
from buoylight.environment import PACKAGE_DIRECTORY
from buoylight.errors import InputError
from buoylight.io.outputs import translate_write_errors

_HEADER = b'{"buoylight_journal": 1}'
# These options change no result.
_EXECUTION_OPTIONS = ("files", "jobs", "ray", "journal", "json", "pilot", "overwrite", "report", "table")


def _stat_files(name: object) -> object:
    """Return the path, size and modification time of a file or of a directory's files. Other values are unchanged."""
    if not isinstance(name, str | Path) or not os.path.exists(name):  # noqa: PTH110, since it may be no valid path
        return name
    path = Path(name).resolve()
    try:
        files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
        return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    except OSError:  # reading the source reports the cause
        return name


def _fingerprint_options(options: Namespace) -> list[tuple[str, object]]:
    values = {name: _stat_files(value) for name, value in vars(options).items() if name not in _EXECUTION_OPTIONS}
    if options.chart:
        from buoylight.chart.load import list_chart_files

        values["chart"] = [_stat_files(file) for file in list_chart_files(*options.chart)]
    return sorted(values.items())


def _fingerprint_release() -> tuple[str, str]:
    """Return the version and a digest of the code and weights, since installs from a clone can share a version."""
    digest = hashlib.sha256()
    for pattern in ("**/*.py", "weights/*.*", "characters/*.tsv"):
        for file in sorted(PACKAGE_DIRECTORY.glob(pattern)):
            digest.update(file.read_bytes())
    return buoylight.__version__, digest.hexdigest()


def _repair_last_line(file: io.BufferedRandom) -> None:
    """Make `file` end in a newline. A last line that a crash or a full disk left incomplete is removed."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 1, 0))
    if file.read() in (b"", b"\n"):
        return
    file.seek(0)
    last_line = file.read().rpartition(b"\n")[2]
    try:
        json.loads(last_line)
    except ValueError:
        file.truncate(size - len(last_line))
    else:
        file.write(b"\n")


class Journal:
    """Stores each source's records under a key of the source, the options, their files and the release.

    Every access holds an exclusive lock on the file, so several runs can share it.
    """

    def __init__(self, options: Namespace) -> None:
        self.path: Path = options.journal
        self._context = (_fingerprint_options(options), _fingerprint_release())
        self.entries = self._load_entries()

    @contextmanager
    def _open_locked(self) -> Iterator[io.BufferedRandom]:
        """Open the file for appending, with a valid header and a complete last line."""
        with translate_write_errors(self.path), self.path.open("a+b") as file:
            lock_descriptor(file.fileno())  # closing releases the lock, after the last buffered write
            file.seek(0)
            first_line = file.readline(len(_HEADER + b"\r\n"))
            if first_line.rstrip() != _HEADER and not _HEADER.startswith(first_line):
                raise InputError(f"{self.path}: already exists, and is not a journal")
            _repair_last_line(file)
            if file.seek(0, os.SEEK_END) == 0:
                file.write(_HEADER + b"\n")
            yield file

    def _load_entries(self) -> dict[str, list[Record]]:
        with self._open_locked() as file:
            file.seek(0)
            lines = file.readlines()
        entries = {}
        for line_number, line in enumerate(lines[1:], 2):
            if line.isspace():
                continue
            try:
                entry = json.loads(line)
                entries[entry["key"]] = entry["records"]
            except ValueError, KeyError, TypeError, RecursionError:
                raise InputError(f"{self.path}, line {line_number}: the journal is damaged") from None
        return entries

    def compute_key(self, source: str) -> str:
        return hashlib.sha256(ascii((source, _stat_files(source), self._context)).encode()).hexdigest()

    def append_entry(self, key: str, records: list[Record]) -> None:
        """Store `records`, unless they include an error: the next run retries a source that failed."""
        if all(record["status"] != "error" for record in records):
            with self._open_locked() as file:
                file.write(json.dumps({"key": key, "records": records}).encode() + b"\n")

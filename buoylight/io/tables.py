"""Read the text files that people type or save from a spreadsheet."""

import csv
import io
import itertools
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from buoylight.errors import InputError

MAX_TEXT_BYTES = 10_000_000
MAX_XML_DEPTH = 100
_MAX_HEADER_START = 50  # lines; a title and notes may stand above the header
_MAX_HEADER_LINES = 20  # quoted headings may contain line breaks
_SEPARATORS = ",;\t|"


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(read_bytes(path, limit), threshold=math.inf, cp_isolation=["utf_8", "utf_16", "cp1252"])
    text = max(matches, key=lambda match: match.encoding == "utf_8", default=None)  # `best` may garble valid UTF-8
    if text is None or "\0" in str(text):
        raise InputError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252")
    return str(text)


def parse_xml(path: Path, text: str) -> ElementTree.Element:
    events, depth = ElementTree.iterparse(io.StringIO(text), ("start", "end")), 0
    try:
        for event, _ in events:
            if (depth := depth + (1 if event == "start" else -1)) > MAX_XML_DEPTH:
                raise InputError(f"{path}: nested deeper than the limit of {MAX_XML_DEPTH} levels")
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML: {error}") from None
    return events.root  # type: ignore[attr-defined]


def _normalise_heading(heading: str) -> str:
    """Return lower-case words joined by underscores: "Date/Time (UTC)" becomes "date_time_utc"."""
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def _resolve_heading(heading: str, aliases: Mapping[str, str]) -> tuple[str, tuple[int, int]]:
    """Return the column name for `heading`, and its rank; of several headings for one name, the lowest rank is used.

    A heading that is known with its bracketed unit precedes one that is known only without it. Among either, the name
    itself precedes its aliases, which rank in their order.
    """
    full = _normalise_heading(heading)
    bare = _normalise_heading(re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", heading))
    key = full if full in aliases else bare
    alias_rank = list(aliases).index(key) if key in aliases else -1
    return aliases.get(key, key), (0 if key == full else 1, alias_rank)


@dataclass(frozen=True)
class Table:
    """Iterating yields (line number, cells by column name) for each row that is not empty."""

    path: Path
    lines: list[str]
    separator: str
    header: list[str]
    first_row_index: int
    column_indices: dict[str, int]
    required_count: int

    @property
    def headings(self) -> dict[str, str]:
        """The normalised heading of each column, with its unit."""
        return {name: _normalise_heading(self.header[index]) for name, index in self.column_indices.items()}

    def check_quotes(self, start: int, end: int, cells: Sequence[str]) -> None:
        """Refuse the record `lines[start:end]` if it spans lines and is malformed, or has a whole row in a cell."""
        if end - start == 1:
            return
        error = InputError(f"{self.path}, line {start + 1}: a quote is not closed")
        lines = [re.sub(r'" +', '"', line) for line in self.lines[start:end]]
        try:
            list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True))
        except csv.Error:
            raise error from None
        separator_count = max(len(cells), self.required_count) - 1
        if any(line.count(self.separator) >= separator_count for cell in cells for line in cell.split("\n")[1:]):
            raise error

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        lines = itertools.islice(self.lines, self.first_row_index, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        start = self.first_row_index
        try:
            for raw_cells in reader:
                end = self.first_row_index + reader.line_num
                self.check_quotes(start, end, raw_cells)
                cells = [cell.strip() for cell in raw_cells]
                if any(cells[len(self.header) :]):
                    raise InputError(
                        f"{self.path}, line {start + 1}: more cells than the header has; "
                        f"quote a cell with {self.separator!r}"
                    )
                if any(cells) and cells != self.header:
                    cell_count = len(cells)
                    columns = self.column_indices.items()
                    yield start + 1, {name: cells[index] if index < cell_count else "" for name, index in columns}
                start = end
        except csv.Error as error:
            raise InputError(f"{self.path}, line {start + 1}: a quote is not closed, or {error}") from None


def _index_columns(header: Sequence[str], aliases: Mapping[str, str], used: Collection[str] | None) -> dict[str, int]:
    """Map column names to indices. A column that loses its name to another keeps its own heading as its name."""
    resolved = [_resolve_heading(heading, aliases) for heading in header]
    indices: dict[str, int] = {}
    for index in sorted(range(len(header)), key=lambda index: resolved[index][1]):
        name, rank = resolved[index]
        if name in indices:
            if rank == resolved[indices[name]][1] and (used is None or name in used):
                raise InputError(f"duplicate column {name!r} in header (columns {indices[name] + 1} and {index + 1})")
            name = _normalise_heading(header[index].partition("(")[0])
        if name and (used is None or name in used):
            indices.setdefault(name, index)
    return indices


def read_table(
    path: Path,
    *required: str,
    aliases: Mapping[str, str] = {},
    optional: Collection[str] | None = None,
    limit: int = MAX_TEXT_BYTES,
) -> Table:
    """Open a table whose header is the first line with all `required` columns.

    `aliases` maps normalised headings to column names. If `optional` is given, any further column is ignored.
    """
    lines = io.StringIO(read_text(path, limit), newline=None).readlines()
    used = None if optional is None else {*required, *optional}
    for start, separator in itertools.product(range(min(len(lines), _MAX_HEADER_START)), _SEPARATORS):
        reader = csv.reader(lines[start : start + _MAX_HEADER_LINES], delimiter=separator, skipinitialspace=True)
        try:
            header = [cell.strip() for cell in next(reader, [])]
        except csv.Error:
            continue
        if set(required) <= {_resolve_heading(heading, aliases)[0] for heading in set(header)}:
            try:
                indices = _index_columns(header, aliases, used)
            except InputError as error:
                raise InputError(f"{path}, line {start + 1}: {error}") from None
            table = Table(path, lines, separator, header, start + reader.line_num, indices, len(required))
            table.check_quotes(start, table.first_row_index, header)
            return table
    raise InputError(f"{path}: no header line with the columns {', '.join(required[:-1])} and {required[-1]}")

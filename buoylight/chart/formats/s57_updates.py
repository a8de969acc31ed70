"""Match S-57 updates to their cells, and stage them so that GDAL applies all of them.

GDAL applies `.001`, `.002` and so on, and stops without an error at the first that is missing or does not fit.
A reissued cell already contains its first updates, so the others are copied beside it, renumbered from `.001`.
"""

import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from buoylight.chart.formats import exchange_sets, iso8211
from buoylight.chart.lights import CANCELLED, Skipped
from buoylight.errors import InputError

_CANCELLED_EDITION = 0


class Dataset(NamedTuple):
    """A cell or an update, with the fields of its DSID record. `source` names it in messages."""

    path: Path
    source: str
    name: str
    edition: int
    update_number: int
    issue_date: str
    usage_band: int  # from 1, overview, to 6, berthing


@contextmanager
def convert_gdal_errors(source: str) -> Iterator[None]:
    """Raise InputError for GDAL's errors, and for its warnings about updates."""
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            yield
    except DataSourceError, DataLayerError, UnicodeError:
        raise InputError(f"{source}: not a whole S-57 file, or one of its updates is damaged") from None
    for message in (str(warning.message) for warning in caught):
        if "update" in message.lower():
            raise InputError(f"{source}: its update files cannot be applied: {message}")


def _read_header(path: Path, source: str, apply_updates: bool = False) -> Dataset:
    with convert_gdal_errors(source):
        metadata, _, _, columns = pyogrio.raw.read(path, layer="DSID", UPDATES="APPLY" if apply_updates else "IGNORE")
    try:
        header = {name: column[0] for name, column in zip(metadata["fields"], columns, strict=True)}
        return Dataset(
            path=path,
            source=source,
            name=PurePath(header["DSID_DSNM"] or "").stem.upper(),
            edition=int(header["DSID_EDTN"]),
            update_number=int(header["DSID_UPDN"]),
            issue_date=header["DSID_ISDT"] or "",
            usage_band=int(header["DSID_INTU"]),
        )
    except KeyError, IndexError, TypeError, ValueError:
        raise InputError(f"{source}: not a whole S-57 file: it has no edition or update number") from None


def _collect_datasets(path: Path, scratch_directory: Path) -> list[Dataset]:
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if exchange_sets.is_archive(path):
        sources = exchange_sets.extract_archive(path, scratch_directory)
    else:
        sources = {file: str(file) for file in exchange_sets.list_files(path)}
    if not sources:
        raise InputError(f"{path}: holds no S-57 cell (.000)")
    return [_read_header(file, source) for file, source in sources.items()]


def _select_updates(cell: Dataset, updates: Sequence[Dataset]) -> list[Dataset]:
    """The updates that follow `cell`, in order. Those of earlier editions, and those in a reissue, are obsolete."""
    pending = {}
    for update in updates:
        if update.name != cell.name:
            raise InputError(f"{update.source}: updates the cell {update.name}, not {cell.name}")
        if update.edition > cell.edition:
            raise InputError(f"{update.source}: updates edition {update.edition}, but the cell is {cell.edition}")
        if update.edition == cell.edition and update.update_number > cell.update_number:
            pending[update.update_number] = update
    for expected_number, number in enumerate(sorted(pending), cell.update_number + 1):
        if number != expected_number:
            raise InputError(f"{cell.source}: update {expected_number:03} is missing, so {number:03} cannot be applied")
    return [pending[number] for number in sorted(pending)]


def _stage_cell(cell: Dataset, updates: Sequence[Dataset], directory: Path) -> Dataset:
    for update in updates:
        if not iso8211.has_valid_records(update.path.read_bytes()):
            raise InputError(f"{update.source}: the update is truncated or damaged")
    directory.mkdir()
    for index, dataset in enumerate([cell, *updates]):
        shutil.copyfile(dataset.path, directory / f"CELL.{index:03}")
    staged = cell._replace(path=directory / "CELL.000")
    if updates:
        applied_number = _read_header(staged.path, cell.source, apply_updates=True).update_number
        if applied_number != updates[-1].update_number:
            raise InputError(f"{cell.source}: update {applied_number + 1:03} is damaged, and cannot be applied")
    return staged


def _stage_datasets(datasets: Sequence[Dataset], directory: Path) -> tuple[list[Dataset], list[Skipped]]:
    cells_by_name = defaultdict(list)
    updates_by_stem = defaultdict(list)
    for dataset in datasets:
        stem = dataset.path.stem.upper()
        if dataset.path.suffix == ".000":
            cells_by_name[stem, dataset.name].append(dataset)
        else:
            updates_by_stem[stem].append(dataset)
    for stem in sorted(updates_by_stem.keys() - {stem for stem, _ in cells_by_name}):
        update = updates_by_stem[stem][0]
        if all(other.edition != _CANCELLED_EDITION for other in updates_by_stem[stem]) or not cells_by_name:
            raise InputError(f"{update.source}: an update file; give the cell, {update.path.stem}.000, as well")
    cells: list[Dataset] = []
    cancellations = []
    for (stem, _), versions in cells_by_name.items():
        cell = max(versions, key=lambda version: (version.edition, version.update_number))
        updates = updates_by_stem[stem]
        current = (dataset for dataset in (*versions, *updates) if dataset.issue_date >= cell.issue_date)
        if notice := next((dataset for dataset in current if dataset.edition == _CANCELLED_EDITION), None):
            reason = f"the cell is cancelled by {notice.path.name}"
            cancellations.append(Skipped(f"cell {cell.name}", CANCELLED, reason, cell.source))
        else:
            cells.append(_stage_cell(cell, _select_updates(cell, updates), directory / f"cell{len(cells)}"))
    return sorted(cells, key=lambda cell: -cell.usage_band), cancellations


@contextmanager
def stage_cells(paths: Sequence[Path]) -> Iterator[tuple[list[Dataset], list[Skipped]]]:
    """Temporary copies of the cells under `paths` with their updates, largest scale first, and the cancelled cells.

    A cancelled cell is refused if it is named itself, or if no other cell remains.
    """
    try:
        with TemporaryDirectory(prefix="buoylight-") as directory:
            datasets = []
            for index, path in enumerate(paths):
                datasets += _collect_datasets(path, Path(directory, f"archive{index}"))
            cells, cancellations = _stage_datasets(datasets, Path(directory))
            for cancellation in cancellations:
                if not cells or Path(cancellation.source) in paths:
                    raise InputError(f"{cancellation.source}: {cancellation.reason}")
            yield cells, cancellations
    except OSError as error:
        raise InputError(f"{paths[0]}: cannot be read or copied to a temporary directory: {error}") from None

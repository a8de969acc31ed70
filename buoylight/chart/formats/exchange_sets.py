"""Find the S-57 files of a chart argument: a cell, an exchange set's directory or catalogue, or its zip archive."""

import glob
import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePath, PurePosixPath

from buoylight.errors import InputError

MAX_UNPACKED_BYTES = 2_000_000_000
_CATALOGUE_NAME = "CATALOG.031"


def _has_numeric_suffix(path: PurePath) -> bool:
    return bool(re.fullmatch(r"\.[0-9]{3}", path.suffix))


def _is_dataset(path: PurePath) -> bool:
    """Whether `path` names a cell or an update. macOS adds hidden files with the same suffixes."""
    return _has_numeric_suffix(path) and path.name.upper() != _CATALOGUE_NAME and not path.name.startswith(".")


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def is_s57_path(path: Path) -> bool:
    return path.is_dir() or is_archive(path) or _has_numeric_suffix(path)


def list_files(path: Path) -> list[Path]:
    """The cells and updates that `path` stands for, or the archive that holds them."""
    if path.is_dir() or (path.name.upper() == _CATALOGUE_NAME and path.is_file()):
        directory = path if path.is_dir() else path.parent
        return sorted(file for file in directory.rglob("*") if _is_dataset(file) and file.is_file())
    if path.suffix != ".000":
        return [path]
    pattern = f"{glob.escape(path.stem)}.[0-9][0-9][0-9]"
    directory = path.absolute().parent
    if directory.name.isdecimal():  # exchange sets may keep update N in CELL/EDITION/N/
        files = directory.parent.glob(f"[0-9]*/{pattern}", case_sensitive=False)
    else:
        files = path.parent.glob(pattern, case_sensitive=False)
    return [path, *sorted(file for file in files if file.suffix != ".000" and file.is_file())]


def extract_archive(path: Path, output_directory: Path) -> dict[Path, str]:
    """Extract the cells and updates of a zip. Map each new file to the name by which messages refer to it."""
    sources = {}
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            members = [member for member in members if _is_dataset(PurePosixPath(member.filename))]
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**9} GB")
            for index, member in enumerate(members):
                # Only the base name is used, so that no member is written outside `output_directory`.
                target = output_directory / str(index) / re.split(r"[/\\:]", member.filename)[-1]
                target.parent.mkdir(parents=True)
                with archive.open(member) as source, target.open("wb") as destination:
                    shutil.copyfileobj(source, destination)
                sources[target] = f"{path}/{member.filename}"
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be unpacked: {error}") from None
    return sources

"""Write output files atomically. An existing file is replaced only on request, and an input never is."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from buoylight.errors import InputError


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"{path}: the name must end in .png or .jpg")


@contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    """Convert an `OSError`, such as a full disk, to an `InputError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from None


def _make_exists_error(path: Path) -> InputError:
    return InputError(f"{path}: already exists; pass --overwrite to replace it")


def _is_input(path: Path, inputs: Sequence[Path]) -> bool:
    """Whether `path` is an input or belongs to an input directory. Comparing inodes detects links too."""
    directory_entries = [entry for directory in inputs if directory.is_dir() for entry in directory.iterdir()]
    input_stats = [entry.stat() for entry in (*inputs, *directory_entries) if entry.exists()]
    output_stats = [entry.stat() for entry in (path, *path.resolve().parents)]
    return any(os.path.samestat(first, second) for first in input_stats for second in output_stats)


def _check_file_type(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is a folder or a device, and not a file")


def check_outputs(
    inputs: Iterable[str | Path | None],
    pictures: Sequence[Path | None],
    others: Sequence[Path | None] = (),
    overwrite: bool = False,
) -> None:
    """Validate the output paths `pictures` and `others` before any work starts. `None` entries are ignored.

    An existing output is refused unless `overwrite` is set. One of the `inputs` is refused even then.
    """
    input_paths = [Path(name) for name in inputs if name]
    resolved_outputs: set[Path] = set()
    for path in filter(None, (*pictures, *others)):
        with translate_write_errors(path):
            _check_file_type(path)
            if path.resolve() in resolved_outputs:
                raise InputError(f"{path}: two outputs would be written there")
            resolved_outputs.add(path.resolve())
            if path in pictures:
                check_picture_name(path)
            if not path.parent.is_dir():
                raise InputError(f"{path}: there is no folder {path.parent}")
            if not path.exists():
                TemporaryFile(dir=path.resolve().parent).close()  # raises if the directory is not writable
            elif _is_input(path, input_paths):
                raise InputError(f"{path}: would overwrite an input")
            elif not overwrite:
                raise _make_exists_error(path)


@contextmanager
def atomic_write(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block succeeds.

    Without `overwrite`, a file at `path` is an `InputError`, even one that was created during the block.
    """
    with translate_write_errors(path):
        _check_file_type(path)
        target = path.resolve()
        with TemporaryDirectory(dir=target.parent, prefix=".") as directory:
            temporary_path = Path(directory) / path.name
            yield temporary_path
            if not overwrite:
                try:
                    target.touch(exist_ok=False)  # exclusive creation also works on FAT, which has no hard links
                except FileExistsError:
                    raise _make_exists_error(path) from None
            temporary_path.replace(target)


def write_file(path: Path, content: bytes, overwrite: bool = False) -> None:
    with atomic_write(path, overwrite) as temporary_path:
        temporary_path.write_bytes(content)

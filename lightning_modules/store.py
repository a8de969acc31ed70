"""Intermediate values on disk, such as rendered clips. Each is computed once for each version of its code.

The store is a cache and not a DVC output: it is too large for Git, and a fresh clone is up to date without it.
"""

import hashlib
import os
import pickle
from collections.abc import Callable
from compression import zstd
from functools import cache
from importlib.metadata import version
from pathlib import Path

from lightning_modules import paths
from lightning_modules.imports import hash_code

DIRECTORY_VARIABLE = "BUOYLIGHT_STORE"
_LIBRARIES = ("av", "numba", "numpy", "onnxruntime")


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@cache
def get_version(module_name: str, *files: Path) -> str:
    """A digest of a module with all that it imports, of the numerical libraries' versions, and of `files`."""
    file_digests = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return _hash_text(repr((hash_code(module_name), list(map(version, _LIBRARIES)), file_digests)))


def load_or_compute[Value](kind: str, code_version: str, key: object, compute: Callable[[], Value]) -> Value:
    """The stored value of `compute()`. `code_version` and the repr of `key` must together determine that value."""
    directory = Path(os.environ.get(DIRECTORY_VARIABLE) or paths.BUILD / "store")
    path = directory / kind / code_version / f"{_hash_text(repr(key))}.pickle.zst"
    if path.exists():
        return pickle.loads(zstd.decompress(path.read_bytes()))
    value = compute()
    partial_path = paths.writable(path.with_suffix(f".{os.getpid()}"))
    partial_path.write_bytes(zstd.compress(pickle.dumps(value)))
    partial_path.replace(path)
    return value

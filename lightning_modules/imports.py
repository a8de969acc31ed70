"""Find the project's source files that a module imports, directly or not, without running it."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]


def _find_source(module_name: str) -> Path | None:
    """None for a library, and for a package, whose `__init__.py` computes nothing."""
    path = ROOT.joinpath(*module_name.split(".")).with_suffix(".py")
    return path if path.is_file() else None


def list_imports(node: ast.AST) -> Iterator[str]:
    """The names of the modules that `node` may import when it runs, inside functions too."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from list_imports(child)


@cache
def _list_file_imports(path: Path) -> tuple[str, ...]:
    return tuple(list_imports(ast.parse(path.read_bytes())))


def find_source_files(module_names: Iterable[str]) -> list[Path]:
    """The sorted files of these modules and of all the project's modules that they import."""
    found: set[Path] = set()
    pending = list(module_names)
    while pending:
        path = _find_source(pending.pop())
        if path and path not in found:
            found.add(path)
            pending += _list_file_imports(path)
    return sorted(found)


@cache
def hash_code(*module_names: str) -> str:
    """A digest of `find_source_files(module_names)` that ignores comments, docstrings and layout."""
    digest = hashlib.sha256()
    for path in find_source_files(module_names):
        digest.update(ast.dump(ast.parse(path.read_bytes(), optimize=2)).encode())
    return digest.hexdigest()[:16]

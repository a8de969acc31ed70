"""The two Numba decorators of the package, with options chosen to keep the first run's compilation short.

Both use `fastmath`, which assumes that no value is NaN or infinite, and neither checks for division by zero.
"""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher

_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def _generate_dependencies(function: Any) -> Iterator[bytes]:
    """Yield the source file of `function`, the constants that it reads, and the same for the functions it calls."""
    yield Path(function.__code__.co_filename).read_bytes()
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if isinstance(value, Dispatcher):
            yield from _generate_dependencies(value.py_func)
        elif isinstance(value, int | float | tuple):
            yield repr(value).encode()


def compile_kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk with its inner functions.

    Numba compares only the kernel's own file with its cache. The stamp here also covers the inner functions and the
    constants that the kernel imports by name, so that an edit or an upgrade leaves no stale code.
    """
    kernel = numba.njit(function, cache=True, nogil=True, **_OPTIONS)
    cache = getattr(kernel, "_cache", None)
    if isinstance(cache, FunctionCache):  # `environment` may have disabled the cache
        cache._cache_file._source_stamp = hashlib.sha256(b"".join(_generate_dependencies(function))).digest()
    return cast(Callable[P, R], kernel)


def compile_inner[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only compiled code may call: a call from Python crashes, as it has no entry point.

    It counts no references, so it cannot allocate or return an array.
    """
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False}
    return cast(Callable[P, R], numba.njit(function, **options))

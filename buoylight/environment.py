"""Process-wide settings that ONNX Runtime and Numba read when they load. Importing `buoylight` applies them."""

import os
import stat
import sys
import tempfile
from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parent


def disable_telemetry() -> None:
    """Stop ONNX Runtime from creating its device identifier and its uploader, here and in child processes."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def _is_writable(directory: Path) -> bool:
    """Apply the same test as Numba's cache locators."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError:
        return False
    return True


def _has_default_cache() -> bool:
    """Whether one of the three directories that Numba tries is writable."""
    configured_directory = os.environ.get("NUMBA_CACHE_DIR")
    if configured_directory and _is_writable(Path(configured_directory)):
        return True
    if _is_writable(PACKAGE_DIRECTORY / "__pycache__"):
        return True
    import platformdirs

    return _is_writable(platformdirs.user_cache_path("numba", appauthor=False))


def create_private_directory() -> Path | None:
    """Return a temporary directory that only this user can access, or `None` if there is none.

    Numba unpickles its cache, so a directory that another user created or can write to would let that user run code.
    """
    if not hasattr(os, "getuid"):
        return None
    try:
        directory = Path(tempfile.gettempdir()) / f"buoylight-cache-{os.getuid()}"
        directory.mkdir(mode=stat.S_IRWXU, exist_ok=True)
        status = directory.lstat()
    except OSError:
        return None
    is_private = status.st_uid == os.getuid() and not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    return directory if is_private and stat.S_ISDIR(status.st_mode) and _is_writable(directory) else None


def configure_numba_cache() -> None:
    """Make `njit(cache=True)` work on a read-only install with no writable home, where it would raise at import."""
    if _has_default_cache():
        return
    if directory := create_private_directory():
        os.environ["NUMBA_CACHE_DIR"] = str(directory)
        if "numba" in sys.modules:
            sys.modules["numba"].config.reload_config()
    else:
        from numba.core.dispatcher import Dispatcher

        Dispatcher.enable_caching = lambda self: None  # type: ignore[method-assign]  # Numba has no setting for this

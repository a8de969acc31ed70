"""The command as a process of its own, which can take short cuts that a library must not."""

import gc
import sys


def run() -> int:
    gc.set_threshold(100_000)  # importing makes many objects, and no garbage
    sys.modules["scipy.linalg"] = None  # type: ignore[assignment]  # or Numba loads it, for a quarter of a second
    from buoylight.cli import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())

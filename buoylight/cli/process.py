"""What every command-line entry point shares: stop signals, one-line errors and the exit status."""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from buoylight.cli.output import StandardOutputError, print_error, translate_stdout_errors
from buoylight.errors import InputError

_SIGNAL_STATUS_BASE = 128  # shells report a process that signal N ended as 128 + N
_BROKEN_PIPE_STATUS = 141  # SIGPIPE, which Windows does not define


def _list_stop_signals() -> list[signal.Signals]:
    """Ctrl-C, a service manager's request to stop, and a closed terminal (unless `nohup` ignores that)."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signals.append(signal.SIGHUP)
    return signals


@contextmanager
def handle_stop_signals(handler: Callable[[int], None]) -> Iterator[None]:
    """Call `handler` with the number of each stop signal that arrives during the block."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # only that thread may install handlers
            for signal_number in _list_stop_signals():
                previous_handler = signal.signal(signal_number, lambda number, _frame: handler(number))
                stack.callback(signal.signal, signal_number, previous_handler or signal.SIG_DFL)
        yield


@contextmanager
def _guard_standard_streams() -> Iterator[None]:
    """Escape characters that the terminal cannot encode, and flush while a failure can still be reported."""
    streams = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, io.TextIOWrapper)]
    for stream in streams:
        stream.reconfigure(errors="backslashreplace")
    try:
        yield
    finally:
        with translate_stdout_errors():
            print(end="", flush=True)


def _discard_stdout() -> None:
    """Redirect standard output to the null device, or the flush at interpreter exit would fail again."""
    null_descriptor = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_descriptor, sys.stdout.fileno())
    os.close(null_descriptor)


def _report_errors(command: Callable[[], int | None]) -> int:
    try:
        with _guard_standard_streams():
            return command() or 0
    except StandardOutputError as error:
        _discard_stdout()
        if isinstance(error.__cause__, BrokenPipeError):  # the consumer closed the pipe, as `| head` does
            return _BROKEN_PIPE_STATUS
        print_error(str(error))
    except BrokenPipeError:
        return _BROKEN_PIPE_STATUS
    except InputError as error:
        print_error(str(error))
    except OSError as error:
        prefix = f"{error.filename}: " if error.filename else ""
        print_error(f"{prefix}{error.strerror or error}")
    except MemoryError:
        print_error("out of memory")
    return 1


def run_command(command: Callable[[], int | None]) -> int:
    """Run `command` and return the exit status. Bad input and system errors print one line and no traceback.

    Every stop signal raises `KeyboardInterrupt`, so context managers remove temporary files and stop workers.
    """
    received_signal = None

    def interrupt(signal_number: int) -> None:
        nonlocal received_signal
        received_signal = signal_number
        raise KeyboardInterrupt

    try:
        with handle_stop_signals(interrupt):
            return _report_errors(command)
    except KeyboardInterrupt:
        return _SIGNAL_STATUS_BASE + (received_signal or signal.SIGINT)
    except Exception:
        if received_signal is None:
            raise
        return _SIGNAL_STATUS_BASE + received_signal  # Numba converts an interrupt in compiled code to SystemError

"""Run one task for each source, in local worker processes or on a Ray cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from buoylight.cli.output import Record, make_error_record
from buoylight.errors import InputError

Task = Callable[[str], list[Record]]
Results = Generator[tuple[str, list[Record]]]


def _describe_failure(source: str, cause: str) -> list[Record]:
    return [make_error_record(source, f"{source}: its worker failed: {cause}")]


def _describe_exception(source: str, error: BaseException) -> list[Record]:
    return _describe_failure(source, str(error).strip().rpartition("\n")[2] or type(error).__name__)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()  # waits on a pipe or handle that the operating system signals, so it also detects SIGKILL
    os._exit(1)


def _serve_requests(connection: Connection) -> None:
    """Receive the task, then answer each source with its records."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group; the parent handles it
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):  # the parent has exited
        task = connection.recv()
        while True:
            source = connection.recv()
            try:
                records = task(source)
            except Exception as error:
                records = _describe_exception(source, error)
            connection.send(records)


class _Worker:
    """A process that runs `task` on one source at a time.

    `ProcessPoolExecutor` is unsuitable: when one of its processes dies, it fails every unfinished task.
    """

    def __init__(self, task: Task) -> None:
        context = multiprocessing.get_context("spawn")  # the fork server needs a writable temporary directory
        self.connection, child_connection = context.Pipe()
        self.process = context.Process(target=_serve_requests, args=[child_connection], daemon=True)
        self.process.start()
        child_connection.close()
        self.source = ""
        self._send(task)

    def _send(self, message: object) -> None:
        with suppress(ConnectionError):  # `receive_records` reports a dead process
            self.connection.send(message)

    def submit_source(self, source: str) -> None:
        self.source = source
        self._send(source)

    def receive_records(self) -> list[Record]:
        try:
            return self.connection.recv()
        except EOFError, OSError:
            self.process.join()
        exit_code = self.process.exitcode or 0
        cause = f"it was ended by signal {-exit_code}" if exit_code < 0 else f"it exited with status {exit_code}"
        return _describe_failure(self.source, cause)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def run_in_processes(task: Task, sources: Sequence[str], worker_count: int) -> Results:
    """Yield each source with its records, in order of completion. A worker that dies fails only its own source."""
    pending_sources = deque(sources)
    busy_workers: dict[Any, _Worker] = {}  # by connection

    def assign_source(worker: _Worker) -> None:
        busy_workers[worker.connection] = worker
        worker.submit_source(pending_sources.popleft())

    try:
        while pending_sources or busy_workers:
            while pending_sources and len(busy_workers) < worker_count:
                assign_source(_Worker(task))
            worker = busy_workers[wait(list(busy_workers))[0]]
            result = (worker.source, worker.receive_records())
            if pending_sources and worker.process.is_alive():
                assign_source(worker)
            else:
                busy_workers.pop(worker.connection).stop()
            yield result
    finally:
        for worker in busy_workers.values():
            worker.stop()


def _run_in_directory(directory: Path, task: Task, source: str) -> list[Record]:
    os.chdir(directory)
    return task(source)


def run_on_cluster(task: Task, sources: Sequence[str], address: str) -> Results:
    """Yield each source with its records, in order of completion, from the Ray cluster at `address`."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise InputError('--ray needs Ray: pip install ".[ray]"') from None
    sigterm_handler = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"--ray {address}: {str(error).partition('\n')[0]}") from None
    try:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, sigterm_handler)  # `ray.init` replaced it
        remote_task: Any = ray.remote(_run_in_directory).options(scheduling_strategy="SPREAD")
        running = {remote_task.remote(Path.cwd(), task, source).future(): source for source in sources}
        for future in as_completed(running):
            source = running[future]
            task_error = future.exception()
            yield source, _describe_exception(source, task_error) if task_error else future.result()
    finally:
        ray.shutdown()

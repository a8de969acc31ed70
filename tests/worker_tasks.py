"""Tasks for worker processes. They import this module, which is quicker than importing a test module."""

import os
import signal
import threading


def get_pid_or_fail(source):
    if source.startswith("kill"):
        os.kill(os.getpid(), signal.SIGKILL)
    if source.startswith("raise"):
        raise MemoryError
    return [{"source": source, "status": "decided", "pid": os.getpid()}]


def print_pid_and_block(_source):
    os.write(1, f"{os.getpid()}\n".encode())
    threading.Event().wait(120)

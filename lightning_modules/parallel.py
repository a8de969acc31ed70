"""Spread independent jobs over the cores."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack

import cv2
from tqdm import tqdm


def parallel_map[Job, Result](
    work: Callable[[Job], list[Result]], jobs: Sequence[Job], worker_count: int | None = None
) -> list[Result]:
    """All results of all jobs, in order, with progress on standard error.

    `worker_count` defaults to the number of cores. A single worker is the calling process itself.
    """
    worker_count = min(worker_count or os.process_cpu_count() or 1, len(jobs))
    with ExitStack() as stack:
        if worker_count > 1:
            if "forkserver" in multiprocessing.get_all_start_methods():  # or each worker would import torch again
                loaded = [name for name in sys.modules if name.startswith("lightning_modules.")]
                multiprocessing.set_forkserver_preload(loaded)
            pool = ProcessPoolExecutor(worker_count, initializer=cv2.setNumThreads, initargs=(1,))
            batches = stack.enter_context(pool).map(work, jobs)
        else:
            batches = map(work, jobs)
        progress = tqdm(batches, total=len(jobs), unit=" jobs", mininterval=5, delay=2)
        return [result for batch in progress for result in batch]

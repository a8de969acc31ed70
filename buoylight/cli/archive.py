"""Process many sources in parallel, and resume an interrupted run from its journal."""

import os
from argparse import Namespace
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from buoylight.cli.output import Record, progress
from buoylight.errors import InputError
from buoylight.io.outputs import check_outputs
from buoylight.io.streams import is_remote

if TYPE_CHECKING:
    from buoylight.cli.journal import Journal
    from buoylight.cli.workers import Results

SourceProcessor = Callable[[Namespace, bool, str], list[Record]]
_OUTPUT_OPTIONS = ("out", "plot", "report", "traces", "fix_out", "fix_plot", "nmea_out")


def _open_journal(options: Namespace) -> Journal:
    from buoylight.cli.journal import Journal

    check_outputs(options.files, [], [options.journal], overwrite=True)  # a journal is appended to, not replaced
    return Journal(options)


def _start_tasks(process_source: SourceProcessor, sources: list[str], options: Namespace) -> Results:
    worker_count = min(options.jobs or os.process_cpu_count() or 1, len(sources))
    if not sources or (worker_count == 1 and not options.ray):
        return ((source, process_source(options, True, source)) for source in sources)
    from buoylight.cli.workers import run_in_processes, run_on_cluster

    task = partial(process_source, options, False)
    return run_on_cluster(task, sources, options.ray) if options.ray else run_in_processes(task, sources, worker_count)


def process_sources(process_source: SourceProcessor, options: Namespace) -> Generator[Record]:
    """Yield the records of `options.files` in the order given.

    `process_source` is called with `options`, whether it may show its own progress bar, and one source.
    """
    has_outputs = options.command != "inspect" and any(getattr(options, name, None) for name in _OUTPUT_OPTIONS)
    if (options.journal or options.ray) and (has_outputs or any(map(is_remote, options.files))):
        raise InputError("--journal and --ray are for recordings, and go with no output file")
    journal = _open_journal(options) if options.journal else None
    keys = {source: journal.compute_key(source) if journal else "" for source in options.files}
    finished = {source: journal.entries[key] for source, key in keys.items() if journal and key in journal.entries}
    remaining = [source for source in keys if source not in finished]
    with (
        closing(_start_tasks(process_source, remaining, options)) as tasks,
        progress(tasks, " files", len(remaining) > 1, len(remaining)) as progress_bar,
    ):
        results = iter(progress_bar)
        for source in options.files:
            while source not in finished:
                finished_source, records = next(results)
                finished[finished_source] = records
                if journal:
                    journal.append_entry(keys[finished_source], records)
            yield from finished[source]

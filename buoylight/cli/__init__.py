"""The `buoylight` command. Each subcommand's module is imported only when it runs, to keep start-up short."""

import importlib
from collections.abc import Sequence

from buoylight.cli.parser import build_parser
from buoylight.cli.process import run_command


def _run_subcommand(arguments: Sequence[str] | None) -> int:
    options = build_parser().parse_args(arguments)
    return importlib.import_module(f"buoylight.cli.{options.command}").main(options)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line `arguments` (default: `sys.argv[1:]`), and return the exit status."""
    return run_command(lambda: _run_subcommand(arguments))

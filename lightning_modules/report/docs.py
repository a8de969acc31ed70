"""Numbers in the README and the docs. Each stands as `<!--key:format-->value<!---->`, and comes from a summary."""

import json
import re
from pathlib import Path
from typing import Any

from lightning_modules import paths

_MARK = re.compile(r"(<!--([\w.()+-]+):([^>]*)-->).*?(<!---->)")


def pages() -> list[Path]:
    return [Path("README.md"), *sorted(Path("docs").glob("*.md"))]


def published_figures() -> dict[str, Any]:
    files = (paths.RESULTS / name for name in ("summary.json", "benchmarks.json", "full_size.json"))
    return {key: value for file in files if file.exists() for key, value in json.loads(file.read_text()).items()}


def filled(text: str, figures: dict[str, Any]) -> str:
    return _MARK.sub(lambda mark: mark[1] + format(figures[mark[2]], mark[3]) + mark[4], text)

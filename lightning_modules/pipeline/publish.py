"""Copy this run's weights, notebooks and report over the committed ones, and refresh the numbers in the docs.

`make publish` calls this. It is no DVC stage, since it changes the sources of stages.
"""

import json
import shutil
import sys

from buoylight.methods.runtime import PACKAGED
from lightning_modules import paths
from lightning_modules.report.docs import filled, pages, published_figures


def main() -> None:
    summary = json.loads((paths.RESULTS / "summary.json").read_text())
    if (summary["size"], summary["split"]) != ("default", "test"):
        run = f"{summary['size']} size on {summary['split']} data"
        sys.exit(f"results/summary.json holds a run of {run}, and only the default size on test data is published")
    shutil.copytree(paths.EXPORT, PACKAGED, dirs_exist_ok=True)
    shutil.copytree(paths.BUILD / "notebooks", "notebooks", dirs_exist_ok=True)
    shutil.copy(paths.BUILD / "report.pdf", "paper")
    for page in pages():
        page.write_text(filled(page.read_text(encoding="utf-8"), published_figures()), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()

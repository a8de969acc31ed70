"""Write each stage's source files into dvc.yaml, below the line `# imports` of its `deps`. `make deps` runs this."""

import ast
import json
import re
from collections.abc import Iterable
from pathlib import Path

from lightning_modules.imports import ROOT, find_source_files, list_imports
from lightning_modules.params import params

_STAGE = re.compile(r"^  \w+:.*\n(?:   .*\n)+", re.MULTILINE)
_IMPORTS = re.compile(r"^( +)# imports\n(?:\1- .*\n)*", re.MULTILINE)


def _list_notebook_imports() -> list[str]:
    notebooks = [json.loads(path.read_text(encoding="utf-8")) for path in (ROOT / "notebooks").glob("*.ipynb")]
    cells = [cell for notebook in notebooks for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return [name for cell in cells for name in list_imports(ast.parse("".join(cell["source"])))]


def _find_method_files() -> set[Path]:
    """What the methods' factories import besides each method's own `code`. All methods share one `deps` list.

    A `code` under results/ is a digest of all that its factory imports, which another stage writes.
    """
    return {
        file
        for entry in params("methods").values()
        if not Path(entry["code"]).is_relative_to("results")
        for file in find_source_files([entry["factory"].rpartition(".")[0]])
        if not file.is_relative_to(ROOT / entry["code"])
    }


def _collapse_directories(files: set[Path]) -> Iterable[Path]:
    """A directory stands for its files if every module in it is among them."""
    for file in files:
        modules = {path for path in file.parent.rglob("*.py") if path.name != "__init__.py"}
        yield file.parent if len(modules) > 1 and modules <= files else file


def _update_stage(stage: re.Match[str]) -> str:
    text = stage[0]
    module_names = re.findall(r"python -m ([\w.]+)", text)
    if "- notebooks\n" in text:
        module_names += _list_notebook_imports()
    files = set(find_source_files(module_names))
    if "${methods}" in text:
        files |= _find_method_files()
    entries = set(_collapse_directories(files))
    names = sorted(path.relative_to(ROOT).as_posix() for path in entries if entries.isdisjoint(path.parents))
    return _IMPORTS.sub(
        lambda block: f"{block[1]}# imports\n" + "".join(f"{block[1]}- {name}\n" for name in names), text
    )


def update_dependencies(text: str) -> str:
    """The `text` of dvc.yaml with current lists of imports."""
    return _STAGE.sub(_update_stage, text)


if __name__ == "__main__":
    path = ROOT / "dvc.yaml"
    path.write_text(update_dependencies(path.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")

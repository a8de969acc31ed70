"""Parse a YOLO data set's data.yaml: its class names, and the paths of its subsets."""

import warnings
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import yaml

from buoylight.errors import InputError
from buoylight.io.tables import read_text
from lightning_modules.detection.formats.files import parse_path
from lightning_modules.detection.formats.records import parse_numbers

CLASS_FILE_NAMES = ("classes.txt", "obj.names", "classes.names", "labels/classes.txt")
_SUBSET_KEYS = ("train", "val", "valid", "validation", "test")
_NULL_SCALARS = ("", "~", "null", "Null", "NULL", "None")
_ROBOFLOW_ENTRIES = ("../valid/images", "../test/images")  # listed even if the export has no such subset


class YoloConfig(NamedTuple):
    source: Path
    root: Path
    class_names: dict[float, str]
    subsets: dict[str, list[Path]]  # directories, image lists or images; empty if the data set lists no subset
    has_keypoints: bool = False


class _ConfigLoader(yaml.BaseLoader):
    """Reads every scalar as a string, so that a class named `no` or `007` keeps its name. Refuses duplicate keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            key = str(self.construct_scalar(key_node)).strip().lower()
            value = self.construct_object(value_node, deep)
            if key in mapping and mapping[key] != value:
                raise yaml.MarkedYAMLError(problem=f"duplicate key {key!r}", problem_mark=key_node.start_mark)
            mapping[key] = value
        return mapping


def _read_settings(path: Path) -> dict[str, Any]:
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")  # pasted from a web page
    try:
        settings = yaml.load(text, _ConfigLoader)
    except yaml.MarkedYAMLError as error:
        location = f"{path}, line {error.problem_mark.line + 1}" if error.problem_mark else path
        raise InputError(f"{location}: not valid YAML: {error.problem}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path}: expected a YAML mapping with the key 'names'")
    return {key: value for key, value in settings.items() if value not in _NULL_SCALARS}


def find_path(text: str, *bases: Path) -> Path | None:
    """Find the path `text` under one of `bases`, or return None.

    Data sets are moved after their paths were written, and Roboflow prefixes every path with `../`. So if the whole
    path does not exist, its leading directories are dropped one at a time. A relative path keeps its last directory.
    """
    parts = parse_path(text).parts
    is_absolute = bool(PureWindowsPath(text.strip()).anchor)
    min_part_count = 1 if is_absolute or parts[:-1] == ("..",) else 2
    for start in range(max(len(parts) - min_part_count, 0) + 1):
        for base in bases:
            candidate = base.joinpath(*parts[start:])
            if candidate.exists():
                return candidate.parent.resolve() / candidate.name if ".." in candidate.parts else candidate
    return None


def find_class_file(directory: Path) -> Path | None:
    return next((directory / name for name in CLASS_FILE_NAMES if (directory / name).is_file()), None)


def read_class_file(path: Path) -> dict[float, str]:
    """Read one class name per line. The first non-empty line is class 0."""
    names = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    return dict(enumerate(names))


def _parse_class_names(path: Path, root: Path, names: object) -> dict[float, str]:
    if isinstance(names, list):
        names = dict(enumerate(names))
    if isinstance(names, dict) and all(isinstance(name, str) for name in names.values()):
        return dict(zip(parse_numbers(f"{path}, names", names), names.values(), strict=True))
    if names is None and (class_file := find_class_file(root)):
        return read_class_file(class_file)
    if isinstance(names, str) and (class_file := find_path(names, root, path.parent)):
        return read_class_file(class_file)
    raise InputError(f"{path}: expected 'names' as a list of class names or a mapping from class id to name")


def _find_root(path: Path, root_text: object) -> Path:
    """Resolve the key `path`. If it names no directory, the data set was moved, with the YAML file in or beside it."""
    if not isinstance(root_text, str):
        raise InputError(f"{path}: expected 'path' as one directory")
    for base in (path.parent, path.parent / "..", Path()):
        root = base / parse_path(root_text)
        if root.is_dir():
            return root.resolve() if ".." in root.parts else root
    sibling = path.parent / parse_path(root_text).name
    return sibling if sibling.is_dir() else path.parent


def _find_subset(path: Path, root: Path, key: str, value: object) -> list[Path]:
    entries = []
    for text in value if isinstance(value, list) else [value]:
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"{path}: expected {key!r} as a path or a list of paths")
        message = f"{path}: the {key!r} path {text!r} does not exist under {root}"
        if entry := find_path(text, root, path.parent):
            entries.append(entry)
        elif parse_path(text).parts[0] != ".." and Path(text).exists():
            entries.append(Path(text))  # YOLOv5 resolves paths against the working directory
        elif key == "test" or text in _ROBOFLOW_ENTRIES:
            warnings.warn(f"{message}; skipped", stacklevel=1)
        else:
            raise InputError(message)
    return entries


def read_config(path: Path) -> YoloConfig:
    settings = _read_settings(path)
    root = _find_root(path, settings.get("path", "."))
    class_names = _parse_class_names(path, root, settings.get("names"))
    subsets = {key: _find_subset(path, root, key, settings[key]) for key in _SUBSET_KEYS if key in settings}
    return YoloConfig(path, root, class_names, subsets, "kpt_shape" in settings)

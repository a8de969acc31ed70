"""Record which outside data sets are under data/, so that a study runs when the user adds or changes its set.

DVC has no optional dependencies, so each study depends on one of these records instead of on its directory.
"""

import hashlib
from pathlib import Path

from lightning_modules import paths
from lightning_modules.params import params

_PATH_KEYS = {"boats": "boats.source.path", "pleasure_point": "pleasure_point.source.path", "surf": "real_surf.path"}


def _hash_directory(directory: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, directory.rglob("*"))):
        digest.update(file.relative_to(directory).as_posix().encode() + file.read_bytes())
    return digest.hexdigest()


def main() -> None:
    for name, key in _PATH_KEYS.items():
        annotations = Path(params(key))
        directory = annotations if annotations.is_dir() else annotations.parent
        sha256 = _hash_directory(directory) if annotations.exists() else None
        paths.write_json({"sha256": sha256}, paths.RESULTS / "data_sets" / f"{name}.json")


if __name__ == "__main__":
    main()

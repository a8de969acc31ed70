"""Write a digest of the reader's code. Its evaluations depend on that, so a new comment reruns none of them."""

from lightning_modules import paths
from lightning_modules.imports import hash_code
from lightning_modules.methods.reader import create_reader

if __name__ == "__main__":
    digest = hash_code(create_reader.__module__)
    paths.writable(paths.RESULTS / "reader_code.txt").write_text(f"{digest}\n", encoding="utf-8", newline="\n")

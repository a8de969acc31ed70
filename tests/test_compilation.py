"""The cache of compiled kernels."""

import importlib
import sys

KERNEL_SOURCE = """
from buoylight.compilation import compile_kernel
from cached_inner import OFFSET, scale_value

@compile_kernel
def compute_value(value):
    return scale_value(value) + OFFSET
"""
INNER_SOURCE = """
from buoylight.compilation import compile_inner

OFFSET = {offset}

@compile_inner
def scale_value(value):
    return {factor} * value
"""


def test_a_cached_kernel_is_compiled_again_only_if_an_imported_file_changes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "cached_kernel.py").write_text(KERNEL_SOURCE, encoding="utf-8")
    for factor, offset, expected_hit_count in [(2, 0, 0), (2, 0, 1), (3, 1, 0)]:
        (tmp_path / "cached_inner.py").write_text(INNER_SOURCE.format(factor=factor, offset=offset), encoding="utf-8")
        kernel = importlib.import_module("cached_kernel").compute_value
        assert kernel(10) == factor * 10 + offset
        assert kernel.stats.cache_hits.total() == expected_hit_count
        del sys.modules["cached_kernel"], sys.modules["cached_inner"]

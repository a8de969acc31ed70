"""Telemetry is off, and a read-only install runs."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from buoylight.environment import PACKAGE_DIRECTORY, create_private_directory
from buoylight.methods.runtime import PACKAGED, session

COMPILED_MODULE = "import numba\n\n@numba.njit(cache=True)\ndef get_answer():\n    return 42\n"


def run_python(code, **arguments):
    return subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, check=True, **arguments)


@pytest.mark.parametrize("package", ["buoylight", "lightning_modules"])
def test_telemetry_is_disabled_before_onnx_runtime_loads(package, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    code = f"import os, sys, {package}; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    assert run_python(code).stdout.split() == ["1", "False"]


def test_events_are_disabled_if_onnx_runtime_was_already_loaded(monkeypatch):
    calls = []
    monkeypatch.setattr("onnxruntime.disable_telemetry_events", lambda: calls.append("disable"))
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda *_, **__: calls.append("load"))
    session.__wrapped__(PACKAGED / "cnn_gru.onnx")
    assert calls == ["disable", "load"]


@pytest.mark.parametrize("has_temporary_directory", [True, False])
def test_a_read_only_install_compiles_with_no_writable_home(tmp_path, monkeypatch, has_temporary_directory):
    package = tmp_path / "buoylight"
    package.mkdir()
    for module in PACKAGE_DIRECTORY.glob("*.py"):
        shutil.copy(module, package)
    (package / "compiled.py").write_text(COMPILED_MODULE)
    (package / "__pycache__").touch()  # a file blocks the directory even for root, whom permissions do not restrict
    for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.setenv(name, os.devnull)
    temporary_directory = str(tmp_path) if has_temporary_directory else os.devnull
    code = f"import numba, tempfile; tempfile.tempdir = {temporary_directory!r}\n"
    code += "from buoylight.compiled import get_answer; print(get_answer())"
    assert run_python(code, cwd=tmp_path).stdout == "42\n"
    assert bool(list(tmp_path.rglob("*.nbc"))) == has_temporary_directory


@pytest.mark.parametrize("fault", ["shared", "symlink", "other owner"])
def test_a_cache_directory_that_others_control_is_not_used(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    directory = create_private_directory()
    assert directory.stat().st_mode & 0o777 == 0o700
    assert create_private_directory() == directory
    if fault == "shared":
        directory.chmod(0o777)
    elif fault == "symlink":
        directory.symlink_to(directory.rename(Path(tmp_path, "target")))
    else:
        other_user_id = os.getuid() + 1
        monkeypatch.setattr(os, "getuid", lambda: other_user_id)
    assert create_private_directory() is None

"""Load exported networks."""

from functools import cache
from pathlib import Path
from typing import Any

from buoylight.errors import InputError

PACKAGED = Path(__file__).parent.parent / "weights"


@cache
def session(path: Path) -> Any:
    """An ONNX Runtime session on one thread, which is fastest for networks this small."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # ORT_DISABLE_TELEMETRY is too late if the caller imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise InputError(f"{path}: cannot be loaded ({type(error).__name__})") from None

"""Everything that learns, and the stages of the pipeline."""

import os

import buoylight  # noqa: F401  # disables ONNX Runtime's telemetry before PyTorch's exporter can load it

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

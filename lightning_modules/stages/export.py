"""Export the CNN-GRU to ONNX."""

from lightning_modules import paths
from lightning_modules.checkpoints import load
from lightning_modules.lights.cnn_gru import CnnGru
from lightning_modules.lights.export import export_network

if __name__ == "__main__":
    export_network(load(CnnGru, paths.trained("cnn_gru.pt")), paths.trained("cnn_gru"))

"""The ReLU network from which every run of the study on real photographs continues."""

from torch import Tensor

from lightning_modules.detection.annotations import list_classes
from lightning_modules.detection.fine_tuning import FineTuning, compute_checksums, fine_tune
from lightning_modules.detection.resnet_detector import ResNetDetector
from lightning_modules.detection.splits import Split
from lightning_modules.detection.subsets import load_subsets
from lightning_modules.fitting import prepare
from lightning_modules.params import params
from lightning_modules.store import get_version, load_or_compute


def get_base_weights(phase_count: int | None = None) -> dict[str, Tensor]:
    """Return the weights after the first `phase_count` of `boats.base.phases`, or after all. Each phase is stored."""
    settings = params("boats.base")
    *earlier_phases, phase = phases = settings["phases"][:phase_count]
    class_names = list_classes(params("boats.source.classes"))
    pictures = load_subsets(params("boats.source"), phase["long_side_px"])["train"]

    def train_phase() -> dict[str, Tensor]:
        initial_weights = get_base_weights(len(earlier_phases)) if earlier_phases else None
        fit = FineTuning(**phase["fit"])
        prepare(fit.seed, params("boats.threads"))
        network = ResNetDetector(class_names, phase["long_side_px"], **settings["network"])
        if initial_weights:
            network.load_state_dict(initial_weights)
        elif settings["backbone_weights"]:
            network.backbone.load_hub_weights(settings["backbone_weights"])
        fine_tune(network, Split(pictures, [], []), fit)
        return network.state_dict()

    key = settings | {"phases": phases}, class_names, compute_checksums(pictures)
    return load_or_compute("boats_base", get_version(__name__), key, train_phase)

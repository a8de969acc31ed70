"""Train R3D-18 on the generated clips, after a warm-up on clips with large lamps."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from buoylight.characters.vocabulary import Vocabulary
from lightning_modules import checkpoints, paths
from lightning_modules.lights.r3d import R3d
from lightning_modules.lights.training import Fit, train_network
from lightning_modules.params import params


def main() -> None:
    settings = params("train_r3d")
    fit = Fit(**settings.pop("fit"))
    warm_up_fit = replace(fit, epochs=settings.pop("warm_up_epochs"), devices=1)
    arguments = Vocabulary(**params("vocabulary")).sizes | settings
    with TemporaryDirectory() as directory:
        warm_up_path = Path(directory) / "warm_up.pt"
        train_network(warm_up_path, R3d, arguments, warm_up_fit, spread_key="narrow_spread")
        network = checkpoints.load(R3d, warm_up_path).train()
    train_network(paths.trained("r3d.pt"), lambda **_: network, arguments, fit)


if __name__ == "__main__":
    main()

"""The network that the surfer study starts from."""

from lightning_modules.surf.pretraining import pretrained
from lightning_modules.surf.study import checkpoint, store


def main() -> None:
    store(pretrained(), checkpoint("pretrained"))


if __name__ == "__main__":
    main()

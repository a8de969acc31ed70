"""Train one run of the Lipschitz study."""

import sys

from lightning_modules.lipschitz.study import checkpoint, chosen_source, train


def main(run: str) -> None:
    history = train(run, chosen_source(), checkpoint(run))
    history.to_csv(checkpoint(run).with_suffix(".csv"), index=False, lineterminator="\n")


if __name__ == "__main__":
    main(sys.argv[1])

"""Tune the decision algorithm on the tuning clips. The network sees each clip once, for all trials."""

import torch
from torch.utils.data import DataLoader

from lightning_modules import paths
from lightning_modules.checkpoints import load
from lightning_modules.lights.cnn_gru import CnnGru, compute_confidences
from lightning_modules.lights.data import Clips
from lightning_modules.lights.recipes import get_recipes
from lightning_modules.lights.rule_search import search, write_card
from lightning_modules.params import params


def main() -> None:
    torch.set_flush_denormal(True)
    network = load(CnnGru, paths.trained("cnn_gru.pt"))
    recipes = get_recipes("tune")
    batches = DataLoader(Clips(recipes, params("tune.noisy_copies")), 16)
    confidences = [clip for images, order, _, _ in batches for clip in compute_confidences(network, images, order)]
    rule, trials = search(confidences, [(recipe.pattern, recipe.colour) for recipe in recipes], params("tune"))
    write_card(rule, paths.trained("cnn_gru"))
    trials.to_csv(paths.trained("rule_trials.csv"), index=False, lineterminator="\n")


if __name__ == "__main__":
    main()

"""Commands around the DVC stages: list their dependencies, check their outcomes, and publish them."""

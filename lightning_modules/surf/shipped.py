"""The surfer detector that comes with the project."""

from lightning_modules import paths

WEIGHTS_PATH = paths.RESULTS / "pleasure_point" / "surfers.pt"  # relative to the top of the repository
CONFIDENT_SCORE = 0.45  # about where F1 peaks on held-out training frames

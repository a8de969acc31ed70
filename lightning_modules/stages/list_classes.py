"""Write the classes and their timings: the baseline's templates, and the `model` of any method without weights."""

from lightning_modules import paths
from lightning_modules.params import params

if __name__ == "__main__":
    paths.write_json(params("vocabulary"), paths.trained("classes.json"))

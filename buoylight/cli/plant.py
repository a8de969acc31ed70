"""`buoylight plant`."""

from argparse import Namespace
from functools import partial

from buoylight.cli.output import print_error, print_json, print_line, progress
from buoylight.methods.protocol import character_fields
from buoylight.simulate.planting import plant_lights


def main(options: Namespace) -> int:
    planting = plant_lights(
        options.file,
        options.out,
        options.labels,
        options.position,
        truth=options.truth,
        sea=options.sea,
        seed=options.seed,
        fps=options.fps,
        overwrite=options.overwrite,
        progress=partial(progress, unit=" frames", shown=True),
    )
    for warning in planting.warnings:
        print_error(f"{options.file}: {warning}")
    if options.json:
        for light in planting.lights:
            x, y = (round(float(value), 1) for value in light.xy[0])
            record = {"source": str(options.out), "kind": "light", "simulated": True, "x": x, "y": y}
            print_json(record | character_fields(light.character) | {"state": light.final_state})
    else:
        labels = ", ".join(light.character.label for light in planting.lights)
        print_line(f"{options.out}: with {labels}, simulated; their ground truth is in {planting.truth_path}")
    return 0

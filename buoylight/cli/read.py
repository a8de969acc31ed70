"""`buoylight read`."""

from argparse import Namespace

import cv2

from buoylight.api import new_method, read
from buoylight.cli.archive import process_sources
from buoylight.cli.output import Record, make_error_record, progress
from buoylight.cli.piloting import open_pilot, pilot_for
from buoylight.cli.verdicts import format_verdict, print_records
from buoylight.errors import InputError
from buoylight.io.video import Box, open_video
from buoylight.methods.runtime import PACKAGED


def _read_file(options: Namespace, show_frames: bool, file: str) -> list[Record]:
    cv2.setNumThreads(1)
    model = options.model or PACKAGED
    try:
        video = open_video(file, options.box and Box(*options.box), options.fps)
        with open_pilot(options, file) as pilot, progress(video, " frames", show_frames) as frames:
            reading = read(
                frames, options.method, options.among, options.stop_early, model, pilot, region=options.region
            )
    except InputError as error:
        return [make_error_record(file, str(error))]
    record = {"source": file, "kind": "light"} | reading.fields()
    if pilot and reading.character:
        record |= pilot.name_by_character(reading.character).fields()
    if video.warning:
        record["warning"] = f"{file}: {video.warning}"
    return [record]


def main(options: Namespace) -> int:
    options.pilot = pilot_for(options)
    new_method(options.method, options.among, options.model or PACKAGED)  # refuse bad options once
    records = process_sources(_read_file, options)
    return print_records(records, options.json, ["File"], lambda record: [record["source"], *format_verdict(record)])

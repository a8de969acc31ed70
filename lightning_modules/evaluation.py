"""What all evaluation stages share: a table of outcomes that is computed job by job, whole or in part."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from buoylight.io.encoding import decode_packets, encode_packets
from buoylight.io.frames import Frames
from lightning_modules import paths
from lightning_modules.parallel import parallel_map

Row = dict[str, Any]
REQUIRED_COLUMNS = ["set", "clip", "verdict", "right", "checksum"]
UNDECIDED = "undecided"


def compute_checksum(content: bytes | np.ndarray) -> str:
    """Identifies the pixels that an outcome rests on. Simulators and encoders can differ between processors."""
    return f"x{zlib.crc32(content if isinstance(content, bytes) else content.tobytes()):08x}"


class EncodedVideo:
    """Simulated frames as H.264 packets. Each iteration decodes them."""

    def __init__(self, frames: Frames, fps: float, crf: int) -> None:
        self.packets = list(encode_packets(frames, fps, crf))
        self.fps = fps
        self.checksum = compute_checksum(b"".join(payload for _, payload in self.packets))

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        return decode_packets(self.packets, self.fps)


@dataclass(frozen=True)
class Evaluation:
    """`compute_rows` turns one job into rows with the `REQUIRED_COLUMNS`. Jobs are grouped by the kind of input.

    A column whose name starts with an underscore holds objects for the stage's own use, and is not written.
    """

    name: str
    compute_rows: Callable[[Any], list[Row]]
    job_groups: Sequence[Sequence[Any]]
    worker_count: int | None = None

    @property
    def path(self) -> Path:
        return paths.get_outcome_path(self.name)

    def compute_table(self, fraction: float = 1) -> pd.DataFrame:
        """The outcomes of the first `fraction` of the jobs in each group, rounded up."""
        jobs = [job for group in self.job_groups for job in group[: math.ceil(fraction * len(group))]]
        rows = parallel_map(self.compute_rows, jobs, self.worker_count)
        return pd.DataFrame(rows) if rows else pd.DataFrame(columns=REQUIRED_COLUMNS)

    def run(self) -> pd.DataFrame:
        """Compute all outcomes, and write them to `path`."""
        table = self.compute_table()
        write_outcomes(table, self.path)
        return table


def write_outcomes(table: pd.DataFrame, path: Path) -> None:
    paths.write_table(table.loc[:, ~table.columns.str.startswith("_")], path)


def read_outcomes(source: Any) -> pd.DataFrame:
    """The table in a path or a file object."""
    return pd.read_csv(source, dtype={"clip": str}, low_memory=False)

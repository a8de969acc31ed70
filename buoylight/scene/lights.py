"""The record that joins a track to its recogniser."""

from dataclasses import dataclass

import numpy as np

from buoylight.recognition.recogniser import LightRecogniser
from buoylight.scene.sighting import Sighting


@dataclass(eq=False)
class TrackedLight:
    """`x` and `y` are its position in the last frame in which it was measured, at `measured_s`."""

    track_id: int
    recogniser: LightRecogniser
    latest_samples: np.ndarray
    is_in_view: bool = True
    id: int = 0  # assigned when it is first reported
    reported: Sighting | None = None  # the latest report, unless that was a withdrawal
    is_artefact: bool = False
    is_secondary: bool = False  # a reflection, a halo or a duplicate; unlike the other artefacts, it stays one

    @property
    def x(self) -> float:
        return self.latest_samples["x"].item(-1)

    @property
    def y(self) -> float:
        return self.latest_samples["y"].item(-1)

    @property
    def measured_s(self) -> float:
        return self.latest_samples["time_s"].item(-1)

"""Run a scanner over frames, and pass on each change as it happens."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from buoylight.io.frames import Frames
from buoylight.scene.drawing import Label, annotate_frame, list_recent_flashes
from buoylight.scene.lights import TrackedLight
from buoylight.scene.result import Scan, get_caption
from buoylight.scene.scanner import Scanner
from buoylight.scene.sighting import Sighting

if TYPE_CHECKING:
    from buoylight.chart.fix import Fix
    from buoylight.chart.naming import Naming
    from buoylight.chart.pilot import Pilot

type Event = Sighting | Fix | Naming


class Watch:
    """Iterating feeds the scanner and yields the frames.

    `tell` is called with each changed light and each fix, and `warn` with the time and text of each notice.
    """

    def __init__(
        self,
        scanner: Scanner,
        frames: Frames,
        tell: Callable[[Event], None] | None = None,
        pilot: Pilot | None = None,
        region: str | None = None,
        warn: Callable[[float, str], None] | None = None,
    ) -> None:
        self.scanner = scanner
        self.frames = frames
        self.tell = tell
        self.pilot = pilot
        self.region = region
        self.warn = warn
        self._first: dict[int, Sighting] = {}
        self._latest: dict[int, Sighting] = {}
        self._notice_count = 0

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        for time_s, frame in self.frames:
            sightings = [self._add_region(sighting) for sighting in self.scanner.feed(time_s, frame)]
            for sighting in sightings:
                self._first.setdefault(sighting.id, sighting)
                self._latest[sighting.id] = sighting
            events = [*sightings, *self._update_pilot(sightings)]
            if self.tell:
                for event in events:
                    self.tell(event)
            if self.warn:
                for notice in self.scanner.notices[self._notice_count :]:
                    self.warn(*notice)
            self._notice_count = len(self.scanner.notices)
            yield time_s, frame

    def _add_region(self, sighting: Sighting) -> Sighting:
        return replace(sighting, reading=replace(sighting.reading, region=self.region))

    def _update_pilot(self, changed: list[Sighting]) -> list[Event]:
        """Return the lights, other than `changed`, that the chart has renamed or missed, and any new fix."""
        if not (self.pilot and self.scanner.size and (changed or self.pilot.is_due(self.scanner.time_s))):
            return []
        update = self.pilot.update(self.scanner.take_snapshot())
        unchanged_ids = self._latest.keys() - {sighting.id for sighting in changed}
        renamed = [
            self._add_region(replace(self._latest[track.id], reading=track.reading))
            for track in update.renamed
            if track.id is not None and track.id in unchanged_ids
        ]
        return [*renamed, *update.not_seen, *filter(None, [update.fix])]

    def _list_markers(self) -> list[Label]:
        """Return the labels of charted aids that have no record: fixed, stuck on, or not seen."""
        if not (self.pilot and self.scanner.size):
            return []
        markers = self.pilot.list_markers(self.scanner.take_snapshot())
        return [Label(x, y, caption=naming.caption, is_fault=naming.is_fault) for x, y, naming in markers]

    def _create_label(self, light: TrackedLight, sightings: Mapping[int, Sighting]) -> Label | None:
        """A light that may yet get a verdict has a ring without a panel."""
        sighting = sightings.get(light.id)
        if sighting is None or sighting.withdrawn:
            return Label(light.x, light.y) if light.recogniser.is_candidate and not light.is_artefact else None
        character = sighting.reading.character
        colour = "".join(character.colours[:1]) if character else ""
        flashes_s = list_recent_flashes(light.recogniser.transitions, self.scanner.time_s)
        return Label(light.x, light.y, sighting.title, colour, flashes_s, *get_caption(sighting, self.pilot))

    def annotated(self) -> Iterator[tuple[float, np.ndarray]]:
        """Iterate as `__iter__` does, with the lights drawn on each frame."""
        for time_s, frame in self:
            lights = sorted(self.scanner.list_lights_in_view(), key=lambda light: light.id)
            labels = filter(None, (self._create_label(light, self._latest) for light in lights))
            yield time_s, annotate_frame(frame, [*labels, *self._list_markers()])

    def result(self, stop_early: bool = False) -> Scan:
        """Finish the scanner. With `stop_early`, each light's first verdict stands in place of its last."""
        scanner = self.scanner
        scanner.conclude()
        if self.pilot and scanner.size:
            self.pilot.update(scanner.take_snapshot(), is_last=True)
        lights = scanner.list_lights_in_view()
        markers = self._list_markers()
        final = {sighting.id: self._add_region(sighting) for sighting in scanner.finish()}  # assigns the last ids
        if stop_early:
            final |= self._first
        labels = [
            self._create_label(light, final)
            for light in sorted(lights, key=lambda light: light.id)
            if light.id in final
        ]
        return Scan(
            [final[light_id] for light_id in sorted(final)],
            scanner.get_frame(),
            [*filter(None, labels), *markers],
            self.pilot,
            scanner.time_s,
            scanner.clutter_count,
            scanner.notices,
        )

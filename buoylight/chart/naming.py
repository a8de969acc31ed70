"""What the chart says about a light."""

from typing import Any, NamedTuple

from buoylight.chart.findings import Finding
from buoylight.chart.lights import ChartedLight


class Naming(NamedTuple):
    """`charted` is matched, differs, uncharted or not_seen. A match has no `light` if several would fit."""

    charted: str
    light: ChartedLight | None = None
    meaning: str | None = None  # of a match, by the chart's type; it overrides the reading's
    finding: Finding | None = None

    @property
    def is_fault(self) -> bool:
        return self.charted != "matched"

    @property
    def remark(self) -> str:
        return self.finding.text if self.finding else self.charted.replace("_", " ")

    @property
    def caption(self) -> str:
        """A short text for drawings, such as "Buoy 5: wrong timing"."""
        name = self.light.name if self.light else ""
        if not self.is_fault:
            return name
        return f"{name}: {self.remark}" if name else self.remark

    def fields(self) -> dict[str, Any]:
        """What the chart adds to a light's record. For a light that was not seen, it is the whole record."""
        fields: dict[str, Any] = {"status": "undecided", "reason": "not seen"} if self.charted == "not_seen" else {}
        fields |= {"charted": self.charted, "name": self.light.name if self.light else None}
        if self.light and self.is_fault:
            fields["charted_character"] = self.light.character.label
        if self.finding:
            fields["finding"] = self.finding.value
        if self.meaning:
            fields["meaning"] = self.meaning
        return fields

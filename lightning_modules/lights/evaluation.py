"""Run a method on clips through the protocol that the command uses, and record each verdict as a row."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from buoylight.errors import InputError
from buoylight.methods.protocol import Method, Reading
from lightning_modules import paths
from lightning_modules.evaluation import Row
from lightning_modules.lights.clips import Clip, Source, load_clips
from lightning_modules.lights.verdicts import outcome
from lightning_modules.params import params

_BELIEF_INTERVAL_S = 2.0


@runtime_checkable
class BelievingMethod(Protocol):
    """A method that can say which character it finds likeliest before it has a verdict."""

    def get_provisional_reading(self) -> Reading | None: ...


@dataclass(frozen=True)
class MethodSpec:
    """`factory` is called for each clip with `options`, and with `candidates` and `model` if it names them."""

    factory: Callable[..., Method]
    model: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def create_method(self, clip: Clip) -> Method:
        available = {"candidates": clip.candidates, "model": self.model}
        names = inspect.signature(self.factory).parameters
        return self.factory(**{name: value for name, value in available.items() if name in names} | dict(self.options))


def load_method_spec(name: str) -> MethodSpec:
    """An entry under `methods` in params.yaml."""
    entry = params(f"methods.{name}")
    try:
        factory = pkgutil.resolve_name(entry["factory"])
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"params.yaml: methods.{name}.factory cannot be loaded: {error}") from None
    return MethodSpec(factory, paths.trained(entry["model"]), entry.get("options", {}))


def _read_clip(method: Method, clip: Clip, read_to_end: bool) -> Iterator[tuple[str, Reading]]:
    """Readings by their moment: each `belief` before the first verdict, the `first` verdict, and the `final` one."""
    believing = method if isinstance(method, BelievingMethod) else None
    first_verdict = None
    next_belief_s = _BELIEF_INTERVAL_S
    for time_s, frame in clip.frames:
        reading = method.feed(time_s, frame)
        if first_verdict is None and reading.character:
            first_verdict = reading
            if not read_to_end:
                yield "first", first_verdict
                return
        if first_verdict is None and time_s >= next_belief_s and believing and clip.is_at_sea:
            next_belief_s += _BELIEF_INTERVAL_S
            if belief := believing.get_provisional_reading():
                yield "belief", belief
    final_verdict = method.finish()
    yield "first", first_verdict or final_verdict
    if read_to_end:
        yield "final", final_verdict


def evaluate_source(spec: MethodSpec, source: Source, with_final: bool = True) -> list[Row]:
    """With `with_final`, the sets that have a final verdict are read to their end."""
    return [
        clip.columns | {"moment": moment} | outcome(reading, clip.truth) | {"checksum": clip.checksum}
        for clip in load_clips(source)
        for moment, reading in _read_clip(spec.create_method(clip), clip, with_final and clip.has_final_verdict)
    ]

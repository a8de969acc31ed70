"""Read navigation lights from night video: `read` one in a cropped view, or `scan` whole frames for all."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from buoylight.environment import configure_numba_cache, disable_telemetry

if TYPE_CHECKING:
    from buoylight.api import new_method, read, scan
    from buoylight.chart.fix import Fix
    from buoylight.chart.pilot import Pilot
    from buoylight.methods.protocol import Reading
    from buoylight.scene.result import Scan
    from buoylight.scene.sighting import Sighting

__version__ = "0.2.0"
__all__ = ["Fix", "Pilot", "Reading", "Scan", "Sighting", "new_method", "read", "scan"]
_MODULE_NAMES = {
    "Fix": "buoylight.chart.fix",
    "Pilot": "buoylight.chart.pilot",
    "Reading": "buoylight.methods.protocol",
    "Scan": "buoylight.scene.result",
    "Sighting": "buoylight.scene.sighting",
    "new_method": "buoylight.api",
    "read": "buoylight.api",
    "scan": "buoylight.api",
}

disable_telemetry()
configure_numba_cache()


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that the command starts quickly."""
    if name not in _MODULE_NAMES:
        raise AttributeError(f"module 'buoylight' has no attribute {name!r}")
    return getattr(import_module(_MODULE_NAMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

"""The kinds of whole-frame scene: what the camera does, what is in view, and what happens to the lights."""

from dataclasses import dataclass, replace
from typing import Literal

from buoylight.simulate.sea import CALM, ROUGH, Range, Sea

# A `sector` light changes colour near mid-time, a `dark` one fails then, and a `steady` one sticks on.
# A `rotating` light is a lighthouse with a glowing lantern and a loom. A `flood` light is near enough to cause glare.
Role = Literal["sector", "dark", "steady", "rotating", "flood"]

_USUAL_LABELS = (
    *("Fl.R.3s", "Fl(2)G.5s", "Q(3)W.10s", "Iso.W.4s", "Fl(2+1)R.10s", "Fl.Y.5s", "Q.G", "Oc.G.6s"),
    *("LFl.W.10s", "Fl(3)R.10s", "VQ.W", "Fl.G.3s", "Mo(A)W.8s", "Fl(2)W.5s", "Fl(4)Y.12s", "Iso.R.2s"),
)
_SHORT_PERIOD_LABELS = (
    *("Fl.R.2.5s (0.25+2.25)", "Fl.G.4s (0.4+3.6)", "Fl.W.5s (0.2+4.8)", "Fl.W.3s (1+2)", "Fl.Y.2s (0.5+1.5)"),
    *("Fl.R.4s (0.8+3.2)", "Q(2)R.5s (0.3+0.7+0.3+3.7)", "Oc.W.3s (2+1)", "Oc.R.4s", "Iso.G.4s", "Q.R (0.5+0.5)"),
)
_LIGHTHOUSE_LABELS = (
    *("Fl.W.4s", "Fl.W.5s", "Fl.W.7.5s (0.4+7.1)", "Fl.W.10s (0.5+9.5)", "Fl.R.5s", "Fl.G.6s"),
    *("Fl(2)W.10s (0.4+2.1+0.4+7.1)", "Fl(2)W.6s (0.3+1.2+0.3+4.2)", "Fl(3)W.12s (0.4+1.6+0.4+1.6+0.4+7.6)"),
)
_RARE_LABELS = (
    *("FFl.R.5s", "FFl.W.6s", "FFl.G.4s", "Al.Fl.BuY.3s (1+0.5+1+0.5)", "Al.Fl.WR.8s", "Al.Iso.RG.6s", "Al.WR.4s"),
    *("Fl.Bu.3s", "Iso.Bu.4s", "Mo(U)W.10s", "VQ(6)+LFl.W.10s", "Oc(2)Y.10s"),
)

_SHELTERED = replace(
    CALM,
    shake_px=(0.0, 0.1),
    power=(0.4, 5.0),
    twinkle=(0.0, 0.15),
    exposure_swing=(0.0, 0.05),
    noise=(1.5, 2.5),
    crf=(23, 23),
    dropped=(0.0, 0.0),
    blur_px=(1.1, 1.7),
    bob_px=(0.3, 0.8),
    defocus_share=0.0,
    vessel_share=0.25,
    spray_per_s=(2.0, 2.0),
)
_EXPOSED = replace(
    _SHELTERED,
    shake_px=(0.0, 0.4),
    power=(0.25, 5.0),
    exposure_swing=(0.0, 0.15),
    noise=(1.5, 4.0),
    crf=(21, 28),
    dropped=(0.0, 0.03),
    blur_px=(1.0, 2.0),
    bob_px=(0.0, 1.5),
    flicker_share=0.2,
    cast=0.25,
)


@dataclass(frozen=True)
class Voyage:
    """One kind of scene. The defaults are a sheltered harbour.

    `sea` holds the conditions that whole frames share with crops. Its `swell`, `neighbours`, `zoom` and `side_px`
    describe a crop's window, and do not apply. Its blur is that of a frame of 720 rows.
    """

    sea: Sea = _SHELTERED

    # The camera
    swell_deg: float = 0.8
    turn_deg_s: float = 0.0
    shake_deg: float = 0.0  # of the operator's hands
    pan_deg: float = 0.0  # to each side
    zoom_fraction: float = 0.0
    exposure_stops: float = 0.0  # the amplitude of the exposure's oscillation
    mast_count: int = 0
    has_overlay: bool = False  # a clock and a blinking dot

    # The navigation lights
    labels: tuple[str, ...] = _USUAL_LABELS  # drawn from when a scene is given only a number of lights
    roles: tuple[Role, ...] = ()  # of the first lights, in order
    depression_deg: Range = (0.0, 5.0)  # below the shoreline; a negative value is on land
    drift_deg_s: float = 0.0  # the maximum of each buoy's own speed along the shore
    parallax_deg_s: float = 0.0  # the speed along the shore of an object at the maximum depression

    # The background
    shore_lights: int = 90
    shore_level: float = 0.33  # scales the backdrop, in linear light
    sky_level: float = 0.0  # of twilight, added to the backdrop in linear light
    has_town: bool = False  # buildings at three depths, with windows that switch
    dip_fraction: float = 0.0  # of the shore lights, which dim together periodically
    ripple_strength: float = 0.25  # 1 is choppy water
    reflected_count: int = 0  # of the shore lights; every navigation light has a reflection
    glint_count: int = 0
    vehicle_count: int = 0


_VARIED = Voyage(sea=_EXPOSED, labels=_USUAL_LABELS + _SHORT_PERIOD_LABELS, ripple_strength=0.6, reflected_count=10)

VOYAGES = {
    "harbour": Voyage(),
    "turn": Voyage(turn_deg_s=0.6),
    "near": Voyage(drift_deg_s=0.2),
    "black": Voyage(replace(_SHELTERED, spray_per_s=(0.0, 0.0)), shore_lights=0, shore_level=0.0),
    "bridge": replace(_VARIED, mast_count=3, exposure_stops=0.8, has_overlay=True),
    "clutter": replace(_VARIED, glint_count=200, vehicle_count=25, ripple_strength=1.0, reflected_count=40),
    "handheld": replace(_VARIED, shake_deg=0.3, pan_deg=7.0, zoom_fraction=0.4),
    "town": replace(
        _VARIED,
        has_town=True,
        depression_deg=(-8.0, 5.0),
        parallax_deg_s=0.3,
        dip_fraction=0.6,
        ripple_strength=1.0,
        reflected_count=30,
        vehicle_count=15,
    ),
    "passing": replace(_VARIED, depression_deg=(0.0, 9.0), parallax_deg_s=1.3, labels=_SHORT_PERIOD_LABELS),
    "changes": replace(_VARIED, roles=("sector", "dark", "steady") * 2, labels=_SHORT_PERIOD_LABELS),
    "lighthouse": replace(_VARIED, roles=("rotating",) * 3, labels=_LIGHTHOUSE_LABELS),
    "flood": replace(_VARIED, roles=("flood",)),
    "rare": replace(_VARIED, labels=_RARE_LABELS),
    "dusk": replace(_VARIED, sea=replace(_EXPOSED, power=(0.4, 2.0), blur_px=(0.9, 1.2)), shore_level=1, sky_level=0.2),
    "rough": replace(
        _VARIED,
        sea=replace(ROUGH, fps=(15, 24, 25, 30), blur_px=_EXPOSED.blur_px, defocus_px=(1.5, 3.0)),
        swell_deg=2.0,
        ripple_strength=1.0,
    ),
}

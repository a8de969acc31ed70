"""The paper's six sets of pictures (Figure 1), cut from short, compressed clips of simulated video."""

from buoylight.io.encoding import transcode_frames
from lightning_modules.detection.pictures import Picture, Size
from lightning_modules.parallel import parallel_map
from lightning_modules.params import params
from lightning_modules.surf.cameras import AWAY, HOME, UNSEEN
from lightning_modules.surf.frames import LABEL_FPS, REACH_S, stacked
from lightning_modules.surf.scene import Scene

SETS = {
    "train1": (HOME,),
    "train2": (HOME, *AWAY),
    "dev1": (HOME,),
    "dev2": (HOME, *AWAY),
    "unseen": UNSEEN,
    "unlabelled": (HOME,),
}
CLASSES = ["surfer"]
CLIP_PICTURES = 8
CRF = 20
SEEDS_APART = 1_000_000
_CUT = slice(1, None, round(1 / LABEL_FPS / REACH_S))  # the labelled pictures of a clip
Job = tuple[str, int, Size]  # camera, seed and size


def filmed(job: Job) -> list[Picture]:
    """The pictures of one clip. Each has nine channels, as `stacked` gives them."""
    scene = Scene(job[0], job[1], CLIP_PICTURES / LABEL_FPS, job[2])
    shots = [scene.picture(number * REACH_S) for number in range(_CUT.step * CLIP_PICTURES + 1)]
    video = transcode_frames(((number * REACH_S, shot.pixels) for number, shot in enumerate(shots)), 1 / REACH_S, CRF)
    return [shot._replace(pixels=pixels) for shot, (_, pixels) in zip(shots, stacked(video), strict=True)][_CUT]


def clips(name: str, camera: str) -> list[Job]:
    settings = params("surf_footage")
    count = max(round(settings["pictures"][name] / len(SETS[name]) / CLIP_PICTURES), 1)
    first, size = SEEDS_APART * list(SETS).index(name), (settings["size"][0], settings["size"][1])
    return [(camera, first + number, size) for number in range(count)]


def by_camera(name: str) -> dict[str, list[Picture]]:
    return {camera: parallel_map(filmed, clips(name, camera)) for camera in SETS[name]}


def whole(name: str) -> list[Picture]:
    return [picture for pictures in by_camera(name).values() for picture in pictures]


def with_frames(pictures: list[Picture], frames: int) -> list[Picture]:
    return [picture._replace(pixels=picture.pixels[..., : 3 * frames].copy()) for picture in pictures]

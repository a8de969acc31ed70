"""Make docs/scan.gif, the README's animation: a scan of a simulated harbour, at twice the speed."""

import cv2
import numpy as np
from PIL import Image

from buoylight.scene.scanner import Scanner
from buoylight.scene.watch import Watch
from buoylight.simulate.harbour import Harbour
from buoylight.simulate.voyages import Voyage

_MIN_CHANGE = 18  # 8-bit levels; a pixel that changes less keeps its value, since GIF cannot compress noise


def main() -> None:
    harbour = Harbour(6, Voyage(swell_deg=0.25), seed=6, seconds=30, size=(880, 496))
    views: list[np.ndarray] = []
    for index, (time_s, frame) in enumerate(Watch(Scanner(), harbour).annotated()):
        if index % 6 == 0 and time_s > 6:
            view = frame[130:430].copy()
            cv2.putText(view, f"SIMULATED   {time_s:4.1f} s", (10, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (220,) * 3, 1)
            if views:
                has_changed = cv2.absdiff(view, views[-1]).max(-1, keepdims=True) >= _MIN_CHANGE
                view = np.where(has_changed, view, views[-1])
            views.append(view)
    pictures = [Image.fromarray(view // 8 * 8) for view in views]
    palette = pictures[-1].quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    first.save("docs/scan.gif", save_all=True, append_images=rest, duration=120, loop=0, optimize=True)


if __name__ == "__main__":
    main()

"""Recover the names that frames had before Roboflow or Label Studio renamed them."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

# Label Studio stores pier_001.jpg as 9e3779b9-pier_001.jpg or 9e3779b9__pier_001.jpg, or with a whole UUID.
UPLOAD_PREFIX = re.compile(r"^([0-9a-f]{8})(?:(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})?(?:-|__)(?=.)")
# Roboflow stores pier_001.png as pier_001_png.rf.HASH.jpg, and adds another suffix on each further export.
_ROBOFLOW_SUFFIX = re.compile(
    r"(?:[_.-](?:jpe?g|jfif|png|bmp|tiff?|webp|avif|heic|heif|gif))*(?:\.rf\.[0-9a-z]+|_rf_[0-9a-f]{32})", re.IGNORECASE
)


def get_original_stems(paths: Sequence[Path]) -> list[str]:
    """Return each path's stem without Roboflow's suffix and Label Studio's prefix.

    An upload prefix is random. A prefix that several names share therefore identifies a video and is kept, and so
    are prefixes that are decimal in every name, which are dates or counters.
    """
    stems = [_ROBOFLOW_SUFFIX.sub("", path.stem) for path in paths]
    prefixes = {stem: match[1] for stem in stems if (match := UPLOAD_PREFIX.match(stem))}
    prefix_counts = Counter(prefixes.values())
    if all(prefix.isdecimal() for prefix in prefix_counts):
        return stems
    uploaded = {stem for stem, prefix in prefixes.items() if prefix_counts[prefix] == 1}
    return [UPLOAD_PREFIX.sub("", stem) if stem in uploaded else stem for stem in stems]

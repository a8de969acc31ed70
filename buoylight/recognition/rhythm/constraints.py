"""How far a fitted timing may deviate from its template and keep that template's name.

A Gaussian has no bounds, so without these a wide Fl(2) would fit a single flash, with its two gaps equal.
"""

import numpy as np

from buoylight.compilation import compile_inner
from buoylight.recognition.rhythm.bank import CAMERA_STD_S, CLOCK_ERROR
from buoylight.recognition.rhythm.kalman import predict_duration

_MIN_DURATION_S = 0.02
_MAX_CAMERA_ERROR_S = 2 * CAMERA_STD_S
_MAX_FULLY_COMPARED_COUNT = 10  # in a sequence of more intervals, only the closing one is compared with the others
# A pulse that is nominally this much longer than another is a dash or a long flash. Its measured ratio must be high,
# since at a low frame rate two equal flashes can differ by half.
_NOMINAL_DASH_RATIO = 2.5
_MIN_DASH_RATIO = 1.7
_NOMINAL_LONGER_RATIO = 1.5  # the same for any interval that is clearly longer than another
_MIN_LONGER_RATIO = 1.35
_MIN_RETAINED_FRACTION = 0.9  # of a nominal ratio, where that is a weaker bound
_MIN_COMPOSITE_RATIO = 0.9  # of the closing interval to the gap between the parts of a composite group


@compile_inner
def _get_min_ratio(template: np.record, interval: np.record, other: np.record, is_closing: bool) -> float:
    """Return the lower bound on the fitted duration of `interval` divided by that of `other`."""
    nominal_ratio = interval.duration_s / other.duration_s
    if interval.is_pulse and nominal_ratio > _NOMINAL_DASH_RATIO:
        return _MIN_DASH_RATIO
    if is_closing and other.duration_s > _NOMINAL_LONGER_RATIO * template.shortest_gap_s:
        return _MIN_COMPOSITE_RATIO
    if is_closing or nominal_ratio > _NOMINAL_LONGER_RATIO:
        return min(_MIN_LONGER_RATIO, _MIN_RETAINED_FRACTION * nominal_ratio)
    return 0.0


@compile_inner
def has_template_shape(hypothesis: np.record, template: np.record, intervals: np.ndarray) -> bool:
    """Whether the period and the pulses are within tolerance, and the longer intervals are still the longer ones."""
    tolerance = template.tolerance
    clock_error = hypothesis.state[CLOCK_ERROR]
    if abs(clock_error) > tolerance.max_z_score * tolerance.period:
        return False
    for offset in range(template.interval_count):
        interval = intervals[template.first_interval + offset]
        duration_s = predict_duration(hypothesis, interval)
        nominal_s = interval.duration_s * (1.0 + clock_error)
        max_error_s = tolerance.max_z_score * tolerance.pulse * nominal_s + _MAX_CAMERA_ERROR_S
        if duration_s < _MIN_DURATION_S or (interval.is_pulse and abs(duration_s - nominal_s) > max_error_s):
            return False
        is_closing = offset == template.closing_interval
        if is_closing or template.interval_count <= _MAX_FULLY_COMPARED_COUNT:
            for other_offset in range(offset % 2, template.interval_count, 2):
                other = intervals[template.first_interval + other_offset]
                min_ratio = _get_min_ratio(template, interval, other, is_closing)
                if duration_s < min_ratio * predict_duration(hypothesis, other):
                    return False
    return True

"""Estimate the camera's motion and exposure from landmarks.

About once a second a keyframe is chosen, with the strongest corner in each cell of a grid as a landmark. Each frame is
registered against the keyframe, so errors accumulate per keyframe and not per frame. Anything that moves relative to
the scene (water, traffic, a mast, an overlay) builds up a residual during that second, and loses its weight in the fit.
While the motion so far predicts the measurements well, only every few frames are measured.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from buoylight.tracking.config import MotionConfig
from buoylight.tracking.homography import fit_homography
from buoylight.tracking.images import GAMMA, IDENTITY, invert_homography, is_masked, transform_point
from buoylight.tracking.landmarks import GRID_SHAPE, find_landmarks, match_landmarks

_INLIER_WEIGHT = 0.25  # the robust weight at a residual of one scale
_MIN_RELIABILITY = 0.1
_PARALLAX_QUANTILE = 0.8
_MIN_GAIN_SUPPORT = 6.0  # fewer landmarks may all be lamps that scintillate
_MIN_SUPPORT_RATIO = 0.1  # to the usual support; less is a chance agreement
_SUPPORT_TIME_CONSTANT_S = 1.0
_MAX_CONTRAST_RATIO = 1.3  # of a lone landmark that jumps, against the keyframe
_STEP_RATE = 0.4  # of the running mean of the motion between frames
_STEP_DAMPING = 0.85  # of that mean, which stops it where no landmark measures it
_RELOCATION_SUPPORT_RATIO = 0.25  # to the usual support; with more, a relocation would only find another depth plane
_STILL_SUPPORT_RATIO = 0.9
_PARALLAX_DECAY = 0.7  # at each keyframe


class CameraTransform(NamedTuple):
    """The camera's motion since the previous frame."""

    homography: np.ndarray  # from the previous frame to this one
    gain: float = 1.0  # the linear exposure, relative to recent frames
    uncertainty: float = 0.0  # from 0 with many landmarks to 1 with none
    is_lost: bool = False  # whether the landmarks are too few to be relied on
    speed_px_s: float = 0.0  # of the scene at the frame's centre
    parallax_px_s: float = 0.0  # at which parts of the scene deviate from the homography


class _Keyframe(NamedTuple):
    time_s: float
    grey: np.ndarray
    gain: float
    landmarks: np.ndarray


class _Registration(NamedTuple):
    homography: np.ndarray  # from the keyframe
    support: float
    weakest_support: float


def _get_quantile(values: np.ndarray, quantile: float) -> float:
    """It takes a tenth of the time of `np.quantile` on arrays of this size."""
    return float(np.sort(values)[int(quantile * len(values))])


def _measure_deviation_px(first: np.ndarray, second: np.ndarray, shape: tuple[int, ...]) -> float:
    """By how much two homographies differ, at two opposite corners of a frame of this `shape`."""
    corners = (0.0, 0.0), (float(shape[1]), float(shape[0]))
    return max(math.dist(transform_point(first, x, y), transform_point(second, x, y)) for x, y in corners)


def _estimate_shift(old_grey: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """The translation between two frames as a homography, by phase correlation at half size. It has no range limit."""
    old_half, half = (cv2.pyrDown(image).astype(np.float32) for image in (old_grey, grey))
    window = cv2.createHanningWindow(half.shape[::-1], cv2.CV_32F)
    (x, y), _ = cv2.phaseCorrelate(old_half - old_half.mean(), half - half.mean(), window)
    return np.array([[1, 0, 2 * x], [0, 1, 2 * y], [0, 0, 1]])


def _estimate_gain(landmarks: np.ndarray) -> float:
    """Exposure scales both the contrast and the mean. Blur changes only the first, and glare only the second."""
    is_inlier = landmarks["weight"] > _INLIER_WEIGHT
    if not is_inlier.any():
        return 1.0
    ratios = [_get_quantile(landmarks[name][is_inlier], 0.5) for name in ("contrast_ratio", "mean_ratio")]
    return float(sorted([*ratios, 1.0])[1] ** GAMMA)


class MotionEstimator:
    """Takes the reduced frames of one stream in order. No landmark is chosen where `mask` is true."""

    def __init__(self, config: MotionConfig, mask: np.ndarray | None = None) -> None:
        self._config = config
        self._mask = mask
        self._keyframe: _Keyframe | None = None
        self._time_s = 0.0
        self._from_keyframe = IDENTITY  # to the previous frame
        self._measured_s = 0.0  # the time of the last frame that was registered
        self._transform = CameraTransform(IDENTITY)  # of that frame
        self._extrapolation_s = 0.0  # for how long after it the motion may be predicted
        self._step_count = 0  # of the frames since then
        self._mean_step: np.ndarray = IDENTITY  # of the homography between frames
        self._expected = IDENTITY  # from the keyframe to the present frame
        self._gain = 1.0
        self._usual_support = 0.0
        self._parallax_px_s = 0.0
        self._reliability = np.full(math.prod(GRID_SHAPE), 0.5)

    def estimate_motion(self, time_s: float, rgb: np.ndarray) -> CameraTransform:
        step_s = time_s - self._time_s
        self._time_s = time_s
        self._step_count += 1
        self._expected = self._mean_step.dot(self._from_keyframe)
        if time_s - self._measured_s < self._extrapolation_s:
            self._from_keyframe = self._expected
            return CameraTransform(self._mean_step, *self._transform[1:])
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        if self._keyframe is None:
            self._set_keyframe(grey)
        else:
            self._measure_motion(self._keyframe, grey, step_s)
        self._measured_s = time_s
        self._step_count = 0
        return self._transform

    def stop_extrapolation(self) -> None:
        """Measure the next frame, since the view has changed in a way that a jolt would explain."""
        self._extrapolation_s = 0.0

    def _measure_motion(self, keyframe: _Keyframe, grey: np.ndarray, step_s: float) -> None:
        """Set `_transform`, and update what predicts the next frames."""
        config = self._config
        elapsed_s = self._time_s - self._measured_s
        registration = self._register_or_relocate(keyframe, grey)
        self._extrapolation_s = 0.0
        if self._is_plausible(keyframe, registration):
            old_gain = self._gain
            self._transform = self._accept(keyframe, registration, step_s)
            error_px = _measure_deviation_px(registration.homography, self._expected, grey.shape)
            has_same_gain = abs(math.log(self._gain / old_gain)) < config.max_extrapolation_gain_error
            if has_same_gain and error_px < config.max_extrapolation_error_px:
                self._extrapolation_s = min(elapsed_s + step_s / 2, config.max_extrapolation_s)
        else:
            self._transform = CameraTransform(IDENTITY, self._gain, uncertainty=1.0, is_lost=True)
            registration = registration._replace(support=0.0)
        step_rate = _STEP_RATE / self._step_count  # the step holds the errors of so many predictions
        damped_step = cv2.addWeighted(self._transform.homography, _STEP_DAMPING, IDENTITY, 1 - _STEP_DAMPING, 0)
        self._mean_step = cv2.addWeighted(self._mean_step, 1 - step_rate, damped_step, step_rate, 0)
        age_s = self._time_s - keyframe.time_s
        is_keyframe_due = self._is_keyframe_due(age_s, registration, grey.shape)
        support_rate = min(elapsed_s / _SUPPORT_TIME_CONSTANT_S, 1)
        self._usual_support += support_rate * (registration.support - self._usual_support)
        if is_keyframe_due:
            if not self._transform.is_lost:
                self._review_landmarks(keyframe.landmarks, age_s)
            self._set_keyframe(grey)

    def _is_keyframe_due(self, age_s: float, registration: _Registration, shape: tuple[int, ...]) -> bool:
        config = self._config
        if age_s < config.keyframe_interval_s:
            return age_s >= config.min_keyframe_interval_s and registration.support < self._usual_support / 2
        has_changed = registration.support <= _STILL_SUPPORT_RATIO * self._usual_support
        if has_changed or age_s >= config.max_keyframe_interval_s:
            return True
        return _measure_deviation_px(registration.homography, IDENTITY, shape) > config.residual_scale_px

    def _register(self, keyframe: _Keyframe, grey: np.ndarray, expected: np.ndarray) -> _Registration:
        """`expected` is the homography from the keyframe to start from. It is modified."""
        if not len(keyframe.landmarks):
            return _Registration(expected, 0.0, 0.0)
        match_landmarks(keyframe.grey, grey, keyframe.landmarks, expected, self._config)
        height, width = grey.shape
        return _Registration(expected, *fit_homography(keyframe.landmarks, expected, width, height, self._config))

    def _register_or_relocate(self, keyframe: _Keyframe, grey: np.ndarray) -> _Registration:
        """After a jolt, the landmarks are too far from where they are expected."""
        registration = self._register(keyframe, grey, self._expected.copy())
        reliable_support = self._config.reliable_support
        if registration.support > max(_RELOCATION_SUPPORT_RATIO * self._usual_support, reliable_support):
            return registration
        min_support = max(2 * registration.support, reliable_support)
        if self._usual_support < min_support or len(keyframe.landmarks) < min_support:
            return registration
        relocated = keyframe._replace(landmarks=keyframe.landmarks.copy())
        relocation = self._register(relocated, grey, _estimate_shift(keyframe.grey, grey))
        if relocation.support < min_support:  # it may be another depth plane, or lamps that match by chance
            return registration
        keyframe.landmarks[:] = relocated.landmarks
        return relocation

    def _is_plausible(self, keyframe: _Keyframe, registration: _Registration) -> bool:
        """When a lamp goes out, its landmark may jump to a neighbour. Few landmarks hardly tell that from a jolt."""
        config = self._config
        if registration.support >= max(config.reliable_support, _MIN_SUPPORT_RATIO * self._usual_support):
            return True
        if registration.support < max(config.min_support, _MIN_SUPPORT_RATIO * self._usual_support):
            return False
        centre = keyframe.grey.shape[1] / 2, keyframe.grey.shape[0] / 2
        jump_px = math.dist(transform_point(registration.homography, *centre), transform_point(self._expected, *centre))
        if jump_px < config.residual_scale_px:
            return True
        landmarks = keyframe.landmarks
        contrast_ratio = landmarks["contrast_ratio"][landmarks["weight"].argmax()]
        return jump_px < config.max_jump_px and bool(1 / _MAX_CONTRAST_RATIO < contrast_ratio < _MAX_CONTRAST_RATIO)

    def _accept(self, keyframe: _Keyframe, registration: _Registration, step_s: float) -> CameraTransform:
        homography = registration.homography.dot(invert_homography(self._from_keyframe))
        self._from_keyframe = registration.homography
        if registration.support > _MIN_GAIN_SUPPORT:
            self._gain = keyframe.gain * _estimate_gain(keyframe.landmarks)
        centre = keyframe.grey.shape[1] / 2, keyframe.grey.shape[0] / 2
        return CameraTransform(
            homography,
            self._gain,
            uncertainty=(1 + registration.weakest_support) ** -2,
            is_lost=registration.support < self._config.reliable_support,
            speed_px_s=math.dist(centre, transform_point(homography, *centre)) / step_s,
            parallax_px_s=self._parallax_px_s,
        )

    def _review_landmarks(self, landmarks: np.ndarray, age_s: float) -> None:
        cells = landmarks["cell"]
        self._reliability[cells] = (self._reliability[cells] + landmarks["weight"]) / 2
        residuals_px = landmarks["residual_px"][landmarks["weight"] > 0]
        parallax_px_s = _get_quantile(residuals_px, _PARALLAX_QUANTILE) / age_s
        self._parallax_px_s = max(parallax_px_s, _PARALLAX_DECAY * self._parallax_px_s)

    def _set_keyframe(self, grey: np.ndarray) -> None:
        landmarks = find_landmarks(grey, self._config.min_corner_strength)
        if self._mask is not None:
            xy = np.stack([landmarks["key_x"], landmarks["key_y"]], 1)
            landmarks = landmarks[~is_masked(self._mask, xy, grey.shape)]
        landmarks["reliability"] = self._reliability[landmarks["cell"]].clip(_MIN_RELIABILITY)
        age_s = self._time_s - self._keyframe.time_s if self._keyframe else 0.0
        self._gain **= math.exp(-age_s / self._config.gain_time_constant_s)
        self._keyframe = _Keyframe(self._time_s, grey, self._gain, landmarks)
        self._from_keyframe = IDENTITY

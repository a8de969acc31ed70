"""Follow points of a scene through a video by sparse optical flow, independently of the scanner's motion estimate."""

import cv2
import numpy as np

_MAX_WORKING_WIDTH_PX = 960  # the lengths below are in pixels of a frame reduced to this width
_MAX_FEATURE_COUNT = 400
_MIN_FEATURE_QUALITY = 0.01
_MIN_FEATURE_DISTANCE_PX = 8
_MAX_ROUND_TRIP_ERROR_PX = 0.5
_INLIER_THRESHOLD_PX = 1.5
_MIN_INLIER_COUNT = 8
_MIN_HOMOGRAPHY_FEATURE_COUNT = 30
_MIN_SPREAD_RATIO = 0.1  # of the features' standard deviations along their minor and major axes
_MIN_TRACKED_FRACTION = 0.7  # of the keyframe's features
_MAX_KEYFRAME_AGE_S = 0.5
_NEIGHBOUR_COUNT = 15
_MAX_PARALLAX_PX = 8.0  # since the keyframe; a feature with a larger residual is on a moving object


def _transform_points(homography: np.ndarray, xy: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(xy[None].astype(float), homography)[0]


def _fit_homography(old_xy: np.ndarray, new_xy: np.ndarray) -> np.ndarray | None:
    """Features along one line, such as a distant shore, determine only a similarity transform."""
    if len(old_xy) < _MIN_INLIER_COUNT:
        return None
    similarity, is_inlier = cv2.estimateAffinePartial2D(old_xy, new_xy, ransacReprojThreshold=_INLIER_THRESHOLD_PX)
    if is_inlier.sum() < _MIN_INLIER_COUNT:
        return None
    minor_variance, major_variance = np.linalg.eigvalsh(np.cov(old_xy.T))
    homography = None
    if len(old_xy) >= _MIN_HOMOGRAPHY_FEATURE_COUNT and minor_variance >= _MIN_SPREAD_RATIO**2 * major_variance:
        homography, _ = cv2.findHomography(old_xy, new_xy, cv2.RANSAC, _INLIER_THRESHOLD_PX)
    return np.vstack([similarity, [0, 0, 1]]) if homography is None else homography


class SceneAnchors:
    """Points that move with the scene around them. `xy` are their pixels in the first `frame`.

    Each frame is registered against a recent keyframe by a homography. An anchor also takes the median
    residual of its nearest features, which accounts for parallax. Where registration fails, as at a
    cut or in a featureless view, the anchors keep their pixels, and `lost_count` increases.
    """

    def __init__(self, frame: np.ndarray, xy: np.ndarray) -> None:
        self.lost_count = 0
        self._scale = min(_MAX_WORKING_WIDTH_PX / frame.shape[1], 1)
        self._xy = (xy + 0.5) * self._scale - 0.5
        self._set_keyframe(self._reduce_frame(frame), 0.0)

    def _reduce_frame(self, frame: np.ndarray) -> np.ndarray:
        grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey, None, fx=self._scale, fy=self._scale, interpolation=cv2.INTER_AREA)

    def _set_keyframe(self, grey: np.ndarray, time_s: float) -> None:
        corners = cv2.goodFeaturesToTrack(grey, _MAX_FEATURE_COUNT, _MIN_FEATURE_QUALITY, _MIN_FEATURE_DISTANCE_PX)
        self._keyframe = grey
        self._keyframe_s = time_s
        self._keyframe_xy = self._xy
        self._features_xy = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)

    def _match_features(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions in the keyframe and in `grey` of the features that pass a forward-backward check."""
        old_xy = self._features_xy
        if not len(old_xy):
            return old_xy, old_xy
        new_xy, is_found, _ = cv2.calcOpticalFlowPyrLK(self._keyframe, grey, old_xy, np.empty_like(old_xy))
        back_xy, is_found_back, _ = cv2.calcOpticalFlowPyrLK(grey, self._keyframe, new_xy, np.empty_like(old_xy))
        is_valid = np.logical_and(is_found, is_found_back).ravel()
        is_valid &= np.linalg.norm(back_xy - old_xy, axis=1) < _MAX_ROUND_TRIP_ERROR_PX
        return old_xy[is_valid], new_xy[is_valid]

    def _locate_anchors(self, old_xy: np.ndarray, new_xy: np.ndarray) -> np.ndarray | None:
        homography = _fit_homography(old_xy, new_xy)
        if homography is None:
            return None
        residuals_px = new_xy - _transform_points(homography, old_xy)
        is_static = np.linalg.norm(residuals_px, axis=1) < _MAX_PARALLAX_PX
        inside_xy = self._keyframe_xy.clip(0, self._keyframe.shape[::-1])  # a homography diverges outside the frame
        distances_px = np.linalg.norm(inside_xy[:, None] - old_xy[is_static], axis=2)
        neighbour_indices = distances_px.argsort(1)[:, :_NEIGHBOUR_COUNT]
        parallax_px = np.median(residuals_px[is_static][neighbour_indices], axis=1)
        return self._keyframe_xy + _transform_points(homography, inside_xy) - inside_xy + parallax_px

    def update(self, time_s: float, frame: np.ndarray) -> np.ndarray:
        """Return the anchors' pixels in `frame`, which has the size of the first."""
        grey = self._reduce_frame(frame)
        old_xy, new_xy = self._match_features(grey)
        xy = self._locate_anchors(old_xy, new_xy)
        if xy is None:
            self.lost_count += 1
        else:
            self._xy = xy
        is_depleted = len(old_xy) < _MIN_TRACKED_FRACTION * len(self._features_xy)
        if xy is None or is_depleted or time_s - self._keyframe_s >= _MAX_KEYFRAME_AGE_S:
            self._set_keyframe(grey, time_s)
        return (self._xy + 0.5) / self._scale - 0.5

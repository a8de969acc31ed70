"""The thresholds of tracking. They are named tuples, which compiled functions can take as arguments.

Lengths that end in `_px` are in pixels of the reduced frame (see `ReducedFrame`), and levels are 8-bit values.
"""

from typing import NamedTuple


class MotionConfig(NamedTuple):
    keyframe_interval_s: float = 1.0
    min_keyframe_interval_s: float = 0.2  # when the landmarks stop matching
    max_keyframe_interval_s: float = 4.0  # while they all match where they were
    max_extrapolation_s: float = 0.13  # for which smooth motion is predicted and not measured
    max_extrapolation_error_px: float = 0.25  # of that prediction, at the frame's corners
    max_extrapolation_gain_error: float = 0.03  # the same for the logarithm of the exposure gain
    min_corner_strength: float = 3e-5  # the smallest eigenvalue of a landmark's structure tensor
    min_correlation: float = 0.7  # between a landmark's window and that in the keyframe
    noise_level: float = 1.7  # the least residual of a match, since a codec holds faint texture still
    residual_scale_px: float = 0.7  # of the robust loss
    rotation_std: float = 0.03  # the prior on roll and zoom since the keyframe
    distortion_std: float = 0.004  # the prior on stretch, shear and perspective
    min_support: float = 0.3  # in landmarks; with less, the camera is taken to be still
    reliable_support: float = 3.0  # with less, the camera counts as lost
    max_jump_px: float = 2.5  # from the expected position, that fewer landmarks than that can show
    gain_time_constant_s: float = 10.0  # the exposure gain decays to 1, so that its errors do not accumulate


class DetectionConfig(NamedTuple):
    min_interval_s: float = 0.06  # between two detection passes; a change must persist for two
    max_speed_px_s: float = 25.0  # of a source between two passes, relative to the scene
    lag_pass_count: int = 3  # the age of the reference frame; a lasting change then gives two detections
    min_level: float = 10.5  # the detection threshold where there is no clutter
    clutter_factor: float = 1.25  # the threshold rises by this multiple of the clutter level
    clutter_time_constant_s: float = 1.0
    max_opposite_ratio: float = 0.6  # of an adjacent change of the opposite sign, which indicates motion
    min_modulation: float = 0.33  # the change as a fraction of the source's contrast; less is scintillation
    max_elongation: float = 3.0


class TrackerConfig(NamedTuple):
    measurement_std_px: float = 0.4
    position_diffusion_px2_s: float = 0.5  # a buoy's motion at its mooring, and errors of the camera transform
    lost_diffusion_px2_s: float = 30.0  # is added while the camera transform is unknown
    velocity_diffusion_px2_s3: float = 0.05
    initial_speed_std_px_s: float = 5.0
    colour_std: float = 0.15  # of the unit RGB vector, between two detections of one light
    log_strength_std: float = 0.205
    modulation_std: float = 0.12
    birth_density_per_px2: float = 1e-4  # a detection that is less likely under every track starts a new one
    birth_memory_s: float = 3.0  # the new tracks of so many seconds add to that density
    min_hit_count: int = 2  # detections that confirm a track
    tentative_timeout_s: float = 0.4
    timeout_s: float = 35.0  # longer than any eclipse
    full_step_fraction: float = 0.6  # of a track's strength; a weaker detection does not restart its following
    border_px: float = 1.2  # a light that goes dark so near to the frame's edge has left the view
    max_track_count: int = 128


class FollowingConfig(NamedTuple):
    on_fraction: float = 0.58  # of a track's strength, above which a dark light is lit
    off_fraction: float = 0.35  # below which a lit one is dark
    max_fraction: float = 2.5  # above which it is another, brighter light
    search_radius_px: float = 2.0  # beyond the light's radius
    misalignment_px: float = 0.7  # by which the background may be off
    max_off_hue_ratio: float = 0.35  # light of another hue counts against a match beyond this fraction
    min_texture_ratio: float = 0.15  # to the strength: fainter structure does not hold a dark light's aperture
    max_drift_px: float = 20.0  # by which such structure may move it in one eclipse
    background_time_constant_s: float = 0.4


class SteadyConfig(NamedTuple):
    min_level: float = 30.0  # above the background
    peak_fraction: float = 0.8  # of a source's peak, at which it is outlined
    max_step_px: float = 4.0  # between two updates, relative to the scene
    min_duration_s: float = 3.0
    max_count: int = 160


class TrackingConfig(NamedTuple):
    motion: MotionConfig = MotionConfig()
    detection: DetectionConfig = DetectionConfig()
    tracker: TrackerConfig = TrackerConfig()
    following: FollowingConfig = FollowingConfig()
    steady: SteadyConfig = SteadyConfig()
    max_reduced_side_px: int = 760  # the geometric mean of the reduced frame's width and height
    min_frame_interval_s: float = 0.012  # faster video is thinned, which bounds the frame buffer
    max_camera_speed_px_s: float = 120.0  # a faster pan smears a point source, so its frames give no samples


# A crop is meant to hold one lamp, which may fill much of it and be smeared by motion. It has little parallax.
CROP_TRACKING = TrackingConfig(
    detection=DetectionConfig(max_elongation=6.0), following=FollowingConfig(max_drift_px=3.0), max_reduced_side_px=128
)

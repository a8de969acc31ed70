"""The thresholds of recognition."""

from typing import NamedTuple

MIN_REPEATING_TRANSITION_COUNT = 6  # three flashes, and so two intervals that can agree


class EdgeDetector(NamedTuple):
    threshold: float  # the fraction of the contrast at which the light turns on
    debounce_s: float  # for which a change must last


class LevelConfig(NamedTuple):
    """From samples to transitions."""

    window_s: float = 40.0  # longer than the longest period
    min_refit_interval_s: float = 1.0
    refit_fraction: float = 0.12  # the levels are refitted once this fraction of the window is new
    min_separation: float = 4.9  # contrast / standard deviation of the low level
    min_chroma_fraction: float = 0.03  # of the variance, for levels to be sought in chroma too
    min_modulation: float = 0.23  # contrast / high level; a shallower change is a steady light's scintillation
    min_contrast_ratio: float = 0.1  # of refitted levels against those of a light with a verdict
    threshold: float = 0.27  # the fraction of the contrast at which the light turns on
    debounce_s: float = 0.05  # for which a change must last
    alternatives: tuple[EdgeDetector, ...] = (  # to those two; one is taken if its transitions repeat better
        EdgeDetector(0.14, 0.05),
        EdgeDetector(0.6, 0.05),
        EdgeDetector(0.3, 0.13),
    )
    hysteresis: float = 0.66  # the threshold for turning off / that for turning on
    baseline_time_constant_s: float = 0.63  # the low level follows the background
    max_bridged_gap_s: float = 0.5  # a light that is not visible for longer counts as dark
    repeat_tolerance_s: float = 0.07  # of an edge that comes again one period later


class AppearanceConfig(NamedTuple):
    """From the pictures of flashes to a colouring."""

    min_colour_probability: float = 0.8  # on both sides of a change of colour
    neutral_saturation: float = 0.2  # in linear light; a bright flash with less is far likelier from a white lamp
    neutral_log_odds: float = 3.6  # the logarithm of that ratio, as measured on simulated clips
    max_dissent: float = 0.25  # the fraction of the flashes that may clearly have another colour
    min_ramp_s: float = 0.05  # a flash that rises and falls so slowly comes from a rotating beam
    doubtful_ramp_s: float = 0.03  # from here up to `min_ramp_s`, a glow may be a lantern's or a fixed light
    max_flicker: float = 0.1  # nine simulated lamps in ten flicker less
    flicker_odds_factor: float = 0.03  # on the lamp odds of a light that flickers more
    faint_levels: tuple[float, float] = (40, 110)  # 8-bit strengths of a flash that is easy, and impossible, to miss


class EvidenceConfig(NamedTuple):
    """How much a track must show before it is taken for a light. The defaults suit a view full of clutter."""

    min_transition_count: int = MIN_REPEATING_TRANSITION_COUNT  # for the hypothesis bank to start
    min_repeated_fraction: float = 0.55  # of the recent edges, for it to start
    chance_repeated_count: float = 3.5  # edges, added to that fraction
    doubtful_repeated_count: int = 10  # edges, for it to start on a track that looks like clutter
    doubtful_repeated_fraction: float = 0.75
    min_lamp_odds: float = 0.25
    min_flash_count: int = 3  # that match the rhythm, and as many repeated ones if a period has so many
    min_matched_fraction: float = 0.65  # of the flashes that the rhythm predicts, and of those observed
    anomalous_periods: float = 2.0  # that must be seen before a first verdict, if waves or clutter have altered them
    max_anomaly_ratio: float = 0.5  # of such anomalies to the matched flashes, for a first verdict
    max_final_anomaly_ratio: float = 1.0  # the same at the end of the video, and to keep a verdict
    max_recurring_anomaly_count: int = 3  # more show that the rhythm has missed a part of the period
    max_persistent_error_s: float = 0.35  # of the cycle, in which the rhythm may be wrong every time
    min_white_strength: float = 120.0  # in 8-bit levels; a fainter white may be a colour that the codec washed out
    min_faintness: float = 0.25  # the tracker may miss even a bright flash
    is_light_expected: bool = False  # whether one light is known to be in view from the start, as in a crop


class DecisionConfig(NamedTuple):
    """From a posterior to verdicts and states."""

    clear_lamp_odds: float = 40.0  # a light with these is listed even without a verdict
    min_unreviewed_probability: float = 0.95  # below it, the bank tries other starts before the final verdict
    agreement_periods: float = 3.0  # over which a rhythm is compared with the samples
    agreement_margin_s: float = 8.0  # added to those periods
    max_phase_gap_s: float = 0.3  # of the cycle, that may never have been visible
    max_gap_s: float = 4.0  # a light that is not visible for longer is hidden, and its timing starts anew
    failure_periods: float = 2.0  # without a flash, or without an eclipse, make a light dark or steady
    min_cover_ratio: float = 1.8  # of the levels around a light that has stopped flashing, to those around its flashes
    failure_margin_s: float = 5.0  # added to those periods; waves hide a light for less
    withdrawal_periods: float = 4.0  # of flashes that contradict a confirmed verdict
    min_withdrawal_s: float = 30.0
    period_tolerance: float = 0.03  # a smaller relative change of the period is no change of character


class ScheduleConfig(NamedTuple):
    """The time between two analyses of a track. One that may be a light is also analysed at each change."""

    near_interval_s: float = 0.07  # with no verdict, and a rising posterior above `near_probability`
    near_probability: float = 0.7
    far_interval_s: float = 0.3  # for any other track whose hypothesis bank runs
    segment_interval_s: float = 1.0  # between two searches for transitions, where no change prompts one
    decided_interval_s: float = 2.0
    idle_interval_s: float = 2.5


class RecognitionConfig(NamedTuple):
    levels: LevelConfig = LevelConfig()
    appearance: AppearanceConfig = AppearanceConfig()
    evidence: EvidenceConfig = EvidenceConfig()
    decision: DecisionConfig = DecisionConfig()
    schedule: ScheduleConfig = ScheduleConfig()
    max_sample_count: int = 2**16  # kept for a light with a verdict: 36 minutes at 30 frames a second
    max_idle_sample_count: int = 2**12  # kept for any other track

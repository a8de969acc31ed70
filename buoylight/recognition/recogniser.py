"""One track's samples go in, and its reading, state and history come out."""

import math
from dataclasses import replace

import numpy as np

from buoylight.characters.character import Character
from buoylight.methods.protocol import IRREGULAR, NOT_AMONG, TOO_SHORT, Reading
from buoylight.recognition.belief import Belief
from buoylight.recognition.classifier import BACKGROUND
from buoylight.recognition.config import MIN_REPEATING_TRANSITION_COUNT
from buoylight.recognition.decision import DecisionRule
from buoylight.recognition.estimator import CharacterEstimator, Estimate
from buoylight.recognition.history import HistoryEntry, LightState
from buoylight.recognition.model import RecognitionModel
from buoylight.recognition.samples import SampleBuffer
from buoylight.recognition.state import get_failure_window_s, is_covered
from buoylight.recognition.timeline import Timeline
from buoylight.recognition.trace import LightTrace
from buoylight.recognition.trace_builder import build_trace
from buoylight.recognition.transitions import Transition

_IRREGULAR_TRANSITION_COUNT = 8
_NEW_TRACK_S = 0.4  # from the first sample of an expected light to its first analysis
_MIN_RISE = 0.002  # of the posterior between two analyses, for it to be approaching a verdict
_EDGE_DELAY_S = 0.04  # by which a transition may precede the first sample that shows it
_UNCONFIRMED_DELAY_S = 0.25  # the same, once the samples disagree with the last transition


class LightRecogniser:
    """Call `update` with each measurement. A returned bool says whether the character or the state has changed."""

    def __init__(self, model: RecognitionModel) -> None:
        self.model = model
        self._samples = SampleBuffer(model.config.max_idle_sample_count)
        self._estimator = CharacterEstimator(model)
        self._timeline = Timeline(DecisionRule(model.thresholds, model.candidates, model.config.decision))
        self._estimate: Estimate | None = None
        self.verdict_xy = (0.0, 0.0)  # where the light was when its verdict was reached
        self._probability = 0.0  # of the belief at the previous analysis
        self._min_contrast = 0.0
        self._time_s = -math.inf
        self._visible_at_s = -math.inf
        self._reappeared_at_s = -math.inf
        self._first_s = -math.inf
        self._segment_at_s = -math.inf
        self._analyse_at_s = -math.inf
        self._is_watched = False  # whether it is analysed at each change
        self._finished_at_s = -math.inf

    @property
    def state(self) -> LightState:
        return self._timeline.state

    @property
    def transitions(self) -> list[Transition]:
        return self._estimator.level_filter.transitions

    @property
    def last_lit_s(self) -> float | None:
        if not self.transitions:
            return None
        return self._visible_at_s if self.transitions[-1].lit else self.transitions[-1].time_s

    @property
    def contrast(self) -> float:
        levels = self._estimator.level_filter.levels
        return levels.contrast if levels else 0.0

    @property
    def modulation(self) -> float:
        """The contrast as a fraction of the high level: 1 for a light that goes dark."""
        levels = self._estimator.level_filter.levels
        return levels.contrast / max(float(levels.high.sum()), levels.contrast) if levels else 0.0

    @property
    def lamp_odds(self) -> float:
        return self._estimator.get_lamp_odds()

    @property
    def is_candidate(self) -> bool:
        """Whether it has a verdict, or flashes regularly enough for the hypothesis bank to run."""
        return self._timeline.rule.verdict is not None or self._estimator.is_running

    @property
    def is_reportable(self) -> bool:
        """Whether it has had a verdict, has a likely rhythm, or is clearly a lamp that has flashed a few times."""
        config = self.model.config.decision
        if self.reading not in (TOO_SHORT, IRREGULAR) or self.list_history():
            return True
        if len(self.transitions) < MIN_REPEATING_TRANSITION_COUNT:
            return False
        return bool(self._estimate and self._estimate.belief) or self.lamp_odds >= config.clear_lamp_odds

    @property
    def reading(self) -> Reading:
        """The latest verdict, or the reason why there is none."""
        if self._timeline.rule.verdict:
            return self._timeline.rule.verdict
        undecided = self._timeline.rule.undecided_reading
        if undecided is not TOO_SHORT:
            return undecided
        if self.pattern:
            return Reading(reason=self._estimate.doubt if self._estimate else None)
        is_irregular = self._estimate is None and len(self.transitions) >= _IRREGULAR_TRANSITION_COUNT
        return IRREGULAR if is_irregular else TOO_SHORT

    @property
    def belief(self) -> Belief | None:
        return self._estimate.belief if self._estimate else None

    @property
    def is_supported(self) -> bool:
        """Whether the latest belief supports the verdict."""
        return self._timeline.rule.is_supported

    @property
    def supported_at_s(self) -> float:
        return self._timeline.rule.supported_at_s

    @property
    def pattern(self) -> Character | None:
        """The rhythm and period of a light that lacks a verdict only because of its colouring."""
        estimate = self._estimate
        rule = self._timeline.rule
        if rule.verdict or rule.undecided_reading is NOT_AMONG or not (estimate and estimate.belief):
            return None
        return estimate.rhythm.character if estimate.rhythm.probability >= self.model.thresholds.final else None

    def update(self, samples: np.ndarray, patches: np.ndarray) -> bool:
        """Take the next few `samples`, and the 8-bit RGB `patches` in which they were measured."""
        time_s, rgb, _, is_visible, _, _ = samples[-1].item()
        if is_visible:
            if time_s - self._visible_at_s > self.model.config.levels.max_bridged_gap_s:
                self._end_gap(samples)
            self._visible_at_s = time_s
        self._samples.append(samples)
        self._time_s = time_s
        estimator = self._estimator
        estimator.flashes.append(time_s, samples, patches)
        if self._is_watched and (time_s >= estimator.flashes.due_s or estimator.level_filter.has_changed(rgb)):
            self._segment_at_s = self._analyse_at_s = time_s
        return time_s >= self._analyse_at_s and self._analyse(is_final=False)

    def _end_gap(self, samples: np.ndarray) -> None:
        """The light is visible again in `samples`. A gap without samples gets two that are not visible."""
        config = self.model.config
        time_s = float(samples["time_s"][0])
        if self._visible_at_s == -math.inf:
            self._first_s = time_s
            delay_s = _NEW_TRACK_S if config.evidence.is_light_expected else config.schedule.idle_interval_s
            self._analyse_at_s = time_s + delay_s
            return
        self._reappeared_at_s = time_s
        if time_s - self._time_s > config.levels.max_bridged_gap_s:
            gap = samples[[0, 0]]
            gap["time_s"] = np.interp([0.01, 0.99], [0, 1], [self._time_s, time_s])
            gap["rgb"] = gap["visible"] = 0
            self._samples.append(gap)
        if time_s - self._visible_at_s > config.decision.max_gap_s:
            self.restart_timing(time_s)

    def restart_timing(self, time_s: float) -> None:
        """Assume nothing of the light's timing before `time_s`."""
        self._estimator.restart(time_s)
        self._timeline.rule.restart(time_s)

    def _get_status(self) -> tuple[Character, LightState] | None:
        character = self._timeline.rule.character
        return (character, self.state) if character else None

    def mark_out_of_view(self, time_s: float) -> bool:
        """The light is outside the frame from `time_s` until the next `update`."""
        status = self._get_status()
        self.finish()
        self._timeline.set_state(LightState.OUT_OF_VIEW, time_s)
        return self._get_status() != status

    def interrupt(self) -> bool:
        """The video has a break, across which no interval can be measured."""
        has_changed = self.finish()
        self.restart_timing(self._time_s)
        return has_changed

    def finish(self) -> bool:
        """Analyse the remaining samples, with the threshold for a final verdict. A second call changes nothing."""
        if self._time_s == self._finished_at_s:
            return False
        self._finished_at_s = self._time_s
        return self._analyse(is_final=True)

    def inherit(self, older: LightRecogniser) -> None:
        """Continue the light of `older`, whose track has ended. Its verdict stands unless this track has one."""
        if self._timeline.rule.verdict is None:
            self.verdict_xy = older.verdict_xy
        self._reappeared_at_s = float(self._samples.array["time_s"].min(initial=max(self._time_s, older._time_s)))
        self._samples.prepend(older._samples)
        self._estimator.prepend(older.transitions)
        self._timeline.prepend(older._timeline, self._reappeared_at_s)

    def _analyse(self, is_final: bool) -> bool:
        config = self.model.config
        timeline = self._timeline
        estimator = self._estimator
        status = self._get_status()
        if self._time_s - self._visible_at_s > config.decision.max_gap_s:
            timeline.set_state(LightState.HIDDEN, self._visible_at_s)
        else:
            is_segment_due = is_final or self._time_s >= self._segment_at_s or not estimator.is_running
            if is_segment_due:
                self._segment_at_s = self._time_s + config.schedule.segment_interval_s
                estimator.segment(self._samples, self._min_contrast, is_final)
                estimator.update_bank(timeline.rule.verdict is not None, is_final)
            if self._is_covered():
                self._reappeared_at_s = self._time_s
                self.restart_timing(self._time_s)
                timeline.set_state(LightState.HIDDEN, self.transitions[-1].time_s)
            else:
                timeline.set_state(timeline.activity, self._reappeared_at_s)
                self._update_verdict(is_final)
                if is_segment_due:
                    self._update_activity()
        self._schedule_analysis()
        return self._get_status() != status

    def _is_covered(self) -> bool:
        """Whether an obstacle explains why a working light has been dark for longer than its period."""
        verdict = self._timeline.rule.verdict
        if not (verdict and self._timeline.activity is LightState.ACTIVE and self.transitions):
            return False
        latest = self.transitions[-1]
        if latest.lit or self._time_s - latest.time_s < (verdict.measured_period_s or 0):
            return False
        backgrounds = [flash.pictures[BACKGROUND] for flash in self._estimator.flashes.list_flashes()[:-1]]
        return is_covered(self._estimator.flashes.get_latest_patch(), backgrounds, self.model.config.decision)

    def _schedule_analysis(self) -> None:
        config = self.model.config
        schedule = config.schedule
        rule = self._timeline.rule
        is_running = self._estimator.is_running
        is_young = config.evidence.is_light_expected and len(self.transitions) < _IRREGULAR_TRANSITION_COUNT
        probability = self.belief.probability if self.belief else 0.0
        is_new = self._time_s - self._first_s < schedule.idle_interval_s
        self._is_watched = (is_running or is_young) and not rule.is_supported
        self._samples.max_count = config.max_sample_count if self.is_candidate else config.max_idle_sample_count
        if not rule.verdict:
            self._min_contrast = 0.0
        if rule.is_supported or (rule.verdict and not is_running):
            interval_s = schedule.decided_interval_s
        elif probability > max(schedule.near_probability, self._probability + _MIN_RISE) and not rule.verdict:
            interval_s = schedule.near_interval_s
        elif is_running or (is_young and is_new and not self.transitions):
            interval_s = schedule.far_interval_s
        else:
            interval_s = schedule.idle_interval_s
        self._probability = probability
        self._analyse_at_s = self._time_s + interval_s

    def _update_verdict(self, is_final: bool) -> None:
        estimator = self._estimator
        is_changing = estimator.is_running and estimator.level_filter.has_changed(self._samples.array["rgb"][-1])
        known_until_s = self._time_s - (_UNCONFIRMED_DELAY_S if is_changing else _EDGE_DELAY_S)
        self._estimate = estimator.estimate(self._samples, known_until_s, is_final)
        last_edge_s = self.transitions[-1].time_s if self.transitions else -math.inf
        step_s = self._samples.step_s if self.belief else 0.0
        if self._timeline.update_verdict(
            self._estimate, self._time_s, step_s, last_edge_s, estimator.timing_start_s, is_final
        ):
            latest = self._samples.array[-1]
            self.verdict_xy = (float(latest["x"]), float(latest["y"]))
        if self._timeline.rule.is_supported:
            self._min_contrast = self.model.config.levels.min_contrast_ratio * self.contrast

    def _update_activity(self) -> None:
        verdict = self._timeline.rule.verdict
        if not (verdict and verdict.measured_period_s and self.transitions):
            return
        window_s = get_failure_window_s(verdict.measured_period_s, self.model.config.decision)
        times_s = self._samples.list_visible_times(window_s, self._estimator.timing_start_s)
        if times_s is not None:
            transitions = self._estimator.list_transitions_since(times_s[0]) or self.transitions[-1:]
            if self._timeline.update_activity(times_s, transitions):
                self.restart_timing(self._time_s)

    def get_position(self, time_s: float) -> np.ndarray:
        """The light's position in the frame at `time_s`, or at the nearest time that has a sample."""
        return self._samples.get_position(time_s)

    def create_trace(self) -> LightTrace:
        timeline = self._timeline
        verdict_pattern = timeline.fits.latest.character.pattern if timeline.rule.verdict else None
        alternatives = (each for each in self._estimator.rank_explanations() if each.label != verdict_pattern)
        return replace(
            build_trace(self._samples.array, self.transitions, timeline.fits, self.list_history()),
            thumbnail=self._estimator.create_thumbnail(),
            runner_up=next(alternatives, None),
        )

    def list_history(self, until_s: float = 0.0) -> tuple[HistoryEntry, ...]:
        """The last entry ends at `until_s`, or at the last sample if that is later."""
        return self._timeline.history.list_entries(max(self._time_s, until_s))

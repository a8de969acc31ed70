"""One hypothesis: a Gaussian N(x, P) over the state that `bank` defines, and its Kalman filter.

Edges are numbered from the start of cycle 0, and even ones turn the light on. Edge n starts interval i of cycle c. Its
nominal time is s_n = c T + s_i, and its true time is linear in the state:

    t_n = s_n + h . x,    h = (1, s_n, b_i)

So the Kalman filter gives the exact likelihood of the times of the transitions.
"""

import math

import numpy as np

from buoylight.compilation import compile_inner, compile_kernel
from buoylight.recognition.rhythm.bank import CLASS_COUNT, CLOCK_ERROR, CYCLE_START, FIRST_CLASS, STATE_SIZE

HYPOTHESIS = np.dtype(
    [
        ("template_index", np.int64),
        ("next_edge", np.int64),
        ("next_edge_s", np.float64),  # when a transition is expected at `next_edge`
        ("next_edge_std_s", np.float64),
        ("weight", np.float64),  # the posterior at the last transition
        ("current_weight", np.float64),  # `weight` times the probability of no transition since; it only falls
        ("score", np.float64),  # for pruning: `weight` times the template's `score_factor`
        ("wave_probability", np.float64),  # that waves hide this light at times
        ("clutter_count", np.float64),  # a decaying count of the transitions that it attributes to clutter
        ("state", np.float64, STATE_SIZE),  # x
        ("covariance", np.float64, (STATE_SIZE, STATE_SIZE)),  # P
    ],
    align=True,
)

type Jacobian = tuple[float, ...]  # h


@compile_inner
def compute_jacobian(template: np.record, intervals: np.ndarray, edge: int) -> Jacobian:
    cycle = edge // template.interval_count
    interval = intervals[template.first_interval + edge - cycle * template.interval_count]
    slopes = interval.start_slopes
    return 1.0, cycle * template.period_s + interval.start_s, slopes[0], slopes[1], slopes[2], slopes[3]


@compile_inner
def predict_edge(hypothesis: np.record, jacobian: Jacobian) -> tuple[float, float]:
    """Return the mean s_n + h . x and the variance h P h' of the time of the edge that has `jacobian`."""
    mean_s = jacobian[CLOCK_ERROR]
    variance = 0.0
    for row in range(STATE_SIZE):
        mean_s += jacobian[row] * hypothesis.state[row]
        for column in range(STATE_SIZE):
            variance += jacobian[row] * jacobian[column] * hypothesis.covariance[row, column]
    return mean_s, max(variance, 0.0)


@compile_inner
def set_next_edge(
    hypothesis: np.record, template: np.record, intervals: np.ndarray, edge: int, measurement_variance: float
) -> None:
    mean_s, variance = predict_edge(hypothesis, compute_jacobian(template, intervals, edge))
    hypothesis["next_edge"] = edge
    hypothesis["next_edge_s"] = mean_s
    hypothesis["next_edge_std_s"] = math.sqrt(variance + measurement_variance)


@compile_inner
def initialise_state(
    hypothesis: np.record, template: np.record, jacobian: Jacobian, time_s: float, measurement_variance: float
) -> None:
    """Condition the template's prior, in which t0 is uniform, on the edge with `jacobian` being at `time_s`.

    With the prior variances v_k, and the measurement variance R:

        t0 = t - s_n,    P_00 = R + sum(h_k^2 v_k),    P_0k = -h_k v_k,    P_kk = v_k
    """
    state = hypothesis.state
    covariance = hypothesis.covariance
    for row in range(STATE_SIZE):
        state[row] = 0.0
        for column in range(STATE_SIZE):
            covariance[row, column] = 0.0
    state[CYCLE_START] = time_s - jacobian[CLOCK_ERROR]
    start_variance = measurement_variance
    for row in range(CLOCK_ERROR, STATE_SIZE):
        variance = template.prior_variance[row]
        start_variance += jacobian[row] * jacobian[row] * variance
        covariance[CYCLE_START, row] = covariance[row, CYCLE_START] = -jacobian[row] * variance
        covariance[row, row] = variance
    covariance[CYCLE_START, CYCLE_START] = start_variance


@compile_kernel
def correct_state(
    hypothesis: np.record, jacobian: Jacobian, innovation_s: float, innovation_variance: float, gain: np.ndarray
) -> None:
    """Apply the Kalman update for the innovation y and its variance S. `gain` is scratch space.

    K = P h' / S,    x += K y,    P -= K S K'
    """
    covariance = hypothesis.covariance
    for row in range(STATE_SIZE):
        cross_covariance = 0.0
        for column in range(STATE_SIZE):
            cross_covariance += covariance[row, column] * jacobian[column]
        gain[row] = cross_covariance / innovation_variance
    for row in range(STATE_SIZE):
        hypothesis.state[row] += gain[row] * innovation_s
        for column in range(STATE_SIZE):
            covariance[row, column] -= gain[row] * innovation_variance * gain[column]


@compile_inner
def predict_duration(hypothesis: np.record, interval: np.record) -> float:
    """Return L = l (1 + r) + a . d, in seconds."""
    state = hypothesis.state
    duration_s = interval.duration_s * (1.0 + state[CLOCK_ERROR])
    for class_index in range(CLASS_COUNT):
        duration_s += interval.duration_slopes[class_index] * state[FIRST_CLASS + class_index]
    return duration_s


@compile_kernel
def predict_sequence(hypotheses: np.ndarray, index: int, intervals: np.ndarray, sequence_s: np.ndarray) -> None:
    """Fill `sequence_s` with the durations that hypothesis `index` expects for `intervals`, its template's."""
    for offset in range(len(intervals)):
        sequence_s[offset] = predict_duration(hypotheses[index], intervals[offset])

#import "library.typ": *

= Beyond the paper: the reader <reader>
The network knows 20 classes, and can answer with no other. Our _reader_ learns no rhythm. It tracks each spot that goes
on or off, and weighs explicit timings against the moments $t_1, t_2, dots$ of those _transitions_.

== Method
*Tracking.* The frames are registered against a keyframe by a homography. A compact change that lasts starts a _track_,
whose position a Kalman filter predicts through the eclipses. Every track is measured in every frame, lit or dark, as
the linear light in an aperture minus that of a ring around it. Two levels are fitted to those samples, and a
cumulative-sum test dates the transitions between them. Optuna tunes some of these steps' thresholds on simulated
clips, for the F1 score of the transitions.

*Hypotheses.* A _template_ is a nominal sequence of flashes and eclipses, whose edge $n$ falls at the time $s_n$. A real
lantern departs from it. We describe that by the state $bold(x) = (t_0, r, d_1, dots, d_4)$: the start of the cycle, the
relative error of the clock, and the errors of up to four kinds of interval. Edge $n$ is then expected at

$ hat(t)_n = s_n + bold(h)_n^top bold(x), quad bold(h)_n = (1, s_n, (partial s_n) / (partial d_1), dots, (partial s_n) / (partial d_4)). $ <edge>

A _hypothesis_ $k$ is a template, the number of its next edge, a weight $w_k$, and a Gaussian belief about $bold(x)$ with
mean $bold(m)$ and covariance $P$. Since @edge is linear, a transition that is measured at $t$ with variance $R$ gives the
Kalman update

$ S = bold(h)^top P bold(h) + R, quad bold(K) = P bold(h) \/ S, quad bold(m) <- bold(m) + bold(K) (t - hat(t)), quad P <- P - bold(K) S bold(K)^top, $

and the weight is multiplied by the density with which the hypothesis predicted that transition:

$ w_k <- w_k [(1 - epsilon) cal(N)(t - hat(t); 0, S) + b_k (t)]. $

Here $epsilon$ is the probability that the edge is missed. The term $b_k$ sums the paths on which waves hid a flash,
clutter faked one, or an edge was seen late.

*Prior and rivals.* The initial weights follow counts of real lights in the US NGA List of Lights and in OpenStreetMap.
Wide templates cover every other period up to 30 s. If a list of candidates or a chart is given, most of the weight moves
to its lights. _Aperiodic rivals_ compete with all of them: each rival $j$ draws every interval afresh from a mixture of
log-normal distributions, and its weight $v_j$ is multiplied by that density. The posterior of a rhythm $c$ is

$ p(c | t_1, dots, t_n) = (sum_(k "named" c) w_k) / (sum_k w_k + sum_j v_j). $ <posterior>

Between transitions, each weight is also multiplied by the probability that the present interval lasts so long.

*Colour and decision.* A small network, the _flash classifier_, sees the picture of each flash beside that of the
eclipse. It gives the colour, the odds of a lamp against clutter, and whether a steady light lies under the flashes, as in
a _fixed and flashing_ light (FFl). It learns from the flashes that the tracker finds in simulated clips. The product of
@posterior and the probability of the colour must pass a threshold, which is fitted on tuning clips to a limit on wrong
verdicts and a budget of time. A logistic regression on its log-odds gives the stated confidence. Without a list of
candidates, a verdict also needs one transition to have recurred, so that its period is measured and not assumed. The
reader answers for the best track in its crop (@reader_example).

#picture("reader_example", [The reader on a simulated composite group, which is not among the network's classes: the chosen track's samples and transitions, and the posterior of the leading character.], width: 90%)

== Results in simulation
*Against its rivals.* We film the paper's classes from a moving ship, with the timings of real lanterns (@reader_rivals
and @reader_error_time). The reader gets #percent("sea.paper.reader.accuracy") right after
#number("sea.paper.reader.mean_s") s. The CNN-GRU gets #percent("sea.paper.cnn_gru.accuracy"), but its generator lacks many of these
timings (@ablation). The fair rival is that network trained further on the same simulator, with its rule tuned there. It
gets #percent("sea.paper.cnn_gru_sea.accuracy") after #number("sea.paper.cnn_gru_sea.mean_s") s. MiniRocket [8] and
TEASER [9] are general classifiers of time series, which we train on the colour traces of 1,000 such clips. A frame costs
the reader #integer("read.reader_us") µs, and the network's ONNX export #integer("read.onnx_us") µs.

#results("reader_rivals", [All methods on the same simulated clips from a moving ship.])
#picture("reader_error_time", [Error against time to decide on those clips, with 95% intervals.], width: 80%)

*Any light, or none.* Without a list, the reader gets #percent("sea.open.reader.accuracy") of any real character right
after #number("sea.open.reader.mean_s") s, and #percent("sea.rough.reader.accuracy") of faint lights in a rough sea
(@reader_sets). It gives a verdict on #percent("sea.none.reader.wrong") of the clips that hold no navigation light.
Of clips that cover all families of rhythm equally, the first verdict is wrong on #percent("sea.families.reader.wrong"), and
the final one, at the end of the clip, on #percent("sea.survey.wrong") (@reader_families). The final verdict is right on
#percent("sea.worst_family.accuracy") of the worst family, and on #percent("sea.worst_colour.accuracy") of the worst colour (@reader_colours).

#results("reader_sets", [The reader's first verdicts on the sea simulator.])
#results("reader_families", [The reader by family of rhythm, on simulated clips of which half have LED flicker.])
#results("reader_colours", [The same clips by colour. Two letters name an alternating light.])

*Confidence.* The expected calibration error, which is the mean gap between the stated confidence and the fraction of
right verdicts, is #number("sea.reader.calibration_error", digits: 3) (@reader_reliability). Rare characters are far more
common in these clips than at sea, and we have not measured the calibration at their true frequencies.

#picture("reader_reliability", [Stated confidence against the fraction of right verdicts.], width: 85%)

*What is learned.* With a rule of hues in place of the flash classifier, the reader gets
#percent("sea.rough.reader_hue_rule.accuracy") of the rough clips right, against #percent("sea.rough.reader.accuracy") with
the classifier. On FFl lights, the final verdicts are right for #percent("sea.fixed.reader_hue_rule.accuracy") of the clips with the rule, and for
#percent("sea.fixed.reader.accuracy") with the classifier (@reader_classifier).

#results("reader_classifier", [The flash classifier against a rule of hues, on the same simulated clips.])

== Whole frames <scanner>
The _scanner_ runs the same tracker and the same model on a whole view, and reports every light. No light is promised
there, so it asks for more evidence: at least three flashes, and up to three of a group seen again. It also withholds
a source that stays fixed in the frame, that the camera's sway hides in turn, or that flashes with a brighter one beside
or above it. A history records when a light changes its character, goes dark, sticks on or leaves the view.
@scene_results gives its results in simulation, where a light is right only if its position, character and final state
are. @real gives those on real video.

#results("scene_results", [The scanner on simulated whole views.])

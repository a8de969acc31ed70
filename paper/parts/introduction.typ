#import "library.typ": *

= Introduction
A navigation light repeats a sequence of flashes and eclipses, which are its dark intervals. Its _character_ names the
rhythm, the colour and the period: Fl(2)G.5s is a group of two green flashes every five seconds. A vessel that can read
characters from video can tell which charted buoys it sees, and so check its satellite position.

We replicate three papers on seeing at sea. Schöller, Nalpantidis and Blanke [1] classify buoy lights with a recurrent
network. Becktor et al. [2] constrain a detector of boats and buoys so that noise disturbs it less. Mann, Angell and
Inan [3] adapt a pretrained detector to surfers. We rebuilt each system from its description, without the authors' code
or data. @overview lists what we tested, and what we found. We also add a method of our own, which tracks lights and
weighs explicit timings. It is called the _reader_ on a crop around one light, and the _scanner_ on a whole view (@reader).

#let claims = json("/build/figures/claims.json").rows
#figure(
  ruled-table(
    ("Paper", "Claim", "Finding"),
    (
      ..claims.enumerate().map(((index, row)) => (if index == 0 [Schöller et al.] else [], row.at(0), row.at(1))).flatten(),
      [Becktor et al.], [GroupSort with spectral normalisation resists Gaussian noise better than ReLU], [Not reproduced],
      [], [It also resists blur better], [Inconclusive],
      [], [Both gains, on real photographs, with GroupSort in the heads only], [Inconclusive],
      [], [Such networks are 1-Lipschitz], [Not reproduced],
      [Mann et al.], [Three output layers suffice for one camera], [Reproduced],
      [], [Pictures from more cameras help at other cameras], [Inconclusive],
      [], [Rotation, pseudo-labels and slower decay do not help], [Inconclusive],
      [], [Motion would show a ride better (a conjecture)], [Supported],
    ),
    columns: (auto, 1fr, auto),
  ),
  kind: table,
  caption: [The claims that we tested, in simulation unless a row says otherwise. The evidence is in @claims-section, @lipschitz and @surf.],
) <overview>

== Protocol
We wrote a simulator for each paper. Networks learn from a training split, all choices are made on validation data, and
the figures here come from test seeds that share no clip and no background with either. The exceptions are listed in
@validity. Every measured number in this report is written by a script from versioned outcomes, at the _#summary.size _
size of the project's pipeline.

A method's _verdict_ is the first character that it gives. It is _right_ if rhythm and colour agree and the period is
within 5%. A method may also stay undecided, which is neither right nor wrong. An accuracy has a 95% Wilson interval.
Two methods are compared on the same clips, by the interval of their paired difference. Intervals for the detectors come
from resampling pictures or clips.

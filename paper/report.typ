#import "parts/library.typ": *

#set document(title: "Reading navigation lights from night video", date: none)
#set page(paper: "a4", margin: 2.2cm, numbering: "1")
#set text(size: 10pt)
#set par(justify: true)
#set heading(numbering: "1.1")
#set math.equation(numbering: "(1)")
#set figure(gap: 0.7em)
#show figure: set block(spacing: 1.6em)
#show figure.caption: set text(size: 8.5pt)
#show figure.where(kind: table): set figure.caption(position: top)

#align(center)[
  #text(size: 17pt, weight: "bold")[Reading navigation lights from night video] \
  #v(2pt)
  #text(size: 12pt)[Replications of three papers on seeing at sea, and a reader with explicit timing models] \
  #v(2pt)
  The buoylight project
]

#pad(x: 1.2cm, y: 0.3cm)[
  *Abstract.* A buoy identifies itself at night by the colour and rhythm of its light. We rebuilt a published network
  that classifies such lights, with its data generator, its stopping rule and its two rivals. On generated clips it gets
  #percent("lights.cnn_gru_paper_rule.accuracy") right with the published rule and #percent("lights.cnn_gru.accuracy")
  with a retuned one, against the published 98%. On our simulated stand-in for the authors' private recordings it gets
  #percent("lights.cnn_gru.stand_in.accuracy"), against their 100%. That figure depends on a detail that the paper leaves
  open: trained on large lamps alone, the same network gets #percent("lights.ablation.stand_in.narrow.our_rule.mean").
  We then built a reader that weighs explicit timings. On simulated video from a moving ship, with the timings of real
  lanterns, it gets #percent("sea.paper.reader.accuracy") right, and the network retrained on such clips gets
  #percent("sea.paper.cnn_gru_sea.accuracy"). We also replicate two detector papers, mostly in simulation. Lipschitz constraints
  do not make our small boat detectors more robust to noise, whereas training on noise does. Motion helps to detect
  surfers, as that report's authors guessed. None of the three data sets is public, and our evidence on real material is
  thin, so these findings test the methods and not the authors' measurements.
]

#include "parts/introduction.typ"
#include "parts/real.typ"
#include "parts/replication.typ"
#include "parts/reader.typ"
#include "parts/charts.typ"
#include "parts/lipschitz.typ"
#include "parts/surf.typ"
#include "parts/validity.typ"
#include "parts/references.typ"

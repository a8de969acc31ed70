#import "library.typ": *

= Threats to validity <validity>
*We wrote both the simulators and our own methods.* The reader and the simulator share assumptions that the paper's
methods do not. The simulated timings come from the same lists as the reader's prior, with about one in seven altered
where no list of candidates is given. Its flash classifier has seen only simulated colours. Our buoys swing as the fix assumes.
The simulator has no rain or fog.

*The stand-in is not the recordings.* It follows a description of one paragraph. The baseline scores
#percent("lights.baseline.stand_in.accuracy") on it, against 70.5% on the real recordings, so its timing errors may be
harsher than theirs. That would overstate the network's lead.

*Our rivals are small.* All networks train on one processor core. R3D-18, RetinaNet and YOLO are far slimmer than the
originals, and only the detectors for real images start from ImageNet weights. An effect that needs a large network would escape us.

*Few seeds.* The published CNN-GRU and the ReLU detector have three seeds each, and every other network has one. The claims on
R3D-18 and the baseline rest on the CNN-GRU's first seed.

*Some figures are not blind.* The CNN-GRU's test clips were also scored once for a network without the pretraining.
Both detectors for real images, and the rule for rides, are second designs, and the first ones had been scored on the same
images and on half of the same clips. The strengths of the boats' corruptions were set on the first design, after a look at its scores.
We scored the unseen surf cameras several times while we designed the two networks with
free layers. How much motion helps also depends on how many look-alikes we put into the surf. We improved the inspection after
seeing which kinds of fault it missed on the test seeds. The reader's test clips had been scored with an earlier design
before we chose the present one. Only some of the thresholds of tracking and recognition are tuned, on simulated clips.
The others were set by hand, on clips that include the real videos of @real.

*Real evidence is thin.* Four lights cannot establish an error rate, and none of them is a buoy. The detectors for
real images train for little more than an hour at most, and rides are measured only in simulation. Nothing here is certified for navigation.

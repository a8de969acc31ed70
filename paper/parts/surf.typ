#import "library.typ": *
#let f1(key) = score("surf." + key + "_f1")

= Surfers: transfer learning, and motion <surf>
Mann, Angell and Inan detect surfers who ride a wave, and not those who wait. They freeze a pretrained YOLOv3-SPP [13] and
train its three output layers. Their video is private. Ours is simulated at 256 × 96 pixels, from five cameras
(@surf_figure_09a). _Point_ is the home camera and gives training set 1. Set 2 adds _reef_ and _cove_, while _beach_ and
_cliff_ stay unseen. Our slim network is pretrained on generated people, boats and buoys instead of COCO. The score is F1,
the harmonic mean of precision and recall (@surf_scores).

#picture("surf_figure_09a", [The five simulated cameras with their true boxes, and the pretraining task.], original: [Figure 9A], width: 90%)
#results("surf_scores", [F1 on simulated surf, with 95% intervals over clips.])

*Transfer works, and the comparison of training sets is inconclusive.* Trained at home, the output layers reach an F1 of
#f1("home") on new clips from there, and #f1("set1.unseen") at the unseen cameras. The authors gain much at other cameras
from their mixed set 2. We do not (@surf_figure_02): on the development clips of all three cameras, set 2 gives
#f1("set2.dev2"), set 1 #f1("set1.dev2") and the two combined #f1("combined.dev2"). That gain is the report's clearest
effect, and so the positive control of our experiment, which misses it. Our cameras may differ less than real ones, or
our output layers may be too small to use more data. We have tested neither explanation.

#picture("surf_figure_02", [Training on one camera against training on three.], original: [Figure 2], width: 90%)

*Our tests of their three failed ideas are inconclusive too.* An experiment that misses a known effect cannot show that
another effect is absent. At home, rotation and scaling give #f1("turned.point"), a slower decay of the learning rate
#f1("slow_decay.point"), and training on the network's own detections (_pseudo-labels_, @surf_figure_05)
#f1("pseudo.point"), against #f1("home") without.

#picture("surf_figure_05", [Training with pseudo-labels at a confidence of 0.2.], original: [Figure 5], width: 90%)

*Motion helps, as they guessed.* With every layer free, one frame gives #number("surf.unseen_f1", digits: 3) at the
unseen cameras. The same training with the frames 0.25 s before and after gives
#number("surf.temporal_unseen_f1", digits: 3). That leaves #score("surf.unseen_error_ratio") of the error, with a 95%
interval of #score("surf.unseen_error_ratio_low") to #score("surf.unseen_error_ratio_high"). Each frame passes the backbone
alone down to a stride of 8, where two more layers join the three. For both networks, the augmentation drifts and
reverses the frames, hides parts of riders, and cuts riders at the picture's edge.

*Rides.* To measure rides we use the detector of @real, which finds every surfer in a single frame, and take up the
authors' guess in another way. The tracker ByteTrack links the detections, and a ride is a part of a track that is fast
enough, in board lengths a second. The larger boxes in nearby rows give that length, because a seated surfer's own box is
so small that the swell would seem to carry it fast. A flat box suggests paddling, and needs twice the speed. We set that rule on validation clips. We have no real video with labelled rides, so it is
checked on simulation only.
A ride counts as found if one track stays within 1.5 m of the rider
for half of the time that either lasts (@surf_rides). The map from pixels to the water is the simulator's own, so a
user's ground points would add their error.

#results("surf_rides", [Rides of a second or more in simulated video.])

*What we had to assume.* The learning rate falls along half a cosine. F1 is taken at the confidence that is best on the
home camera's development set or, with every layer free, on new clips from the three training cameras.
The frozen runs have half the report's training pictures and 30% of its epochs, and see three recoloured copies of each picture.

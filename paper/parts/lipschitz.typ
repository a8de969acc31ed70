#import "library.typ": *

= Boats and buoys by day: Lipschitz constraints <lipschitz>
A function $f$ is $L$-Lipschitz if $norm(f(x) - f(y)) <= L norm(x - y)$ for all inputs, so a small $L$ bounds the harm
that noise can do. Becktor et al. train RetinaNet [10] to find boats and buoys. They replace its ReLU activations by
MaxMin or GroupSort (GS) [11], which only reorder their inputs. They add spectral normalisation (SN) [12], which divides
each kernel by its largest singular value, and call the result 1-Lipschitz. They report gains under Gaussian noise and
blur and a small loss under salt and pepper, and call their results not entirely conclusive.

Their pictures are private. Ours are simulated at 160 × 128 pixels (@lipschitz_figure_01), and our slim networks train
for about #integer("training.retinanet_minutes") minutes each on one core. A network _keeps_ the ratio of its mean mAP
under corruption to its clean mAP.

#picture("lipschitz_figure_01", [Simulated pictures with their true boxes.], original: [Figure 1], width: 90%)

*We find no gain from the constraints.* Gaussian noise costs our ReLU network about as much as it costs theirs, and no
constrained network does clearly better under it (@lipschitz_table_1 and @lipschitz_figure_07). Our blur costs ReLU far
less than theirs does (@lipschitz_table_2), so it is a weak test of that claim. @lipschitz_table_3 has salt and pepper.
Over all nine conditions, ReLU keeps #percent("lipschitz.relu.retained"), MaxMin #percent("lipschitz.maxmin.retained"), GS 4
#percent("lipschitz.groupsort4.retained") and GS 8 #percent("lipschitz.groupsort8.retained"). Two more seeds of ReLU keep
#percent("lipschitz.relu_seed2.retained") and #percent("lipschitz.relu_seed3.retained"). With Björck orthonormalisation in
its heads, which the paper leaves to future work, GS 4 keeps #percent("lipschitz.bjorck.retained").

#results("lipschitz_table_1", [The mAP under Gaussian noise, by its strength, with 95% intervals. Our pictures are simulated.], original: [Table 1])
#results("lipschitz_table_2", [The same under Gaussian blur.], original: [Table 2])
#results("lipschitz_table_3", [The same under salt and pepper.], original: [Table 3])
#picture("lipschitz_figure_07", [Precision and recall for boats by the area of their box, under increasing noise.], original: [Figure 7], width: 90%)

*The networks are not 1-Lipschitz.* SN sets the norm of each kernel, as a matrix, to 1. The convolution uses each pixel
several times, and in GS 4 its own norm reaches #number("lipschitz.groupsort4.largest_norm"). Residual sums and batch
normalisation raise the bound further (@lipschitz_bounds). At test pictures we find a slope of
#integer("lipschitz.groupsort4.steepest_slope") from pixels to logits, against
#integer("lipschitz.relu.steepest_slope") for ReLU. So the constraints do lower the steepest slope, without a gain under
random noise.

#results("lipschitz_bounds", [Upper bounds on the Lipschitz constant from pixels to class logits, and the steepest slope found.])

*Training on noise helps far more.* We train GS 4 for as long again, on pictures with up to two corruptions in a row and
often with less colour or contrast. It then keeps #percent("lipschitz.best.retained") under the nine conditions, and
ReLU, trained likewise, keeps #percent("lipschitz.relu_noise.retained") (@lipschitz_retention). Longer training alone
leaves ReLU at #percent("lipschitz.relu_longer.retained").

Less of this gain carries over to fog, rain, motion blur and JPEG, on which no network trains. There that GS 4 keeps
#percent("lipschitz.best.unseen_retained") and the plain ReLU network #percent("lipschitz.relu.unseen_retained"), and
JPEG does most of the harm (@lipschitz_unseen). We chose the fading and the second corruption knowing these four kinds.
So the blind test is the row with noise alone, which keeps #percent("lipschitz.groupsort4_noise.unseen_retained").

#results("lipschitz_retention", [Robustness on simulated pictures, with 95% intervals.])
#results("lipschitz_unseen", [The mAP under corruptions on which no network trained.])

*On real photographs the claim is inconclusive.* Four runs continue from one ReLU network (@real) for the same 110 steps
on the same crops, two of them with the three corruptions in training. A constrained run has SN on every convolution. In
its two heads each activation is $(1 - w) "ReLU"(x) + w "GS"(x)$, where $w$ rises from 0 to 1 over 40% of the steps. The
pretrained backbone keeps its ReLU, so this is only part of the authors' method. We set each corruption to cost ReLU
about what their middle level does (@lipschitz_real).

The constraints change the clean mAP by #number("lipschitz.real.groupsort4.clean_map_gain", times: 100) points, and the constrained network
stays behind under every corruption (@lipschitz_real_pairs). A network that starts lower ends lower, so we also compare
the fraction of the clean mAP that each network keeps. Under noise and blur, the intervals of that difference include
zero. Training on noise changes ReLU's mAP under noise by #number("lipschitz.real.relu_noise.noise_map_gain", times: 100) points. Each run has one seed, and the
intervals cover only the choice of images.

#results("lipschitz_real_pairs", [Paired differences on real photographs, in points, with 95% intervals. An asterisk marks one that excludes zero.])

*What we had to assume.* The paper names no overlap for a match, and we take 0.5. It keeps detections above a confidence
of 0.5, and we give the mAP with and without that threshold. We halve the blur's $sigma$ for our small pictures. The slim
networks start from random weights, and their learning rate warms up and cools down around the plateau schedule.

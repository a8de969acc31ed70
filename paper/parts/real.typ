#import "library.typ": *

= Results on real material <real>
We give the real evidence first, because it limits what the simulated results can mean. We found no public video of a
real buoy light.

*Night video.* Seven stock videos of harbours and streets at night hold four flashing lights, whose characters are
model-labelled from their brightness traces. Four of the videos hold none. Our scanner (@scanner) reads
#integer("real_video.right_count") of the four lights right, and gives #integer("real_video.false_count") false
#if summary.at("real_video.false_count", default: 0) == 1 [verdict.] else [verdicts.] We studied these videos while we built the scanner, so these figures are optimistic.

*Boats.* M. Kocsis has annotated 1,461 stock photographs of boats and buoys. DETR, as its authors trained it on COCO,
has an average precision (AP) of #score("detect.boat_ap") for boats on #integer("detect.images") of the validation
images, and so it is the default of our `detect` command. On the training images we fine-tuned a RetinaNet with an ImageNet
ResNet-18, for 72 minutes on one core, with small boats and buoys pasted into the images of the second half. Its AP is #score("lipschitz.real.relu.clean_boat_ap") for boats and
#score("lipschitz.real.relu.clean_buoy_ap") for buoys, a mean AP (mAP) of #score("lipschitz.real.relu.clean_map")
(@lipschitz_real). @lipschitz tests Becktor's constraints on this network.

#results("lipschitz_real", [RetinaNets on real photographs. Under a corruption, a cell also gives the percentage of the clean mAP. The paper's rows are for its own pictures, at its middle levels. @lipschitz explains the networks.])

*Surfers.* Joel Silverman has annotated 228 tiles from a camera at Pleasure Point, the surfer report's main location
(jf-silverman/sum-surfers, CC BY-SA 4.0). We fine-tuned a RetinaNet on the first layers of ResNet-18, for 19 minutes on one
core, on his training tiles and on simulated pictures. It has #number("surf.pleasure_point.parameters", digits: 2, times: 1e-6) million parameters, and its AP on his
validation tiles is #score("surf.pleasure_point.map") (@surf_real). He reports 0.857 for a YOLOv8s
with 11 million, which is above our figure and inside its interval. Here, as for our boat network, we fuse the boxes of each image with those of a smaller
mirror image. Without that the AP is #score("surf.pleasure_point.single_view_map"). A second set (MoritzMueller02/real-time-surf-detection) shows an unseen camera, and we score the last fifth of its 155
frames. Its boxes are so loose that we also count a detection whose centre lies in one. Neither set tells riding from
sitting, so neither can test the report's claims.

#results("surf_real", [Our surfer detector on real images, with 95% intervals.])

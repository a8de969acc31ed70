"""The surfer study of Mann et al., and rides from its detections."""

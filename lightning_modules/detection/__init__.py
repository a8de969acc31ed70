"""One stack for training and judging detectors: pictures, annotations, splits, training and scores."""

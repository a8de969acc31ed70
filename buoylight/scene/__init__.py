"""Join tracking and recognition into `Scanner`, which reads every light in whole frames, and present its results."""

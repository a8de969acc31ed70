"""From frames to traces: camera motion, detection, tracking and photometry."""

"""Read charts, name the lights that are seen, and fix the position from their bearings."""

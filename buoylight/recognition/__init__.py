"""From one track's samples to a reading: levels, transitions, rhythm, appearance, decision and history."""

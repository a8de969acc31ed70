"""The seeds of the sea simulator's clips."""

FIRST_SEED = {"train": 1_000_000, "tune": 2_000_000, "validation": 3_000_000, "test": 4_000_000}

"""The metric itself: pure functions and counts, with no I/O and no model."""

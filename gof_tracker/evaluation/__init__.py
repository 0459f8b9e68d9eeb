"""Pairing, statistics, ranking and tests: pure functions on arrays, with no database and no file."""

"""Many values in one row: chunks that gof reads, and arrays that SQL can open."""

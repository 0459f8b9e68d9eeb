"""Go through a dataset's log, write by write."""

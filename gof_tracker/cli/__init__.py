"""The `gof` command. Each command is one call of the Tracker method of the same name."""

from gof_tracker.cli.run import main

__all__ = ["main"]

"""The `gof` command. Each command is one call of the Tracker method of the same name."""

import gc


def main() -> None:
    gc.set_threshold(1_000_000)  # imports make many objects and no garbage
    from gof_tracker.cli.run import run_process

    run_process()

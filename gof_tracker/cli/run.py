"""The process: its streams, its notes and progress, and its exit status."""

import gc
import io
import logging
import os
import shutil
import sys
from collections.abc import Sequence

import typer

from gof_tracker.cli import asking, demo, keeping, recording  # noqa: F401  # each registers its commands
from gof_tracker.cli.progress import ProgressBar
from gof_tracker.cli.registry import COMMANDS, application
from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger, on_progress
from gof_tracker.common.words import printable, without_passwords
from gof_tracker.output.page import wrapped


def say(text: str) -> None:
    width = shutil.get_terminal_size().columns
    print(wrapped(text, width) if sys.stderr.isatty() else printable(text), file=sys.stderr, flush=True)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def run(arguments: Sequence[str]) -> int:
    """Run one command, and give its exit status."""
    notes, level = _Notes(), logger.level
    logger.addHandler(notes)
    logger.setLevel(logging.INFO)
    try:
        app = application(only=arguments[0] if arguments else None)
        return int(app(list(arguments) or ["--help"], prog_name="gof", standalone_mode=False) or 0)
    except GofError as error:
        say(f"Error: {error}")
    except typer.TyperException as error:
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        command = f"{arguments[0]} " if arguments and arguments[0] in COMMANDS else ""
        say(f"Error: {without_passwords(message).rstrip('.')} (see `gof {command}--help`).")
    except MemoryError:
        say("Error: there is not enough memory. Deliver the input in parts, or select fewer samples.")
    finally:
        logger.removeHandler(notes)
        logger.setLevel(level)
    return 2


def main() -> None:
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace", write_through=False
            )
    if sys.stderr.isatty():
        on_progress.set(ProgressBar())
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except Exception as error:  # status 1 would read as a failed check
        if os.environ.get("GOF_DEBUG"):
            raise
        say(
            without_passwords(
                f"Error: {type(error).__name__}: {error}. This was not foreseen; GOF_DEBUG=1 shows where."
            )
        )
        status = 2
    if status == 130:
        say("Interrupted. A write is either whole or absent, and repeating it is safe.")
    gc.freeze()  # spares the last collection, which takes longer than most commands
    sys.exit(status)

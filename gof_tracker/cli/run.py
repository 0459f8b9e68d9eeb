"""The process: its streams, its notes and progress, and its exit status."""

import gc
import io
import logging
import os
import shutil
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import TextIO

import typer

from gof_tracker.cli import asking, demo, keeping, recording  # noqa: F401  # each registers its commands
from gof_tracker.cli.progress import ProgressBar
from gof_tracker.cli.registry import COMMANDS, application
from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger, on_progress
from gof_tracker.common.words import printable, without_passwords
from gof_tracker.output.terminal import wrapped


def say(text: str) -> None:
    width = shutil.get_terminal_size().columns
    with suppress(OSError):  # a note that nobody can read must not stop the work, or change its exit status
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
    except SystemExit:  # how Typer ends where nobody reads the help or the demo
        return 0
    except MemoryError:
        say("Error: there is not enough memory. Deliver the input in parts, or select fewer samples.")
    finally:
        logger.removeHandler(notes)
        logger.setLevel(level)
    return 2


def _prepared(stream: TextIO | None) -> TextIO:
    stream = stream or open(os.devnull, "w")  # noqa: SIM115  # it is None after `>&-`
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(
            encoding=None if stream.isatty() else "utf-8", errors="backslashreplace", write_through=False
        )
    return stream


def _flush_or_drop(stream: TextIO) -> None:
    """What could not be written is still in the buffer, and would turn any exit status into 120."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def run_process() -> None:
    streams = sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)
    if sys.stderr.isatty():
        on_progress.set(ProgressBar())
    try:
        status = run(sys.argv[1:])
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except Exception as error:  # status 1 would read as a failed check
        if os.environ.get("GOF_DEBUG"):
            for line in without_passwords(traceback.format_exc()).splitlines():
                say(line)
        fault = f"{type(error).__name__}: {error}"
        say(without_passwords(f"Error: {fault}. This was not foreseen; GOF_DEBUG=1 shows where."))
        status = 2
    if status == 130:
        say("Interrupted. A write is either whole or absent, and repeating it is safe.")
    for stream in streams:
        _flush_or_drop(stream)
    gc.freeze()  # spares the last collection, which takes longer than most commands
    sys.exit(status)

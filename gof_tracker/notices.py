"""What the work says on the way: notes go to the `gof_tracker` logger, progress to whoever asked for it."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("gof_tracker")

# Called with a task's label, the steps done and their total.
on_progress: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("on_progress", default=None)


def progress(steps: Iterable[T], label: str, total: int) -> Iterator[T]:
    report = on_progress.get()
    if report is None:
        yield from steps
        return
    try:
        for done, step in enumerate(steps):
            report(label, done, total)
            yield step
    finally:
        report(label, total, total)

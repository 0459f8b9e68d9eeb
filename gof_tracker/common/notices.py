"""What the work says on the way: notes go to the `gof_tracker` logger, progress to whoever asked for it."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

logger = logging.getLogger("gof_tracker")

# Called with a task's label, the steps done and their total.
on_progress: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("on_progress", default=None)


@contextmanager
def working(label: str, total: int = 1) -> Iterator[Callable[[int], None]]:
    """Gives a function to tell how many of the steps are done."""
    report = on_progress.get() or (lambda *_: None)
    report(label, 0, total)
    try:
        yield lambda done: report(label, done, total)
    finally:
        report(label, total, total)


def progress(steps: Iterable[T], label: str, total: int) -> Iterator[T]:
    with working(label, total) as tell:
        for done, step in enumerate(steps):
            tell(done)
            yield step

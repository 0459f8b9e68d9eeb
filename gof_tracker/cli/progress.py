"""A progress bar on standard error, for work that turns out to be long."""

import time
from typing import TYPE_CHECKING

from gof_tracker.words import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_QUIET_FOR = 0.4  # seconds


class ProgressBar:
    def __init__(self) -> None:
        self._started: dict[str, float] = {}
        self._tasks: dict[str, TaskID] = {}
        self._display: Progress | None = None

    def __call__(self, label: str, done: int, total: int) -> None:
        started = self._started.setdefault(label, time.monotonic())
        if done >= total:
            self._finish(label)
        elif time.monotonic() - started > _QUIET_FOR:
            display = self._display or self._open()
            if label not in self._tasks:
                self._tasks[label] = display.add_task(printable(label), total=total)
            display.update(self._tasks[label], completed=done)

    def _open(self) -> "Progress":
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        self._display = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        self._display.start()
        return self._display

    def _finish(self, label: str) -> None:
        del self._started[label]
        if self._display and label in self._tasks:
            self._display.remove_task(self._tasks.pop(label))
            if not self._tasks:
                self._display.stop()
                self._display = None

"""A progress bar on standard error, for work that turns out to be long."""

import threading
from typing import TYPE_CHECKING

from gof_tracker.common.words import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_FOR = 0.5  # seconds


class ProgressBar:
    """Shows the innermost task. A timer brings it up, as one long step reports nothing."""

    def __init__(self) -> None:
        self._tasks: dict[str, tuple[int, int]] = {}
        self._display: Progress | None = None
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()

    def __call__(self, label: str, done: int, total: int) -> None:
        with self._lock:
            self._tasks[label] = done, total
            if done >= total:
                del self._tasks[label]
            if not self._tasks:
                self._close()
            elif self._timer is None:
                self._timer = threading.Timer(_QUIET_FOR, self._open)
                self._timer.daemon = True
                self._timer.start()
            self._draw()

    def _open(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
        with self._lock:
            if self._timer is threading.current_thread():
                self._display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
                self._display.add_task("", total=None)
                self._draw()
                self._display.start()

    def _draw(self) -> None:
        if self._display:
            label, (done, total) = next(reversed(self._tasks.items()))
            task = self._display.tasks[0]
            task.description, task.completed, task.total = (printable(label), done, total if total > 1 else None)

    def _close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._display:
            self._display.stop()
        self._timer = self._display = None

"""Finish a query while its reader is away, so that a pager or a slow pipe does not keep the database locked."""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any

from gof_tracker.common.errors import GofError
from gof_tracker.storage.backends.backend import Batches

_AWAY = 0.2  # seconds
_MOST_BYTES = 1024**3  # a query can be endless


@contextmanager
def reading_ahead(batches: Batches, interrupt: Callable[[], None]) -> Iterator[Batches]:
    """The same batches. Those that were fetched early wait in a temporary file; a quick reader needs none."""
    with _temporary_file() as file, ThreadPoolExecutor(1) as thread:
        ahead = _Ahead(batches, file, thread)
        try:
            yield iter(ahead.next, None)
        finally:
            ahead.reader_is_back.set()
            interrupt()


@contextmanager
def _temporary_file() -> Iterator[IO[bytes]]:
    file = TemporaryFile()  # noqa: SIM115
    try:
        yield file
    finally:
        with suppress(OSError):  # on a full disk, closing fails again
            file.close()


class _Ahead:
    """The reader and the thread take turns, so only one of them touches the batches or the file at a time."""

    def __init__(self, batches: Batches, file: IO[bytes], thread: ThreadPoolExecutor) -> None:
        self.reader_is_back = threading.Event()
        self._batches, self._file, self._thread = batches, file, thread
        self._starts: deque[int] = deque()
        self._end = 0
        self._turn: Future[None] = thread.submit(self._fetch_while_away)

    def next(self) -> Sequence[Sequence[Any]] | None:
        self.reader_is_back.set()
        self._turn.result()
        if self._starts:
            self._file.seek(self._starts.popleft())
            batch: Sequence[Sequence[Any]] | None = pickle.load(self._file)
        else:
            batch, self._end = next(self._batches, None), 0
        self.reader_is_back.clear()
        self._turn = self._thread.submit(self._fetch_while_away)
        return batch

    def _fetch_while_away(self) -> None:
        self.reader_is_back.wait(_AWAY)
        while not self.reader_is_back.is_set() and self._end < _MOST_BYTES and (batch := next(self._batches, None)):
            self._starts.append(self._end)
            try:
                self._file.seek(self._end)
                self._end += self._file.write(pickle.dumps(batch))
                self._file.flush()
            except OSError as error:
                raise GofError(
                    f"Cannot keep the query's rows for a slow reader: {error.strerror}. Free some space in TMPDIR."
                ) from None

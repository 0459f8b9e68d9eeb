"""What each kind of database must provide."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from sqlalchemy import Connection, Engine, Table

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger, progress

PATIENCE = 1800  # seconds

Batches = Iterator[Sequence[Sequence[Any]]]


class Backend(Protocol):
    name: str  # for messages, with no password
    location: str  # opens the same database from any process
    engine: Engine

    def exists(self) -> bool: ...

    def begin_read(self, connection: Connection) -> None:
        """See one unchanging state until the end."""

    def begin_write(self, connection: Connection, dataset: str | None) -> None:
        """Become the only writer of a dataset, or with None of the whole database."""

    def commit(self, connection: Connection) -> None: ...

    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        """Wraps the transaction of a schema change."""

    def back_up(self, suffix: str) -> str | None:
        """Copy the database beside itself, where that is ours to do, and say where."""

    def table_names(self, connection: Connection) -> set[str]: ...

    def load(self, connection: Connection, table: str, columns: Mapping[str, Any]) -> None: ...

    def load_rows(self, connection: Connection, table: str, names: Sequence[str], batches: Batches) -> None:
        """Insert rows whose ids are already chosen."""

    def load_encoded(self, connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        """Insert whole rows of integers and of values that are already in the database's own form."""

    def select(
        self, connection: Connection, query: str, size: int = 10_000
    ) -> AbstractContextManager[tuple[list[str], Batches]]:
        """Stream one statement that cannot write, `size` rows at a time."""

    def advice(self, error: BaseException) -> str: ...


def batch_starts(n: int, size: int) -> Iterable[int]:
    starts = range(0, n, size)
    return progress(starts, "Storing", len(starts)) if n > size else starts


def wait_until(attempt: Callable[[], bool], name: str) -> None:
    """Repeat an attempt that blocks for about a second, so that Ctrl-C works and the wait is told."""
    deadline, told = time.monotonic() + PATIENCE, False
    while not attempt():
        if time.monotonic() > deadline:
            raise GofError(f"{name} has been locked by another process for {PATIENCE // 60} minutes. End it.")
        if not told:
            logger.warning(f"Waiting for another process that is using {name}.")
            told = True

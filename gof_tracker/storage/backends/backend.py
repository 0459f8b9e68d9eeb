"""What each kind of database must provide."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from sqlalchemy import Connection, Engine, Table

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger, progress

VERSION_TABLE = "gof_schema_version"
SCHEMA_VERSION = f"SELECT max(version_num) FROM {VERSION_TABLE}"
PATIENCE = 1800  # seconds
ROWS_PER_FETCH = 10_000

Batches = Iterator[Sequence[Sequence[Any]]]
Columns = list[Sequence[Any]]  # a batch, turned


class Backend(Protocol):
    name: str  # for messages, with no password
    location: str  # opens the same database from any process
    engine: Engine

    def exists(self) -> bool: ...

    def begin_read(self, connection: Connection) -> None:
        """See one unchanging state until the end."""

    def begin_write(self, connection: Connection, dataset: str | None) -> int:
        """Become the only writer of a dataset, or with None of the whole database. Gives the database's time."""

    def commit(self, connection: Connection) -> None: ...

    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        """Wraps the transaction of a schema change."""

    def back_up(self, suffix: str) -> str | None:
        """Copy the database beside itself, where that is ours to do, and say where."""

    def shrink(self, connection: Connection) -> None:
        """Give unused space back, where that is ours to do. It runs outside any transaction."""

    def table_names(self, connection: Connection) -> set[str]: ...

    def schema_version(self, connection: Connection) -> str | None:
        """Every transaction starts with this, so it goes straight to the driver."""

    def load(self, connection: Connection, table: str, columns: Mapping[str, Any]) -> None: ...

    def load_rows(self, connection: Connection, table: str, names: Sequence[str], batches: Batches) -> None:
        """Insert rows whose ids are already chosen."""

    def load_encoded(self, connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        """Insert whole rows of integers and of values that are already in the database's own form."""

    def unload(self, connection: Connection, query: str, size: int) -> AbstractContextManager[Batches]:
        """Stream one of our own statements, `size` rows at a time."""

    def query(self, connection: Connection, query: str) -> AbstractContextManager[tuple[list[str], Iterator[Columns]]]:
        """Stream a user's statement, which cannot write, with its columns' names. Nothing may follow it."""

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

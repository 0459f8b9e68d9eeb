"""SQLite: one file, the rollback journal and full sync."""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, cast

from sqlalchemy import Connection, QueuePool, StaticPool, Table, create_engine

from gof_tracker.common import clock
from gof_tracker.common.errors import GofError
from gof_tracker.common.words import without_passwords
from gof_tracker.storage.backends.backend import SCHEMA_VERSION, Batches, Columns, batch_starts
from gof_tracker.storage.backends.sqlite_locks import alone, error_code, patiently
from gof_tracker.storage.backends.sqlite_query import run_query

_OLDEST = (3, 35)  # for RETURNING
_UNUSED_SHARE = 0.05  # below it, writing the whole file again is not worth its time
_ROWS_PER_STATEMENT = 250
_ROWS_PER_BATCH = 200 * _ROWS_PER_STATEMENT
_ADVICE = {
    sqlite3.SQLITE_NOTADB: "It was left alone. Name a database with --db.",
    sqlite3.SQLITE_FULL: "Nothing was written. Free some space and repeat the command.",
    sqlite3.SQLITE_IOERR: "Nothing was written. Check the disk and its free space, and repeat the command.",
    sqlite3.SQLITE_READONLY: "Writing needs permission on the file and on its folder, and no mode=ro.",
    sqlite3.SQLITE_CANTOPEN: "Check that its folder exists, and the permissions.",
    sqlite3.SQLITE_CORRUPT: "Restore it from a backup.",
}


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _insert(
    connection: Connection, table: str, constants: Mapping[str, int], names: Sequence[str], values: list[Any]
) -> None:
    """Binding is the cost, so a statement carries many rows, which share the constants."""
    shared, width = list(constants.values()), len(names)
    row = f"({', '.join([*(f'?{number + 1}' for number in range(len(shared))), *'?' * width])})"
    # OR FAIL spares a statement journal; any failure rolls back the whole transaction anyway.
    insert = f"INSERT OR FAIL INTO {table} ({', '.join([*constants, *names])}) VALUES "
    whole = len(values) - len(values) % (width * _ROWS_PER_STATEMENT)
    for rows, first, last in ((_ROWS_PER_STATEMENT, 0, whole), (1, whole, len(values))):
        if first < last:
            bound = (shared + values[at : at + width * rows] for at in range(first, last, width * rows))
            _driver(connection).executemany(insert + ", ".join([row] * rows), bound)


@contextmanager
def _indexed_afterwards(driver: sqlite3.Connection, table: str, n_new: int) -> Iterator[None]:
    """Past the cache, sorting once is several times quicker than adding to an index row by row."""
    ours = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND name LIKE 'ix_gof%'"
    indexes = driver.execute(ours, [table]).fetchall() if n_new > 10 * _ROWS_PER_BATCH else []
    if indexes and driver.execute(f"SELECT count(*) FROM {table}").fetchone()[0] > 4 * n_new:
        indexes = []
    for name, _ in indexes:
        driver.execute(f"DROP INDEX {name}")
    yield
    for _, definition in indexes:
        driver.execute(definition)


class SQLite:
    def __init__(self, path: str, mode: str) -> None:
        if sqlite3.sqlite_version_info < _OLDEST:
            raise GofError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and gof needs {_OLDEST[0]}.{_OLDEST[1]} or later."
                " Use a Python that has a newer one, or give --db a postgresql:// URL."
            )
        if path in ("", ":memory:"):
            raise GofError("A database in memory would lose its history. Name a file, such as gof.db.")
        self.name = without_passwords(path)
        self.path = Path(path).expanduser().absolute()
        self._mode = mode
        self.location = str(self.path) if mode == "rwc" else f"{self.path.as_uri()}?mode={mode}"
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1)

    def _connect(self) -> sqlite3.Connection:
        # The driver sends no BEGIN before reads or DDL, so transactions are begun here.
        driver = sqlite3.connect(self.location, uri=True, timeout=0, isolation_level=None, check_same_thread=False)
        for setting in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = FAST", "cache_size = -65536"):
            patiently(driver, f"PRAGMA {setting}", self.name)
        return driver

    def exists(self) -> bool:
        return self.path.exists()

    def can_create(self) -> bool:
        return self._mode == "rwc" and not self.exists() and os.access(self.path.parent, os.W_OK)

    def adopt(self, draft: "Draft") -> bool:
        """Fill the file with the draft's content, unless another writer has got there first."""
        with closing(self._connect()) as driver, draft.engine.connect() as source:
            alone(driver, "BEGIN EXCLUSIVE", self.name)
            is_empty = driver.execute("SELECT 1 FROM sqlite_master").fetchone() is None
            driver.execute("PRAGMA locking_mode = EXCLUSIVE")  # a backup needs the transaction ended, and we the lock
            driver.rollback()
            if is_empty:
                _driver(source).backup(driver)
        return is_empty

    def begin_read(self, connection: Connection) -> None:
        _driver(connection).execute("BEGIN")
        patiently(_driver(connection), "SELECT 1 FROM sqlite_master LIMIT 1", self.name)

    def begin_write(self, connection: Connection, dataset: str | None) -> int:
        driver = _driver(connection)
        # A long reader is waited for now. At the commit, the wait would shut every other reader out.
        alone(driver, "BEGIN EXCLUSIVE", self.name)
        driver.rollback()
        patiently(driver, "BEGIN IMMEDIATE", self.name)
        return clock.now()

    def commit(self, connection: Connection) -> None:
        patiently(_driver(connection), "COMMIT", self.name)

    @contextmanager
    def migrating(self, connection: Connection) -> Iterator[None]:
        # With foreign keys on, rebuilding a table would take its children's rows with it.
        driver = _driver(connection)
        driver.execute("PRAGMA foreign_keys = OFF")
        try:
            yield
        finally:
            driver.rollback()
            driver.execute("PRAGMA foreign_keys = ON")

    def back_up(self, suffix: str) -> str:
        target = Path(f"{self.path}.{suffix}")
        draft = Path(f"{target}.part")  # half a backup must not look like one
        try:
            with closing(self._connect()) as source, closing(sqlite3.connect(draft)) as backup:
                shutil.copymode(self.path, draft)
                source.backup(backup)
            return str(draft.replace(target))
        finally:
            draft.unlink(missing_ok=True)

    def shrink(self, connection: Connection) -> None:
        driver = _driver(connection)
        self.begin_read(connection)
        unused, pages = driver.execute("SELECT * FROM pragma_freelist_count, pragma_page_count").fetchone()
        driver.rollback()
        if unused >= _UNUSED_SHARE * pages:
            alone(driver, "VACUUM", self.name)
            driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()  # if the user chose WAL

    def table_names(self, connection: Connection) -> set[str]:
        return {name.lower() for (name,) in _driver(connection).execute("SELECT name FROM sqlite_master")}

    def schema_version(self, connection: Connection) -> str | None:
        ((version,),) = _driver(connection).execute(SCHEMA_VERSION).fetchall()
        return cast(str | None, version)

    def load(self, connection: Connection, table: str, columns: Mapping[str, Any]) -> None:
        constants = {name: column for name, column in columns.items() if isinstance(column, int)}
        arrays = {name: column for name, column in columns.items() if name not in constants}
        n = len(next(iter(arrays.values())))
        with _indexed_afterwards(_driver(connection), table, n):
            for start in batch_starts(n, _ROWS_PER_BATCH):
                parts = [array[start : start + _ROWS_PER_BATCH].tolist() for array in arrays.values()]
                values: list[Any] = [None] * (len(parts) * len(parts[0]))
                for position, part in enumerate(parts):
                    values[position :: len(parts)] = part
                _insert(connection, table, constants, list(arrays), values)

    def load_rows(self, connection: Connection, table: str, names: Sequence[str], batches: Batches) -> None:
        for batch in batches:
            _insert(connection, table, {}, names, list(chain.from_iterable(batch)))

    def load_encoded(self, connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        _driver(connection).executemany(f"INSERT INTO {table.name} VALUES ({', '.join('?' * len(table.c))})", rows)

    @contextmanager
    def unload(self, connection: Connection, query: str, size: int) -> Iterator[Batches]:
        with closing(_driver(connection).execute(query)) as cursor:
            yield iter(lambda: cursor.fetchmany(size), [])

    def query(self, connection: Connection, query: str) -> AbstractContextManager[tuple[list[str], Iterator[Columns]]]:
        return run_query(_driver(connection), query)

    def advice(self, error: BaseException) -> str:
        return _ADVICE.get(error_code(error), "")


class Draft(SQLite):
    """SQLite's nameless temporary database, which leaves nothing behind however its process ends."""

    def __init__(self, name: str) -> None:
        self.name, self.location, self._mode = name, "", "rwc"
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=StaticPool)

    def exists(self) -> bool:
        return True

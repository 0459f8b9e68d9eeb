"""SQLite: one file, the rollback journal and full sync."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, cast

from sqlalchemy import Connection, QueuePool, StaticPool, Table, create_engine

from gof_tracker.common.errors import GofError
from gof_tracker.storage.backend import Batches, batch_starts, wait_until

_ROWS_PER_STATEMENT = 250
_ROWS_PER_BATCH = 200 * _ROWS_PER_STATEMENT
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_ADVICE = {
    sqlite3.SQLITE_NOTADB: "It was left alone. Name a database with --db.",
    sqlite3.SQLITE_FULL: "Nothing was written. Free some space and repeat the command.",
    sqlite3.SQLITE_IOERR: "Nothing was written. Check the disk and its free space, and repeat the command.",
    sqlite3.SQLITE_READONLY: "Writing needs permission on the file and on its folder.",
    sqlite3.SQLITE_CANTOPEN: "Check that its folder exists, and the permissions.",
    sqlite3.SQLITE_CORRUPT: "Restore it from a backup.",
}


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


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
    def __init__(self, path: str) -> None:
        if path in ("", ":memory:"):
            raise GofError("A database in memory would lose its history. Name a file, such as gof.db.")
        self.name = path
        self._path = Path(path).expanduser().absolute()
        self.location = str(self._path)
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1)

    def _connect(self) -> sqlite3.Connection:
        # The driver sends no BEGIN before reads or DDL, so transactions are begun here.
        driver = sqlite3.connect(self.location, timeout=1, isolation_level=None, check_same_thread=False)
        for setting in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = FAST", "cache_size = -65536"):
            self._patiently(driver, f"PRAGMA {setting}")
        return driver

    def _patiently(self, driver: sqlite3.Connection, statement: str) -> None:
        def attempt() -> bool:
            try:
                driver.execute(statement).fetchall()
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:
                    raise
                return False
            return True

        wait_until(attempt, self.name)

    def exists(self) -> bool:
        return self._path.exists()

    def can_create(self) -> bool:
        return not self.exists() and os.access(self._path.parent, os.W_OK)

    def adopt(self, draft: "Draft") -> bool:
        """Fill the file with the draft's content, unless another writer has got there first."""
        with closing(self._connect()) as driver, draft.engine.connect() as source:
            self._patiently(driver, "BEGIN EXCLUSIVE")
            is_empty = driver.execute("SELECT 1 FROM sqlite_master").fetchone() is None
            driver.execute("PRAGMA locking_mode = EXCLUSIVE")  # a backup needs the transaction ended, and we the lock
            driver.rollback()
            if is_empty:
                _driver(source).backup(driver)
        return is_empty

    def begin_read(self, connection: Connection) -> None:
        _driver(connection).execute("BEGIN")
        self._patiently(_driver(connection), "SELECT 1 FROM sqlite_master LIMIT 1")

    def begin_write(self, connection: Connection, dataset: str | None) -> None:
        self._patiently(_driver(connection), "BEGIN IMMEDIATE")

    def commit(self, connection: Connection) -> None:
        self._patiently(_driver(connection), "COMMIT")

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
        target = f"{self._path}.{suffix}"
        with closing(self._connect()) as source, closing(sqlite3.connect(target)) as backup:
            source.backup(backup)
        return target

    def table_names(self, connection: Connection) -> set[str]:
        return {name.lower() for (name,) in _driver(connection).execute("SELECT name FROM sqlite_master")}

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
    def select(self, connection: Connection, query: str, size: int = 10_000) -> Iterator[tuple[list[str], Batches]]:
        driver = _driver(connection)
        # A connection's first use of these counts as a change of the schema, which the authorizer would refuse.
        driver.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')").fetchall()
        driver.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
        driver.set_progress_handler(lambda: 0, 100_000)  # lets Python see Ctrl-C
        try:
            with closing(driver.execute(query)) as cursor:
                names = [column[0] for column in cursor.description or ()]
                yield names, iter(lambda: cursor.fetchmany(size), [])
        except sqlite3.Error as error:
            if _code(error) == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            refused = _code(error) == sqlite3.SQLITE_AUTH or "one statement" in str(error)
            raise GofError(f"The query failed: {'only one SELECT may run' if refused else error}.") from None
        finally:
            driver.set_authorizer(None)
            driver.set_progress_handler(None, 0)

    def advice(self, error: BaseException) -> str:
        return _ADVICE.get(_code(error), "")


class Draft(SQLite):
    """SQLite's nameless temporary database, which leaves nothing behind however its process ends."""

    def __init__(self, name: str) -> None:
        self.name, self.location = name, ""
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=StaticPool)

    def exists(self) -> bool:
        return True

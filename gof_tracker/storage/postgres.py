"""PostgreSQL: writers lock one dataset, and bulk rows go through COPY."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, cast

import psycopg
from sqlalchemy import URL, Connection, Integer, Table, create_engine, event

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import without_passwords
from gof_tracker.storage.backend import Batches, wait_until

_SCHEMA_LOCK = 0x676F66  # "gof"
_DATASET_LOCKS = _SCHEMA_LOCK + 1


def _driver(connection: Connection) -> psycopg.Connection[Any]:
    return cast(psycopg.Connection[Any], connection.connection.driver_connection)


def _in_binary_if_asked(cursor: psycopg.Cursor[Any], _statement: str, _parameters: Any, context: Any) -> None:
    """As text, a chunk is twice the size."""
    if context is not None and context.execution_options.get("binary"):
        cursor.format = psycopg.pq.Format.BINARY


class PostgreSQL:
    def __init__(self, url: URL) -> None:
        self.location = url.render_as_string(hide_password=False)
        self.name = without_passwords(str(url))
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            isolation_level="AUTOCOMMIT",  # transactions are begun here, as on SQLite
            pool_pre_ping=True,
            max_overflow=-1,
            use_native_hstore=False,
            connect_args={"client_encoding": "utf8", "connect_timeout": url.query.get("connect_timeout", 15)},
        )
        event.listen(self.engine, "do_execute", _in_binary_if_asked)

    def exists(self) -> bool:
        return True

    def begin_read(self, connection: Connection) -> None:
        _driver(connection).execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off")

    def begin_write(self, connection: Connection, dataset: str | None) -> None:
        driver = _driver(connection)
        locks = f"pg_advisory_xact_lock({_SCHEMA_LOCK}, 0)"
        if dataset is not None:
            key = zlib.crc32(dataset.encode()) >> 1
            locks = f"pg_advisory_xact_lock_shared({_SCHEMA_LOCK}, 0), pg_advisory_xact_lock({_DATASET_LOCKS}, {key})"

        def attempt() -> bool:
            try:
                driver.execute(
                    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off; SET LOCAL lock_timeout = '1s';"
                    f"SELECT {locks}; SET LOCAL lock_timeout TO DEFAULT"
                )
            except psycopg.errors.LockNotAvailable:
                driver.rollback()
                return False
            return True

        wait_until(attempt, self.name)

    def commit(self, connection: Connection) -> None:
        _driver(connection).commit()

    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        return nullcontext()

    def back_up(self, suffix: str) -> None:
        return None

    def table_names(self, connection: Connection) -> set[str]:
        query = (
            "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
            " WHERE n.nspname = ANY (current_schemas(false))"
            " AND (n.nspname = current_schema() OR relname LIKE 'gof%')"
        )
        return {name for (name,) in _driver(connection).execute(query)}

    def load(self, connection: Connection, table: str, columns: Mapping[str, Any]) -> None:
        from gof_tracker.storage.copy_formats import encoded

        format, batches = encoded(table, columns)
        statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT {format})"
        with _driver(connection).cursor() as cursor, cursor.copy(statement.encode()) as copy:
            for batch in batches:
                copy.write(batch)

    def load_rows(self, connection: Connection, table: str, names: Sequence[str], batches: Batches) -> None:
        with _driver(connection).cursor() as cursor:
            with cursor.copy(f"COPY {table} ({', '.join(names)}) FROM STDIN".encode()) as copy:
                for batch in batches:
                    for row in batch:
                        copy.write_row(row)
            if "id" in names:
                cursor.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")

    def load_encoded(self, connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        statement = f"COPY {table.name} ({', '.join(table.c.keys())}) FROM STDIN (FORMAT binary)"
        with _driver(connection).cursor() as cursor, cursor.copy(statement.encode()) as copy:
            copy.set_types(["int4" if isinstance(column.type, Integer) else "bytea" for column in table.c])
            for row in rows:
                copy.write_row(row)

    @contextmanager
    def select(self, connection: Connection, query: str, size: int = 10_000) -> Iterator[tuple[list[str], Batches]]:
        driver = _driver(connection)
        driver.execute("SET LOCAL TIME ZONE 'UTC'; SET LOCAL cursor_tuple_fraction = 1")
        try:
            # A cursor takes one SELECT and nothing else, and the transaction is read-only.
            with driver.cursor("gof_query") as cursor:
                cursor.execute(query.encode())
                yield ([column.name for column in cursor.description or ()], iter(lambda: cursor.fetchmany(size), []))
        except psycopg.Error as error:
            cause = error.diag.message_primary or str(error)
            raise GofError(f"The query failed: {cause}. {error.diag.message_hint or 'Give one SELECT.'}") from None

    def advice(self, error: BaseException) -> str:
        if isinstance(error, psycopg.errors.InsufficientPrivilege | psycopg.errors.ReadOnlySqlTransaction):
            return "Use a role that has this permission."
        return "Check the server and the URL, and repeat the command: a repeat never writes twice."

"""PostgreSQL: writers lock one dataset, and bulk rows go through COPY."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, cast

import psycopg
from sqlalchemy import Connection, Integer, Table, create_engine, event

from gof_tracker.common.errors import GofError
from gof_tracker.storage.backends.address import ServerAddress
from gof_tracker.storage.backends.backend import ROWS_PER_FETCH, SCHEMA_VERSION, Batches, Columns, wait_until

_SCHEMA_LOCK = 0x676F66  # "gof"
_DATASET_LOCKS = _SCHEMA_LOCK + 1
# All is set for one transaction: behind a pooler, the next may get another session.
# A server's own choice of the last two could round the floats that it sends, and garble the bytes that we copy.
_SETTINGS = "SET LOCAL jit = off; SET LOCAL extra_float_digits = 3; SET LOCAL standard_conforming_strings = on"
_QUERY_SETTINGS = "SET LOCAL TIME ZONE 'UTC'; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres"
_BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
_PROCESS_AND_TIME = "SELECT pg_backend_pid(), CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT)"


def _driver(connection: Connection) -> psycopg.Connection[Any]:
    return cast(psycopg.Connection[Any], connection.connection.driver_connection)


def _in_binary_if_asked(cursor: psycopg.Cursor[Any], _statement: str, _parameters: Any, context: Any) -> None:
    """As text, a chunk is twice the size."""
    if context is not None and context.execution_options.get("binary"):
        cursor.format = psycopg.pq.Format.BINARY


def _begin(driver: psycopg.Connection[Any], statements: str) -> int:
    """Open a transaction in one round trip, and give the server's time."""
    cursor = driver.execute(f"{statements}; {_SETTINGS}; {_PROCESS_AND_TIME}".encode(), prepare=False)
    while cursor.nextset():
        pass
    ((process, time),) = cursor.fetchall()
    # Prepared statements belong to a session. A pooler hands those round, and announces a process of its own.
    driver.prepare_threshold = 5 if process == driver.info.backend_pid else None
    return int(time)


@contextmanager
def _cursor(driver: psycopg.Connection[Any], query: str) -> Iterator[psycopg.ServerCursor[Any]]:
    """It takes one SELECT and nothing else."""
    driver.execute(f"{_QUERY_SETTINGS}; SET LOCAL cursor_tuple_fraction = 1".encode(), prepare=False)
    with driver.cursor("gof_query") as cursor:
        yield cursor.execute(query.encode())


class PostgreSQL:
    def __init__(self, address: ServerAddress) -> None:
        self.location, self.name = address.text, address.name
        self.engine = create_engine(
            "postgresql+psycopg://",
            isolation_level="AUTOCOMMIT",  # transactions are begun here, as on SQLite
            pool_pre_ping=True,
            max_overflow=-1,
            use_native_hstore=False,
            connect_args={
                "connect_timeout": 15,
                **address.keywords,
                "client_encoding": "utf8",
                "prepare_threshold": None,
            },
        )
        event.listen(self.engine, "do_execute", _in_binary_if_asked)

    def exists(self) -> bool:
        return True

    def begin_read(self, connection: Connection) -> None:
        _begin(_driver(connection), _BEGIN_READ)

    def export_snapshot(self, connection: Connection) -> str:
        """A name for the committed state that this transaction sees, which holds until it ends."""
        return str(connection.exec_driver_sql("SELECT pg_export_snapshot()").scalar())

    def begin_read_at(self, connection: Connection, snapshot: str) -> None:
        _begin(_driver(connection), f"{_BEGIN_READ}; SET TRANSACTION SNAPSHOT '{snapshot}'")

    def begin_write(self, connection: Connection, dataset: str | None) -> int:
        driver, time = _driver(connection), 0
        locks = f"pg_advisory_xact_lock({_SCHEMA_LOCK}, 0)"
        if dataset is not None:
            key = zlib.crc32(dataset.encode()) >> 1
            locks = f"pg_advisory_xact_lock_shared({_SCHEMA_LOCK}, 0), pg_advisory_xact_lock({_DATASET_LOCKS}, {key})"

        def attempt() -> bool:
            nonlocal time
            try:
                time = _begin(
                    driver,
                    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '1s';"
                    f"SELECT {locks}; SET LOCAL lock_timeout TO DEFAULT",
                )
            except psycopg.errors.LockNotAvailable:
                driver.rollback()
                return False
            return True

        wait_until(attempt, self.name)
        return time

    def commit(self, connection: Connection) -> None:
        _driver(connection).commit()

    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        return nullcontext()

    def back_up(self, suffix: str) -> None:
        return None

    def shrink(self, connection: Connection) -> None:
        return None

    def table_names(self, connection: Connection) -> set[str]:
        query = (
            "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
            " WHERE n.nspname = ANY (current_schemas(false))"
            " AND (n.nspname = current_schema() OR relname LIKE 'gof%')"
        )
        return {name for (name,) in _driver(connection).execute(query)}

    def schema_version(self, connection: Connection) -> str | None:
        ((version,),) = _driver(connection).execute(SCHEMA_VERSION).fetchall()
        return cast(str | None, version)

    def load(self, connection: Connection, table: str, columns: Mapping[str, Any]) -> None:
        from gof_tracker.storage.backends.copy_formats import encoded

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
    def unload(self, connection: Connection, query: str, size: int) -> Iterator[Batches]:
        with _cursor(_driver(connection), query) as cursor:
            yield iter(lambda: cursor.fetchmany(size), [])

    @contextmanager
    def query(self, connection: Connection, query: str) -> Iterator[tuple[list[str], Iterator[Columns]]]:
        try:
            with _cursor(_driver(connection), query) as cursor:
                names = [column.name for column in cursor.description or ()]
                batches = iter(lambda: cursor.fetchmany(ROWS_PER_FETCH), [])
                yield names, (list(zip(*batch, strict=True)) for batch in batches)
        except psycopg.Error as error:
            cause = error.diag.message_primary or str(error)
            raise GofError(f"The query failed: {cause}. {error.diag.message_hint or 'Give one SELECT.'}") from None

    def advice(self, error: BaseException) -> str:
        if isinstance(error, psycopg.errors.InsufficientPrivilege | psycopg.errors.ReadOnlySqlTransaction):
            return "Use a role that has this permission."
        if isinstance(error, psycopg.errors.InvalidSchemaName):
            return "Create the schema that the search_path names."
        if "unsupported startup parameter" in str(error):
            return "A pooler may refuse `options`. Leave it out, and use ALTER ROLE ... SET instead."
        return "Check the server and the URL, and repeat the command: a repeat never writes twice."

"""One open transaction, with the few ways of talking to it that the stores need."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Dialect,
    Executable,
    Insert,
    Row,
    Select,
    Table,
    Text,
    TypeDecorator,
    bindparam,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

if TYPE_CHECKING:
    from gof_tracker.storage.backends.backend import Backend, Batches


class _Ids(TypeDecorator[Collection[int]]):
    """Bound as one JSON array, so that the statement is the same for any number of them."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: Collection[int] | None, dialect: Dialect) -> str:
        return str(list(value or ()))


class _IsAmong(FunctionElement[bool]):
    inherit_cache = True


@compiles(_IsAmong)
def _is_among(element: _IsAmong, compiler: SQLCompiler, **options: Any) -> str:
    column, ids = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({ids}))"
    return f"{column} IN (SELECT unnest(CAST(translate({ids}, '[]', '{{}}') AS integer[])))"


def among(column: ColumnElement[int]) -> ColumnElement[bool]:
    """That a column is one of `ids`."""
    return _IsAmong(column, bindparam("ids", type_=_Ids))


@cache
def _insert(table: Table) -> Insert:
    return table.insert().inline()


class Session:
    """The stores build their statements once, with named parameters: building one costs more than running it."""

    def __init__(self, connection: Connection, backend: "Backend") -> None:
        self.connection = connection
        self.backend = backend
        self.discarded = False
        self.locked_at = 0  # when a write got its lock, by the database's clock

    def run(self, statement: Executable, /, **values: Any) -> None:
        self.connection.execute(statement, values)

    def rows(self, statement: Executable, /, **values: Any) -> Sequence[Row[Any]]:
        return self.connection.execute(statement, values).all()

    def row(self, statement: Executable, /, **values: Any) -> Row[Any] | None:
        return self.connection.execute(statement, values).first()

    def value(self, statement: Executable, /, **values: Any) -> Any:
        return self.connection.scalar(statement, values)

    def column(self, statement: Executable, /, **values: Any) -> list[Any]:
        return list(self.connection.scalars(statement, values).all())

    def insert(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        if listed := list(rows):
            self.connection.execute(_insert(table), listed)

    def load(self, table: Table, **columns: Any) -> None:
        """Bulk insert. A column is one integer for every row, or an array in which NaN or a mask is NULL."""
        self.backend.load(self.connection, table.name, columns)

    @contextmanager
    def unload(self, statement: Select[Any], size: int = 10_000) -> Iterator["Batches"]:
        """Bulk select: the driver's own tuples, `size` at a time."""
        query = statement.compile(self.connection, compile_kwargs={"literal_binds": True})
        with self.backend.unload(self.connection, str(query), size) as batches:
            yield batches

    def discard(self) -> None:
        """Roll back at the end instead of committing."""
        self.discarded = True

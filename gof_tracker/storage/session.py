"""One open transaction, with the few ways of talking to it that the stores need."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, Executable, Insert, Row, Select, Table, bindparam

if TYPE_CHECKING:
    from gof_tracker.storage.backends.backend import Backend, Batches


def among(column: ColumnElement[int]) -> ColumnElement[bool]:
    """That a column is one of `ids`. They are written into the statement, as there may be too many to bind."""
    return column.in_(bindparam("ids", expanding=True, literal_execute=True))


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

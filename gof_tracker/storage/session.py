"""One open transaction, with the few ways of talking to it that the stores need.

SQLAlchemy spells each statement once for the dialect, and the driver runs it: a small write is some
twenty statements, and a result object for each would add a third to its time.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Dialect, text

if TYPE_CHECKING:
    from gof_tracker.storage.backend import Backend


@lru_cache(maxsize=512)
def _spelled(sql: str, dialect: Dialect) -> str:
    return str(text(sql).compile(dialect=dialect))


def among(column: str, ids: Iterable[int] | None) -> str:
    """A condition that a column is one of these integers. None stands for all."""
    return "1 = 1" if ids is None else f"{column} IN ({', '.join(f'{id:d}' for id in ids) or 'NULL'})"


class Session:
    def __init__(self, connection: Connection, backend: "Backend") -> None:
        self.connection = connection
        self.backend = backend
        self.discarded = False
        self._cursor = backend.cursor(connection)

    def run(self, sql: str, /, **values: Any) -> None:
        self._cursor.execute(_spelled(sql, self.connection.dialect), values)

    def rows(self, sql: str, /, **values: Any) -> list[Any]:
        self.run(sql, **values)
        return list(self._cursor.fetchall())

    def row(self, sql: str, /, **values: Any) -> Any:
        return next(iter(self.rows(sql, **values)), None)

    def value(self, sql: str, /, **values: Any) -> Any:
        row = self.row(sql, **values)
        return None if row is None else row[0]

    def column(self, sql: str, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, **values)]

    def insert(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            sql = f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES (:{', :'.join(rows[0])})"
            self._cursor.executemany(_spelled(sql, self.connection.dialect), rows)

    def load(self, table: str, **columns: Any) -> None:
        """Bulk insert. A column is one integer for every row, or an array in which NaN or a mask is NULL."""
        self.backend.load(self.connection, table, columns)

    def discard(self) -> None:
        """Roll back at the end instead of committing."""
        self.discarded = True

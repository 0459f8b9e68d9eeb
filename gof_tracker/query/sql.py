"""`sql`: one read-only statement."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain
from typing import Any

from gof_tracker.common.errors import GofError
from gof_tracker.common.limits import checked_text
from gof_tracker.storage.database import Database


@contextmanager
def stream(database: Database, query: str) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    checked_text(query, "query", limit=1_000_000)
    with database.read() as session, session.backend.query(session.connection, query) as (names, batches):
        if not names:
            raise GofError("The query is empty. Give one SELECT, such as: SELECT * FROM leaderboard")
        yield _distinct(names), chain.from_iterable(zip(*map(_plain_column, batch), strict=True) for batch in batches)


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a JSON object would keep only the last."""
    seen: list[str] = []
    for position, name in enumerate(names, 1):
        seen.append(f"{name}_{position}" if name in seen else name)
    return seen


def _plain_column(cells: Sequence[Any]) -> Iterable[Any]:
    """The same numbers from either database: floats, and NULL where not finite."""
    return cells if set(map(type, cells)).isdisjoint((float, Decimal)) else map(_plain_number, cells)


def _plain_number(cell: Any) -> Any:
    if isinstance(cell, Decimal):
        cell = int(cell) if cell.as_tuple().exponent == 0 else float(cell)
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell

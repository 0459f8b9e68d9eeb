"""`sql`: one read-only statement."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain
from typing import Any

from gof_tracker.errors import GofError
from gof_tracker.limits import checked_text
from gof_tracker.storage.database import Database


@contextmanager
def stream(database: Database, query: str) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    checked_text(query, "query", limit=1_000_000)
    with database.read() as session, session.backend.select(session.connection, query) as (names, batches):
        if not names:
            raise GofError("The query is empty. Give one SELECT, such as: SELECT * FROM leaderboard")
        yield _distinct(names), chain.from_iterable(map(_plain, batches))


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a JSON object would keep only the last."""
    seen: list[str] = []
    for position, name in enumerate(names, 1):
        seen.append(f"{name}_{position}" if name in seen else name)
    return seen


def _plain(batch: Any) -> Iterator[tuple[Any, ...]]:
    return zip(*map(_plain_column, zip(*batch, strict=True)), strict=True)


def _plain_column(cells: tuple[Any, ...]) -> Any:
    """The same values from either database: floats for decimals, and NULL for what is not finite."""
    kinds = set(map(type, cells))
    if Decimal in kinds:
        cells = tuple(
            cell if cell is None else int(cell) if cell.as_tuple().exponent == 0 else float(cell)
            for cell in cells
        )
    if kinds.isdisjoint((float, Decimal)):
        return cells
    return [None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in cells]

"""`sql`: one read-only statement."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from itertools import chain
from typing import Any

from gof_tracker.common.errors import GofError
from gof_tracker.common.limits import checked_text
from gof_tracker.storage.database import Database

_TIMES = ("time", "recorded_at", "trained_until", "issued")
_SQLITE_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{6})?")


@contextmanager
def stream(database: Database, query: str) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    checked_text(query, "query", limit=1_000_000)
    with database.read() as session, session.backend.select(session.connection, query) as (names, batches):
        if not names:
            raise GofError("The query is empty. Give one SELECT, such as: SELECT * FROM leaderboard")
        yield _distinct(names), chain.from_iterable(_plain(names, batch) for batch in batches)


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a JSON object would keep only the last."""
    seen: list[str] = []
    for position, name in enumerate(names, 1):
        seen.append(f"{name}_{position}" if name in seen else name)
    return seen


def _plain(names: list[str], batch: Any) -> Iterator[tuple[Any, ...]]:
    return zip(*map(_plain_column, names, zip(*batch, strict=True)), strict=True)


def _plain_column(name: str, cells: tuple[Any, ...]) -> Iterable[Any]:
    """The same values from either database: the views' times and flags, floats, and NULL where not finite."""
    kinds = set(map(type, cells)) - {type(None)}
    if name in _TIMES and kinds == {str} and all(map(_SQLITE_TIME.fullmatch, filter(None, cells))):
        return (cell and datetime.fromisoformat(f"{cell}Z") for cell in cells)
    if name in ("archived", "git_dirty") and set(cells) <= {0, 1, None}:
        return (cell if cell is None else bool(cell) for cell in cells)
    return cells if kinds.isdisjoint((float, Decimal)) else map(_plain_number, cells)


def _plain_number(cell: Any) -> Any:
    if isinstance(cell, Decimal):
        cell = int(cell) if cell.as_tuple().exponent == 0 else float(cell)
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell

"""The user's own SQL on SQLite: it only reads, soon lets go of the file, and gives the types that PostgreSQL would."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from itertools import chain
from typing import Any

from gof_tracker.common.errors import GofError
from gof_tracker.storage.backends.backend import ROWS_PER_FETCH, Columns
from gof_tracker.storage.backends.read_ahead import reading_ahead
from gof_tracker.storage.backends.sqlite_locks import error_code

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_DESCRIBING = {"table_list", "table_info", "table_xinfo", "index_list", "index_info", "foreign_key_list"}

# The views' columns whose type SQLite lacks.
_TIMES = ("time", "recorded_at", "trained_until", "issued", "since", "until")
_FLAGS = ("archived", "git_dirty")
_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{6})?")
_TOKEN = re.compile(r"--.*|/\*[\s\S]*?\*/|'[^']*'|\w+|[^\s\"`\[\]]")
_BEFORE_A_VALUE = re.compile(r"select|distinct|all|where|and|or|not|is|by|on|having|case|when|then|else|[^\w)']")

Cells = Sequence[Any]


@contextmanager
def run_query(driver: sqlite3.Connection, query: str) -> Iterator[tuple[list[str], Iterator[Columns]]]:
    """Ends the transaction as soon as the last row is fetched."""
    driver.set_authorizer(_only_reading)
    driver.set_progress_handler(lambda: 0, 100_000)  # lets Python see Ctrl-C
    try:
        with closing(driver.execute(query)) as cursor, ExitStack() as stack:
            names = [column[0] for column in cursor.description or ()]
            fetched = _batches(driver, cursor)
            first = next(fetched)
            is_whole = len(first) < ROWS_PER_FETCH
            rest = fetched if is_whole else stack.enter_context(reading_ahead(fetched, driver.interrupt))
            readers = [_reader(name, query) for name in names]
            yield names, (_typed(readers, batch) for batch in chain([first], rest) if batch)
    except sqlite3.Error as error:
        if error_code(error) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        refused = error_code(error) == sqlite3.SQLITE_AUTH or "one statement" in str(error)
        raise GofError(f"The query failed: {'only one SELECT may run' if refused else error}.") from None
    finally:
        driver.set_authorizer(None)
        driver.set_progress_handler(None, 0)


def _only_reading(action: int, subject: str | None, *_: object) -> int:
    # The first use of a function such as json_each asks to update this table. SQLite refuses a real update itself.
    declares = action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master"
    describes = action == sqlite3.SQLITE_PRAGMA and subject in _DESCRIBING
    return sqlite3.SQLITE_OK if action in _READING or declares or describes else sqlite3.SQLITE_DENY


def _batches(driver: sqlite3.Connection, cursor: sqlite3.Cursor) -> Iterator[Sequence[Cells]]:
    while len(batch := cursor.fetchmany(ROWS_PER_FETCH)) == ROWS_PER_FETCH:
        yield batch
    driver.set_authorizer(None)
    driver.rollback()
    yield batch


def _typed(readers: list[Callable[[Cells], Cells]], batch: Sequence[Cells]) -> Columns:
    return [read(cells) for read, cells in zip(readers, zip(*batch, strict=True), strict=True)]


def _reader(name: str, query: str) -> Callable[[Cells], Cells]:
    if name in _TIMES:
        return _times
    return _flags if name in _FLAGS and not _is_alias(name, query) else tuple


def _is_alias(name: str, query: str) -> bool:
    """Whether the query gives this name to something else, as in `count(*) AS archived` or `WITH t(archived) AS`."""
    tokens = ["", "", *(token for token in _TOKEN.findall(query.lower()) if not token.startswith(("--", "/*")))]
    for earlier, before, token in zip(tokens, tokens[1:], tokens[2:], strict=False):
        names_itself = (earlier, before) == (name, "as")
        if token == name and not names_itself and not _BEFORE_A_VALUE.fullmatch(before):
            return True
    return bool(re.search(rf"as '{name}'|\b{name}\b[\w ,]*\) as (\w+ )*\(", " ".join(tokens)))


def _flags(cells: Cells) -> Cells:
    return [cell if cell is None else bool(cell) for cell in cells] if set(cells) <= {0, 1, None} else cells


def _times(cells: Cells) -> Cells:
    if not set(map(type, cells)) <= {str, type(None)} or not all(map(_TIME.fullmatch, filter(None, cells))):
        return cells
    try:
        return [cell and datetime.fromisoformat(f"{cell}Z") for cell in cells]
    except ValueError:  # only spelled like a time
        return cells

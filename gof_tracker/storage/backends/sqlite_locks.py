"""Waiting for SQLite's locks. A connection has no timeout of its own, so that no wait goes untold."""

import sqlite3
import time
from collections.abc import Callable

from gof_tracker.storage.backends.backend import wait_until

_PAUSE = 0.15  # seconds; a waiting reader looks every 0.1


def error_code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def patiently(driver: sqlite3.Connection, statement: str, name: str) -> None:
    if not _ran(driver, statement):
        _wait(driver, lambda: _ran(driver, statement), name)


def alone(driver: sqlite3.Connection, statement: str, name: str) -> None:
    """Run a statement that needs every reader gone.

    Each try shuts new readers out, and a pause lets them in again. The pauses grow rarer, or readers that overlap
    could keep the statement waiting for ever.
    """
    if _ran(driver, statement):
        return
    began = paused = time.monotonic()

    def attempt() -> bool:
        nonlocal paused
        if _ran(driver, statement):
            return True
        if time.monotonic() - paused > (paused - began) / 4:
            time.sleep(_PAUSE)
            paused = time.monotonic()
        return False

    _wait(driver, attempt, name)


def _ran(driver: sqlite3.Connection, statement: str) -> bool:
    try:
        driver.execute(statement).fetchall()
    except sqlite3.OperationalError as error:
        if error_code(error) != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def _wait(driver: sqlite3.Connection, attempt: Callable[[], bool], name: str) -> None:
    driver.execute("PRAGMA busy_timeout = 1000")
    try:
        wait_until(attempt, name)
    finally:
        driver.execute("PRAGMA busy_timeout = 0")

"""Open a database of either kind, and run transactions on it."""

import os
import re
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from sqlalchemy import Connection, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from gof_tracker.common.errors import GofError
from gof_tracker.storage import migrate
from gof_tracker.storage.backend import Backend
from gof_tracker.storage.session import Session
from gof_tracker.storage.sqlite import Draft, SQLite

Location = str | os.PathLike[str]
T = TypeVar("T")


def _backend(location: str) -> Backend:
    if not re.search(r"^[\w+]{2,}:/|password=", location):
        return SQLite(location)
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise GofError("The database URL cannot be read. Write it as postgresql://user@host:5432/name.") from None
    if url.get_backend_name() == "sqlite":
        return SQLite(url.database or "")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise GofError(f"{url.drivername}:// is not supported. Give a file's path or a postgresql:// URL.")
    if "@" in f"{url.host}{url.database}":
        raise GofError("The database URL has more than one @. Write an @ in a password as %40.")
    from gof_tracker.storage.postgres import PostgreSQL

    return PostgreSQL(url)


def _driver_errors() -> tuple[type[Exception], ...]:
    psycopg = sys.modules.get("psycopg")
    return (DBAPIError, sqlite3.Error, *([psycopg.Error] if psycopg else []))


class Database:
    """Safe to share between threads, and to hand to other processes."""

    def __init__(self, location: Location | Draft | None = None) -> None:
        location = location or os.environ.get("GOF_DB") or "gof.db"
        self.backend: Backend = location if isinstance(location, Draft) else _backend(os.fspath(location))
        self.name = self.backend.name
        self._process = os.getpid()
        self._has_schema = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self.backend.location,)

    def close(self) -> None:
        self.backend.engine.dispose(close=self._process == os.getpid())
        self._process = os.getpid()

    @contextmanager
    def read(self) -> Iterator[Session]:
        self._must_exist()
        with self._session() as session:
            self.backend.begin_read(session.connection)
            self._check_schema(session)
            yield session

    @contextmanager
    def write(self, dataset: str | None, create: bool = False) -> Iterator[Session]:
        """One transaction, as the only writer of the dataset, or with None of the whole database."""
        if not create:
            self._must_exist()
        elif not self._has_schema:
            self._create_schema()
        with self._session() as session:
            self.backend.begin_write(session.connection, dataset)
            self._check_schema(session)
            yield session
            if not session.discarded:
                self.backend.commit(session.connection)

    def creating(self, write: Callable[["Database"], T]) -> T:
        """Run a write that may be the first. That one goes to a draft, so that a refusal leaves no file."""
        if isinstance(self.backend, SQLite) and self.backend.can_create():
            draft = Draft(self.name)
            with closing(Database(draft)) as drafted:
                result = write(drafted)
                with self._explaining_errors():
                    if self.backend.adopt(draft):
                        return result
        return write(self)

    @contextmanager
    def migration(self, create: bool = True) -> Iterator[Session]:
        """One transaction that may change the schema, whatever its version."""
        if not create:
            self._must_exist()
        with self._session() as session, self.backend.migrating(session.connection):
            self.backend.begin_write(session.connection, None)
            yield session
            self.backend.commit(session.connection)

    def is_new(self) -> bool:
        """Whether a write would have to create the schema."""
        if self._has_schema or not self.backend.exists():
            return not self._has_schema
        with self._session() as session:
            self.backend.begin_read(session.connection)
            return migrate.stored_version(session) is None

    def _create_schema(self) -> None:
        if self.is_new():
            migrate.load_alembic()  # slow, so not under the lock
            with self.migration() as session:
                if migrate.stored_version(session) is None:
                    migrate.to_newest(session)

    def _check_schema(self, session: Session) -> None:
        migrate.require_newest(session, self._has_schema)
        self._has_schema = True

    def _must_exist(self) -> None:
        if not self.backend.exists():
            raise GofError(
                f"There is no database at {self.name}. Name one with --db or GOF_DB,"
                " or start one with `gof record` or `gof add-samples`."
            )

    @contextmanager
    def _session(self) -> Iterator[Session]:
        if self._process != os.getpid():
            self.close()  # a forked child must not use its parent's connections
        connection: Connection
        with self._explaining_errors(), self.backend.engine.connect() as connection, connection.begin() as transaction:
            yield Session(connection, self.backend)
            transaction.rollback()

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not isinstance(error, _driver_errors()):
                raise
            cause = getattr(error, "orig", None) or error
            said = str(cause).strip().partition("\n")[0].rstrip(".")
            raise GofError(f"Cannot use {self.name}: {said}. {self.backend.advice(cause)}".strip()) from None

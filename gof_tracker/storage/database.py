"""Open a database of either kind, and run transactions on it."""

import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger, working
from gof_tracker.storage import migrate
from gof_tracker.storage.backends.address import FileAddress, address_of
from gof_tracker.storage.backends.backend import Backend
from gof_tracker.storage.backends.sqlite import Draft, SQLite
from gof_tracker.storage.session import Session

Location = str | os.PathLike[str]
T = TypeVar("T")

has_committed = ContextVar("has_committed", default=False)  # from then on, "nothing was written" is untrue


def _backend(location: str) -> Backend:
    address = address_of(location)
    if isinstance(address, FileAddress):
        return SQLite(address.path, address.mode)
    from gof_tracker.storage.backends.postgres import PostgreSQL

    return PostgreSQL(address)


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
    def read(self, begin: Callable[[Connection], None] | None = None) -> Iterator[Session]:
        self._must_exist()
        with self._session() as session:
            (begin or self.backend.begin_read)(session.connection)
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
            session.locked_at = self.backend.begin_write(session.connection, dataset)
            self._check_schema(session)
            yield session
            if not session.discarded:
                self._commit(session)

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
            self._commit(session)

    def shrink(self) -> None:
        """Give unused space back after a write. That write stands, so a failure is only told."""
        try:
            with working("Freeing space"), self._session() as session:
                self.backend.shrink(session.connection)
        except GofError:
            logger.warning(
                f"{self.name} could not be made smaller, which takes room for two copies. Later writes reuse the space."
            )

    def is_new(self) -> bool:
        """Whether a write would have to create the schema."""
        if self._has_schema or not self.backend.exists():
            return not self._has_schema
        with self._session() as session:
            self.backend.begin_read(session.connection)
            return migrate.stored_version(session) is None

    def is_same_file(self, other: "Database") -> bool:
        a, b = self.backend, other.backend
        return isinstance(a, SQLite) and isinstance(b, SQLite) and a.exists() and a.path.samefile(b.path)

    def _create_schema(self) -> None:
        if self.is_new():
            migrate.load_alembic()  # slow, so not under the lock
            with self.migration() as session:
                if migrate.stored_version(session) is None:
                    migrate.to_newest(session)

    def _commit(self, session: Session) -> None:
        self.backend.commit(session.connection)
        has_committed.set(True)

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

import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import psycopg
import pytest

from gof_tracker import GofError

ROOT = Path(__file__).parents[1]
GOF = [sys.executable, "-m", "gof_tracker"]


@contextmanager
def refused(*words):
    with pytest.raises(GofError) as caught:
        yield
    for word in words:
        assert word in str(caught.value)


def alembic(*arguments):
    command = [sys.executable, "-m", "alembic", "-c", ROOT / "alembic.ini", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def on_a_small_disk(n_bytes, *arguments):
    """Run `gof` in a process whose files cannot grow past this size."""

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, n_bytes))

    return subprocess.run([*GOF, *arguments], preexec_fn=fill_the_disk, capture_output=True, text=True)


def directly(db, statement):
    """Run a statement as any other client of the database would."""
    on_postgres = db.startswith("postgresql")
    with closing(psycopg.connect(db, autocommit=True) if on_postgres else sqlite3.connect(db)) as connection:
        if not on_postgres:
            connection.execute("PRAGMA foreign_keys = ON")
        cursor = connection.execute(statement)
        rows = cursor.fetchall() if cursor.description else None
        connection.commit()
        return rows


def everything(tracker):
    """Every stored row, to show that nothing was written. The samples' cache may be cut into other chunks."""
    from gof_tracker.storage.schema import metadata

    names = metadata.tables.keys() - {"gof_sample_chunk"}
    return {name: sorted(map(repr, tracker.sql(f"SELECT * FROM {name}").tuples())) for name in names}


def column(rows, name):
    return [getattr(row, name) for row in rows]


def by_id(role, **values):
    return {"id": list(values), role: list(values.values())}


def samples(tracker, *names, dataset="d"):
    """These columns of the `samples` view, in order. A time is its text in UTC, to the minute."""
    rows = tracker.sql(f"SELECT {', '.join(names)} FROM samples WHERE dataset = '{dataset}'").tuples()
    rows = [tuple(f"{cell:%Y-%m-%d %H:%M}" if isinstance(cell, datetime) else cell for cell in row) for row in rows]
    return sorted(rows, key=lambda row: [(cell is None, cell) for cell in row])

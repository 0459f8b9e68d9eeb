"""Put a frozen dump into a database of either kind."""

import sqlite3
from contextlib import closing

import psycopg

from tests.frozen import FROZEN
from tests.helpers import alembic

# Each after those that it refers to.
TABLES = (
    "dataset model revision version event run param label label_block sample sample_block prediction"
    " prediction_block match snapshot basis standing lead"
)


def restore(db, rows):
    """Schema 0001 by its own migration, with the rows of a SQLite dump."""
    assert alembic("upgrade", "0001").returncode == 0
    with closing(sqlite3.connect(":memory:")) as dump:
        dump.executescript((FROZEN / "0001.sql").read_text())
        tables = [f"gof_{name}" for name in TABLES.split()]
        if rows != "0001.sql":
            dump.executescript("".join(f"DELETE FROM {name};" for name in tables) + (FROZEN / rows).read_text())
        if not db.startswith("postgresql"):
            with closing(sqlite3.connect(db)) as target:
                dump.backup(target)
            return
        with psycopg.connect(db) as target:
            for table in tables:
                with target.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                    for row in dump.execute(f"SELECT * FROM {table}"):
                        copy.write_row(row)
            for name in ("gof_dataset", "gof_version"):
                target.execute(f"SELECT setval('{name}_id_seq', max(id)) FROM {name}")

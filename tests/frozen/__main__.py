import sqlite3
import tempfile
from contextlib import chdir, closing

from gof_tracker import Tracker
from gof_tracker.storage.migrate import NEWEST
from tests.frozen import FROZEN, add_forecasts, fill

with tempfile.TemporaryDirectory() as folder, chdir(folder):
    with Tracker("frozen.db") as tracker:
        fill(tracker)
        add_forecasts(tracker)
    with closing(sqlite3.connect("frozen.db")) as connection:
        connection.execute("UPDATE gof_run SET recorded_by = NULL")
        (FROZEN / f"{NEWEST}.sql").write_text(
            "\n".join(line.rstrip() for statement in connection.iterdump() for line in statement.splitlines()) + "\n"
        )

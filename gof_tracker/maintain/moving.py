"""`copy` and `upgrade`."""

from contextlib import closing

from gof_tracker.common import clock
from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted
from gof_tracker.ingest.snapshots.pairs_view import rebuild_pair_arrays
from gof_tracker.results.records import Outcome
from gof_tracker.storage import migrate
from gof_tracker.storage.database import Database, Location
from gof_tracker.storage.state import all_datasets
from gof_tracker.storage.tables import copy_tables, is_empty


def copy(database: Database, location: Location) -> Outcome:
    if not str(location).strip():
        raise GofError("The target is empty. Give a new file's path or a postgresql:// URL.")
    with closing(Database(location)) as target, database.read() as source:
        refusal = GofError(f"{target.name} already holds gof data. Copy into a new file or an empty database.")
        if target.backend.location == database.backend.location or target.is_same_file(database):
            raise refusal  # the write would wait for our own read
        with target.write(None, create=True) as session:
            if not is_empty(session):
                raise refusal
            rows = copy_tables(source, session)
            for state in all_datasets(session):
                rebuild_pair_arrays(session, state)
    return Outcome(target.name, f"now holds a copy of {database.name}: {counted(rows, 'row')}")


def upgrade(database: Database) -> Outcome:
    with database.migration(create=False) as session:
        found = migrate.stored_version(session)
        if found is None or found >= migrate.NEWEST:
            migrate.require_newest(session)
            return Outcome(database.name, f"already has the newest schema, {found}")
        backup = database.backend.back_up(f"schema-{found}.{clock.instant(clock.now()):%Y%m%dT%H%M%S}.bak")
        migrate.to_newest(session)
    return Outcome(
        database.name, f"went from schema {found} to {migrate.NEWEST}" + (f"; the backup is {backup}" if backup else "")
    )

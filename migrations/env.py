"""Runs the migrations in one locked transaction: the caller's, or one on the database that gof would use."""

from contextlib import closing
from typing import Any

from alembic import context

from gof_tracker.common.errors import GofError
from gof_tracker.storage.backends.backend import VERSION_TABLE
from gof_tracker.storage.database import Database
from gof_tracker.storage.migrate import NEWEST, require_free_names, stored_version
from gof_tracker.storage.schema import BULK_TABLES, metadata
from gof_tracker.storage.session import Session


def is_compared(item: Any, _name: str | None, kind: str, *_: object) -> bool:
    by_trigger = kind == "foreign_key_constraint" and item.table.name in BULK_TABLES
    return not by_trigger or context.get_bind().dialect.name == "sqlite"


def migrate(session: Session) -> None:
    found = stored_version(session)
    if found is None:
        require_free_names(session)
    context.configure(
        connection=session.connection,
        target_metadata=metadata,
        version_table=VERSION_TABLE,
        render_as_batch=True,
        include_object=is_compared,
        include_name=lambda name, kind, _: kind != "table" or name in metadata.tables,
    )
    context.run_migrations()
    if found not in (None, NEWEST) and stored_version(session) == NEWEST:
        # Derived tables need live code, which a migration may not import.
        from gof_tracker.maintain.rebuild import rebuild

        rebuild(session)


def command_of_alembic() -> None:
    """As `alembic ...` runs it. Only `upgrade` changes the database, or creates it."""
    options = context.config.cmd_opts
    command = options.cmd[0].__name__ if options and hasattr(options, "cmd") else "upgrade"
    if command == "downgrade":
        raise GofError("gof has no downgrade. To go back, restore the backup that was made before the upgrade.")
    if command == "stamp":
        raise GofError("A stamp would claim a schema that the tables may not have. Run `gof upgrade` instead.")
    if context.is_offline_mode():
        raise GofError("--sql cannot work: the migrations read the stored rows and pack them. Run it without --sql.")

    def run(database: Database) -> None:
        with database.migration(create=command == "upgrade") as own:
            migrate(own)

    with closing(Database()) as database:
        if command == "upgrade":
            database.creating(run)
        else:
            run(database)


if given := context.config.attributes.get("session"):
    migrate(given)
else:
    try:
        command_of_alembic()
    except GofError as error:
        raise SystemExit(str(error)) from None

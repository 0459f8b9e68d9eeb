"""Runs the migrations in one locked transaction: the caller's, or one on the database that gof would use."""

from alembic import context

from gof_tracker.errors import GofError
from gof_tracker.storage.database import Database
from gof_tracker.storage.migrate import VERSION_TABLE, require_free_names, stored_version
from gof_tracker.storage.schema import metadata
from gof_tracker.storage.session import Session


def migrate(session: Session) -> None:
    if stored_version(session) is None:
        require_free_names(session)
    context.configure(
        connection=session.connection,
        target_metadata=metadata,
        version_table=VERSION_TABLE,
        render_as_batch=True,
        include_name=lambda name, kind, _: kind != "table" or name in metadata.tables,
    )
    context.run_migrations()


if given := context.config.attributes.get("session"):
    migrate(given)
else:
    try:
        with Database().migration() as own:
            migrate(own)
    except GofError as error:
        raise SystemExit(str(error)) from None

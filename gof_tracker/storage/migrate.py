"""The schema's version, and Alembic, which alone makes and changes the schema."""

import importlib
import threading
from pathlib import Path

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import listing
from gof_tracker.storage.backends.backend import VERSION_TABLE
from gof_tracker.storage.session import Session

NEWEST = "0002"
VIEWS = ("leaderboard", "versions", "history", "runs", "version_params", "samples", "pairs")

_PACKAGE = Path(__file__).parents[1]
# A checkout's own migrations come first: the copy made for an editable install goes stale.
_CHECKOUT = _PACKAGE.parent / "migrations"
SCRIPTS = _CHECKOUT if (_CHECKOUT / "versions" / "0001_gof_tables.py").exists() else _PACKAGE / "_migrations"

_alembic_in_use = threading.Lock()  # its `op` and `context` are global


def stored_version(session: Session, table_known: bool = False) -> str | None:
    if not table_known and VERSION_TABLE not in session.backend.table_names(session.connection):
        return None
    return session.backend.schema_version(session.connection)


def require_newest(session: Session, table_known: bool = False) -> None:
    version, name = stored_version(session, table_known), session.backend.name
    if version is None:
        raise GofError(f"{name} holds no gof data. Check --db, or start with `gof record` or `gof add-samples`.")
    if version < NEWEST:
        raise GofError(f"{name} has the older schema {version}. Run `gof upgrade` to bring it to {NEWEST}.")
    if version > NEWEST:
        raise GofError(f"{name} has schema {version}, newer than this program's {NEWEST}. Update gof-tracker.")


def load_alembic() -> None:
    importlib.import_module("alembic.command")


def require_free_names(session: Session) -> None:
    if taken := sorted(session.backend.table_names(session.connection) & set(VIEWS)):
        raise GofError(
            f"{session.backend.name} already has {listing(taken)}, which gof needs as the names of its views."
            " Give gof a database, or a PostgreSQL schema, of its own."
        )


def to_newest(session: Session) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"session": session})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    with _alembic_in_use:
        command.upgrade(config, NEWEST)

"""Work on whole tables: removing a version or a dataset, and copying a database."""

from gof_tracker.notices import progress
from gof_tracker.storage.board import forget_changes
from gof_tracker.storage.schema import metadata
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State


def remove_version(session: Session, state: State, version: int) -> None:
    forget_changes(session, state)  # another version's lead may date from this one's events
    for table in reversed(metadata.sorted_tables):
        column = "id" if table.name == "gof_version" else "version_id"
        if table.name == "gof_version" or column in table.c:
            session.run(f"DELETE FROM {table.name} WHERE {column} = :version", version=version)


def remove_dataset(session: Session, dataset: int) -> None:
    for table in reversed(metadata.sorted_tables):
        if "dataset_id" in table.c:
            owned = "dataset_id = :dataset"
        elif "version_id" in table.c:
            owned = "version_id IN (SELECT id FROM gof_version WHERE dataset_id = :dataset)"
        else:
            owned = "id = :dataset"
        session.run(f"DELETE FROM {table.name} WHERE {owned}", dataset=dataset)


def copy_tables(source: Session, target: Session) -> int:
    """Stream every row across, and count them."""
    copied = 0
    for table in progress(metadata.sorted_tables, "Copying", len(metadata.tables)):
        query = f"SELECT {', '.join(table.c.keys())} FROM {table.name}"
        size = 8 if "data" in table.c else 10_000  # a block holds thousands of values
        with source.backend.select(source.connection, query, size) as (names, batches):
            target.backend.load_rows(target.connection, table.name, names, batches)
        copied += target.value(f"SELECT count(*) FROM {table.name}")
    return copied


def is_empty(session: Session) -> bool:
    return session.row("SELECT 1 FROM gof_dataset LIMIT 1") is None

"""Work on whole tables: removing a version or a dataset, and copying a database."""

from sqlalchemy import func, select

from gof_tracker.common.notices import progress
from gof_tracker.storage import schema
from gof_tracker.storage.rankings import remove_changes
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State


def remove_version(session: Session, state: State, version: int) -> None:
    remove_changes(session, state)  # another version's lead may date from this one's events
    for table in reversed(schema.metadata.sorted_tables):
        owner = table.c.id if table is schema.version else table.c.get("version_id")
        if owner is not None:
            session.run(table.delete().where(owner == version))


def remove_dataset(session: Session, dataset: int) -> None:
    its_versions = select(schema.version.c.id).where(schema.version.c.dataset_id == dataset)
    for table in reversed(schema.metadata.sorted_tables):
        if "dataset_id" in table.c:
            owned = table.c.dataset_id == dataset
        elif "version_id" in table.c:
            owned = table.c.version_id.in_(its_versions)
        else:
            owned = table.c.id == dataset
        session.run(table.delete().where(owned))


def copy_tables(source: Session, target: Session) -> int:
    """Stream every row across, and count them. The pairs' arrays differ between the kinds, and are left out."""
    arrays = (schema.pair_array, schema.forecast_array)
    copied, tables = 0, [table for table in schema.metadata.sorted_tables if table not in arrays]
    for table in progress(tables, "Copying", len(tables)):
        size = 8 if "data" in table.c else 10_000  # a chunk holds thousands of values
        with source.unload(select(table), size) as batches:
            target.backend.load_rows(target.connection, table.name, table.c.keys(), batches)
        copied += target.value(select(func.count()).select_from(table))
    return copied


def is_empty(session: Session) -> bool:
    return session.row(select(schema.dataset).limit(1)) is None

"""Tags: notes on a version, which may change without making it another."""

from collections.abc import Mapping

from sqlalchemy import bindparam, select

from gof_tracker.evaluation.ranking.entrant import Members, Version
from gof_tracker.storage import schema
from gof_tracker.storage.session import Session, among
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import VERSION_COLUMNS, version_of

_tags = schema.tag.c
_OF_VERSIONS = (
    select(schema.tag).where(among(_tags.version_id), _tags.event <= bindparam("event")).order_by(_tags.event)
)
_NAMED = (
    select(_tags.value, *VERSION_COLUMNS)
    .join_from(schema.tag, schema.version)
    .where(schema.version.c.dataset_id == bindparam("dataset"), _tags.name == bindparam("name"))
    .order_by(_tags.event)
)


def tags_of(session: Session, state: State, members: Members) -> dict[str, str]:
    """A version's own or, of a model's versions joined, those that they all have."""
    held: dict[int, dict[str, str]] = {version: {} for version in members}
    for row in session.rows(_OF_VERSIONS, ids=members, event=state.event):
        held[row.version_id][row.name] = row.value
    first, *others = (tags.items() for tags in held.values())
    return {name: value for name, value in sorted(set(first).intersection(*others)) if value}


def ever_tagged(session: Session, state: State, name: str) -> list[tuple[str, Version]]:
    """Each value that this tag has had in the dataset, with its version."""
    return [(row.value, version_of(row)) for row in session.rows(_NAMED, dataset=state.dataset_id, name=name)]


def add_tags(session: Session, state: State, version: int, tags: Mapping[str, str]) -> None:
    owner = {"version_id": version, "event": state.event}
    session.insert(schema.tag, ({**owner, "name": name, "value": value} for name, value in tags.items()))

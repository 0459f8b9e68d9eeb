"""Give a version tags, and take them away."""

from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.tags import add_tags, tags_of


def set_tags(writer: Writer, version: Version, tags: dict[str, str]) -> int:
    """An empty value removes a tag. Counts those that change."""
    held = tags_of(writer.session, writer.state, version.members) if tags else {}
    if changes := {name: value for name, value in tags.items() if value != held.get(name, "")}:
        add_tags(writer.session, writer.append("tag", version=version.id), version.id, changes)
    return len(changes)

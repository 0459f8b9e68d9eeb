"""`tag`."""

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Assignments
from gof_tracker.ingest.runs.naming import tag_texts
from gof_tracker.ingest.runs.tags import set_tags
from gof_tracker.ingest.writer import Writer
from gof_tracker.query.asking import ask
from gof_tracker.query.references import resolve
from gof_tracker.results.records import Tag
from gof_tracker.results.rows import Rows
from gof_tracker.storage.tags import tags_of


def tag(writer: Writer, reference: str, given: Assignments) -> Rows[Tag]:
    """Returns all of the version's tags."""
    if not (tags := tag_texts(given, "The tag")):
        raise GofError("Give at least one tag, as NAME=VALUE. `gof show` lists a version's tags.")
    version = resolve(ask(writer.session, writer.workers, writer.state.name, {}), reference)
    set_tags(writer, version, tags)
    held = tags_of(writer.session, writer.state, version.members)
    rows = Rows.of(Tag, [Tag(version.model, version.name, name, value) for name, value in held.items()])
    rows.notes = [] if held else [f"{version.label} has no tags."]
    return rows

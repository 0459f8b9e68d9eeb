"""`promote`, `archive`, `restore` and `delete`."""

from gof_tracker.common import limits
from gof_tracker.common.clock import instant
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.ingest.writer import Writer
from gof_tracker.query.asking import ask
from gof_tracker.query.references import named, resolve
from gof_tracker.results.records import Outcome, Promotion
from gof_tracker.results.rows import Rows
from gof_tracker.standings.replay.timelines import rebuild_standings
from gof_tracker.storage import tables, versions
from gof_tracker.storage.database import Database
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State, current_state, find_state


def promote(writer: Writer, reference: str, alias: str) -> Rows[Promotion]:
    """Returns every holder of the alias, oldest first."""
    session, alias = writer.session, limits.checked_name(alias.strip().removeprefix("@"), "alias")
    if alias == "best" or "," in alias or "@" in alias:
        raise GofError(f"{alias!r} cannot be an alias: @best is always the winner, and a comma or @ would be misread.")
    version = resolve(ask(session, writer.workers, writer.state.name, {}), reference)
    if version.id in versions.archived(session, writer.state):
        raise GofError(f"{version.label} is archived. Put it back first with `gof restore`.")
    if versions.aliases(session, writer.state).get(alias) != version.id:
        writer.append("promote", version=version.id, alias=alias)
    held = [promoted for promoted in versions.promotions(session, writer.state) if promoted.alias == alias]
    holders = versions.versions_at(session, writer.state, [promoted.version_id for promoted in held])
    rows: list[Promotion] = []
    for promoted in held:
        holder, since = holders[promoted.version_id], instant(promoted.at)
        if rows:
            rows[-1].until = since
        rows.append(Promotion(alias, holder.model, holder.name, since, None))
    return Rows.of(Promotion, rows)


def set_archived(writer: Writer, reference: str, archive: bool) -> Outcome:
    session, kind = writer.session, "archive" if archive else "restore"
    version = named(session, writer.state, reference, exact_for=kind)
    if (version.id in versions.archived(session, writer.state)) == archive:
        return Outcome(version.label, "is already archived" if archive else "is not archived")
    _require_no_alias(session, writer.state, version)
    writer.append(kind, version=version.id)
    return Outcome(version.label, f"{kind}d")


def delete(database: Database, dataset: str, reference: str | None, whole: bool, yes: bool) -> Outcome:
    if (reference is None) != whole:
        raise GofError("Name either one version to delete, as model@version, or the whole dataset with --all.")
    with database.write(dataset) as session:
        state = current_state(session, dataset)
        version = None if reference is None else named(session, state, reference, exact_for="delete")
        if version:
            _require_no_alias(session, state, version)
        subject = version.label if version else dataset
        if not yes:
            raise GofError(f"Deleting {subject} with its history cannot be undone. Confirm it with --yes.")
        if version is None:
            tables.remove_dataset(session, state.dataset_id)
        else:
            tables.remove_version(session, state, version.id)
            if left := find_state(session, dataset):
                rebuild_standings(session, left)
    database.shrink()
    return Outcome(subject, "deleted")


def _require_no_alias(session: Session, state: State, version: Version) -> None:
    for alias, holder in versions.aliases(session, state).items():
        if holder == version.id:
            raise GofError(
                f"{version.label} is @{alias}. First promote another version with `gof promote --as {alias}`."
            )

"""`history`, `timeline` and `datasets`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gof_tracker.clock import instant
from gof_tracker.query.boards import About, boards
from gof_tracker.query.question import Question
from gof_tracker.records import Dataset, HistoryEntry, Lead
from gof_tracker.rows import Rows, required_fields
from gof_tracker.standings.selection import Contest, Selection
from gof_tracker.storage.board import Change, stored_changes
from gof_tracker.storage.snapshots import history_rows
from gof_tracker.storage.versions import count_versions, versions_at


def history(question: Question) -> Rows[HistoryEntry]:
    state = question.state
    if question.contest.per_model:
        rows = Rows.of(HistoryEntry, list(_joined_history(question)), state.settings.unit)
    else:
        names = required_fields(HistoryEntry)[1:]
        columns = dict(Rows.from_tuples(dict, names, history_rows(question.session, state, question.field)).columns)
        columns["recorded_at"] = list(map(instant, columns["recorded_at"]))
        columns["new_best"] = list(map(bool, columns["new_best"]))
        rows = Rows(
            HistoryEntry, {"dataset": [state.name] * len(columns["model"]), **columns}, unit=state.settings.unit
        )
    rows.names.remove("new_best")
    return rows


def _joined_history(question: Question) -> Iterator[HistoryEntry]:
    """No snapshot holds a model's versions joined, so the log is replayed. A row for each change of its pairs."""
    from gof_tracker.standings.replay import Field, steps

    leads = timeline(replace(question, contest=Contest(per_model=True)))
    took_lead, models = {(lead.since, lead.model) for lead in leads}, Field(per_model=True)
    for step in steps(question.session, question.state, Selection(), question.field):
        moment, revision = step.group.state, step.group.state.revision
        for before, after in models.follow(step):
            if after and (before is None or (after.moments, after.digest) != (before.moments, before.digest)):
                at, coverage = instant(moment.holds_from), after.moments.n / max(1, revision.n_scorable)
                yield HistoryEntry(  # type: ignore[misc]
                    *About(
                        moment.name,
                        after.model,
                        None,
                        revision.number,
                        at,
                        revision.n_samples,
                        revision.n_censored,
                        coverage,
                    ),
                    *after.statistics(),
                    n_versions=models.n_versions(after.model),
                    new_best=(at, after.model) in took_lead,
                )


def timeline(question: Question) -> Rows[Lead]:
    session, state = question.session, question.state
    changes: dict[str | None, list[Change]]
    if question.selection.is_whole and question.contest == Contest():
        changes = {None: stored_changes(session, state)}
    else:
        from gof_tracker.standings.replay import replay

        changes = replay(session, state, question.selection, question.contest, question.field)
    versions = versions_at(
        session, state, {change.version_id for each in changes.values() for change in each if change.version_id}
    )
    leads = []
    for group, each in changes.items():
        leader: tuple[str | None, str | None] = (None, None)
        for change in _as_seen(each):
            winner = versions.get(change.version_id or 0)
            model = winner.model if winner else None
            version = winner.version if winner and not question.contest.per_model else None
            if (model, version) != leader:
                since = instant(change.holds_from)
                leads.append(Lead(since, model, version, change.rmse, change.cause, group, change.n_versions))
                leader = model, version
    return Rows.of(Lead, leads, state.settings.unit)


def _as_seen(changes: list[Change]) -> list[Change]:
    """Of the changes at one time, a query sees only the last."""
    return list({change.holds_from: change for change in changes}.values())


def datasets(questions: Iterable[Question]) -> Rows[Dataset]:
    found = []
    for question in questions:
        session, state = question.session, question.state
        revision, winner = (state.revision, next(iter(boards(question, 1, only_challengers=True)[0].ranked), None))
        lead = (winner.version.label, winner.value("rmse")) if winner else (None, None)
        counts = (revision.n_samples, revision.n_censored, count_versions(session, state))
        found.append(Dataset(state.name, revision.number, *counts, revision.settings.unit, *lead))
    return Rows.of(Dataset, found)

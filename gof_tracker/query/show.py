"""`show`: one version, on its own pairs."""

from functools import cache

from gof_tracker.common.clock import instant
from gof_tracker.evaluation.account import near_misses
from gof_tracker.evaluation.arrays import Predictions
from gof_tracker.evaluation.entrant import Version
from gof_tracker.evaluation.scorer import GroupedPairs
from gof_tracker.query.bias import needs_serial_p, serial_p
from gof_tracker.query.boards import about
from gof_tracker.query.question import Question
from gof_tracker.results.records import Account, Promotion, Run, VersionDetail
from gof_tracker.results.rows import Rows, field_names
from gof_tracker.standings.leads import each_once
from gof_tracker.standings.scope import Group
from gof_tracker.storage import versions
from gof_tracker.storage.predictions import joined_predictions
from gof_tracker.storage.runs import definition_of, runs_of
from gof_tracker.storage.training import trained_until


def show(question: Question, version: Version) -> list[VersionDetail]:
    session, state = question.session, question.state
    definition, runs = definition_of(session, state, version), _runs(question, version)
    promotions = Rows.of(Promotion, [] if version.joined else _promotions(question, version))
    aliases = [promotion.alias for promotion in promotions if promotion.until is None]
    is_archived = version.id in versions.archived(session, state)
    predictions = cache(lambda: joined_predictions(session, state, version.members))
    until = trained_until(session, state, version.members)
    entrants = [entrant for (entrant,) in question.entrants([version])]
    scores, details = GroupedPairs.summed([entrant.moments for entrant in entrants]), []
    by_group = zip(question.scope.groups, entrants, scores.statistics(), scores.reasons(), strict=True)
    for group, entrant, statistics, reasons in by_group:
        n = entrant.n_covered
        has_gaps = n < group.n_scorable and state.revision.keyed_by_time
        detail = VersionDetail(
            **about(state, group.counts, version, n),
            **statistics,
            unit=state.settings.unit,
            params=definition.params,
            equation=definition.equation,
            aliases=aliases,
            archived=is_archived,
            undefined=reasons,
            samples=_account(group, version, n, predictions() if has_gaps else None, until),
            runs=runs,
            promotions=promotions,
            pooled=group.pooled(),
            group=group.name,
            trained_until=None if until is None else state.revision.time_of(until),
        )
        if needs_serial_p(group, detail):
            detail.sign_p_serial = serial_p(group, group.pairs(version.members))
        details.append(detail)
    return details


def _runs(question: Question, version: Version) -> Rows[Run]:
    rows = runs_of(question.session, question.state, version.members)
    columns = {name: [getattr(row, name) for row in rows] for name in field_names(Run)}
    return Rows(Run, columns | {"recorded_at": list(map(instant, columns["recorded_at"]))})


def _account(
    group: Group, version: Version, paired: int, predictions: Predictions | None, until: int | None
) -> Account:
    """With the predictions, it finds the samples that just miss one."""
    counts, revision, near, advice = group.counts, group.state.revision, 0, None
    if predictions is not None:
        samples, numbers = each_once(group.samples), group.samples.number[group.pairs(version.members).row]
        near, advice = near_misses(samples, predictions, numbers, revision.settings, revision.whole_days, until)
    return Account(paired, counts.n_scorable - paired - near, near, counts.n_samples - counts.n_scorable, advice)


def _promotions(question: Question, version: Version) -> list[Promotion]:
    found: list[Promotion] = []
    holding: dict[str, Promotion] = {}
    for promoted in versions.promotions(question.session, question.state):
        if promoted.alias in holding:
            holding.pop(promoted.alias).until = instant(promoted.at)
        if promoted.version_id == version.id:
            holding[promoted.alias] = Promotion(promoted.alias, version.model, version.name, instant(promoted.at), None)
            found.append(holding[promoted.alias])
    return found

"""`show`: one version, on its own pairs."""

from functools import cache

import numpy as np

from gof_tracker.common.clock import instant
from gof_tracker.evaluation.arrays import Predictions
from gof_tracker.evaluation.pairing.account import near_misses
from gof_tracker.evaluation.pairing.pair import scored_values
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.statistics.table import STORED
from gof_tracker.query.bias import needs_serial_p, serial_p
from gof_tracker.query.boards import about, own_statistics
from gof_tracker.query.levels import on_levels_of
from gof_tracker.query.question import Question
from gof_tracker.results.records import Account, Promotion, Run, VersionDetail, score_fields
from gof_tracker.results.rows import Rows, field_names
from gof_tracker.standings.group import Group
from gof_tracker.standings.leads import count_samples, each_once
from gof_tracker.storage import versions
from gof_tracker.storage.predictions import joined_predictions
from gof_tracker.storage.runs import definition_of, runs_of
from gof_tracker.storage.tags import tags_of
from gof_tracker.storage.training import trained_until


def show(question: Question, version: Version) -> list[VersionDetail]:
    question = on_levels_of(question, [version])
    session, state = question.session, question.state
    definition, runs = definition_of(session, state, version), _runs(question, version)
    promotions = Rows.of(Promotion, [] if version.joined else _promotions(question, version))
    aliases = [promotion.alias for promotion in promotions if promotion.until is None]
    is_archived = version.id in versions.archived(session, state)
    predictions = cache(lambda: joined_predictions(session, state, version.members))
    until, tags = trained_until(session, state, version.members), tags_of(session, state, version.members)
    scope, members, further = question.scope, question.members(version), question.rank_by.further
    undefined, details = scope.own_scores(members, further).reasons([*STORED.values(), *further]), []
    for group, statistics, reasons in zip(scope.groups, own_statistics(question, version), undefined, strict=True):
        n_differs = scope.scoring.average or state.revision.axis
        n = count_samples(group.samples, group.pairs(members).row) if n_differs else statistics["n"]
        has_gaps = n < group.n_scorable and state.revision.keyed_by_time
        detail = VersionDetail(
            **about(state, group.counts, version, n),
            **score_fields(statistics, question.scoring),
            unit=question.unit,
            params=definition.params,
            tags=tags,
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
    unscorable = counts.n_samples - counts.n_scorable
    if group.scoring.changes_pairs:
        censored = int(np.count_nonzero(np.isnan(scored_values(each_once(group.samples), revision.settings))))
        predicted = np.concatenate([group.pairs(version.members).row, group.rows_outside(version.members)])
        outside = count_samples(group.samples, predicted) - paired
        missing = counts.n_scorable - paired - outside
        return Account(paired, missing, 0, censored, None, unscored=unscorable - censored + outside)
    if predictions is not None:
        samples, numbers = each_once(group.samples), group.samples.number[group.pairs(version.members).row]
        near, advice = near_misses(samples, predictions, numbers, revision.settings, revision.whole_days, until)
    return Account(paired, counts.n_scorable - paired - near, near, unscorable, advice)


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

"""`show`: one version, on its own pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gof_tracker.common.clock import instant
from gof_tracker.evaluation.arrays import Ints, Predictions
from gof_tracker.evaluation.pairing.account import horizon, near_misses
from gof_tracker.evaluation.pairing.pair import scored_values
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.statistics.table import STORED
from gof_tracker.query.boards import about, own_statistics
from gof_tracker.query.judging.bias import needs_serial_p, serial_p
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
    """A detail for each group."""
    question = on_levels_of(question, [version])
    session, state, scope = question.session, question.state, question.scope
    until = trained_until(session, state, version.members)
    facts = _facts(question, version, until)
    predictions = _LazyPredictions(question, version)
    members, further = question.members(version), question.rank_by.further
    undefined = scope.own_scores(members, further).reasons([*STORED.values(), *further])
    details = []
    for group, statistics, reasons in zip(scope.groups, own_statistics(question, version), undefined, strict=True):
        n_counts_samples = not scope.scoring.average and not state.revision.axis
        paired = statistics["n"] if n_counts_samples else count_samples(group.samples, group.pairs(members).row)
        if scope.scoring.changes_pairs:
            account = _scoring_account(group, version, paired)
        else:
            account = _pairing_account(group, version, paired, predictions, until)
        detail = VersionDetail(
            **about(state, group.counts, version, paired),
            **score_fields(statistics, question.scoring),
            **facts,
            undefined=reasons,
            samples=account,
            pooled=group.pooled(),
            group=group.name,
        )
        if needs_serial_p(group, detail):
            detail.sign_p_serial = serial_p(group, group.pairs(version.members))
        details.append(detail)
    return details


def _facts(question: Question, version: Version, until: int | None) -> dict[str, Any]:
    """The fields that are the same in every group."""
    session, state = question.session, question.state
    definition = definition_of(session, state, version)
    promotions = Rows.of(Promotion, [] if version.joined else _promotions(question, version))
    return {
        "unit": question.unit,
        "params": definition.params,
        "equation": definition.equation,
        "tags": tags_of(session, state, version.members),
        "aliases": [promotion.alias for promotion in promotions if promotion.until is None],
        "archived": version.id in versions.archived(session, state),
        "runs": _runs(question, version),
        "promotions": promotions,
        "trained_until": None if until is None else state.revision.time_of(until),
    }


def _runs(question: Question, version: Version) -> Rows[Run]:
    rows = runs_of(question.session, question.state, version.members)
    columns = {name: [getattr(row, name) for row in rows] for name in field_names(Run)}
    return Rows(Run, columns | {"recorded_at": list(map(instant, columns["recorded_at"]))})


def _scoring_account(group: Group, version: Version, paired: int) -> Account:
    """Where the scoring options may leave samples out."""
    counts, settings = group.counts, group.state.revision.settings
    censored = int(np.count_nonzero(np.isnan(scored_values(each_once(group.samples), settings))))
    predicted = np.concatenate([group.pairs(version.members).row, group.rows_outside(version.members)])
    outside = count_samples(group.samples, predicted) - paired
    unscorable = counts.n_samples - counts.n_scorable - censored
    return Account(paired, counts.n_scorable - paired - outside, 0, censored, None, unscored=unscorable + outside)


@dataclass
class _LazyPredictions:
    """A version's predictions, which are read only if a sample may just miss one."""

    question: Question
    version: Version

    @cached_property
    def _all(self) -> Predictions:
        return joined_predictions(self.question.session, self.question.state, self.version.members)

    @cached_property
    def _by_time(self) -> tuple[Ints, Ints]:
        order = np.argsort(self._all.time_or_id, kind="stable")
        return order, self._all.time_or_id[order]

    def around(self, group: Group) -> Predictions:
        """Those of one site are quickly found among all. A period's lie apart, so they are picked out here."""
        if not self.question.selection.by or not group.has_several_sites():
            return self._all
        order, times = self._by_time
        margin = 2 * horizon(group.state.settings)  # no advice reaches further
        first, last = times.searchsorted([group.samples.time.min() - margin, group.samples.time.max() + margin])
        return self._all if last - first == len(times) else self._all[np.sort(order[first:last])]


def _pairing_account(
    group: Group, version: Version, paired: int, predictions: _LazyPredictions, until: int | None
) -> Account:
    counts, revision = group.counts, group.state.revision
    near, advice = 0, None
    if paired < counts.n_scorable and revision.keyed_by_time:
        samples, numbers = each_once(group.samples), group.samples.number[group.pairs(version.members).row]
        nearby = predictions.around(group)
        near, advice = near_misses(samples, nearby, numbers, revision.settings, revision.whole_days, until)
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

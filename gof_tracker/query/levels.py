"""The levels at which a question scores quantiles."""

from collections.abc import Iterable
from dataclasses import replace

from gof_tracker.evaluation.ranking.entrant import Entrant, Version
from gof_tracker.evaluation.statistics.quantile_scores import at_levels, usual_levels
from gof_tracker.evaluation.statistics.statistic import Levels, Statistic
from gof_tracker.evaluation.statistics.table import are_all, with_levels
from gof_tracker.query.question import Question
from gof_tracker.storage.snapshots import entrants_at


def on_usual_levels(question: Question) -> Question:
    """For a ranking: those that most of its versions have."""
    if not _may_need_levels(question):
        return question
    snapshots = _snapshots(question)
    return _on(question, usual_levels(_levels(snapshots, each) for each in question.versions_to_rank), snapshots)


def on_levels_of(question: Question, versions: Iterable[Version]) -> Question:
    """For a question about some versions: those that all of them have, and the baseline too."""
    rank_by = question.rank_by
    if not _may_need_levels(question) or rank_by.pairwise:
        return question
    snapshots = _snapshots(question)
    held = [set(_levels(snapshots, version)) for version in (*versions, rank_by.baseline) if version]
    held = [levels for levels in held if levels]  # a version without quantiles has no say
    shared = set.intersection(*held) if held else set()
    return _on(question, tuple(sorted(shared)), snapshots)


def _may_need_levels(question: Question) -> bool:
    metric, columns = question.rank_by.metric, question.rank_by.columns
    return any(each.levels is not None for each in (metric, *columns)) or are_all(columns)


def _snapshots(question: Question) -> dict[int, Entrant]:
    return {entrant.id: entrant for entrant in entrants_at(question.session, question.state)}


def _levels(snapshots: dict[int, Entrant], version: Version) -> Levels:
    return tuple(sorted({each.level for id in version.members for each in snapshots[id].pinball or ()}))


def _on(question: Question, levels: Levels, snapshots: dict[int, Entrant]) -> Question:
    rank_by, scoring = question.rank_by, question.selection.scoring
    metric, columns = at_levels(rank_by.metric, levels), with_levels(rank_by.columns, levels)
    # Where no prediction can lack a level that its version has, the snapshots' sums serve.
    may_lack = scoring.transform or rank_by.per_model or any(_has_gaps(each, metric) for each in snapshots.values())
    scoring = replace(scoring, needed_levels=(metric.levels or ()) if may_lack else ())
    rank_by = replace(rank_by, metric=metric, columns=tuple(columns))
    return replace(question, rank_by=rank_by, selection=replace(question.selection, scoring=scoring))


def _has_gaps(snapshot: Entrant, metric: Statistic) -> bool:
    return any(each.n < snapshot.n for each in snapshot.pinball or () if each.level in (metric.levels or ()))

"""Questions about several datasets: their list, their winners side by side, and a leaderboard over them all."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from gof_tracker.common.errors import GofError, unknown
from gof_tracker.common.words import listing
from gof_tracker.query.boards import boards
from gof_tracker.query.question import Question
from gof_tracker.query.ranking import require_some, standings_of, winner_of
from gof_tracker.query.reasons import why_no_winner
from gof_tracker.results.records import Best, DatasetSummary, OverallStanding, Standing
from gof_tracker.results.rows import Rows
from gof_tracker.storage.versions import count_versions, versions_at


def summaries(questions: Iterable[Question]) -> Rows[DatasetSummary]:
    return Rows.of(DatasetSummary, list(map(_summary, questions)))


def _summary(question: Question) -> DatasetSummary:
    (board,) = boards(question, 1, only_challengers=True)
    revision, winner = question.state.revision, next(iter(board.ranked), None)
    return DatasetSummary(
        dataset=question.state.name,
        revision=revision.number,
        n_samples=revision.n_samples,
        n_censored=revision.n_censored,
        n_versions=count_versions(question.session, question.state),
        unit=revision.settings.unit,
        best=winner and winner.version.label,
        rmse=winner and winner.statistics["rmse"],
    )


def winners(questions: Sequence[Question]) -> Rows[Best]:
    """Of each dataset and group that has one, ready to be held to the acceptable ranges."""
    from gof_tracker.query.judging.bias import serial_p_on_board

    found, notes = [], []
    for question in _with_own_models(questions):
        for board in boards(question, 1):
            if not board.ranked:
                notes.append(why_no_winner(question, board))
                continue
            p = serial_p_on_board(question, board, board.ranked[0])
            found.append(replace(winner_of(question, board), sign_p_serial=p))
    rows = Rows.of(Best, found)
    rows.pooled, rows.notes = any(best.pooled for best in found), notes
    return rows


def overall_leaderboard(questions: Sequence[Question], top: int | None) -> Rows[OverallStanding]:
    require_some(top)
    questions = _with_own_models(questions)
    lines, notes = _overall(questions, top)
    if lines and not any(line.rank for line in lines):
        notes.append(f"No {questions[0].rank_by.entrant} is ranked in every dataset.{_way_to_a_rank(questions)}")
    rows = Rows.of(OverallStanding, lines)
    rows.pooled, rows.notes = any(question.rows_are_pooled() for question in questions), notes
    return rows


def _overall(questions: Sequence[Question], top: int | None) -> tuple[list[OverallStanding], list[str]]:
    groups: dict[str | None, dict[str, list[Standing]]] = defaultdict(lambda: defaultdict(list))
    notes: list[str] = []
    for question in questions:
        standings = standings_of(question, boards(question), None, advise=False)
        notes += standings.notes
        for standing in standings:
            groups[standing.group][standing.label].append(standing)
    lines, scoring = [], _all_scoring(questions)
    for entrants in groups.values():
        of_group = [_line(questions, standings, scoring) for standings in entrants.values()]
        lines += _ranked(of_group, len(questions))[:top]
    return lines, notes


def _line(questions: Sequence[Question], standings: list[Standing], scoring: str | None) -> OverallStanding:
    rank_by, first = questions[0].rank_by, standings[0]
    metric = "relative" if rank_by.pairwise else rank_by.metric.name
    ranked = [each for each in standings if each.rank]
    scores = {each.dataset: getattr(each, metric) for each in ranked}
    lacking = [question.state.name for question in questions if question.state.name not in scores]
    return OverallStanding(
        group=first.group,
        rank=None,
        model=first.model,
        version=first.version,
        mean_rank=fmean(each.rank for each in ranked if each.rank) if ranked else None,
        n_datasets=len(ranked),
        metric=metric,
        scores=scores,
        note=f"is not ranked in {listing(lacking)}" if lacking else None,
        further={"skill": _overall_skill([each.skill for each in ranked])} if rank_by.baseline else {},
        scoring=scoring,
    )


def _all_scoring(questions: Sequence[Question]) -> str | None:
    """Each part of the datasets' words, once."""
    parts = (part for question in questions for part in (question.scoring or "").split("; "))
    return "; ".join(dict.fromkeys(parts)) or None


def _overall_skill(skills: list[float | None]) -> float | None:
    """1 less the geometric mean of the ratios to the baseline's scores."""
    ratios = [1 - skill for skill in skills if skill is not None]
    if not ratios or len(ratios) < len(skills):
        return None
    return 1 - math.exp(fmean(map(math.log, ratios))) if all(ratios) else 1.0


def _ranked(lines: list[OverallStanding], n_datasets: int) -> list[OverallStanding]:
    lines.sort(key=lambda line: (-line.n_datasets, line.mean_rank))
    ranks: dict[float | None, int] = {}
    for position, line in enumerate(lines, 1):
        line.rank = ranks.setdefault(line.mean_rank, position) if line.n_datasets == n_datasets else None
    return lines


def _way_to_a_rank(questions: Sequence[Question]) -> str:
    if questions[0].rank_by.per_model:
        return ""
    by_model, _ = _overall([replace(each, rank_by=replace(each.rank_by, per_model=True)) for each in questions], 1)
    return " Ask with --per model, which joins each model's versions." if any(line.rank for line in by_model) else ""


def _with_own_models(questions: Sequence[Question]) -> list[Question]:
    """A model that is asked for need not be in every dataset."""
    if not questions or not (wanted := questions[0].rank_by.models):
        return list(questions)
    present = [{version.model for version in versions_at(each.session, each.state).values()} for each in questions]
    for model in set(wanted).difference(*present):
        raise unknown("model", model, sorted(set().union(*present)), "these datasets")
    narrowed = []
    for question, models in zip(questions, present, strict=True):
        if not (own := tuple(model for model in wanted if model in models)):
            raise GofError(f"{question.state.name!r} has none of the models {listing(wanted)}. Leave it out.")
        narrowed.append(replace(question, rank_by=replace(question.rank_by, models=own)))
    return narrowed

"""In words, why a version is unranked or none can win. An option is tried before it is recommended."""

from collections.abc import Iterator
from dataclasses import replace

from gof_tracker.common import clock
from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted, rounded
from gof_tracker.evaluation.ranking.verdict import Place
from gof_tracker.query.boards import Board, boards, rankings_of
from gof_tracker.query.question import Question


def why_unranked(question: Question, board: Board, place: Place, advise: bool) -> str:
    """What follows the version's name. With `advise`, it ends with the option that would rank it, if one does."""
    metric, group, overlap = question.rank_by.metric.name, board.group or question.scope, place.overlap
    if not place.n_own:
        return f"has no pairs{_outside(question, place)}"
    if place.statistics[metric] is None:
        (reasons,) = group.scores(group.pairs(place.version.members)).reasons([question.rank_by.metric])
        return f"has no {metric}: {reasons[metric]}"
    if board.verdict.obstacle:
        return "was scored on other samples than some of its rivals"
    if question.rank_by.pairwise:
        return "shares no samples with the ranked, or has no score on those that it shares"
    if overlap is None:
        return f"has no {metric} on the samples that all share"
    winner, n_basis = board.ranked[0].version, board.n_basis
    if overlap.n_in_basis == n_basis:
        return f"has no {metric} on the samples of the basis"
    basis = counted(n_basis, "pair" if question.state.revision.axis else "sample")
    note = f"covers {overlap.n_in_basis:,} of the {basis} of the basis{_outside(question, place)}"
    if not overlap.n_shared:
        return f"{note}, and shares none with {winner.label}"
    if skips_extremes := _skips_extremes(question, overlap.n_in_basis / n_basis, overlap.variation):
        note += f", but only {overlap.variation:.0%} of the observed variation"
    note += (
        f"; on the {overlap.n_shared:,} that it shares with {winner.label},"
        f" its {metric} is {rounded(overlap.own_score)} against {rounded(overlap.winner_score)}"
    )
    is_fair = not skips_extremes and not place.statistics.get("n_predicted_outside")
    if advise and overlap.beats_winner and is_fair and (option := _way_to_rank(question, board, place)):
        note += f"; {option} would rank it"
    return note


def _outside(question: Question, place: Place) -> str:
    n = place.statistics.get("n_predicted_outside")
    return f" ({counted(n, 'prediction')} outside the domain of {question.selection.scoring.transform})" if n else ""


def _skips_extremes(question: Question, share: float, variation: float) -> bool:
    from gof_tracker.evaluation.ranking.coverage import least_variation, reaches

    least = question.scope.rule(question.rank_by).min_coverage
    return not reaches(variation, least_variation(min(share, least)))


def _way_to_rank(question: Question, board: Board, place: Place) -> str | None:
    if question.selection.by:  # an option holds for every group, and trying it would cost them all
        return None
    for option, trial in _other_questions(question, board, place):
        if option not in question.tried:
            (ranking,) = rankings_of(trial)
            question.tried[option] = ranking.sort_keys.keys()
        if place.version.id in question.tried[option]:
            return option
    return None


def _other_questions(question: Question, board: Board, place: Place) -> Iterator[tuple[str, Question]]:
    """The periods within which the version covers enough of the winner's samples, and then --common."""
    from gof_tracker.evaluation.ranking.coverage import reaches

    scope, revision = question.scope, question.state.revision
    own, rival = (scope.samples.time[scope.pairs(each.version.members).row] for each in (place, board.ranked[0]))
    if place.overlap and (first := int(own.min())) != clock.NO_TIME:
        last, least = int(own.max()), scope.rule(question.rank_by).min_coverage
        since, until = revision.time_text(first), revision.time_text(last)
        later = replace(question.selection, since=clock.period(since, "--since").first)
        times = scope.samples.time
        if first > times.min() and reaches(place.overlap.n_shared / int((rival >= first).sum()), least):
            yield f"--since {since}", replace(question, selection=later)
        if last < times.max() and reaches(
            place.overlap.n_shared / int(((rival >= first) & (rival <= last)).sum()), least
        ):
            within = replace(later, until=clock.period(until, "--until").last)
            yield f"--since {since} --until {until}", replace(question, selection=within)
    yield "--common", question.ranked_by(common=True)


def why_no_winner(question: Question, board: Board) -> str:
    """For a board on which nothing is ranked, with its unranked places."""
    rank_by, where = question.rank_by, f"{question.state.name!r}{f' in {board.name}' if board.name else ''}"
    entrant = rank_by.entrant
    if board.verdict.obstacle == "model":
        cause = f"No version of {where} can win: the best model has no version that covers enough of the samples."
    elif board.verdict.obstacle:
        apart = "no sample is paired by all of them" if rank_by.common else "they were scored on different samples"
        cause = f"No {entrant} of {where} can win: {apart}."
    elif board.unranked:
        place = max(board.unranked, key=lambda place: place.n_own)
        cause = f"Nothing in {where} can be ranked by {rank_by.metric.name}:"
        cause += f" {place.version.label} {why_unranked(question, board, place, advise=False)}."
        if not place.n_own:
            return f"{cause} `gof show` says why samples are unpaired."
    else:
        cause = "it had no version then" if question.as_of else "it has no version, or all are archived"
        return f"Nothing in {where} can be ranked by {rank_by.metric.name}: {cause}."
    return f"{cause} {_way_to_a_winner(question, board)}".strip()


def _way_to_a_winner(question: Question, board: Board) -> str:
    if not question.rank_by.per_model:
        for group, ranking in zip(question.scope.groups, rankings_of(question.ranked_by(per_model=True)), strict=True):
            if group.name == board.name and (winner := ranking.winner):
                return f"Ask with --per model, which joins each model's versions: {winner.version.label} then wins."
    if not board.verdict.obstacle:
        return ""
    neither = "" if question.rank_by.per_model else "With --per model there is no winner either. "
    return f"{neither}Select samples that they share, or archive the versions that do not belong."


def nothing_to_rank(question: Question) -> GofError:
    return GofError(why_no_winner(question, max(boards(question), key=lambda board: bool(board.verdict.obstacle))))

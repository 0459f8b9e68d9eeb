"""The report's first words: how far the winner leads, and where it falls short."""

from dataclasses import replace

from gof_tracker.common.words import counted, rounded, with_unit
from gof_tracker.evaluation.arrays import shared
from gof_tracker.output.comparisons import p_in_words
from gof_tracker.output.fit_tables import acceptable
from gof_tracker.output.wording import spoken, unit_of
from gof_tracker.query.boards import Board
from gof_tracker.query.judging.compare import compare
from gof_tracker.query.judging.ties import can_test
from gof_tracker.query.question import Question
from gof_tracker.results.records import Comparison, Standing

_BOUNDS = {"<=": "at most", ">=": "at least", "<": "below", ">": "above"}


def margin(question: Question, board: Board) -> str | None:
    """Over the runner-up, as `compare` gives it."""
    if len(board.ranked) < 2:
        return None
    (winner, second), metric, scope = board.ranked[:2], question.rank_by.metric, question.scope
    if not len(shared(scope.pairs(winner.version.members), scope.pairs(second.version.members))[0]):
        return f"It shares no samples with the runner-up, {second.version.label}."
    scores = [winner.statistics[metric.name], second.statistics[metric.name]]
    where, test = "", "no test, so no interval"
    if can_test(question):
        plain = replace(question, rank_by=replace(question.rank_by, pairwise=False, baseline=None))
        (found,) = compare(plain, winner.version, second.version)
        scores, test = [found.score_a, found.score_b], _test_in_words(found, -1 if metric.best == "lowest" else 1)
        if found.n != winner.statistics["n"] or question.rank_by.pairwise:
            where = f" on the {counted(found.n, found.counted)} that both cover"
    if None in scores:
        return None
    ahead = metric.shortfall(scores[1]) - metric.shortfall(scores[0])
    unit = unit_of(metric.name, question.unit)
    unit = "percentage points" if unit == "%" else unit
    amount = f"{with_unit(abs(ahead), unit)} {'better' if ahead > 0 else 'worse'} than"
    name, how = spoken(metric.name), amount if ahead else "the same as"
    return f"Its {name}{where} is {how} that of the runner-up, {second.version.label} ({test})."


def _test_in_words(found: Comparison, sign: int) -> str:
    """`sign` turns a difference of the scores into the margin."""
    if found.p_value is None:
        return f"no interval: {found.reason}"
    if found.ci_low is None or found.ci_high is None:
        p = p_in_words(found.p_value)
        return f"better in {rounded(found.wins_a)} of {rounded(found.n_groups)} groups; {p}, {found.method}"
    low, high = sorted(sign * end + 0.0 for end in (found.ci_low, found.ci_high))
    return f"95% interval {rounded(low)} to {rounded(high)}, {found.method}"


def misses(winner: Standing) -> list[str]:
    """A sentence for each way in which it misses the acceptable ranges."""
    lean = "high" if winner.n_positive > winner.n_negative else "low"
    biased = (
        f"It is too {lean} more often than chance explains, with {winner.n_positive:,} predictions too high"
        f" and {winner.n_negative:,} too low"
    )
    meanings = {
        "mare_pct": "Its errors are large beside the observed values",
        "r2": "Its predictions do not rise and fall closely enough with the observed values",
        "nse": "It explains too little of the observed variation",
    }
    if (winner.nse or 0) <= 0:
        meanings["nse"] = "It is no better than always predicting the observed mean"
    facts: dict[str, list[str]] = {}
    for name in winner.missed_ranges():
        value, (relation, limit) = getattr(winner, name), acceptable(name).split()
        meaning = "Not all can be judged on these samples" if value is None else meanings.get(name, biased)
        fact = "undefined" if value is None else f"{rounded(value)} and should be {_BOUNDS[relation]} {limit}"
        facts.setdefault(meaning, []).append(f"{name} is {fact}")
    return [f"{meaning}: {'; '.join(said)}." for meaning, said in facts.items()]

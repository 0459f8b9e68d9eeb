"""`report`: one page that opens offline."""

import os
from dataclasses import replace
from functools import cache
from importlib.metadata import version as release_of
from typing import Any

import jinja2
import vl_convert

from gof_tracker.common import clock
from gof_tracker.common.words import counted
from gof_tracker.evaluation.calendar import PERIODS
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.output.files import kind_of, replacing
from gof_tracker.output.fit_tables import acceptable, names_in, serial_note, title_of
from gof_tracker.output.rankings import best_sentence
from gof_tracker.output.wording import heading
from gof_tracker.pictures import answer, fit, forecasts, rankings, rolling
from gof_tracker.pictures.embedding import fluid, packed
from gof_tracker.pictures.explorer import Explorer
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.history import history, is_one_sitting
from gof_tracker.pictures.leaders import Leaders
from gof_tracker.pictures.subject import Subject
from gof_tracker.query import ranking
from gof_tracker.query.boards import Board, boards
from gof_tracker.query.configuration import configuration
from gof_tracker.query.judging.bias import serial_p_on_board
from gof_tracker.query.judging.ties import can_test, tied_versions
from gof_tracker.query.question import Question
from gof_tracker.query.reasons import why_no_winner
from gof_tracker.query.show import show
from gof_tracker.results.records import Standing
from gof_tracker.results.rows import cell_text
from gof_tracker.storage.versions import archived, versions_at

_MOST_ROWS = 1_000
_SIDE_BY_SIDE = 3
_LEAST_FOR_CDF, _MOST_LISTED = 10, 40  # groups


def report(question: Question, log: bool, output: str | os.PathLike[str] | None) -> str:
    if output is not None:
        kind_of(output, ("html", "htm"))
    whole, session, state = question.ungrouped(), question.session, question.state
    (board,) = boards(whole)
    standings = list(ranking.standings_of(whole, [board], _MOST_ROWS))
    values: dict[str, Any] = {
        "dataset": state.name,
        "settings": configuration(state),
        "entrant": question.rank_by.entrant,
        "n_unselected": state.revision.counts.n_samples - whole.scope.counts.n_samples,
        "rule": _rule(whole),
        "models": question.rank_by.models,
        "keyed_by": state.revision.keyed_by,
        "selection": _selection(question),
        "scoring": whole.scoring,
        "unit": whole.unit,
        "tie_test": "Wilcoxon's test across groups" if whole.selection.scoring.across else "95% model confidence set",
        "compared": "pair" if state.revision.axis else "sample",
        "metric": question.rank_by.metric.name,
        "standings": standings,
        "ranks": {line.label: line.rank for line in standings},
        "n_versions": len(board.ranked) + len(board.unranked),
        "n_ranked": len(board.ranked),
        "archived": [each.label for each in versions_at(session, state, archived(session, state)).values()],
        "best": None,
    }
    if board.ranked:
        values |= _about_the_winner(question, Leaders(whole, board), log)
        values |= _goodness_of_fit(whole, board, standings)
    else:
        values["answer"] = why_no_winner(whole, board)
    page = _template().render(values, made=clock.instant(clock.now()), release=release_of("gof-tracker"))
    if output is not None:
        with replacing(output) as draft:
            draft.write_text(page, encoding="utf-8")
    return page


def _about_the_winner(question: Question, leaders: Leaders, log: bool) -> dict[str, Any]:
    whole, board = leaders.question, leaders.board
    best, subject = ranking.winner_of(whole, board), Subject(whole, board.ranked[0].version, log)
    figures = {
        "scores": _of_the_scores(leaders),
        "residuals": [fit.histogram(subject), fit.normal_quantiles(subject)],
        "groups": _of_the_groups(question, leaders),
    }
    rivals = (Subject(whole, version, log) for version in _to_explore(leaders)[1:])
    return {
        "best": best,
        "answer": best_sentence(best),
        "margin": answer.margin(whole, board),
        **_ties(leaders),
        "detail": show(whole, subject.version)[0],
        "figures": {section: list(map(fluid, some)) for section, some in figures.items()},
        "explorer": Explorer([subject, *(rival for rival in rivals if len(rival.observed))]).page(),
        "vega": _vega(),
    }


def _ties(leaders: Leaders) -> dict[str, Any]:
    question, board = leaders.question, leaders.board
    if question.rank_by.pairwise:
        return {"tied": {}, "untested": "there is no test for relative scores"}
    if not can_test(question):
        return {"tied": {}, "untested": f"there is no test for {question.rank_by.metric.name}"}
    tested = replace(board, ranked=board.ranked[: len(leaders.versions)])
    tied, untested = tied_versions(question, tested, None)
    by_label = {version.label: tied[version.id] for version in leaders.versions} if tied else {}
    return {"tied": by_label, "untested": untested}


def _goodness_of_fit(question: Question, board: Board, standings: list[Standing]) -> dict[str, Any]:
    leading = [
        replace(standing, sign_p_serial=serial_p_on_board(question, board, place))
        for standing, place in zip(standings, board.ranked[:_SIDE_BY_SIDE], strict=False)
    ]
    return {
        "leading": leading,
        "serial_note": serial_note(leading),
        "statistics": names_in(leading),
        "misses": answer.misses(leading[0]),
    }


def _of_the_scores(leaders: Leaders) -> list[Figure]:
    question = leaders.question
    first = None if is_one_sitting(question) else history(question, in_one_sitting=False)
    figures = [first or rankings.ranking(leaders)]
    times = rolling.times_of(leaders)
    if window := rolling.usual_window(leaders, times):
        figures.append(rolling.rolling(leaders, times, window))
    forecast = []
    if question.state.revision.has_leads and len(leaders.by(("lead",)).names) > 1:
        forecast.append(forecasts.by_lead(leaders))
    if not question.selection.scoring.average and (calibration := forecasts.calibration(leaders)):
        forecast.append(calibration)
    # The two share a row.
    figures += [replace(each, wide=len(forecast) == 1, height=320) for each in forecast]
    return figures


def _of_the_groups(question: Question, leaders: Leaders) -> list[Figure]:
    """A few groups are listed, and many make a distribution."""
    selection, figures = question.selection, []
    asked = [by for by in (selection.by, selection.scoring.across) if by not in ((), ("lead",))]
    for by in dict.fromkeys(asked + rankings.usual_groupings(question)):
        n_groups, are_periods = len(leaders.by(by).names), PERIODS.keys() >= set(by)
        if n_groups >= _LEAST_FOR_CDF and (by == selection.scoring.across or not are_periods):
            figures.append(rankings.cdf(leaders, by))
        if by == selection.by or (n_groups > 1 and (are_periods or n_groups <= _MOST_LISTED)):
            figures.append(rankings.groups(leaders, by))
    return figures


def _to_explore(leaders: Leaders) -> list[Version]:
    """The best and those that win most sites, and then the unranked, challengers first."""
    board, scope = leaders.board, leaders.question.scope
    most = 8 if len(scope.samples) <= 200_000 else 5
    ranked = leaders.by(("site",)).leading(most) if scope.has_several_sites() else leaders.versions
    unranked = sorted((place for place in board.unranked if place.n_own), key=lambda place: not place.beats_winner)
    return (ranked + [place.version for place in unranked])[:most]


def _selection(question: Question) -> list[str]:
    """In words, all that makes this another question than the plain one."""
    rank_by = question.rank_by
    words = question.selection_in_words() + [f"model {model}" for model in rank_by.models]
    if rank_by.common:
        words.append("only the samples that all versions cover")
    if rank_by.min_coverage is not None:
        words.append(f"minimum coverage {rank_by.min_coverage}")
    return words


def _rule(question: Question) -> str:
    """How the samples of the ranking were found."""
    if question.rank_by.pairwise:
        return "each two on the pairs that they share"
    if question.rank_by.common:
        return "on the samples that all cover"
    return f"on one basis, with minimum coverage {question.scope.rule(question.rank_by).min_coverage}"


@cache
def _vega() -> str:
    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("gof_tracker.pictures")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"cell": cell_text, "counted": counted, "heading": heading}
    environment.filters |= {"acceptable": acceptable, "title_of": title_of, "packed": packed}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("report.html")

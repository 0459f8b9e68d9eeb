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
from gof_tracker.output.files import kind_of, replacing
from gof_tracker.output.fit_tables import acceptable, names_in, serial_note, title_of
from gof_tracker.output.rankings import best_sentence, heading
from gof_tracker.pictures import fit, rankings
from gof_tracker.pictures.output import Picture
from gof_tracker.pictures.series import series
from gof_tracker.pictures.style import Chart
from gof_tracker.pictures.subject import Subject
from gof_tracker.query import ranking
from gof_tracker.query.bias import serial_p_on_board
from gof_tracker.query.boards import Board, boards
from gof_tracker.query.configuration import configuration
from gof_tracker.query.question import Question
from gof_tracker.query.reasons import why_no_winner
from gof_tracker.query.show import show
from gof_tracker.query.ties import Ties, can_test, tied_versions
from gof_tracker.results.rows import cell_text
from gof_tracker.storage.versions import archived, versions_at

_MOST_ROWS = 1_000
_SIDE_BY_SIDE = 3
_LOSSES_FOR_TIES = 10_000_000  # versions times samples


def report(question: Question, log: bool, output: str | os.PathLike[str] | None) -> str:
    if output is not None:
        kind_of(output, ("html", "htm"))
    whole, state = question.ungrouped(), question.state
    (board,) = boards(whole)
    standings = list(ranking.standings_of(whole, [board], _MOST_ROWS))
    resting = versions_at(question.session, state, archived(question.session, state))
    values: dict[str, Any] = {
        "dataset": state.name,
        "settings": configuration(state),
        "min_coverage": whole.scope.rule(question.rank_by).min_coverage,
        "entrant": "model" if question.rank_by.per_model else "version",
        "models": question.rank_by.models,
        "keyed_by": state.revision.keyed_by,
        "selection": _selection(question),
        "scoring": whole.scoring,
        "unit": whole.unit,
        "tie_test": "Wilcoxon's test across groups" if whole.selection.scoring.across else "95% model confidence set",
        "metric": question.rank_by.metric.name,
        "standings": standings,
        "n_versions": len(board.ranked) + len(board.unranked),
        "n_ranked": len(board.ranked),
        "archived": [version.label for version in resting.values()],
        "best": None,
    }
    if board.ranked:
        values |= _about_the_winner(question, whole, board, log)
        values["leading"] = [
            replace(standing, sign_p_serial=serial_p_on_board(whole, board, line))
            for standing, line in zip(standings, board.ranked[:_SIDE_BY_SIDE], strict=False)
        ]
        values["serial_note"], values["statistics"] = serial_note(values["leading"]), names_in(values["leading"])
    else:
        values["answer"] = why_no_winner(whole, board)
    page = _template().render(values, made=clock.instant(clock.now()), release=release_of("gof-tracker"))
    if output is not None:
        with replacing(output) as draft:
            draft.write_text(page, encoding="utf-8")
    return page


def _about_the_winner(question: Question, whole: Question, board: Board, log: bool) -> dict[str, Any]:
    best, subject = ranking.winner_of(whole, board), Subject(whole, board.ranked[0].version, log)
    tested = replace(board, ranked=board.ranked[: min(200, max(10, _LOSSES_FOR_TIES // best.n))])
    is_pairwise = whole.rank_by.pairwise
    untestable = Ties({}, f"there is no test for {'relative scores' if is_pairwise else whole.rank_by.metric.name}")
    tied, untested = tied_versions(whole, tested, None) if can_test(whole) and not is_pairwise else untestable
    sections = {
        "Over time": [rankings.history(whole)],
        "Fit of the winner": [
            *(series(subject) if subject.has_times else []),
            fit.scatter(subject),
            fit.residuals_by_prediction(subject),
        ],
        "Residuals of the winner": [
            fit.residuals_by_time(subject).properties(width=720, height=260) if subject.has_times else None,
            fit.histogram(subject),
            fit.quantiles(subject),
        ],
        "By group": [rankings.groups(whole, board, by) for by in rankings.usual_groupings(question)],
    }
    return {
        "best": best,
        "answer": best_sentence(best),
        "tied": {line.version.label: tied[line.version.id] for line in tested.ranked if tied},
        "untested": untested,
        "detail": show(whole, subject.version)[0],
        "sections": {
            title: [_figure(chart) for chart in charts if chart is not None] for title, charts in sections.items()
        },
        "vega": _vega(),
    }


def _figure(chart: Chart) -> dict[str, Any]:
    specification = Picture(chart).specification()
    fluid = {"width": "container", "autosize": {"type": "fit-x", "contains": "padding"}}
    return {
        "wide": specification["width"] > 500,
        "title": specification["title"]["text"],
        "specification": specification | fluid,
    }


def _selection(question: Question) -> list[str]:
    """In words, all that makes this another question than the plain one."""
    rules = question.rank_by
    words = question.selection_in_words() + [f"model {model}" for model in rules.models]
    if rules.common:
        words.append("only the samples that all versions cover")
    if rules.min_coverage is not None:
        words.append(f"minimum coverage {rules.min_coverage}")
    return words


@cache
def _vega() -> str:
    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("gof_tracker.pictures")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"cell": cell_text, "counted": counted, "heading": heading}
    environment.filters |= {"acceptable": acceptable, "title_of": title_of}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("report.html")

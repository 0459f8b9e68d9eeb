"""`plot`: one kind of chart."""

import os

import altair as alt

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import one_of
from gof_tracker.output.files import kind_of
from gof_tracker.pictures import fit, rankings
from gof_tracker.pictures.output import KINDS, Picture
from gof_tracker.pictures.series import series
from gof_tracker.pictures.style import Chart
from gof_tracker.pictures.subject import Subject
from gof_tracker.query.boards import boards
from gof_tracker.query.question import Question
from gof_tracker.query.reasons import nothing_to_rank
from gof_tracker.query.references import resolve

_PLOTS = ("history", "scatter", "series", "residuals", "qq", "groups")


def plot(question: Question, kind: str, version: str, log: bool, output: str | os.PathLike[str] | None) -> Picture:
    kind = one_of(kind, _PLOTS, "kind of plot")
    if output is not None:
        kind_of(output, KINDS)
    if question.selection.by and kind != "groups":
        raise GofError(f"--by goes with the groups plot. For a {kind} plot, select with --since, --until or --site.")
    if kind not in ("history", "groups"):
        _require_options_for_one(question, kind, version)
    if kind == "history":
        charts = [chart] if (chart := rankings.history(question)) is not None else []
    elif kind == "groups":
        charts = _groups(question)
    else:
        charts = _of_one_version(Subject(question, resolve(question, version), log), kind)
    if not charts:
        raise nothing_to_rank(question.ungrouped())
    together = alt.hconcat if kind == "residuals" else alt.vconcat
    picture = Picture(
        charts[0] if len(charts) == 1 else together(*charts).resolve_scale(color="independent", shape="independent")
    )
    if output is not None:
        picture.save(output)
    return picture


def _require_options_for_one(question: Question, kind: str, version: str) -> None:
    """A chart of pairs has no score in it, so the options that make scores can only choose @best."""
    rank_by, scoring = question.rank_by, question.selection.scoring
    choosing = {
        "across": scoring.across,
        "weight": scoring.weight and not scoring.average,
        "pairwise": rank_by.pairwise,
    }
    unused = {"baseline": rank_by.baseline} | ({} if version.strip() == "@best" else choosing)
    for option in filter(unused.get, unused):
        raise GofError(f"--{option} changes nothing in a {kind} plot of {version}. It goes with history and groups.")


def _groups(question: Question) -> list[Chart]:
    groupings = [question.selection.by] if question.selection.by else rankings.usual_groupings(question)
    if not groupings:
        raise GofError(
            f"The samples of {question.state.name!r} have no periods or sites to compare. Name a group with --by."
        )
    whole = question.ungrouped()
    (board,) = boards(whole, only_challengers=True)
    return [rankings.groups(whole, board, by) for by in groupings if board.ranked]


def _of_one_version(subject: Subject, kind: str) -> list[Chart]:
    if not len(subject.observed):
        raise GofError(f"{subject.version.label} has no pairs to draw. `gof show` says why.")
    if kind == "series" and not subject.has_times:
        raise GofError(
            f"The samples of {subject.question.state.name!r} have no times, so there is no series. Try scatter."
        )
    if kind == "residuals":
        return [*([fit.residuals_by_time(subject)] if subject.has_times else []), fit.residuals_by_prediction(subject)]
    return (
        series(subject) if kind == "series" else [fit.scatter(subject) if kind == "scatter" else fit.quantiles(subject)]
    )

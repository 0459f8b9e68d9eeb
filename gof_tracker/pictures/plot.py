"""`plot`: one kind of chart."""

import os
from dataclasses import replace
from datetime import timedelta
from typing import Any

import altair as alt

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.options import one_of
from gof_tracker.output.files import kind_of
from gof_tracker.pictures import fit, forecasts, rankings, rolling, series
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.history import history, is_one_sitting
from gof_tracker.pictures.leaders import Leaders
from gof_tracker.pictures.picture import EXTENSIONS, Picture
from gof_tracker.pictures.subject import Subject
from gof_tracker.query.boards import boards
from gof_tracker.query.question import Question
from gof_tracker.query.reasons import nothing_to_rank
from gof_tracker.query.references import resolve

_OF_ONE = ("scatter", "series", "residuals", "qq")
_OF_SEVERAL = ("history", "ranking", "groups", "cdf", "rolling", "lead", "calibration")


def plot(
    question: Question,
    kind: str,
    version: str,
    log: bool,
    window: str | timedelta | None,
    output: str | os.PathLike[str] | None,
) -> Picture:
    kind = one_of(kind, _OF_ONE + _OF_SEVERAL, "kind of plot")
    if output is not None:
        kind_of(output, EXTENSIONS)
    if question.selection.by and kind not in ("groups", "cdf"):
        raise GofError(f"--by goes with groups and cdf. For a {kind} plot, select with --since, --until or --site.")
    if window is not None and kind != "rolling":
        raise GofError(f"--window goes with the rolling plot. For a {kind} plot, select with --since and --until.")
    if kind in _OF_ONE:
        _require_options_for_one(question, kind, version)
        figures = _of_one_version(Subject(question, resolve(question, version), log), kind)
    else:
        figures = _of_several(question, kind, window)
        if version.strip() != "@best":
            logger.warning(f"A {kind} plot has several versions, whatever --version says. --model narrows them.")
    charts = [figure.titled() for figure in figures]
    together = alt.hconcat if kind == "residuals" else alt.vconcat
    apart: dict[str, Any] = dict.fromkeys(("color", "shape", "opacity", "xOffset", "yOffset"), "independent")
    picture = Picture(charts[0] if len(charts) == 1 else together(*charts).resolve_scale(**apart))
    if output is not None:
        picture.save(output)
    return picture


def _require_options_for_one(question: Question, kind: str, version: str) -> None:
    """A chart of pairs has no score in it, so the options that make scores can only choose @best."""
    rank_by, scoring = question.rank_by, question.selection.scoring
    unused: dict[str, object] = {"baseline": rank_by.baseline}
    if version.strip() != "@best":
        unused |= {"across": scoring.across, "weight": scoring.weight and not scoring.average}
        unused |= {"pairwise": rank_by.pairwise}
    if option := next((name for name, is_given in unused.items() if is_given), None):
        raise GofError(f"--{option} changes nothing in a {kind} plot of {version}. It goes with the plots of scores.")


def _of_several(question: Question, kind: str, window: str | timedelta | None) -> list[Figure]:
    whole = question.ungrouped()
    if kind == "history":
        if figure := history(whole, is_one_sitting(whole)):
            return [figure]
        raise nothing_to_rank(whole)
    (board,) = boards(whole, only_challengers=True)
    if not board.ranked:
        raise nothing_to_rank(whole)
    leaders = Leaders(whole, board)
    if kind == "ranking":
        return [rankings.ranking(leaders)]
    if kind == "rolling":
        times = rolling.times_of(leaders)
        return [rolling.rolling(leaders, times, rolling.chosen_window(leaders, times, window))]
    if kind == "lead":
        if not question.state.revision.has_leads:
            raise GofError(f"The predictions of {question.state.name!r} have no leads. `gof record --lead` gives them.")
        return [forecasts.by_lead(leaders)]
    if kind == "calibration":
        return [_calibration(leaders)]
    draw = rankings.cdf if kind == "cdf" else rankings.groups
    return [draw(leaders, by) for by in _groupings(question, kind)]


def _calibration(leaders: Leaders) -> Figure:
    question = leaders.question
    if question.rank_by.baseline:
        raise GofError("--baseline changes nothing in a calibration plot. It goes with the plots of scores.")
    if question.selection.scoring.average:
        raise GofError("A mean of quantiles is no quantile of the mean, so calibration cannot go with --average.")
    if figure := forecasts.calibration(leaders):
        return figure
    raise GofError(
        f"No ranked version of {question.state.name!r} has a central interval, such as the quantiles 0.1 and 0.9."
    )


def _groupings(question: Question, kind: str) -> list[tuple[str, ...]]:
    if question.selection.by:
        return [question.selection.by]
    if kind == "cdf" and question.selection.scoring.across:
        return [question.selection.scoring.across]
    found = [by for by in rankings.usual_groupings(question) if kind == "groups" or by == ("site",)]
    if not found:
        lack = "sites" if kind == "cdf" else "periods or sites"
        raise GofError(f"The samples of {question.state.name!r} have no {lack} to compare. Name a group with --by.")
    return found


def _of_one_version(subject: Subject, kind: str) -> list[Figure]:
    if not len(subject.observed):
        raise GofError(f"{subject.version.label} has no pairs to draw. `gof show` says why.")
    if kind == "series":
        if not subject.has_times:
            name = subject.question.state.name
            raise GofError(f"The samples of {name!r} have no times, so there is no series. Try scatter.")
        return series.of_the_largest_sites(subject)
    if kind == "qq":
        return [fit.normal_quantiles(subject)]
    planes = fit.planes(subject)
    scatter = planes.pop("scatter")
    drawn = [scatter] if kind == "scatter" else planes.values()
    return [replace(fit.of_all_sites(subject, plane), wide=False, height=None) for plane in drawn]

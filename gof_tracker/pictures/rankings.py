"""Charts of several versions: over the dataset's history, and within groups of samples."""

from dataclasses import replace
from itertools import chain
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from gof_tracker.common.clock import DAY, NO_TIME, micros
from gof_tracker.common.words import label_of, printable
from gof_tracker.evaluation.calendar import PERIODS
from gof_tracker.evaluation.scoring import grouping_name
from gof_tracker.evaluation.source import covered_by
from gof_tracker.output.rankings import scoring_notes, spoken, unit_of
from gof_tracker.pictures import style
from gof_tracker.pictures.fit import thinned
from gof_tracker.pictures.style import Chart
from gof_tracker.query import history as queries
from gof_tracker.query.boards import Board
from gof_tracker.query.question import Question
from gof_tracker.standings.statistics import skills

_MOST_VERSIONS = 4
_MOST_GROUPS = 24
_MOST_LABELS = 12


def _measure(question: Question) -> str:
    """The name of what is drawn."""
    return "skill" if question.rank_by.baseline else question.rank_by.metric.name


def _metric_title(question: Question) -> tuple[str, str]:
    name, unit = printable(spoken(_measure(question))), printable(unit_of(_measure(question), question.unit))
    return name, f"{name} ({unit})" if unit else name


def _scoring_notes(question: Question) -> list[str]:
    return list(map(printable, scoring_notes([question.scoring])))


def history(question: Question) -> Chart | None:
    """Each version's score after each write, and a line through those of the version that led at the time."""
    measure, (name, axis_title) = _measure(question), _metric_title(question)
    entries = [entry for entry in queries.scores_over_time(question) if getattr(entry, measure) is not None]
    if not entries:
        return None
    frame = pd.DataFrame(
        {
            "time": micros(entry.recorded_at) / 1000,
            "recorded": f"{entry.recorded_at:%Y-%m-%d %H:%M}",
            "model": printable(entry.model),
            "version": printable(entry.label),
            "pairs": entry.n,
            "value": float(getattr(entry, measure)),
        }
        for entry in entries
    )
    leaders = _leaders(question, frame)
    days = {recorded[:10] for recorded in frame["recorded"]}
    models = list(dict.fromkeys(chain(leaders["model"][::-1], frame["model"][::-1])))
    names = models if len(models) <= len(style.COLOURS) else [*models[: len(style.COLOURS) - 1], style.OTHERS]
    rows, _, notes = thinned(
        frame["time"].to_numpy(), frame["value"].to_numpy(), np.ones(len(frame), bool), False, False, "snapshot"
    )
    points = frame.iloc[rows].assign(model=lambda some: some["model"].where(some["model"].isin(names), style.OTHERS))
    x, y = (
        style.time_axis("time", f"Recorded (UTC{f', {days.pop()}' if len(days) == 1 else ''})"),
        alt.Y("value:Q", title=axis_title, scale=style.scale(False)),
    )
    line = alt.Chart(
        leaders.iloc[np.unique(np.linspace(0, len(leaders) - 1, min(len(leaders), 2000)).round().astype(int))][
            ["time", "value", "stretch"]
        ]
    )
    dots = alt.Chart(points).mark_point(filled=True, size=70 if len(points) < 200 else 24, opacity=0.9)
    chart = line.mark_line(interpolate="step-after", color=style.INK, strokeWidth=1.2).encode(
        x=x, y=y, detail="stretch:N"
    ) + dots.encode(
        x=x,
        y=y,
        tooltip=style.tooltips(points, "version", "recorded", "value", "pairs"),
        **style.by_name("model", names),
    )
    if len(points) <= _MOST_LABELS:
        latest = points.drop_duplicates("version", keep="last")
        early = f"datum.time < {(frame['time'].min() + frame['time'].max()) / 2}"
        side: dict[str, Any] = {
            "align": alt.ExprRef(f"{early} ? 'left' : 'right'"),
            "dx": alt.ExprRef(f"{early} ? 4 : -4"),
        }
        chart += alt.Chart(latest).mark_text(dy=-9, fontSize=10, limit=120, **side).encode(x=x, y=y, text="version:N")
    entrant = "model" if question.rank_by.per_model else "version"
    about = f"Each point is a {entrant} on its own pairs. The line follows the best so far; new samples can raise it."
    return style.titled(chart, f"{name} by {entrant} over time", about, *notes, *_scoring_notes(question), wide=True)


def _leaders(question: Question, snapshots: pd.DataFrame) -> pd.DataFrame:
    """At each moment, the latest snapshot of the version that then led. A time without a winner ends a stretch."""
    winners = queries.timeline(question)
    changes = pd.DataFrame(
        {
            "time": pd.Series([micros(winner.since) / 1000 for winner in winners], dtype=float),
            "version": pd.Series(
                [printable(label_of(winner.model or "", winner.version)) for winner in winners], dtype=str
            ),
            "stretch": np.cumsum([winner.model is None for winner in winners]),
        }
    )
    moments = pd.DataFrame({"time": np.union1d(snapshots["time"], changes["time"])})
    leading = pd.merge_asof(moments, changes, on="time")
    return pd.merge_asof(leading, snapshots.sort_values("time", kind="stable"), on="time", by="version").dropna()


def usual_groupings(question: Question) -> list[tuple[str, ...]]:
    """The one that was asked for, then a period that suits the span, then the site."""
    samples, (asked, scoring) = question.scope.samples, (question.selection.by, question.selection.scoring)
    times = samples.time[samples.time != NO_TIME]
    found = [asked] if asked else []
    if len(times) and np.ptp(times) > 31 * DAY and PERIODS.keys().isdisjoint(asked):
        found.append(("month" if np.ptp(times) < 400 * DAY and not scoring.cuts_means("month") else "year",))
    if question.scope.has_several_sites():
        found.append(("site",))
    return list(dict.fromkeys(found))


def groups(question: Question, board: Board, by: tuple[str, ...]) -> Chart:
    """The leading versions within each group of the basis, so always on the same samples."""
    metric, (name, axis_title), leading = (
        question.rank_by.metric,
        _metric_title(question),
        board.ranked[:_MOST_VERSIONS],
    )
    scoring = question.selection.scoring
    scoring = replace(scoring, across=tuple(each for each in scoring.across if each not in by))
    grouped = replace(question, selection=replace(question.selection, by=by, scoring=scoring))
    basis = covered_by(question.scope, board.verdict.shared_by or [place.version.members for place in leading])
    scope = grouped.scope
    basis = np.isin(scope.numbers, question.scope.numbers[basis])
    sizes = scope.scorer.sizes(np.flatnonzero(basis))
    present = shown = np.flatnonzero(sizes)
    if not PERIODS.keys() >= set(by):
        shown = np.sort(present[np.argsort(-sizes[present], kind="stable")[:_MOST_GROUPS]])
    rows = []
    for place in leading:
        pairs, label = scope.pairs(place.version.members), printable(place.version.label)
        pairs = pairs[basis[pairs.row]]
        values = (
            skills(scope, question.rank_by, pairs) if question.rank_by.baseline else scope.scores(pairs).values(metric)
        )
        rows += [(printable(str(scope.groups[at].name)), label, values[at], int(sizes[at])) for at in shown]
    frame = pd.DataFrame(rows, columns=["group", "version", "value", "pairs"]).astype({"value": float})
    versions, title = (
        list(dict.fromkeys(frame["version"])),
        printable(" and ".join(map(grouping_name, by)).replace("-", " ")),
    )
    chart = (
        alt.Chart(frame)
        .mark_point(filled=True, size=80 if len(shown) < 30 else 24, opacity=0.9)
        .encode(
            x=alt.X(
                "group:N",
                title=title.capitalize(),
                sort=None,
                axis=alt.Axis(
                    labelAngle=0 if len(shown) < 7 else -45,
                    labelOverlap=True,
                    labelLimit=90,
                    grid=True,
                    tickBand="extent",
                ),
            ),
            xOffset=alt.XOffset("version:N", scale=alt.Scale(domain=versions, paddingOuter=1)),
            y=alt.Y("value:Q", title=axis_title, scale=alt.Scale(zero=metric.best != "highest", nice=4)),
            tooltip=style.tooltips(frame, "group", "version", "value", "pairs"),
            **style.by_name("version", versions),
        )
    )
    notes = [f"The {len(versions)} best versions, on the same samples." if len(versions) > 1 else versions[0]]
    if len(shown) < len(present):
        notes.append(f"The {len(shown)} of {len(present):,} groups with most pairs.")
    return style.titled(chart, f"{name} by {title}", *notes, *_scoring_notes(grouped), wide=True)

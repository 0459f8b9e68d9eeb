"""The chart of a dataset's history: each version's score after each write, and who led."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain

import altair as alt
import numpy as np
import pandas as pd

from gof_tracker.common.clock import MINUTE, micros
from gof_tracker.common.words import label_of, printable
from gof_tracker.output.wording import scoring_notes
from gof_tracker.pictures import style
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.fit import merging_notes
from gof_tracker.pictures.measure import measure_of, shortfalls
from gof_tracker.pictures.thinning import evenly_spread, thin_points
from gof_tracker.query import history as queries
from gof_tracker.query.question import Question
from gof_tracker.storage.snapshots import recording_span

_SITTING = 30 * MINUTE
_MOST_STEPS = 2_000


def is_one_sitting(question: Question) -> bool:
    """Then the times of the writes say nothing."""
    return recording_span(question.session, question.state, question.version_ids) < _SITTING


def history(question: Question, in_one_sitting: bool) -> Figure | None:
    """None where no version has a score. A point is on the version's own pairs, so it has no relative score."""
    own = replace(question, rank_by=replace(question.rank_by, pairwise=False))
    measure = measure_of(own)
    snapshots = _snapshots(question, measure.name)
    if snapshots.empty:
        return None
    leading = _leading(question, snapshots)
    x, y = style.times("Recorded (UTC)"), style.scores(measure.axis_title, snapshots["value"])
    if in_one_sitting:
        leading["order"] = snapshots["time"].searchsorted(leading["time"], side="right")
        x = style.whole_numbers("order", "Order of recording", snapshots["order"])

    # Colours tell the versions apart if there are enough of them, and else the models.
    named = "version" if snapshots["version"].nunique() <= len(style.COLOURS) else "model"
    best_first = snapshots.sort_values("value", key=partial(shortfalls, own), kind="stable")
    names = _legend(chain(leading[named][::-1], best_first[named]))
    rows, _ = thin_points(snapshots[x["field"]].to_numpy(np.float64), snapshots["value"].to_numpy())
    points = snapshots.iloc[rows].assign(name=lambda some: some[named].map(printable)).drop(columns="model")
    points["name"] = points["name"].where(points["name"].isin(names), style.OTHERS)

    steps = leading.iloc[evenly_spread(len(leading), _MOST_STEPS)][[x["field"], "value", "stretch"]]
    line = alt.Chart(style.data(steps)).mark_line(interpolate="step-after", color=style.INK, strokeWidth=1.2)
    dots = alt.Chart(style.data(points)).mark_point(filled=True, size=70 if len(points) < 200 else 24, opacity=0.9)
    tooltip = style.tooltips(points, "version", "time", "value", "pairs")
    chart = line.encode(x=x, y=y, detail="stretch:N") + dots.encode(x=x, y=y, tooltip=tooltip, **style.by_name(names))

    entrant = question.rank_by.entrant
    pairs = "its own pairs" if question.selection.takes_all else "its own pairs among the selected samples"
    notes = [f"Each point is a {entrant} on {pairs}."]
    if len(leading) > 1:
        notes.append("The line follows the winner; new samples can move it.")
    notes += merging_notes(len(rows), len(snapshots), "snapshot")
    notes += scoring_notes([printable("; ".join(question.options_in_words()))])
    when = "in the order of recording" if in_one_sitting else "over time"
    return Figure(chart, f"{measure.title} by {entrant} {when}", notes, wide=True, legend=names)


def _snapshots(question: Question, score: str) -> pd.DataFrame:
    """Those that have the score, oldest first."""
    rows = [
        (micros(entry.recorded_at) / 1000, entry.model, printable(entry.label), entry.n, float(value))
        for entry in queries.scores_over_time(question)
        if (value := getattr(entry, score)) is not None
    ]
    frame = pd.DataFrame(rows, columns=["time", "model", "version", "pairs", "value"])
    return frame.sort_values("time", kind="stable").assign(order=np.arange(1, len(frame) + 1))


def _legend(by_priority: Iterable[str]) -> list[str]:
    names = list(map(printable, dict.fromkeys(by_priority)))
    return names if len(names) <= len(style.COLOURS) else [*names[: len(style.COLOURS) - 1], style.OTHERS]


def _leading(question: Question, snapshots: pd.DataFrame) -> pd.DataFrame:
    """At each moment, the latest snapshot of the version that then led. A time without a winner ends a stretch."""
    winners = queries.timeline(question)
    times = pd.Series([micros(winner.since) / 1000 for winner in winners], dtype=float)
    labels = pd.Series([printable(label_of(winner.model or "", winner.version)) for winner in winners], dtype=str)
    stretches = np.cumsum([winner.model is None for winner in winners])
    changes = pd.DataFrame({"time": times, "version": labels, "stretch": stretches})
    moments = pd.DataFrame({"time": np.union1d(snapshots["time"], changes["time"])})
    return pd.merge_asof(pd.merge_asof(moments, changes, on="time"), snapshots, on="time", by="version").dropna()

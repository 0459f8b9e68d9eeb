"""The chart of a dataset's history: each version's score after each write, and who led."""

from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import chain

import altair as alt
import numpy as np
import pandas as pd

from gof_tracker.common.clock import micros
from gof_tracker.common.words import label_of, printable
from gof_tracker.output.wording import scoring_notes
from gof_tracker.pictures import style
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.fit import merging_notes
from gof_tracker.pictures.leaders import measure_of, shortfalls
from gof_tracker.pictures.thinning import evenly_spread, thin_points
from gof_tracker.query import history as queries
from gof_tracker.query.question import Question

_SITTING = timedelta(minutes=30)
_MOST_STEPS = 2_000


def is_one_sitting(question: Question) -> bool:
    """Then the times of the writes say nothing."""
    of_versions = replace(question, rank_by=replace(question.rank_by, per_model=False))
    times = queries.history(of_versions).columns["recorded_at"]
    return not times or max(times) - min(times) < _SITTING


def history(question: Question) -> Figure | None:
    """A point is on the version's own pairs, so it has no relative score."""
    own = replace(question, rank_by=replace(question.rank_by, pairwise=False))
    measure = measure_of(own)
    frame = pd.DataFrame(
        {
            "time": micros(entry.recorded_at) / 1000,
            "model": entry.model,
            "version": printable(entry.label),
            "pairs": entry.n,
            "value": float(value),
        }
        for entry in queries.scores_over_time(question)
        if (value := getattr(entry, measure.name)) is not None
    )
    if frame.empty:
        return None
    frame = frame.sort_values("time", kind="stable").assign(order=np.arange(1, len(frame) + 1))
    leading, x = _leading(question, frame), style.times("Recorded (UTC)")
    if in_one_sitting := is_one_sitting(question):
        leading["order"] = frame["time"].searchsorted(leading["time"], side="right")
        x = style.whole_numbers("order", "Order of recording", frame["order"])
    # Colours tell the versions apart if there are enough of them, and else the models.
    named = "version" if frame["version"].nunique() <= len(style.COLOURS) else "model"
    best_first = frame.sort_values("value", key=partial(shortfalls, own), kind="stable")
    names = list(dict.fromkeys(map(printable, chain(leading[named][::-1], best_first[named]))))
    names = names if len(names) <= len(style.COLOURS) else [*names[: len(style.COLOURS) - 1], style.OTHERS]
    rows, _ = thin_points(frame[x["field"]].to_numpy(np.float64), frame["value"].to_numpy())
    points = frame.iloc[rows].assign(name=lambda some: some[named].map(printable)).drop(columns="model")
    points["name"] = points["name"].where(points["name"].isin(names), style.OTHERS)
    y = style.scores(measure.axis_title, frame["value"])
    steps = evenly_spread(len(leading), _MOST_STEPS)
    line = alt.Chart(style.data(leading.iloc[steps][[x["field"], "value", "stretch"]]))
    line = line.mark_line(interpolate="step-after", color=style.INK, strokeWidth=1.2)
    dots = alt.Chart(style.data(points)).mark_point(filled=True, size=70 if len(points) < 200 else 24, opacity=0.9)
    tooltip = style.tooltips(points, "version", "time", "value", "pairs")
    chart = line.encode(x=x, y=y, detail="stretch:N") + dots.encode(x=x, y=y, tooltip=tooltip, **style.by_name(names))
    entrant = question.rank_by.entrant
    pairs = "its own pairs" if question.selection.takes_all else "its own pairs among the selected samples"
    notes = [f"Each point is a {entrant} on {pairs}."]
    notes += ["The line follows the winner; new samples can move it."] if len(leading) > 1 else []
    notes += merging_notes(len(rows), len(frame), "snapshot") + scoring_notes(
        [printable("; ".join(question.options_in_words()))]
    )
    when = "in the order of recording" if in_one_sitting else "over time"
    return Figure(chart, f"{measure.title} by {entrant} {when}", notes, wide=True, legend=names)


def _leading(question: Question, snapshots: pd.DataFrame) -> pd.DataFrame:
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
    return pd.merge_asof(pd.merge_asof(moments, changes, on="time"), snapshots, on="time", by="version").dropna()

"""The time series: a version's predictions, with the samples on them."""

from dataclasses import replace

import altair as alt
import numpy as np
import pandas as pd

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.words import printable
from gof_tracker.evaluation.arrays import ABOVE, BELOW, Samples
from gof_tracker.pictures import style
from gof_tracker.pictures.fit import thinned
from gof_tracker.pictures.style import Chart
from gof_tracker.pictures.subject import Subject
from gof_tracker.pictures.thinning import thin_line, unbroken_stretches
from gof_tracker.storage.labels import SITES

_MOST_SITES = 3
_MARKS = {  # the sign of a sample, with its name, colour and shape
    0: ("sample", style.INK, "circle"),
    BELOW: ("below this limit", style.VERMILION, "triangle-down"),
    ABOVE: ("above this limit", style.VERMILION, "triangle-up"),
}


def series(subject: Subject) -> list[Chart]:
    """One chart for each of the sites with most pairs."""
    question, every = subject.question, subject.question.scope.samples
    if not subject.shows_own_values:
        every = replace(subject.samples, observed=subject.observed, censored=np.zeros(len(subject.samples), np.int64))
    sites, sizes = np.unique(subject.samples.site[subject.samples.time != NO_TIME], return_counts=True)
    shown = sites[np.argsort(-sizes, kind="stable")[:_MOST_SITES]]
    known = SITES.texts(question.session, question.state.dataset_id)
    names = [known[site - SITES.first_code].as_py() if site else None for site in shown.tolist()]
    more = [f"One of {len(sites):,} sites; --site draws any other."] if len(sites) > len(shown) else []
    return [
        _at_site(subject, site, name, every[(every.site == site) & (every.time != NO_TIME)], more)
        for site, name in zip(shown.tolist(), names, strict=True)
    ]


def _at_site(subject: Subject, site: int, name: str | None, samples: Samples, notes: list[str]) -> Chart:
    x = style.time_axis("time", subject.time_title)
    y = alt.Y("value:Q", title=subject.titled("Value"), scale=style.scale(subject.log))
    points, said = _sample_points(subject, samples)
    kinds, colours, shapes = zip(
        *(mark for mark in _MARKS.values() if mark[0] in set(points["kind"]) | {"sample"}), strict=True
    )
    colour = alt.Color("kind:N", title=None, scale=alt.Scale(domain=["predicted", *kinds], range=[style.SKY, *colours]))
    shape = alt.Shape("kind:N", title=None, scale=alt.Scale(domain=["predicted", *kinds], range=["stroke", *shapes]))
    crowded = len(points) > 500
    dots = alt.Chart(points).mark_point(
        size=10 if crowded else 36, strokeWidth=1 if crowded else 1.4, opacity=0.5 if crowded else 0.9
    )
    dots = dots.encode(x=x, y=y, color=colour, shape=shape, tooltip=style.tooltips(points, "sample", "value", "kind"))

    time, values = subject.predictions(site, samples)
    if subject.log and (values <= 0).any():
        time, values = time[values > 0], values[values > 0]
        said.append("Predictions at or below 0 are not shown.")
    rows = thin_line(time, values)
    if len(rows) < len(time):
        said.append(f"The line joins the highs and lows of {len(time):,} predictions.")
    stretch = unbroken_stretches(time)[rows] if len(time) else rows
    track = pd.DataFrame({"time": subject.on_axis(time[rows]), "value": values[rows], "stretch": stretch})
    line = alt.Chart(track).mark_line(color=style.SKY, strokeWidth=1, strokeCap="round", strokeJoin="round")
    title = f"Predictions and samples{f' at {printable(name)}' if name else ''}"
    return style.titled(
        line.encode(x=x, y=y, detail="stretch:N") + dots, title, subject.label, *said, *notes, wide=True
    )


def _sample_points(subject: Subject, samples: Samples) -> tuple[pd.DataFrame, list[str]]:
    """Censored samples are thinned apart, so that plain ones cannot hide them."""
    frames, notes = [], []
    for signs, noun in ((samples.censored == 0, "sample"), (samples.censored != 0, "censored sample")):
        rows, _, said = thinned(samples.time.astype(np.float64), samples.observed, signs, False, subject.log, noun)
        some = samples[rows]
        kinds = [_MARKS[sign][0] for sign in some.censored.tolist()]
        frames.append(
            pd.DataFrame(
                {
                    "time": subject.on_axis(some.time),
                    "value": some.observed,
                    "kind": kinds,
                    "sample": subject.names(some),
                }
            )
        )
        notes += said
    return pd.concat([frame for frame in frames if len(frame)] or frames[:1]), notes

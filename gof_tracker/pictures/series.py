"""The time series: a version's predictions and intervals, with the samples on them."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import ABOVE, BELOW, Floats, Ints
from gof_tracker.evaluation.statistics.groups import Groups
from gof_tracker.pictures import style
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.forecasts import intervals
from gof_tracker.pictures.style import Chart
from gof_tracker.pictures.subject import Drawn, Subject, on_axis, site_names, time_title
from gof_tracker.pictures.thinning import MOST_POINTS, crowded, thin_line, unbroken_stretches
from gof_tracker.pictures.tracks import ShownLead, Track, predicted, samples_shown, shown_lead
from gof_tracker.storage.training import trained_until

BANDS = (("low", "high"), ("inner_low", "inner_high"))  # columns
_MOST_SITES = 3
_MOST_DOTS = 1_000  # more samples than these are joined by a line
_KINDS = {0: "sample", BELOW: "below this limit", ABOVE: "above this limit"}  # by the sign of a sample
_COLOURS = {"predicted": style.SKY, "sample": style.INK, _KINDS[BELOW]: style.VERMILION, _KINDS[ABOVE]: style.VERMILION}
_SHAPES = {"predicted": "stroke", "sample": "circle", _KINDS[BELOW]: "triangle-down", _KINDS[ABOVE]: "triangle-up"}
_ON_A_LINE, _ALONE = "datum.stretch > 0", "datum.stretch == 0"


def of_the_largest_sites(subject: Subject) -> list[Figure]:
    sites, sizes = np.unique(subject.samples.site[subject.samples.time != NO_TIME], return_counts=True)
    shown, names = sites[np.argsort(-sizes, kind="stable")[:_MOST_SITES]], site_names(subject.question)
    more = [f"One of {len(sites):,} sites; --site draws any other."] if len(sites) > len(shown) else []
    lead, figures = shown_lead(subject), []
    rows, notes = Drawn.together([part(subject, shown, lead, MOST_POINTS) for part in (predictions, samples)])
    for site in shown.tolist():
        drawn = figure(subject, lead, rows[rows["site"] == site]).about(f"{subject.label}.", notes[site] + more)
        figures.append(replace(drawn, title=f"{drawn.title} at {names[site]}") if site else drawn)
    return figures


def samples(subject: Subject, sites: Ints, lead: ShownLead | None, most: int) -> Drawn:
    """Censored ones are thinned apart, so that plain ones cannot hide them."""
    every, parts = samples_shown(subject, lead), []
    for sign, kind in _KINDS.items():
        track = Track(every.site, every.time, every.observed)[every.censored == sign].at(sites)
        parts.append(_drawn(subject, track, kind, most, most_dots=len(track) if sign else _MOST_DOTS))
    return Drawn.together(parts)


def predictions(subject: Subject, sites: Ints, lead: ShownLead | None, most: int) -> Drawn:
    question, track = subject.question, predicted(subject, sites, lead)
    drawn = _drawn(subject, track, "predicted", most, most_dots=1)
    if (until := trained_until(question.session, question.state, subject.version.members)) is not None:
        said = f"It was trained until {question.state.revision.end_text(until)}, and is scored only after that."
        for site in np.unique(track.site[track.time <= until]).tolist():
            drawn.notes[site].append(said)
    return drawn


def _drawn(subject: Subject, track: Track, kind: str, most: int, most_dots: int) -> Drawn:
    """A line joins each stretch of a site with more than `most_dots`. Stretch 0 is the dots that stand alone."""
    noun = {"predicted": "prediction", "sample": "sample"}.get(kind, "censored sample")
    notes: dict[int, list[str]] = defaultdict(list)
    if subject.log:
        for site, n in zip(*np.unique(track.site[track.value <= 0], return_counts=True), strict=True):
            notes[int(site)].append(f"A log axis cannot show {counted(n, noun)} at or below 0.")
        track = track[track.value > 0]
    kept = np.ones(len(track), bool)
    for part in crowded(track.site, most):
        kept[part] = False
        kept[part.start + thin_line(track.time[part], track.value[part], most)] = True
        said = f"Only the highs and lows of its {counted(int(part.stop - part.start), noun)} are drawn."
        notes[int(track.site[part.start])].append(said)
    stretch = np.where(_run_lengths(track.site) > most_dots, unbroken_stretches(track.site, track.time), 0)[kept]
    stretch[_run_lengths(stretch) == 1] = 0
    track = track[kept]
    columns = {"site": track.site, "time": on_axis(subject.question, track.time), "value": track.value}
    bounds, about_bands = _bands(track, subject.log)
    for site in np.unique(track.site).tolist() if bounds else ():
        notes[site].append(about_bands)
    return Drawn(pd.DataFrame(columns | bounds | {"stretch": stretch}).assign(kind=kind), notes)


def _run_lengths(labels: Ints) -> Ints:
    """For each, the length of its run of equal labels."""
    runs = Groups.of(labels)
    return runs.for_each(runs.sizes)


def _bands(track: Track, log: bool) -> tuple[dict[str, Floats], str]:
    """The ends of the interval that is nearest to 90%, and of the 50% interval within it."""
    held = intervals(track.table.levels)
    outer = sorted(held, key=lambda each: abs(each.target - 0.9))[:1]
    shown = outer + [each for each in held if each.target == 0.5 < outer[0].target]
    columns: dict[str, Floats] = {}
    for names, interval in zip(BANDS, shown, strict=False):
        ends = track.table.at(interval.levels or (), len(track))
        if log:  # a band that reaches 0 ends at the lowest value that can be drawn
            ends = np.maximum(ends, min(ends[ends > 0].min(initial=np.inf), track.value.min(initial=np.inf)))
        columns |= dict(zip(names, ends.T, strict=True))
    percents = " and ".join(f"{100 * each.target:g}%" for each in reversed(shown))
    return columns, f"Shaded: its central {percents} interval{'s' if len(shown) > 1 else ''}."


def figure(subject: Subject, lead: ShownLead | None, rows: pd.DataFrame) -> Figure:
    """The first layer has the axes."""
    x = style.times(time_title(subject.question))
    y = style.numbers("value", subject.titled("Value"), subject.observed, subject.log)
    signs = np.unique(samples_shown(subject, lead).censored).tolist()
    kinds = ["predicted", *(kind for sign, kind in _KINDS.items() if sign in signs)]
    colour = _by_kind(kinds, [_COLOURS[kind] for kind in kinds])
    shape = _by_kind(kinds, [_SHAPES[kind] for kind in kinds])
    every = alt.Chart().transform_joinaggregate(n="count()", groupby=["kind"]).encode(x=x, y=y)
    forecast = every.transform_filter("datum.kind == 'predicted'")
    observed = every.transform_filter("datum.kind != 'predicted'")
    as_dot = f"{_ALONE} || datum.n <= 150"  # on a line, once they are few enough to tell apart
    size = alt.ExprRef("datum.n > 500 ? 12 : 36")
    layers = [
        forecast.transform_filter(_ON_A_LINE)
        .mark_line(clip=True, color=style.SKY, strokeWidth=1.4, strokeJoin="round")
        .encode(detail="stretch:N"),
        *(layer for ends in BANDS if ends[0] in rows for layer in _band(forecast, y, *ends)),
        observed.transform_filter(_ON_A_LINE)
        .mark_line(clip=True, color=style.INK, strokeWidth=0.7, strokeJoin="round", opacity=0.6)
        .encode(detail="stretch:N"),
        forecast.transform_filter(as_dot)
        .mark_circle(clip=True, color=style.SKY, size=size, opacity=1)
        .encode(tooltip=style.tooltips(rows, "time", "value", "low", "high", "kind")),
        observed.transform_filter(as_dot)
        .mark_point(clip=True, size=size, strokeWidth=1.3, opacity=0.85)
        .encode(color=colour, shape=shape, tooltip=style.tooltips(rows, "time", "value", "kind")),
    ]
    chart = alt.layer(*layers, data=style.data(rows))
    return Figure(chart, "Predictions and samples", lead.notes if lead else [], wide=True)


def _by_kind(kinds: list[str], marks: list[str]) -> dict[str, Any]:
    scale = {"domain": kinds, "range": marks}
    return {"field": "kind", "type": "nominal", "title": None, "scale": scale, "legend": {"columns": 2}}


def _band(forecast: Chart, y: dict[str, Any], low: str, high: str) -> list[Chart]:
    ends = forecast.encode(y=y | {"field": low}, y2=f"{high}:Q")
    area = ends.transform_filter(_ON_A_LINE).mark_area(clip=True, color=style.SKY, opacity=0.22)
    bar = ends.transform_filter(_ALONE).mark_rule(clip=True, color=style.SKY, opacity=0.3, strokeWidth=5)
    return [area.encode(detail="stretch:N"), bar]


def no_rows(with_bands: bool) -> pd.DataFrame:
    names = ["time", "value", *(name for ends in BANDS for name in ends if with_bands)]
    return pd.DataFrame({name: np.empty(0) for name in names}).assign(kind="")

"""The time series: a version's predictions, with the samples on them."""

from collections import defaultdict
from dataclasses import dataclass, replace

import altair as alt
import numpy as np
import pandas as pd

from gof_tracker.common.clock import BEGINNING, END, NO_TIME
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import ABOVE, BELOW, Columns, Floats, Ints, Samples
from gof_tracker.evaluation.groups import Groups
from gof_tracker.evaluation.span import Span
from gof_tracker.pictures import style
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.subject import Drawn, Subject, on_axis, site_names, time_title
from gof_tracker.pictures.thinning import MOST_POINTS, crowded, thin_line, unbroken_stretches
from gof_tracker.storage.predictions import joined_predictions

_MOST_SITES = 3
_MOST_DOTS = 1_000  # more samples than these are joined by a line
_KINDS = {0: "sample", BELOW: "below this limit", ABOVE: "above this limit"}  # by the sign of a sample
_MARKS = {
    "predicted": (style.SKY, "stroke"),
    _KINDS[0]: (style.INK, "circle"),
    _KINDS[BELOW]: (style.VERMILION, "triangle-down"),
    _KINDS[ABOVE]: (style.VERMILION, "triangle-up"),
}


@dataclass(frozen=True)
class Track(Columns):
    """Values at sites and times."""

    site: Ints
    time: Ints
    value: Floats

    def at(self, sites: Ints) -> "Track":
        """In the order of site and time."""
        some = self[np.isin(self.site, sites) & (self.time != NO_TIME)]
        is_ordered = ((np.diff(some.site) > 0) | ((np.diff(some.site) == 0) & (np.diff(some.time) >= 0))).all()
        return some if is_ordered else some[np.lexsort((some.time, some.site))]


def of_the_largest_sites(subject: Subject) -> list[Figure]:
    sites, sizes = np.unique(subject.samples.site[subject.samples.time != NO_TIME], return_counts=True)
    shown, names = sites[np.argsort(-sizes, kind="stable")[:_MOST_SITES]], site_names(subject.question)
    more = [f"One of {len(sites):,} sites; --site draws any other."] if len(sites) > len(shown) else []
    rows, notes = Drawn.together([part(subject, shown, MOST_POINTS) for part in (predictions, samples)])
    figures = []
    for site in shown.tolist():
        drawn = figure(subject, rows[rows["site"] == site]).about(f"{subject.label}.", notes[site] + more)
        figures.append(replace(drawn, title=f"{drawn.title} at {names[site]}") if site else drawn)
    return figures


def samples(subject: Subject, sites: Ints, most: int) -> Drawn:
    """Censored ones are thinned apart, so that plain ones cannot hide them."""
    every, parts = _samples_shown(subject), []
    for sign, kind in _KINDS.items():
        track = Track(every.site, every.time, every.observed)[every.censored == sign].at(sites)
        parts.append(_drawn(subject, track, kind, most, most_dots=len(track) if sign else _MOST_DOTS))
    return Drawn.together(parts)


def predictions(subject: Subject, sites: Ints, most: int) -> Drawn:
    return _drawn(subject, _predicted(subject, sites), "predicted", most, most_dots=1)


def _samples_shown(subject: Subject) -> Samples:
    if subject.shows_own_values:
        return subject.question.scope.samples
    return replace(subject.samples, observed=subject.observed, censored=np.zeros(len(subject.samples), np.int64))


def _predicted(subject: Subject, sites: Ints) -> Track:
    """All that the version predicts: up to the ends of the selection, or else just beyond each site's samples."""
    question, state = subject.question, subject.question.state
    if not state.revision.keyed_by_time or not subject.shows_own_values:
        return Track(subject.samples.site, subject.samples.time, subject.predicted).at(sites)
    every, chosen = question.scope.samples, question.selection.span(state.revision)
    n_codes = int(max(every.site.max(), sites.max())) + 1
    first, last = np.full(n_codes, END), np.full(n_codes, BEGINNING)
    np.minimum.at(first, every.site, every.time)
    np.maximum.at(last, every.site, every.time)
    margin = np.maximum(np.where(last > first, last - first, 0) // 50, state.settings.tolerance or 0)
    first = first - margin if chosen.first == BEGINNING else np.full(n_codes, chosen.first)
    last = last + margin if chosen.last == END else np.full(n_codes, chosen.last)
    span = Span(int(first[sites].min()), int(last[sites].max()))
    held = joined_predictions(question.session, state, subject.version.members, span)
    track = Track(held.key_site, held.time_or_id, held.value).at(sites)
    return track[(track.time >= first[track.site]) & (track.time <= last[track.site])]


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
    stretch = np.where(_sizes(track.site) > most_dots, unbroken_stretches(track.site, track.time), 0)[kept]
    stretch[_sizes(stretch) == 1] = 0
    track = track[kept]
    columns = {"site": track.site, "time": on_axis(subject.question, track.time), "value": track.value}
    return Drawn(pd.DataFrame(columns | {"stretch": stretch}).assign(kind=kind), notes)


def _sizes(labels: Ints) -> Ints:
    """For each, the length of its run of equal labels."""
    runs = Groups.of(labels)
    return runs.for_each(runs.sizes)


def figure(subject: Subject, rows: pd.DataFrame) -> Figure:
    """The first layer has the axes."""
    x = style.times(time_title(subject.question))
    y = style.numbers("value", subject.titled("Value"), subject.observed, subject.log)
    signs = np.unique(_samples_shown(subject).censored).tolist()
    kinds = ["predicted", *(kind for sign, kind in _KINDS.items() if sign in signs)]
    colour, shape = (
        {"field": "kind", "type": "nominal", "title": None, "scale": {"domain": kinds, "range": marks}}
        | {"legend": {"columns": 2}}
        for marks in zip(*map(_MARKS.get, kinds), strict=True)
    )
    every = alt.Chart().transform_joinaggregate(n="count()", groupby=["kind"]).encode(x=x, y=y)
    predicted, observed = (every.transform_filter(f"datum.kind {sign} 'predicted'") for sign in ("==", "!="))
    # On a line, the values get dots once they are few enough to tell apart.
    on_line, as_dot = "datum.stretch > 0", "datum.stretch == 0 || datum.n <= 150"
    size, tooltip = alt.ExprRef("datum.n > 500 ? 12 : 36"), style.tooltips(rows, "time", "value", "kind")
    layers = [
        predicted.transform_filter(on_line)
        .mark_line(clip=True, color=style.SKY, strokeWidth=1.4, strokeJoin="round")
        .encode(detail="stretch:N"),
        observed.transform_filter(on_line)
        .mark_line(clip=True, color=style.INK, strokeWidth=0.7, strokeJoin="round", opacity=0.6)
        .encode(detail="stretch:N"),
        predicted.transform_filter(as_dot)
        .mark_circle(clip=True, color=style.SKY, size=size, opacity=1)
        .encode(tooltip=tooltip),
        observed.transform_filter(as_dot)
        .mark_point(clip=True, size=size, strokeWidth=1.3, opacity=0.85)
        .encode(color=colour, shape=shape, tooltip=tooltip),
    ]
    return Figure(alt.layer(*layers, data=style.data(rows)), "Predictions and samples", [], wide=True)


def no_rows() -> pd.DataFrame:
    return pd.DataFrame({"time": [], "value": [], "kind": pd.Series(dtype=str)})


def sizes(subject: Subject, sites: Ints) -> tuple[Ints, Ints]:
    """How many predictions and how many samples each of the sites has."""
    both = _predicted(subject, sites).site, _samples_shown(subject).site
    predicted, observed = (np.bincount(each, minlength=sites.max() + 1)[sites] for each in both)
    return predicted, observed

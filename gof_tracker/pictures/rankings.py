"""Charts of the ranked versions: on the whole basis, and within its groups."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from gof_tracker.common.clock import DAY, NO_TIME
from gof_tracker.common.words import counted, printable, rounded
from gof_tracker.evaluation.calendar import PERIODS
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.pictures import style
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.leaders import GroupScores, Leaders, legend_names, long_table
from gof_tracker.pictures.measure import notes_on_scoring
from gof_tracker.pictures.thinning import evenly_spread
from gof_tracker.query.question import Question

_MOST_RANKED, _MOST_IN_GROUPS = 15, 6  # versions
_MOST_ROWS, _MOST_PERIODS = 100, 400  # groups
_STEPS = 400  # of a distribution


def ranking(leaders: Leaders) -> Figure:
    measure, places = leaders.measure, leaders.board.ranked[:_MOST_RANKED]
    frame = pd.DataFrame(
        {
            "row": style.broken(place.version.label),
            "version": printable(place.version.label),
            "value": place.statistics[measure.name],
            "score": rounded(place.statistics[measure.name]),
            "colour": style.BLUE if place.sort_key == places[0].sort_key else style.GREY,
        }
        for place in places
    )
    rows = alt.Chart().encode(y=style.names_down("row"), tooltip=style.tooltips(frame, "version", "score"))
    dots = rows.mark_circle(size=90, opacity=1).encode(
        x=style.scores(measure.axis_title, frame["value"]), color=alt.Color("colour:N", scale=None)
    )
    scores = rows.mark_text(align="left", dx=6, fontSize=11).encode(x=alt.value("width"), text="score:N")
    notes = [leaders.about([place.version for place in places]), "The best comes first."]
    chart, height = alt.layer(dots, scores, data=style.data(frame)), style.height_of_rows(frame["row"], 22)
    return Figure(chart, f"Ranking by {measure.title}", notes + notes_on_scoring(leaders.question), True, height)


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


def groups(leaders: Leaders, by: tuple[str, ...]) -> Figure:
    """Periods run from left to right, and other groups down, where each has room for its name."""
    scores, are_periods = leaders.by(by), PERIODS.keys() >= set(by)
    versions, n_groups = scores.leading(_MOST_IN_GROUPS), len(scores.names)
    if are_periods:
        shown, which = np.arange(n_groups)[-_MOST_PERIODS:], "that come last"
    else:
        shown, which = np.sort(np.argsort(-scores.sizes, kind="stable")[:_MOST_ROWS]), "with most pairs"
    names, labels = _with_wins(scores, versions), [scores.names[at] for at in shown]
    values = {version: scores.values[version][shown] for version in versions}
    frame = long_table(values, names, group=labels, row=list(map(style.broken, labels)), pairs=scores.sizes[shown])
    value = style.scores(leaders.measure.axis_title, frame["value"])
    apart = {"field": "name", "type": "nominal", "scale": {"domain": names, "paddingOuter": 1}}
    channels: dict[str, Any] = {"x": value, "y": style.names_down("row"), "yOffset": apart}
    if are_periods:
        axis = {"labelAngle": 0, "labelOverlap": "parity", "grid": len(shown) < 40, "tickBand": "extent"}
        x = {"field": "group", "type": "nominal", "title": scores.title.capitalize(), "sort": None, "axis": axis}
        channels = {"x": x, "y": value, "xOffset": apart}
    chart = (
        alt.Chart(style.data(frame))
        .mark_point(filled=True, size=24 if are_periods and len(shown) > 30 else 64, opacity=0.9)
        .encode(tooltip=style.tooltips(frame, "group", "version", "value", "pairs"), **channels, **style.by_name(names))
    )
    notes = [leaders.about(versions)]
    if len(shown) < n_groups:
        notes.append(f"The {len(shown)} of {n_groups:,} groups {which}; the cdf plot has them all.")
    height = None if are_periods else style.height_of_rows(frame["row"], 16 + 3 * len(versions))
    title = f"{leaders.measure.title} by {scores.title}"
    return Figure(chart, title, notes + notes_on_scoring(scores.question), True, height, names)


def _with_wins(scores: GroupScores, versions: list[Version]) -> list[str]:
    if len(versions) == 1:
        return legend_names(versions)
    return [printable(f"{version.label} (best in {scores.wins[version]:,})") for version in versions]


def cdf(leaders: Leaders, by: tuple[str, ...]) -> Figure:
    """Each version's scores in the groups, in order."""
    scores, frames = leaders.by(by), []
    versions = scores.leading(len(style.COLOURS))
    names = _with_wins(scores, versions)
    for version, name in zip(versions, names, strict=True):
        known = np.flatnonzero(~np.isnan(scores.values[version]))
        order = known[np.argsort(scores.values[version][known], kind="stable")]
        steps = evenly_spread(len(order), _STEPS)
        values, labels = {version: scores.values[version][order[steps]]}, [scores.names[at] for at in order[steps]]
        frames.append(long_table(values, [name], group=labels, share=(steps + 1) / len(order)))
    frame = pd.concat(frames, ignore_index=True)
    x = style.scores(leaders.measure.axis_title, frame["value"])
    notes = [leaders.about(versions), f"Each line runs through the scores in {counted(len(scores.names), 'group')}."]
    if undefined := max(int(np.isnan(scores.values[version]).sum()) for version in versions):
        notes.append(f"A line leaves out those where its score is undefined: up to {undefined:,}.")
    if "type" not in x["scale"] and (ends := _without_far_tails(frame["value"])):
        x["scale"]["domain"] = ends
        notes.append("The farthest scores lie beyond the axis.")
    shares = alt.Chart().encode(x=x, y=style.shares("share", "Share of groups at or below"))
    line = shares.mark_line(interpolate="step-after", strokeWidth=1.6, clip=True).encode(order="share:Q")
    dots = shares.mark_point(filled=True, clip=True, opacity=0.9 if len(scores.names) <= 40 else 0)
    legend = style.by_name(names)
    dots = dots.encode(tooltip=style.tooltips(frame, "version", "group", "value"), **legend)
    chart = alt.layer(line.encode(color=legend["color"]), dots, data=style.data(frame))
    title = f"Distribution of {leaders.measure.title} by {scores.title}"
    return Figure(chart, title, notes + notes_on_scoring(scores.question), True, 300, names)


def _without_far_tails(values: "pd.Series[float]") -> list[float] | None:
    """One site's NSE of -500 would leave no room for the others."""
    low, high = values.quantile([0.1, 0.9])
    ends = [max(values.min(), low - 2 * (high - low)), min(values.max(), high + 2 * (high - low))]
    return list(map(float, ends)) if low < high and ends != [values.min(), values.max()] else None

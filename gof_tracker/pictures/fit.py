"""Charts of how one version fits its samples. The first layer of each has its axes."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import altair as alt
import numpy as np
import pandas as pd
from scipy.special import ndtri

from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Floats, Ints
from gof_tracker.pictures import style
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.style import Chart
from gof_tracker.pictures.subject import ALL_SITES, Subject, time_title
from gof_tracker.pictures.thinning import MOST_POINTS, crowded, thin_points

_TOLD = ("sample", "site", "time", "lead", "repeat", "observed", "predicted", "error", "pairs")  # in a tooltip
_ERROR = "Predicted − observed"


class Plane(NamedTuple):
    """A chart with a dot for each pair. Its axes are attributes of the subject."""

    x: str
    y: str
    log_x: bool
    log_y: bool
    figure: Callable[[Subject, pd.DataFrame], Figure]


def planes(subject: Subject) -> dict[str, Plane]:
    log = subject.log
    found = {
        "over_time": Plane("time", "error", False, False, _residuals_over_time),
        "scatter": Plane("observed", "predicted", log, log, _scatter),
        "residuals": Plane("predicted", "error", _log_of_predicted(subject), False, _residuals_against_predicted),
    }
    return {name: plane for name, plane in found.items() if plane.x != "time" or subject.has_times}


def thinned(subject: Subject, plane: Plane, rows: Ints, sites: Ints, most: int) -> tuple[Ints, dict[int, list[str]]]:
    """For how many pairs each of the rows stands, if for any, and the notes for each of their sites."""
    with np.errstate(all="ignore"):
        x, y = getattr(subject, plane.x)[rows], getattr(subject, plane.y)[rows]
        x, y = np.log(x) if plane.log_x else x, np.log(y) if plane.log_y else y
    counts = (np.isfinite(x) & np.isfinite(y)).astype(np.int64)
    notes: dict[int, list[str]] = defaultdict(list)
    why = "without a time" if plane.x == "time" else "at or below 0, which a log axis cannot show"
    for site, n in zip(*np.unique(sites[counts == 0], return_counts=True), strict=True):
        notes[int(site)].append(f"Left out: {counted(n, subject.noun)} {why}.")
    for part in crowded(sites, most):
        drawable = part.start + np.flatnonzero(counts[part])
        kept, sizes = thin_points(x[drawable], y[drawable], most)
        counts[part] = 0
        counts[drawable[kept]] = sizes
        notes[int(sites[part.start])] += merging_notes(len(kept), len(drawable), subject.noun)
    return counts, notes


def merging_notes(n_points: int, n: int, noun: str) -> list[str]:
    said = f"{n_points:,} points stand for {counted(n, noun)}: close ones are merged, and outliers kept."
    return [said] if n_points < n else []


def of_all_sites(subject: Subject, plane: Plane) -> Figure:
    rows = np.arange(len(subject.observed))
    counts, notes = thinned(subject, plane, rows, np.full(len(rows), ALL_SITES), MOST_POINTS)
    points = subject.with_site_names(subject.points(rows[counts > 0])).assign(pairs=counts[counts > 0])
    about = f"{subject.label}, {counted(len(rows), subject.noun)}."
    return plane.figure(subject, points).about(about, notes[ALL_SITES])


def _log_of_predicted(subject: Subject) -> bool:
    return subject.log and bool((subject.predicted > 0).all())  # else a log axis would hide residuals


def _dots(points: pd.DataFrame, x: dict[str, Any], y: dict[str, Any]) -> Chart:
    """Smaller where there are many, and darker where more pairs lie."""
    return (
        alt.Chart()
        .transform_joinaggregate(n="count()")
        .mark_circle(color=style.BLUE, size=alt.ExprRef("datum.n > 500 ? 16 : 42"))
        .encode(
            x=x,
            y=y,
            opacity=alt.Opacity("pairs:Q", scale={"type": "log", "range": [0.4, 1]}, legend=None),
            tooltip=style.tooltips(points, *_TOLD),
        )
    )


def _scatter(subject: Subject, points: pd.DataFrame) -> Figure:
    values = np.append(subject.observed, subject.predicted)
    x = style.numbers("observed", subject.titled("Observed"), values, subject.log)
    y = style.numbers("predicted", subject.titled("Predicted"), values, subject.log)
    one_to_one = (  # it also gives both axes the same range
        alt.Chart()
        .transform_fold(["observed", "predicted"])
        .transform_aggregate(low="min(value)", high="max(value)")
        .transform_fold(["low", "high"])
        .mark_line(color=style.INK, strokeWidth=1, strokeDash=[5, 3])
        .encode(x=x | {"field": "value"}, y=y | {"field": "value"})
    )
    chart = alt.layer(_dots(points, x, y), one_to_one, data=style.data(points))
    return Figure(chart, "Predicted against observed", ["The dashed line is 1:1."])


def _errors_against(subject: Subject, points: pd.DataFrame, x: dict[str, Any]) -> Chart:
    zero = alt.Chart(style.data(pd.DataFrame({"error": [0.0]}))).mark_rule(color=style.INK, strokeDash=[5, 3])
    y = _error_axis(subject)
    return alt.layer(_dots(points, x, y), zero.encode(y=y), data=style.data(points))


def _error_axis(subject: Subject, field: str = "error") -> dict[str, Any]:
    return style.numbers(field, subject.titled(_ERROR), subject.error)


def _residuals_against_predicted(subject: Subject, points: pd.DataFrame) -> Figure:
    x = style.numbers("predicted", subject.titled("Predicted"), subject.predicted, _log_of_predicted(subject))
    return Figure(_errors_against(subject, points, x), "Residuals against predicted", ["Above 0, it is too high."])


def _residuals_over_time(subject: Subject, points: pd.DataFrame) -> Figure:
    chart = _errors_against(subject, points, style.times(time_title(subject.question)))
    return Figure(chart, "Residuals over time", ["Above 0, it is too high."], wide=True, height=200)


def histogram(subject: Subject) -> Figure:
    error = subject.error
    largest = float(np.abs(error).max())
    pad = max(largest * 1e-9, 1e-300) if np.ptp(error) else (largest / 2 or 0.5)  # equal errors still get a bar
    bins = int(np.clip(2 * np.sqrt(len(error)), 5, 60))
    counts, edges = np.histogram(error, bins, (error.min() - pad, error.max() + pad))
    bars = pd.DataFrame({"low": edges[:-1], "high": edges[1:], "pairs": counts})[counts > 0]
    bars["height"] = np.maximum(bars["pairs"], counts.max() / 200)  # a lone outlier still shows
    y = style.whole_numbers("height", f"{subject.noun.title()}s", counts, zero=True, padding=0)
    chart = (
        alt.Chart(style.data(bars))
        .mark_rect(color=style.BLUE, stroke="white", strokeWidth=0.3)
        .encode(
            x=_error_axis(subject, "low"),
            x2="high:Q",
            y=y,
            y2=alt.datum(0),
            tooltip=style.tooltips(bars, "low", "high", "pairs"),
        )
    )
    return Figure(chart, "Distribution of the residuals", [f"{subject.label}."])


def normal_quantiles(subject: Subject) -> Figure:
    order = np.argsort(subject.error)
    error = subject.error[order]
    normal: Floats = ndtri((np.arange(len(order)) + 0.5) / len(order))
    rows, counts = thin_points(normal, error)
    points = subject.with_site_names(subject.points(order[rows])).assign(normal=normal[rows], pairs=counts)
    dots = _dots(points, style.numbers("normal", "Standard normal quantile", normal), _error_axis(subject))
    low, high = np.quantile(error, [0.25, 0.75])
    ends = [float(normal[0]), float(normal[-1])]
    line = style.reference_line(ends, [(low + high) / 2 + (high - low) / (2 * ndtri(0.75)) * end for end in ends])
    notes = [f"{subject.label}.", "Normal residuals would follow the line."]
    notes += merging_notes(len(rows), len(order), subject.noun)
    return Figure(alt.layer(dots, line, data=style.data(points)), "Normal quantile plot of the residuals", notes)

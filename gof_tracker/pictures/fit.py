"""Charts of how one version fits its samples."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from scipy.special import ndtri

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Floats, Ints, Mask
from gof_tracker.pictures import style
from gof_tracker.pictures.style import Chart
from gof_tracker.pictures.subject import Subject
from gof_tracker.pictures.thinning import thin_points


def thinned(
    x: Floats, y: Floats, drawable: Mask, log_x: bool, log_y: bool, noun: str = "pair"
) -> tuple[Ints, Ints, list[str]]:
    """The rows to draw, how many each stands for, and what the chart must say about it."""
    positive = (x > 0 if log_x else True) & (y > 0 if log_y else True) & drawable
    rows = np.flatnonzero(positive)
    kept, counts = thin_points(*(np.log(axis[rows]) if log else axis[rows] for axis, log in ((x, log_x), (y, log_y))))
    notes = []
    if len(kept) < len(rows):
        notes.append(
            f"{len(kept):,} points stand for {counted(len(rows), noun)}: close ones are merged, and outliers kept."
        )
    if hidden := int(drawable.sum()) - len(rows):
        notes.append(f"A log axis cannot show {counted(hidden, noun)} at or below 0.")
    return rows[kept], counts, notes


def _dots(points: pd.DataFrame, **channels: Any) -> Chart:
    shown = ["sample", "observed", "predicted", "error"]
    if (points["pairs"] > 1).any():  # darker where more pairs lie
        shown.append("pairs")
        channels["opacity"] = alt.Opacity("pairs:Q", scale=alt.Scale(type="log", range=[0.35, 1]), legend=None)
    tooltip = style.tooltips(points, *shown)
    marks = alt.Chart(points).mark_circle(color=style.BLUE, size=16 if len(points) > 500 else 42, opacity=0.65)
    return marks.encode(tooltip=tooltip, **channels)


def _everywhere(subject: Subject) -> Mask:
    return np.ones(len(subject.observed), bool)


def scatter(subject: Subject) -> Chart:
    rows, counts, notes = thinned(subject.observed, subject.predicted, _everywhere(subject), subject.log, subject.log)
    points = subject.points(rows, counts)
    values = points[["observed", "predicted"]].to_numpy()
    ends = [float(values.min()), float(values.max())] if len(rows) else [1.0, 10.0]
    scale = style.scale(subject.log, domain=ends)
    dots = _dots(
        points,
        x=alt.X("observed:Q", title=subject.titled("Observed"), scale=scale),
        y=alt.Y("predicted:Q", title=subject.titled("Predicted"), scale=scale),
    )
    about = f"{subject.label}, {counted(len(subject.observed), subject.noun)}. The dashed line is 1:1."
    return style.titled(dots + style.reference_line(ends, ends), "Predicted against observed", about, *notes)


def _errors_against(subject: Subject, points: pd.DataFrame, x: alt.X, title: str, notes: list[str]) -> Chart:
    y = alt.Y("error:Q", title=subject.titled("Predicted − observed"), scale=style.scale(False))
    zero = alt.Chart(pd.DataFrame({"error": [0.0]})).mark_rule(color=style.INK, strokeDash=[5, 3]).encode(y="error:Q")
    return style.titled(_dots(points, x=x, y=y) + zero, title, f"{subject.label}. Above 0, it is too high.", *notes)


def residuals_by_prediction(subject: Subject) -> Chart:
    log = subject.log and bool((subject.predicted > 0).all())  # a log axis would hide residuals
    rows, counts, notes = thinned(subject.predicted, subject.error, _everywhere(subject), log, False)
    x = alt.X("predicted:Q", title=subject.titled("Predicted"), scale=style.scale(log))
    return _errors_against(subject, subject.points(rows, counts), x, "Residuals against predicted", notes)


def residuals_by_time(subject: Subject) -> Chart:
    time = subject.samples.time
    rows, counts, notes = thinned(time.astype(np.float64), subject.error, time != NO_TIME, False, False)
    points = subject.points(rows, counts).assign(time=subject.on_axis(time[rows]))
    return _errors_against(subject, points, style.time_axis("time", subject.time_title), "Residuals over time", notes)


def histogram(subject: Subject) -> Chart:
    error = subject.error
    pad = max(float(np.abs(error).max()) * 1e-9, 1e-300) if np.ptp(error) else abs(float(error[0])) / 2 or 0.5
    bins = int(np.clip(2 * np.sqrt(len(error)), 5, 60))
    counts, edges = np.histogram(error, bins, (error.min() - pad, error.max() + pad))
    bars = pd.DataFrame({"low": edges[:-1], "high": edges[1:], "pairs": counts})[counts > 0]
    bars["height"] = np.maximum(bars["pairs"], counts.max() / 200)  # a lone outlier still shows
    chart = (
        alt.Chart(bars)
        .mark_rect(color=style.BLUE, stroke="white", strokeWidth=0.3)
        .encode(
            x=alt.X("low:Q", title=subject.titled("Predicted − observed"), scale=style.scale(False)),
            x2="high:Q",
            y=alt.Y("height:Q", title="Pairs", axis=alt.Axis(tickMinStep=1)),
            y2=alt.datum(0),
            tooltip=style.tooltips(bars, "low", "high", "pairs"),
        )
    )
    return style.titled(chart, "Distribution of the residuals", subject.label)


def quantiles(subject: Subject) -> Chart:
    order = np.argsort(subject.error)
    error = subject.error[order]
    normal = ndtri((np.arange(len(order)) + 0.5) / len(order))
    rows, counts, notes = thinned(normal, error, _everywhere(subject), False, False)
    dots = _dots(
        subject.points(order[rows], counts).assign(normal=normal[rows]),
        x=alt.X("normal:Q", title="Standard normal quantile", scale=style.scale(False)),
        y=alt.Y("error:Q", title=subject.titled("Predicted − observed"), scale=style.scale(False)),
    )
    low, high = np.quantile(error, [0.25, 0.75])
    ends = [float(normal[0]), float(normal[-1])]
    line = style.reference_line(ends, [(low + high) / 2 + (high - low) / (2 * ndtri(0.75)) * end for end in ends])
    about = f"{subject.label}. Normal residuals would follow the line."
    return style.titled(dots + line, "Normal quantile plot of the residuals", about, *notes)

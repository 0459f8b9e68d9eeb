"""What all charts share: colours that colour-blind readers can tell apart, axes, and the finish."""

import textwrap
from typing import Any

import altair as alt
import pandas as pd

# Okabe and Ito's palette.
BLUE, SKY, VERMILION, GREY, INK = "#0072B2", "#56B4E9", "#D55E00", "#8a8f98", "#1f2328"
COLOURS = [BLUE, "#E69F00", "#009E73", "#CC79A7", SKY, VERMILION]
SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down"]
OTHERS = "(others)"

Chart = Any  # Altair has a class for each way of combining charts


def scale(log: bool, **more: Any) -> alt.Scale:
    return (
        alt.Scale(type="log", nice=False, padding=10, **more)
        if log
        else alt.Scale(zero=False, padding=10, nice=False, **more)
    )


def time_axis(field: str, title: str) -> alt.X:
    # Every label names its year or its day, so that a part of the chart can be read alone.
    by_span = {
        "year": "%Y",
        "quarter": "%b %Y",
        "month": "%b %Y",
        "week": "%-d %b %Y",
        "date": "%-d %b %Y",
        "day": "%-d %b %Y",
    }
    by_span |= {"hours": "%-d %b %H:%M", "minutes": "%H:%M", "seconds": "%H:%M:%S", "milliseconds": "%H:%M:%S.%L"}
    axis = alt.Axis(format=by_span, tickCount=alt.ExprRef("ceil(width / 110)"), labelOverlap=True)
    return alt.X(f"{field}:T", title=title, scale=alt.Scale(type="utc", padding=10), axis=axis)


def by_name(field: str, names: list[str]) -> dict[str, Any]:
    """Colour and shape together, so that a grey print still tells the names apart."""
    colours = [GREY if name == OTHERS else colour for name, colour in zip(names, [*COLOURS, GREY], strict=False)]
    return {
        "color": alt.Color(f"{field}:N", title=None, scale=alt.Scale(domain=names, range=colours)),
        "shape": alt.Shape(f"{field}:N", title=None, scale=alt.Scale(domain=names, range=[*SHAPES, "circle"])),
    }


def tooltips(frame: pd.DataFrame, *names: str) -> list[alt.Tooltip]:
    return [
        alt.Tooltip(f"{name}:Q", format=",.5~g") if frame[name].dtype.kind in "fi" else alt.Tooltip(f"{name}:N")
        for name in names
    ]


def reference_line(x: list[float], y: list[float]) -> Chart:
    return (
        alt.Chart(pd.DataFrame({"x": x, "y": y}))
        .mark_line(color=INK, strokeWidth=1, strokeDash=[5, 3])
        .encode(x="x:Q", y="y:Q")
    )


def titled(chart: Chart, title: str, *notes: str, wide: bool = False) -> Chart:
    """Notes are broken to fit a phone."""
    lines = [line for note in notes for line in textwrap.wrap(note, 56)]
    heading = alt.TitleParams(textwrap.shorten(title, 70, placeholder="…"), subtitle=lines)
    return chart.properties(title=heading, width=720 if wide else 380, height=260 if wide else 340)


def finished(chart: Chart) -> Chart:
    return chart.configure(
        font="Helvetica, Arial, DejaVu Sans, sans-serif",
        aria=False,
        numberFormat=",.6~g",
        view=alt.ViewConfig(stroke=None),
        title=alt.TitleConfig(
            anchor="start", fontSize=14, color=INK, subtitleFontSize=11, subtitleColor="#57606a", offset=10
        ),
        axis=alt.AxisConfig(
            labelFontSize=11,
            titleFontSize=12,
            titleFontWeight="normal",
            gridColor="#e8eaed",
            tickCount=6,
            labelSeparation=6,
        ),
        legend=alt.LegendConfig(orient="bottom", labelFontSize=11, columns=3, labelLimit=110, symbolOpacity=1),
    )

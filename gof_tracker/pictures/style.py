"""What all charts share: colours that colour-blind readers can tell apart, axes, legends and the finish."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gof_tracker.common.words import printable

# Okabe and Ito's palette, with olive for its yellow, which is too pale on white.
BLUE, SKY, VERMILION, GREY, INK = "#0072B2", "#56B4E9", "#D55E00", "#8a8f98", "#1f2328"
COLOURS = [BLUE, "#E69F00", "#009E73", "#CC79A7", SKY, VERMILION, INK, "#999933"]
_SHAPES = {"circle": "●", "square": "■", "triangle-up": "▲", "diamond": "◆", "cross": "✚", "triangle-down": "▼"}
_SHAPES |= {"triangle-left": "◄", "triangle-right": "►"}
OTHERS = "(others)"
_LINE_HEIGHT = 12

_AXIS_LETTERS, _LEGEND_LETTERS = 22, 110  # in a line
_DAY = "%-d %b %Y"
# Each label can be read alone, however far the chart is zoomed in.
_TIME_LABELS = {
    "year": "%Y",
    **dict.fromkeys(("quarter", "month"), "%b %Y"),
    **dict.fromkeys(("week", "date", "day"), _DAY),
    **dict.fromkeys(("hours", "minutes"), f"%H:%M\n{_DAY}"),
    "seconds": f"%X\n{_DAY}",
    "milliseconds": f"%X.%L\n{_DAY}",
}

Chart = Any  # Altair has a class for each way of combining charts


def data(frame: pd.DataFrame) -> Any:
    """Altair itself refuses a frame of more than 5,000 rows."""
    return {"values": frame.astype(object).where(frame.notna(), None).to_dict("records")}


def numbers(field: str, title: str, values: ArrayLike, log: bool = False, **scale: Any) -> dict[str, Any]:
    """For an x or a y. The labels all have an exponent or none has, and they have the digits that tell them apart."""
    sizes = np.abs(np.asarray(values, np.float64))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    is_plain = not len(sizes) or ((sizes.min() if log else sizes.max()) >= 1e-5 and sizes.max() < 1e12)
    axis: dict[str, Any] = {
        "format": ",.13~r" if is_plain else ".12~e",
        "labelExpr": "datum.value == 0 ? '0' : datum.label",
        "labelOverlap": "greedy" if log else "parity",
    }
    kind = {"type": "log"} if log else {"zero": False}
    scale = {"padding": 10, "nice": False} | kind | scale
    return {"field": field, "type": "quantitative", "title": title, "scale": scale, "axis": axis}


def whole_numbers(field: str, title: str, values: ArrayLike, **scale: Any) -> dict[str, Any]:
    channel = numbers(field, title, values, **scale)
    channel["axis"]["labelExpr"] = "datum.value % 1 ? '' : datum.label"
    return channel


def scores(title: str, values: ArrayLike) -> dict[str, Any]:
    """For an x or a y. It is logarithmic where a few large scores would squash the others."""
    known = pd.Series(np.asarray(values, np.float64)).dropna()
    if known.min() > 0 and known.max() > 20 * known.quantile(0.5, "lower"):
        return numbers("value", f"{title}, log scale", known, log=True)
    return numbers("value", title, known)


def shares(field: str, title: str) -> dict[str, Any]:
    return {
        "field": field,
        "type": "quantitative",
        "title": title,
        "scale": {"domain": [0, 1]},
        "axis": {"format": ".0%"},
    }


def times(title: str) -> dict[str, Any]:
    axis = {"format": _TIME_LABELS, "tickCount": {"expr": "max(5, width / 90)"}}  # side by side, `width` is 0
    return {"field": "time", "type": "temporal", "title": title, "scale": {"type": "utc", "padding": 10}, "axis": axis}


def broken(name: str) -> str:
    """On as many lines as it needs: names often differ only at their ends."""
    words = re.split(r"(?<=[-_ ])", printable(name))
    lines = [""]
    for part in (part for word in words for part in textwrap.wrap(word, _AXIS_LETTERS, drop_whitespace=False)):
        if len(lines[-1]) + len(part) > _AXIS_LETTERS:
            lines.append("")
        lines[-1] += part
    return "\n".join(lines)


def names_down(field: str) -> dict[str, Any]:
    """A y with a label on every row. The field holds `broken` names."""
    centred = {"expr": f"-{_LINE_HEIGHT / 2} * (length(split(datum.label, '\\n')) - 1)"}
    axis = {"labelOverlap": False, "labelOffset": centred, "grid": True, "tickBand": "extent", "ticks": False}
    return {"field": field, "type": "nominal", "title": None, "sort": None, "axis": axis | {"labelPadding": 6}}


def height_of_rows(names: Iterable[str], least: int) -> int:
    lines = [name.count("\n") + 1 for name in dict.fromkeys(names)]
    return len(lines) * max(least, max(lines, default=1) * _LINE_HEIGHT + 6)


def _colours(names: Sequence[str]) -> list[str]:
    return [GREY if name == OTHERS else colour for name, colour in zip(names, COLOURS, strict=False)]


def by_name(names: Sequence[str]) -> dict[str, Any]:
    """For a field `name`. Colour and shape together let a grey print tell the names apart."""
    legend = {
        "columns": max(1, _LEGEND_LETTERS // (max(map(len, names)) + 5)),
        "labelExpr": f"split(replace(datum.label, regexp('(.{{{_LEGEND_LETTERS}}})(?=.)', 'g'), '$1\\n'), '\\n')",
    }
    name = {"field": "name", "type": "nominal", "title": None, "legend": legend}
    ranges = {"color": _colours(names), "shape": list(_SHAPES)}
    return {channel: name | {"scale": {"domain": list(names), "range": marks}} for channel, marks in ranges.items()}


def legend_as_text(names: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each name, with the colour and the sign that `by_name` gives it."""
    return list(zip(names, _colours(names), _SHAPES.values(), strict=False))


def tooltips(frame: pd.DataFrame, *names: str) -> list[dict[str, Any]]:
    """Of those columns that the frame has."""

    def shown(name: str) -> dict[str, Any]:
        if name == "time":
            return {"type": "temporal", "format": "%Y-%m-%d %H:%M", "timeUnit": "utcyearmonthdatehoursminutes"}
        return {"type": "quantitative", "format": ",.7~g"} if frame[name].dtype.kind in "fi" else {"type": "nominal"}

    return [{"field": name, "title": name} | shown(name) for name in names if name in frame]


def lines(frame: pd.DataFrame, x: dict[str, Any], y: dict[str, Any], names: Sequence[str]) -> Chart:
    """One for each name, with a mark on each value. Any column `stretch` breaks them."""
    legend, values = by_name(names), alt.Chart().encode(x=x, y=y)
    line = values.mark_line(strokeWidth=1.6).encode(color=legend["color"], detail="stretch:N")
    marks = values.mark_point(filled=True, opacity=1, size=44 if len(frame) <= 60 * len(names) else 8)
    tooltip = tooltips(frame, "version", x["field"], "value", "pairs")
    return alt.layer(line, marks.encode(tooltip=tooltip, **legend), data=data(frame))


def reference_line(x: list[float], y: list[float]) -> Chart:
    line = alt.Chart(data(pd.DataFrame({"x": x, "y": y}))).mark_line(color=INK, strokeWidth=1, strokeDash=[5, 3])
    return line.encode(x="x:Q", y="y:Q")


def finished(chart: Chart) -> Chart:
    labels = {"labelFontSize": 11, "labelLimit": 0}
    return chart.configure(
        font="Helvetica, Arial, DejaVu Sans, sans-serif",
        aria=False,
        lineBreak="\n",
        view={"stroke": None},
        title={"anchor": "start", "fontSize": 14, "color": INK, "subtitleColor": "#57606a", "offset": 10},
        axis=labels
        | {"titleFontSize": 12, "titleFontWeight": "normal", "gridColor": "#e8eaed", "labelLineHeight": _LINE_HEIGHT}
        | {"labelSeparation": 8, "labelOverlap": True, "tickCount": 6},
        padding={"left": 5, "top": 5, "right": 18, "bottom": 5},
        axisX={"labelBound": 18, "labelPadding": 5},  # a label that would reach past the padding is left out
        legend=labels | {"orient": "bottom", "symbolOpacity": 1, "rowPadding": 4},
    )

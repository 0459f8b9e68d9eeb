"""Pages about the past: the snapshots, and the changes of winner."""

from collections import defaultdict
from typing import Any

from gof_tracker.common.words import label_of
from gof_tracker.output.page import Grid, Page
from gof_tracker.output.wording import entrant_of, heading, minute, scoring_notes
from gof_tracker.results.records import HistoryEntry, TimelineEntry
from gof_tracker.results.rows import Rows

_BARS = "▁▂▃▄▅▆▇█"
_TREND_LENGTH = 24


def history_page(history: Rows[HistoryEntry]) -> Page:
    if not history:
        yield "There are no snapshots yet."
        return
    entries = list(history)
    rows = (
        (minute(each.recorded_at), each.label, each.revision, each.n, each.rmse, "* new best" if each.new_best else "")
        for each in entries
    )
    yield Grid(["recorded (UTC)", entrant_of(history), "revision", "n", heading("rmse", history.unit), ""], rows)
    trends = defaultdict(list)
    for entry in entries:
        if entry.rmse is not None:
            trends[entry.model].append(entry.rmse)
    if trends:
        yield _trends_table(trends)


def _trends_table(trends: dict[str, list[float]]) -> Grid:
    low, high = min(map(min, trends.values())), max(map(max, trends.values()))
    rows = [(model, _sparkline(rmses, low, high), rmses[0], rmses[-1], min(rmses)) for model, rmses in trends.items()]
    return Grid(["model", "rmse trend", "first", "latest", "lowest"], rows)


def _sparkline(values: list[float], low: float, high: float) -> str:
    """On one scale for all models, and evenly thinned where it is long."""
    n = min(len(values), _TREND_LENGTH)
    shown = [values[round(step * (len(values) - 1) / max(1, n - 1))] for step in range(n)]
    return "".join(_BARS[round((value - low) / (high - low or 1) * (len(_BARS) - 1))] for value in shown)


def timeline_page(entries: Rows[TimelineEntry]) -> Page:
    if not entries:
        yield "No version has been ranked yet."
        return
    columns: dict[str, list[Any]] = {}
    if "group" in entries.names:
        columns["group"] = entries.columns["group"]
    columns["since (UTC)"] = [minute(entry.since) for entry in entries]
    winners = [label_of(entry.model, entry.version) if entry.model else "(none)" for entry in entries]
    columns[f"best {entrant_of(entries)}"] = winners
    for name in (*entries.further, "rmse"):
        columns[heading(name, entries.unit)] = entries.columns[name]
    columns["cause"] = entries.columns["cause"]
    yield Grid(list(columns), zip(*columns.values(), strict=True))
    if any(entry.model is None for entry in entries):
        yield "(none): nothing could be ranked. `gof best` with --as-of says why."
    yield from scoring_notes(entries.columns["scoring"])

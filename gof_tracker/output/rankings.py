"""Pages about who leads: the winner, the leaderboard, the history and the timeline."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from gof_tracker.common.words import counted, label_of, with_unit
from gof_tracker.evaluation.statistics import STATISTICS, Statistic
from gof_tracker.output.page import Grid, Page
from gof_tracker.results.records import Best, HistoryEntry, Recorded, Score, Standing, TimelineEntry
from gof_tracker.results.rows import Rows

POOLED = "The statistics are pooled over several sites; --by site takes each on its own."
SERIAL = (
    "On a regular series errors persist, and the sign test finds bias too readily. It counts as failed only if"
    " sign_p_serial, which allows for serial correlation, finds bias too."
)
_LEVELS = "▁▂▃▄▅▆▇█"
_TREND_LENGTH = 24
_NOTES = 10
_NAMED = 4


def heading(name: str, unit: str | None) -> str:
    shown = STATISTICS[name].unit_in(unit) if name in STATISTICS else ""
    return f"{name} ({shown})" if shown and shown != "%" and "²" not in shown else name


def minute(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def best_sentence(best: Best) -> str:
    metric = STATISTICS[best.metric]
    name = "RMSE" if metric.name == "rmse" else metric.name
    claim = f"the {name} nearest to zero" if metric.best == "nearest to zero" else f"the {metric.best} {name}"
    value = with_unit(getattr(best, metric.name), metric.unit_in(best.unit))
    who = best.label if best.n_versions is None else f"{best.label} ({counted(best.n_versions, 'version')} joined)"
    field = f"among the versions of {', '.join(best.among)} " if best.among else ""
    sentence = (
        f"{who} has {claim} {field}in {best.dataset}: {value} on {best.n:,} of {counted(best.n_samples, 'sample')}."
    )
    if best.n_dropped:
        entrant = "version" if best.n_versions is None else "model"
        sentence += f" The basis leaves out {counted(best.n_dropped, 'sample')} that a ranked {entrant} lacks."
    return sentence


def best_page(best: Best) -> Page:
    yield best_sentence(best)
    yield from [f"{best.note}."] if best.note else []
    yield from [POOLED] if best.pooled else []


def winners_page(winners: Rows[Best]) -> Page:
    metric = winners[0].metric
    rows = [(best.group, best.label, getattr(best, metric), best.n, best.n_samples, best.n_dropped) for best in winners]
    if among := winners[0].among:
        yield f"Among the versions of {', '.join(among)}:"
    yield Grid(["group", f"best {_entrant(winners)}", heading(metric, winners.unit), "n", "samples", "dropped"], rows)
    yield from _first_few([f"{best.group}: {best.note}." for best in winners if best.note])
    yield from [POOLED] if any(best.pooled for best in winners) else []


def _entrant(rows: Rows[Any]) -> str:
    return "model" if "n_versions" in rows.names else "version"


def _first_few(notes: list[str]) -> list[str]:
    if len(notes) <= _NOTES:
        return notes
    return [*notes[:_NOTES], f"--format csv gives the other {len(notes) - _NOTES:,} notes."]


def leaderboard_page(standings: Rows[Standing], metric: str, chosen: bool) -> Page:
    """With `chosen`, the rows' own columns are shown."""
    if not standings:
        yield "There are no versions to rank."
        return
    usual = [
        "group",
        "rank",
        "model",
        "version",
        "n_versions",
        "n",
        metric,
        "rmse",
        "mean_error",
        "nse",
        "coverage",
        "tied",
    ]
    names = standings.names if chosen else [name for name in dict.fromkeys(usual) if name in standings.names]
    if not chosen and len(names) > 9:
        names.remove("mean_error" if metric != "mean_error" else "nse")
    # One column names both the model and the version.
    names = [name for name in names if name not in ("model", "version") or name == _entrant(standings)]
    labels = list(map(label_of, standings.columns["model"], standings.columns["version"]))
    columns = [labels if name == _entrant(standings) else standings.columns[name] for name in names]
    yield Grid([heading(name, standings.unit) for name in names], zip(*columns, strict=True))
    yield from _footnotes(standings)


def _each_of(labels: list[str]) -> str:
    if len(labels) > _NAMED:
        return f"Each of {', '.join(labels[: _NAMED - 1])} and {len(labels) - _NAMED + 1:,} more"
    return f"Each of {', '.join(labels[:-1])} and {labels[-1]}" if len(labels) > 1 else labels[0]


def _footnotes(standings: Rows[Standing]) -> Iterator[str]:
    alike = defaultdict(list)
    for group, model, version, note in standings.tuples(["group", "model", "version", "note"]):
        if note:
            alike[f"{group}: " if group else "", note].append(label_of(model, version))
    yield from _first_few([f"{group}{_each_of(labels)} {note}." for (group, note), labels in alike.items()])
    if any(tied is not None for tied in standings.columns.get("tied", ())):
        yield "tied: in the 95% model confidence set, so the data cannot rule out that it is the best."
    yield from [POOLED] if standings.pooled else []


def fit_table(scores: Sequence[Score], labels: Sequence[str], unit: str | None) -> Grid:
    """Statistics down, versions across, and the acceptable ranges beside."""

    def row(entry: Statistic) -> tuple[Any, ...]:
        name = "nse (sklearn r2_score)" if entry.name == "nse" else heading(entry.name, unit)
        return name, *(getattr(score, entry.name) for score in scores), entry.acceptable

    rows = list(map(row, STATISTICS.values()))
    if serial_note(scores):
        rows.append(("sign_p_serial", *(score.sign_p_serial for score in scores), STATISTICS["sign_p"].acceptable))
    return Grid(["statistic", *labels, "acceptable"], rows)


def serial_note(scores: Sequence[Score]) -> list[str]:
    return [SERIAL] if any(score.sign_p_serial is not None for score in scores) else []


def full_table(standings: Sequence[Standing], unit: str | None) -> Grid:
    labels = [f"{line.label}{f' in {line.group}' if line.group else ''}" for line in standings]
    table = fit_table(standings, labels, unit)
    return Grid(table.header, [("rank", *(line.rank for line in standings), ""), *table.rows])


def full_page(standings: Rows[Standing], width: int) -> Page:
    """As many versions side by side as fit, and then the next."""
    lines = list(standings)
    widest = max((len(line.label) + len(f" in {line.group}" if line.group else "") for line in lines), default=0)
    across = max(1, (width - 38) // (max(widest, 9) + 2))
    for start in range(0, len(lines), across):
        table = full_table(some := lines[start : start + across], standings.unit)
        yield Grid(table.header, [*table.rows, ("within the ranges", *(not line.missed_ranges() for line in some), "")])
    yield from serial_note(lines)
    yield from _footnotes(standings)


def recorded_page(runs: Rows[Recorded]) -> Page:
    names = ["n", "rmse", "mean_error", "nse", "coverage"]
    rows = [(run.label, *(getattr(run, name) for name in names)) for run in runs]
    yield Grid(["version", *(heading(name, runs[0].unit) for name in names)], rows)


def history_page(history: Rows[HistoryEntry]) -> Page:
    if not history:
        yield "There are no snapshots yet."
        return
    entries = list(history)
    rows = (
        (minute(each.recorded_at), each.label, each.revision, each.n, each.rmse, "* new best" if each.new_best else "")
        for each in entries
    )
    yield Grid(["recorded (UTC)", _entrant(history), "revision", "n", heading("rmse", history.unit), ""], rows)
    trends = defaultdict(list)
    for entry in entries:
        if entry.rmse is not None:
            trends[entry.model].append(entry.rmse)
    if every := [rmse for values in trends.values() for rmse in values]:
        scale = min(every), max(every)
        lines = [
            (model, _sparkline(values, *scale), values[0], values[-1], min(values)) for model, values in trends.items()
        ]
        yield Grid(["model", "rmse trend", "first", "latest", "lowest"], lines)


def _sparkline(values: list[float], low: float, high: float) -> str:
    """On one scale for all models, and evenly thinned where it is long."""
    n = min(len(values), _TREND_LENGTH)
    shown = [values[round(step * (len(values) - 1) / max(1, n - 1))] for step in range(n)]
    return "".join(_LEVELS[round((value - low) / (high - low or 1) * (len(_LEVELS) - 1))] for value in shown)


def timeline_page(entries: Rows[TimelineEntry]) -> Page:
    if not entries:
        yield "No version has been ranked yet."
        return
    columns: dict[str, list[Any]] = {"group": entries.columns["group"]} if "group" in entries.names else {}
    columns |= {
        "since (UTC)": [minute(entry.since) for entry in entries],
        f"best {_entrant(entries)}": [
            label_of(each.model, each.version) if each.model else "(none)" for each in entries
        ],
        heading("rmse", entries.unit): entries.columns["rmse"],
        "cause": entries.columns["cause"],
    }
    yield Grid(list(columns), zip(*columns.values(), strict=True))
    if any(entry.model is None for entry in entries):
        yield "(none): nothing could be ranked. `gof best` with --as-of says why."

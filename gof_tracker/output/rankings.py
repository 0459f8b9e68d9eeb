"""Pages about who leads: the winner, the leaderboard, the history and the timeline."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from gof_tracker.common.words import counted, label_of, rounded, with_unit
from gof_tracker.evaluation.statistics.table import find_statistic
from gof_tracker.output.page import Grid, Page
from gof_tracker.results.records import Best, HistoryEntry, OverallStanding, Recorded, Standing, TimelineEntry
from gof_tracker.results.rows import Rows

POOLED = (
    "The statistics are pooled over several sites. --across site takes the sites' median, and --by site lists each."
)
_LEVELS = "▁▂▃▄▅▆▇█"
_TREND_LENGTH = 24
_NOTES = 10
_NAMED = 4
_ADDED = ("relative", "skill", "wins", "n_groups")  # by the scoring options
_MOST_COLUMNS = 9


def unit_of(name: str, dataset_unit: str | None) -> str:
    return entry.unit_in(dataset_unit) if (entry := find_statistic(name)) else ""


def spoken(metric: str) -> str:
    return "RMSE" if metric == "rmse" else metric


def scoring_notes(texts: Iterable[str | None]) -> list[str]:
    return [f"Scoring: {text}." for text in dict.fromkeys(texts) if text]


def heading(name: str, unit: str | None) -> str:
    shown = unit_of(name, unit)
    return f"{name} ({shown})" if shown and shown != "%" and "²" not in shown else name


def minute(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def best_sentence(best: Best) -> str:
    metric, name = find_statistic(best.metric), spoken(best.metric)
    direction = metric.best_in_words if metric else "lowest"
    claim = f"the {name} {direction}" if direction.startswith("nearest") else f"the {direction} {name}"
    value = with_unit(getattr(best, best.metric), unit_of(best.metric, best.unit))
    if "relative" in best.further:
        claim, value = f"the lowest relative {name}", f"{rounded(best.relative)}, with {name} {value}"
    who = best.label if best.n_versions is None else f"{best.label} ({counted(best.n_versions, 'version')} joined)"
    field = f"among the versions of {', '.join(best.among)} " if best.among else ""
    sentence = f"{who} has {claim} {field}in {best.dataset}: {value} on {_basis_of(best)}."
    if best.further.get("wins") is not None:
        sentence += f" It is the best in {rounded(best.wins)} of {counted(int(best.n_groups or 0), 'group')}."
    if "skill" in best.further:
        sentence += f" Its skill is {'undefined' if best.skill is None else rounded(best.skill)}."
    if best.n_dropped:
        entrant = "version" if best.n_versions is None else "model"
        dropped = counted(best.n_dropped, "pair" if best.counted == "pair" else "sample")
        sentence += f" The basis leaves out {dropped} that a ranked {entrant} lacks."
    return sentence


def _basis_of(best: Best) -> str:
    samples = counted(best.n_samples, "sample")
    if best.counted == "sample":
        return f"{best.n:,} of {samples}"
    if best.coverage and best.coverage < 0.9995:
        return f"{counted(best.n, best.counted)}, and covers {rounded(100 * best.coverage, 3)}% of {samples}"
    return f"{counted(best.n, best.counted)} of {samples}"


def best_page(best: Best) -> Page:
    yield best_sentence(best)
    yield from [f"{best.note}."] if best.note else []
    yield from scoring_notes([best.scoring])
    yield from [POOLED] if best.pooled else []


def winners_page(winners: Rows[Best]) -> Page:
    first = winners[0]
    names = [first.metric, *(name for name in _ADDED if name in winners.further), "n", "n_samples", "n_dropped"]
    rows = [(best.group, best.label, *(getattr(best, name) for name in names)) for best in winners]
    if first.among:
        yield f"Among the versions of {', '.join(first.among)}:"
    yield Grid(["group", f"best {_entrant(winners)}", *(_short(name, winners.unit) for name in names)], rows)
    yield from _first_few([f"{best.group}: {best.note}." for best in winners if best.note])
    yield from scoring_notes([first.scoring])
    yield from [POOLED] if any(winners.columns["pooled"]) else []


def _short(name: str, unit: str | None) -> str:
    return name.removeprefix("n_") if name in ("n_samples", "n_dropped", "n_groups") else heading(name, unit)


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
    usual = ["group", "rank", "model", "version", "n_versions", "n", metric, *_ADDED]
    usual += ["rmse", "mean_error", "nse", "coverage", "tied"]
    names = [name for name in (standings.names if chosen else dict.fromkeys(usual)) if name in standings.names]
    names = [name for name in names if name != "scoring"]
    for spare in () if chosen else ("mean_error", "nse", "rmse"):
        if len(names) > _MOST_COLUMNS and spare != metric:
            names.remove(spare)
    # One column names both the model and the version.
    names = [name for name in names if name not in ("model", "version") or name == _entrant(standings)]
    labels = list(map(label_of, standings.columns["model"], standings.columns["version"]))
    columns = [labels if name == _entrant(standings) else standings.columns[name] for name in names]
    yield Grid([heading(name, standings.unit) for name in names], zip(*columns, strict=True))
    yield from footnotes(standings)


def overall_page(standings: Rows[OverallStanding], datasets: Sequence[str]) -> Page:
    lines = list(standings)
    if not lines:
        yield "There are no versions to rank."
        return
    start = [name for name in ("group", "rank") if name in standings.names]
    middle = ["mean_rank", *standings.further]
    rows = [
        (*(getattr(line, name) for name in (*start, "label", *middle)), *map(line.scores.get, datasets))
        for line in lines
    ]
    yield f"By the mean of the ranks, with the {spoken(lines[0].metric)} in each dataset:"
    yield Grid([*start, "version" if lines[0].version else "model", *middle, *datasets], rows)
    yield from footnotes(standings)


def tie_test(is_across: bool) -> str:
    return "no worse than the leader by Wilcoxon's test" if is_across else "in the 95% model confidence set"


def _each_of(labels: list[str]) -> str:
    if len(labels) > _NAMED:
        return f"Each of {', '.join(labels[: _NAMED - 1])} and {len(labels) - _NAMED + 1:,} more"
    return f"Each of {', '.join(labels[:-1])} and {labels[-1]}" if len(labels) > 1 else labels[0]


def footnotes(standings: Rows[Any]) -> Iterator[str]:
    alike = defaultdict(list)
    for group, model, version, note in standings.tuples(["group", "model", "version", "note"]):
        if note:
            alike[f"{group}: " if group else "", note].append(label_of(model, version))
    yield from _first_few([f"{group}{_each_of(labels)} {note}." for (group, note), labels in alike.items()])
    if any(tied is not None for tied in standings.columns.get("tied", ())):
        yield f"tied: {tie_test('n_groups' in standings.further)}, so the data cannot rule out that it is the best."
    yield from scoring_notes(standings.columns["scoring"])
    yield from [POOLED] if standings.pooled else []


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
        **{heading(name, entries.unit): entries.columns[name] for name in (*entries.further, "rmse")},
        "cause": entries.columns["cause"],
    }
    yield Grid(list(columns), zip(*columns.values(), strict=True))
    if any(entry.model is None for entry in entries):
        yield "(none): nothing could be ranked. `gof best` with --as-of says why."
    yield from scoring_notes(entries.columns["scoring"])

"""Pages about who leads: the winner, the leaderboard, and the winners of the datasets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from gof_tracker.common.words import counted, label_of, rounded, with_unit
from gof_tracker.evaluation.statistics.table import find_statistic
from gof_tracker.output.page import Grid, Page
from gof_tracker.output.wording import entrant_of, heading, scoring_notes, spoken, unit_of
from gof_tracker.results.records import (
    Best,
    DatasetSummary,
    OverallStanding,
    Standing,
)
from gof_tracker.results.rows import Rows

_MOST_NOTES = 10
_MOST_NAMED = 4  # in one note
_ADDED = ("relative", "skill", "wins", "n_groups")  # by the scoring options
_MOST_COLUMNS = 9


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
    if best.note:
        yield f"{best.note}."
    yield from scoring_notes([best.scoring], best.pooled)


def winners_page(winners: Rows[Best]) -> Page:
    first = winners[0]
    names = [first.metric, *(name for name in _ADDED if name in winners.further), "n", "n_samples", "n_dropped"]
    rows = [(best.group, best.label, *(getattr(best, name) for name in names)) for best in winners]
    if first.among:
        yield f"Among the versions of {', '.join(first.among)}:"
    yield Grid(["group", f"best {entrant_of(winners)}", *(_short(name, winners.unit) for name in names)], rows)
    yield from _first_few([f"{best.group}: {best.note}." for best in winners if best.note])
    yield from scoring_notes([first.scoring], any(winners.columns["pooled"]))


def _short(name: str, unit: str | None) -> str:
    return name.removeprefix("n_") if name in ("n_samples", "n_dropped", "n_groups") else heading(name, unit)


def _first_few(notes: list[str]) -> list[str]:
    if len(notes) <= _MOST_NOTES:
        return notes
    return [*notes[:_MOST_NOTES], f"--format csv gives the other {len(notes) - _MOST_NOTES:,} notes."]


def leaderboard_page(standings: Rows[Standing], metric: str, has_chosen_columns: bool) -> Page:
    if not standings:
        yield "There are no versions to rank."
        return
    names = standings.names if has_chosen_columns else _usual_columns(standings, metric)
    # One column names both the model and the version.
    entrant = entrant_of(standings)
    names = [name for name in names if name == entrant or name not in ("model", "version", "scoring")]
    labels = list(map(label_of, standings.columns["model"], standings.columns["version"]))
    columns = [labels if name == entrant else standings.columns[name] for name in names]
    yield Grid([heading(name, standings.unit) for name in names], zip(*columns, strict=True))
    yield from footnotes(standings)


def _usual_columns(standings: Rows[Standing], metric: str) -> list[str]:
    usual = ["group", "rank", "model", "version", "n_versions", "n", metric, *_ADDED]
    usual += ["rmse", "mean_error", "nse", "coverage", "tied"]
    names = [name for name in dict.fromkeys(usual) if name in standings.names]
    for spare in ("mean_error", "nse", "rmse"):
        if len(names) > _MOST_COLUMNS and spare != metric:
            names.remove(spare)
    return names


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


def datasets_page(datasets: Rows[DatasetSummary]) -> Page:
    names = [name for name in datasets.names if name != "n_censored"]
    yield Grid([name.removeprefix("n_") for name in names], datasets.tuples(names))


def _each_of(labels: list[str]) -> str:
    if len(labels) > _MOST_NAMED:
        return f"Each of {', '.join(labels[: _MOST_NAMED - 1])} and {len(labels) - _MOST_NAMED + 1:,} more"
    return f"Each of {', '.join(labels[:-1])} and {labels[-1]}" if len(labels) > 1 else labels[0]


def footnotes(standings: Rows[Any]) -> Iterator[str]:
    alike = defaultdict(list)
    for group, model, version, note in standings.tuples(["group", "model", "version", "note"]):
        if note:
            alike[f"{group}: " if group else "", note].append(label_of(model, version))
    yield from _first_few([f"{group}{_each_of(labels)} {note}." for (group, note), labels in alike.items()])
    if any(tied is not None for tied in standings.columns.get("tied", ())):
        is_across = "n_groups" in standings.further
        test = "no worse than the leader by Wilcoxon's test" if is_across else "in the 95% model confidence set"
        yield f"tied: {test}, so the data cannot rule out that it is the best."
    yield from scoring_notes(standings.columns["scoring"], standings.pooled)

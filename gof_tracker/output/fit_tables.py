"""The goodness-of-fit table: statistics down, and versions, datasets or groups across."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from gof_tracker.evaluation.statistics.table import STORED, find_statistic
from gof_tracker.output.page import Grid, Page
from gof_tracker.output.rankings import footnotes
from gof_tracker.output.wording import POOLED, heading, scoring_notes
from gof_tracker.results.records import Best, Score, Standing
from gof_tracker.results.rows import Rows

T = TypeVar("T")

_SERIAL = (
    "On a regular series errors persist, and the sign test finds bias too readily. It counts as failed only if"
    " sign_p_serial, which allows for serial correlation, finds bias too."
)
_TITLES = {
    "sign_p_serial": "Sign test of a regular series, p",
    "n_groups": "Groups",
    "wins": "Groups in which it is the best",
    "skill": "Skill against the baseline",
    "relative": "Score relative to its rivals",
    "n_observed_outside": "Observations outside the domain",
    "n_predicted_outside": "Predictions outside the domain",
}
_MARGINS = 38  # the first column and the last
_NUMBER_WIDTH = 9


def title_of(name: str) -> str:
    return entry.title if (entry := find_statistic(name)) else _TITLES.get(name, name)


def names_in(scores: Sequence[Score], chosen: Sequence[str] = ()) -> list[str]:
    """The statistics to show: the `chosen` ones or the stored ones, and all that was asked for beside them."""
    has_sign_test = not chosen or "sign_p" in chosen or "sign_z" in chosen
    serial = ["sign_p_serial"] if has_sign_test and serial_note(scores) else []
    further = (name for score in scores for name in score.further)
    return list(dict.fromkeys(["n", *(chosen or STORED), *serial, *further]))


def acceptable(name: str) -> str:
    return entry.acceptable if (entry := STORED.get(name.removesuffix("_serial"))) else ""


def serial_note(scores: Sequence[Score]) -> list[str]:
    return [_SERIAL] if any(score.sign_p_serial is not None for score in scores) else []


def judged_table(score: Score, unit: str | None, chosen: Sequence[str] = ()) -> Grid:
    verdicts = dict.fromkeys(score.ranges(), "ok") | dict.fromkeys(score.missed_ranges(), "fails")
    rows = [
        (heading(name, unit), title_of(name), getattr(score, name), acceptable(name), verdicts.get(name, ""))
        for name in names_in([score], chosen)
    ]
    return Grid(["statistic", "", "value", "acceptable", ""], rows)


def groups_table(scores: Sequence[Any], unit: str | None, chosen: Sequence[str]) -> Grid:
    """A row for each group's `Score`, however many there are."""
    names = [name for name in names_in(scores, chosen or ["rmse", "mean_error", "mae", "nse"]) if "outside" not in name]
    rows = ((each.group, *(getattr(each, name) for name in names), ", ".join(each.missed_ranges())) for each in scores)
    return Grid(["group", *(heading(name, unit) for name in names), "ranges missed"], rows)


def fit_table(scores: Sequence[Score], labels: Sequence[str], unit: str | None) -> Grid:
    def row(name: str) -> tuple[Any, ...]:
        title = "nse (sklearn r2_score)" if name == "nse" else heading(name, unit)
        return title, *(getattr(score, name) for score in scores), acceptable(name)

    return Grid(["statistic", *labels, "acceptable"], list(map(row, names_in(scores))))


def full_table(standings: Sequence[Standing], unit: str | None) -> Grid:
    table = fit_table(standings, [_in_group(line.label, line) for line in standings], unit)
    return Grid(table.header, [("rank", *(line.rank for line in standings), ""), *table.rows])


def winners_table(winners: Sequence[Best]) -> Grid:
    table = fit_table(winners, [_in_group(best.dataset, best) for best in winners], None)
    about: list[Sequence[Any]] = [("best", *(best.label for best in winners), "")]
    if any(best.unit for best in winners):
        about.append(("unit", *(best.unit for best in winners), ""))
    return Grid(table.header, [*about, *table.rows])


def for_a_sheet(table: Grid, lines: Sequence[Standing]) -> Grid:
    """A sheet has no place for notes, so it says in a row how each column was scored."""
    if not any(line.scoring for line in lines):
        return table
    return Grid(table.header, [*table.rows, ("scoring", *(line.scoring for line in lines), "")])


def full_page(standings: Rows[Standing], width: int) -> Page:
    lines = list(standings)
    for some in _side_by_side(lines, [_in_group(line.label, line) for line in lines], width):
        yield _with_verdicts(full_table(some, standings.unit), some)
    yield from serial_note(lines)
    yield from footnotes(standings)


def full_datasets_page(winners: Rows[Best], width: int) -> Page:
    lines = list(winners)
    names = [max(_in_group(best.dataset, best), best.label, key=len) for best in lines]
    for some in _side_by_side(lines, names, width):
        yield _with_verdicts(winners_table(some), some)
    yield from serial_note(lines)
    yield from (f"{best.dataset}: {best.note}." for best in lines if best.note)
    if len({best.scoring for best in lines}) > 1:
        yield from (f"Scoring of {best.dataset}: {best.scoring}." for best in lines)
    else:
        yield from scoring_notes(best.scoring for best in lines)
    if winners.pooled:
        yield POOLED


def _in_group(name: str, line: Standing) -> str:
    return f"{name} in {line.group}" if line.group else name


def _side_by_side(lines: list[T], names: list[str], width: int) -> Iterator[list[T]]:
    """As many as fit, and then the next."""
    across = max(1, (width - _MARGINS) // (max([_NUMBER_WIDTH, *map(len, names)]) + 2))
    return (lines[start : start + across] for start in range(0, len(lines), across))


def _with_verdicts(table: Grid, lines: Sequence[Score]) -> Grid:
    return Grid(table.header, [*table.rows, ("within the ranges", *(not line.missed_ranges() for line in lines), "")])

"""Pages about one version or file, and about a query's rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from gof_tracker.common.words import counted, listing
from gof_tracker.output.fit_tables import groups_table, judged_table, serial_note
from gof_tracker.output.page import Grid, Page
from gof_tracker.output.wording import minute, scoring_notes
from gof_tracker.results.records import (
    GroupScore,
    Move,
    Pair,
    Run,
    Score,
    VersionDetail,
)
from gof_tracker.results.rows import Rows, cell_text

_LATEST_RUNS = 10


def score_page(scores: Sequence[Score], chosen: Sequence[str]) -> Page:
    is_grouped = isinstance(scores[0], GroupScore)
    yield groups_table(scores, None, chosen) if is_grouped else judged_table(scores[0], None, chosen)
    yield from serial_note(scores)
    yield from scoring_notes([scores[0].scoring])


def show_page(details: Sequence[VersionDetail], chosen: Sequence[str], by: Sequence[str] = ()) -> Page:
    version = details[0]
    marks = "".join(f", @{alias}" for alias in version.aliases)
    marks += ", archived" if version.archived else ""
    marks += f", {counted(version.n_versions, 'version')} joined" if version.n_versions else ""
    yield f"{version.label} in {version.dataset}, revision {version.revision}{marks}"
    if version.trained_until:
        yield f"Trained until {cell_text(version.trained_until)}, and scored only after that."
    samples = sum((detail.samples for detail in details[1:]), version.samples)
    account = samples.sentence(version.trained_until is not None)
    axes = [name for name in map(str.lower, by) if name in ("lead", "repeat")]
    yield f"{account} A sample counts once for each {axes[0]}." if axes else account
    yield groups_table(details, version.unit, chosen) if version.group else judged_table(version, version.unit, chosen)
    yield from _undefined(details, chosen)
    yield from serial_note(details)
    yield from scoring_notes([version.scoring], any(detail.pooled for detail in details))
    yield from _definition(version)
    yield from _runs(version.runs)
    if version.promotions:
        rows = [(each.alias, minute(each.since), each.until and minute(each.until)) for each in version.promotions]
        yield Grid(["alias", "since (UTC)", "until"], rows)


def _definition(version: VersionDetail) -> Page:
    equation = [("equation", version.equation)] if version.equation else []
    if defined := [*version.params.items(), *equation]:
        yield Grid(["param", "value"], defined)
    if version.tags:
        yield Grid(["tag", "value"], version.tags.items())


def _runs(runs: Rows[Run]) -> Page:
    rows = []
    for run in runs[-_LATEST_RUNS:]:
        commit = run.git_commit and run.git_commit[:7] + ("+" if run.git_dirty else "")
        rows.append((minute(run.recorded_at), run.n_predictions, run.file_name, commit, run.note))
    yield Grid(["run (UTC)", "predictions", "file", "commit", "note"], rows)
    if len(runs) > _LATEST_RUNS:
        yield f"These are the latest of {len(runs):,} runs; the `runs` view has all."


def _undefined(details: Sequence[VersionDetail], chosen: Sequence[str]) -> Page:
    """A sentence for each reason. The dicts are ordered sets."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    groups: dict[str, dict[str | None, None]] = defaultdict(dict)
    for detail in details:
        for name, reason in detail.undefined.items():
            if name in chosen or not chosen:
                names[reason][name] = groups[reason][detail.group] = None
    for reason, undefined in names.items():
        where = f" in {listing(groups[reason])}" if details[0].group else ""
        yield f"Undefined{where}, as {reason}: {', '.join(undefined)}."


def pairs_page(pairs: Rows[Pair]) -> Page:
    names = [name for name in pairs.filled() if name not in ("dataset", "model", "version", "n_versions")]
    yield pairs_table(pairs, names, names)
    if pairs.unit:
        yield f"Values are in {pairs.unit}."


def pairs_table(pairs: Rows[Pair] | Rows[Move], names: Sequence[str], header: Sequence[str]) -> Grid:
    return Grid(header, pairs.tuples(names), [_lead_text if name == "lead" else cell_text for name in names])


def _lead_text(lead: float | None) -> str:
    """It names a step and measures nothing, so it is not rounded."""
    return cell_text(None) if lead is None else f"{lead:.12g}"


def sql_page(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Page:
    yield Grid(names, rows, [_sql_text] * len(names))


def _sql_text(value: Any) -> str:
    """A query's integers may be years or ids, so they get no separators."""
    if type(value) in (int, float):
        return str(value) if isinstance(value, int) else f"{value:.7g}"
    return cell_text(value)

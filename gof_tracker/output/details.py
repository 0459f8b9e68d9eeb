"""Pages about one version, and about housekeeping."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from gof_tracker.common.words import counted, label_of, listing
from gof_tracker.output.fit_tables import groups_table, judged_table, serial_note
from gof_tracker.output.page import Grid, Heading, Page
from gof_tracker.output.rankings import POOLED, minute, scoring_notes
from gof_tracker.results.records import (
    Checks,
    Configuration,
    Criterion,
    Fault,
    GroupScore,
    ImportedRun,
    Outcome,
    SamplesAdded,
    Score,
    Tag,
    VersionDetail,
)
from gof_tracker.results.rows import Rows, cell_text

_LATEST_RUNS = 10
_COMMENT_ROWS = 200


def score_page(scores: Sequence[Score], chosen: Sequence[str]) -> Page:
    is_grouped = isinstance(scores[0], GroupScore)
    yield groups_table(scores, None, chosen) if is_grouped else judged_table(scores[0], None, chosen)
    yield from serial_note(scores)
    yield from scoring_notes([scores[0].scoring])


def show_page(details: Sequence[VersionDetail], chosen: Sequence[str]) -> Page:
    version = details[0]
    marks = "".join(f", @{alias}" for alias in version.aliases)
    marks += ", archived" if version.archived else ""
    marks += f", {counted(version.n_versions, 'version')} joined" if version.n_versions else ""
    yield f"{version.label} in {version.dataset}, revision {version.revision}{marks}"
    if version.trained_until:
        yield f"Trained until {cell_text(version.trained_until.replace(microsecond=0))}, and scored only after that."
    yield sum((detail.samples for detail in details[1:]), version.samples).sentence()
    yield groups_table(details, version.unit, chosen) if version.group else judged_table(version, version.unit, chosen)
    yield from _undefined(details, chosen)
    yield from serial_note(details)
    yield from scoring_notes([version.scoring])
    yield from [POOLED] if any(detail.pooled for detail in details) else []
    equation = [("equation", version.equation)] if version.equation else []
    if defined := [*version.params.items(), *equation]:
        yield Grid(["param", "value"], defined)
    if version.tags:
        yield Grid(["tag", "value"], version.tags.items())
    runs = [
        (
            minute(run.recorded_at),
            run.n_predictions,
            run.file_name,
            run.git_commit and run.git_commit[:7] + ("+" if run.git_dirty else ""),
            run.note,
        )
        for run in version.runs[-_LATEST_RUNS:]
    ]
    yield Grid(["run (UTC)", "predictions", "file", "commit", "note"], runs)
    if len(version.runs) > _LATEST_RUNS:
        yield f"These are the latest of {len(version.runs):,} runs; the `runs` view has all."
    if version.promotions:
        rows = [(each.alias, minute(each.since), each.until and minute(each.until)) for each in version.promotions]
        yield Grid(["alias", "since (UTC)", "until"], rows)


def _undefined(details: Sequence[VersionDetail], chosen: Sequence[str]) -> Iterator[str]:
    names: dict[str, dict[str, None]] = defaultdict(dict)
    groups: dict[str, dict[str | None, None]] = defaultdict(dict)
    for detail in details:
        for name, reason in detail.undefined.items():
            if name in chosen or not chosen:
                names[reason][name] = groups[reason][detail.group] = None
    for reason, undefined in names.items():
        where = f" in {listing(groups[reason])}" if details[0].group else ""
        yield f"Undefined{where}, as {reason}: {', '.join(undefined)}."


def check_page(checks: Checks) -> Page:
    yield f"{checks.subject}:"
    yield _criteria_table(checks, checks)
    failed = [f"{row.metric}{f' in {row.group}' if row.group else ''}" for row in checks if not row.passed]
    yield f"Failed: {', '.join(failed)}." if failed else "Passed."
    yield from [POOLED] if checks.pooled else []


def check_comment(checks: Checks) -> Page:
    """For a pull request: the verdict and what failed come first, and it stays within a comment's length."""
    failed = [row for row in checks if not row.passed]
    groups = {row.group for row in checks}
    where = f" in {len({row.group for row in failed}):,} of {len(groups):,} groups" if len(groups) > 1 else ""
    yield Heading(f"Failed{where}: {', '.join(dict.fromkeys(row.metric for row in failed))}" if failed else "Passed")
    yield f"{checks.subject}:"
    yield _criteria_table(checks, sorted(checks, key=bool)[:_COMMENT_ROWS])
    if len(checks) > _COMMENT_ROWS:
        yield f"These are the first {_COMMENT_ROWS} of {len(checks):,} rows; --format csv gives all."
    yield from [POOLED] if checks.pooled else []


def _criteria_table(checks: Checks, rows: Sequence[Criterion]) -> Grid:
    names = [name for name in ("group", "metric", "n", "value", "requirement", "passed") if name in checks.names]
    return Grid(names, [[getattr(row, name) for name in names] for row in rows])


def tags_page(tags: Rows[Tag]) -> Page:
    if tags:
        yield Grid([f"tag of {label_of(tags[0].model, tags[0].version)}", "value"], tags.tuples(["name", "value"]))


def imported_page(runs: Rows[ImportedRun]) -> Page:
    """Those that were there already are only counted, or a nightly import would list the whole experiment."""
    if new := [run for run in runs if run.outcome == "imported"]:
        rows = [(label_of(run.model, run.version), run.n, run.rmse, run.note or "") for run in new]
        yield Grid(["imported", "n", "rmse", ""], rows)
    if left_out := [run for run in runs if run.outcome == "left out"]:
        yield Grid(["left out", "model", "why"], [(run.run_id[:8], run.model, run.note) for run in left_out])
    n_known = len(runs) - len(new) - len(left_out)
    yield f"Imported {counted(len(new), 'run')}; {n_known:,} already there, {len(left_out):,} left out."


def pairs_page(pairs: Rows[Any]) -> Page:
    names = [name for name in pairs.filled() if name not in ("dataset", "model", "version", "n_versions")]
    yield Grid(names, pairs.tuples(names))
    yield from [f"Values are in {pairs.unit}."] if pairs.unit else []


def added_page(added: SamplesAdded) -> Page:
    counts = {"added": added.n_added, "changed": added.n_changed, "withdrew": added.n_withdrawn}
    done = ", ".join(f"{verb} {counted(n, 'sample')}" for verb, n in counts.items() if n) or "no sample changed"
    sentences = [f"{done.capitalize()}."]
    if added.n_unchanged:
        sentences.append(f"{added.n_unchanged:,} already stored.")
    if added.n_skipped:
        sentences.append(f"Skipped {counted(added.n_skipped, 'row')} without a key or a value.")
    censored = f" ({added.n_censored:,} censored)" if added.n_censored else ""
    sentences.append(
        f"{added.dataset} has {counted(added.n_samples, 'sample')}{censored} at revision {added.revision}."
    )
    if added.n_rescored:
        sentences.append(f"Re-scored {counted(added.n_rescored, 'version')}.")
    yield " ".join(sentences)


def configuration_page(found: Configuration) -> Page:
    shown = {name: value for name, value in found.to_dict().items() if name != "n_rescored"}
    yield Grid(
        ["", ""],
        [
            (name.replace("_", "-"), f"{value:g}" if isinstance(value, float) else cell_text(value))
            for name, value in shown.items()
        ],
    )
    yield from [f"Re-scored {counted(found.n_rescored, 'version')}."] if found.n_rescored else []


def outcome_page(outcome: Outcome) -> Page:
    yield f"{outcome.subject} {outcome.outcome}."


def verify_page(faults: Rows[Fault]) -> Iterator[str | Grid]:
    if not faults:
        yield "Every snapshot and ranking agrees with the stored rows."
        return
    yield Grid(faults.names, faults.tuples())
    yield (
        f"{counted(len(faults), 'difference')}. `gof verify --rebuild` makes caches and rankings again from the rows."
        " A snapshot that differs means that rows were changed outside gof: restore a backup."
    )


def sql_cell(value: Any) -> str:
    """A query's integers may be years or ids, so they get no separators."""
    if type(value) in (int, float):
        return str(value) if isinstance(value, int) else f"{value:.7g}"
    return cell_text(value)

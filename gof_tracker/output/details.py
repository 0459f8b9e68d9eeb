"""Pages about one or two versions, and about housekeeping."""

from collections.abc import Iterator, Sequence
from typing import Any

from gof_tracker.common.words import counted, rounded, with_unit
from gof_tracker.evaluation.requirements import ACCEPTABLE
from gof_tracker.evaluation.statistics import STATISTICS
from gof_tracker.output.page import Grid, Page
from gof_tracker.output.rankings import POOLED, fit_table, heading, minute, serial_note
from gof_tracker.results.records import (
    Checks,
    Comparison,
    Configuration,
    Fault,
    Outcome,
    SamplesAdded,
    Score,
    VersionDetail,
)
from gof_tracker.results.rows import Rows, cell_text

_LATEST_RUNS = 10


def judged_table(score: Score, unit: str | None) -> Grid:
    rows, missed = [], score.missed_ranges()
    for name, entry in STATISTICS.items():
        verdict = "" if name not in ACCEPTABLE else "fails" if name in missed else "ok"
        rows.append((heading(name, unit), entry.title, getattr(score, name), entry.acceptable, verdict))
    if score.sign_p_serial is not None:
        rows.append(("sign_p_serial", "Sign test of a regular series, p", score.sign_p_serial, "", ""))
    return Grid(["statistic", "", "value", "acceptable", ""], rows)


def show_page(details: Sequence[VersionDetail]) -> Page:
    version = details[0]
    marks = "".join(f", @{alias}" for alias in version.aliases)
    marks += ", archived" if version.archived else ""
    marks += f", {counted(version.n_versions, 'version')} joined" if version.n_versions else ""
    yield f"{version.label} in {version.dataset}, revision {version.revision}{marks}"
    if version.trained_until:
        yield f"Trained until {cell_text(version.trained_until.replace(microsecond=0))}, and scored only after that."
    for detail in details:
        yield f"{f'{detail.group}: ' if detail.group else ''}{detail.samples.sentence()}"
        yield judged_table(detail, detail.unit)
        for reason in dict.fromkeys(detail.undefined.values()):
            names = [name for name, why in detail.undefined.items() if why == reason]
            yield f"Undefined, as {reason}: {', '.join(names)}."
    yield from serial_note(details)
    yield from [POOLED] if any(detail.pooled for detail in details) else []
    equation = [("equation", version.equation)] if version.equation else []
    if defined := [*version.params.items(), *equation]:
        yield Grid(["param", "value"], defined)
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


def verdict_sentence(found: Comparison) -> str:
    low, high = (found.a, found.b) if found.verdict == "a_better" else (found.b, found.a)
    verdict = f"{low} is better than {high}."
    if found.p_value is None:
        verdict = f"The difference between {found.a} and {found.b} could not be tested: {found.reason}."
    elif found.verdict == "no_clear_difference":
        verdict = f"No clear difference between {found.a} and {found.b}."
    facts = (
        f"On {counted(found.n, 'shared sample')}, {found.a} has RMSE {with_unit(found.rmse_a, found.unit)} and"
        f" {found.b} {rounded(found.rmse_b)}, a difference of {rounded(found.difference)}"
    )
    if found.p_value is None:
        return f"{verdict} {facts}."
    p = "p < 0.0001" if found.p_value < 1e-4 else f"p = {rounded(found.p_value, 2)}"
    return f"{verdict} {facts} (95% interval {rounded(found.ci_low)} to {rounded(found.ci_high)}; {p}, {found.method})."


def compare_page(found: Comparison) -> Page:
    yield verdict_sentence(found)
    yield from [POOLED] if found.pooled else []
    yield fit_table([found.statistics_a, found.statistics_b], [found.a, found.b], found.unit)
    yield from serial_note([found.statistics_a, found.statistics_b])
    if found.params:
        yield Grid(["param", found.a, found.b], [(name, *values) for name, values in found.params.items()])
    if found.moved_most:
        yield "The samples on which the squared errors differ most:"
        names = _filled(found.moved_most)
        titles = {"predicted_a": found.a, "predicted_b": found.b}
        yield Grid([titles.get(name, name) for name in names], found.moved_most.tuples(names))


def _filled(rows: Rows[Any]) -> list[str]:
    """The columns that have a value in their first rows."""
    some = rows[:1000]
    return [name for name in rows.names if not some or any(cell is not None for (cell,) in some.tuples([name]))]


def comparisons_page(found: Rows[Comparison]) -> Page:
    a, b = found[0].a, found[0].b
    better = {"a_better": a, "b_better": b, "no_clear_difference": "not clear"}
    verdicts = ["not tested" if each.p_value is None else better[each.verdict] for each in found]
    rows = [
        (each.group, each.n, each.rmse_a, each.rmse_b, each.p_value, verdict)
        for each, verdict in zip(found, verdicts, strict=True)
    ]
    yield f"RMSE{f' in {found.unit}' if found.unit else ''} on the samples that both cover:"
    yield Grid(["group", "n", a, b, "p", "better"], rows)
    yield from (
        f"Where there is no p: {reason}."
        for reason in dict.fromkeys(each.reason for each in found if each.p_value is None)
    )
    yield from [POOLED] if any(each.pooled for each in found) else []


def check_page(checks: Checks) -> Page:
    yield f"{checks.subject}:"
    names = [name for name in ("group", "metric", "n", "value", "requirement", "passed") if name in checks.names]
    yield Grid(names, checks.tuples(names))
    failed = [f"{row.metric}{f' in {row.group}' if row.group else ''}" for row in checks if not row.passed]
    yield f"Failed: {', '.join(failed)}." if failed else "Passed."
    yield from [POOLED] if checks.pooled else []


def pairs_page(pairs: Rows[Any]) -> Page:
    names = [name for name in _filled(pairs) if name not in ("dataset", "model", "version", "n_versions")]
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

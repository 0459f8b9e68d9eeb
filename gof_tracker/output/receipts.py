"""Pages about what a write or a housekeeping command did."""

from gof_tracker.common.words import counted, label_of
from gof_tracker.output.page import Grid, Page
from gof_tracker.output.wording import heading
from gof_tracker.results.records import (
    Configuration,
    Fault,
    ImportedRun,
    Outcome,
    Recorded,
    SamplesAdded,
    Tag,
)
from gof_tracker.results.rows import Rows, cell_text


def recorded_page(runs: Rows[Recorded]) -> Page:
    names = ["n", "rmse", "mean_error", "nse", "coverage"]
    rows = [(run.label, *(getattr(run, name) for name in names)) for run in runs]
    yield Grid(["version", *(heading(name, runs[0].unit) for name in names)], rows)


def imported_page(runs: Rows[ImportedRun]) -> Page:
    """Those that were there already are only counted, or a nightly import would list the whole experiment."""
    if new := [run for run in runs if run.outcome == "imported"]:
        rows = [(label_of(run.model, run.version), run.n, run.rmse, run.note or "") for run in new]
        yield Grid(["imported", "n", "rmse", ""], rows)
    if left_out := [run for run in runs if run.outcome == "left out"]:
        yield Grid(["left out", "model", "why"], [(run.run_id[:8], run.model, run.note) for run in left_out])
    n_known = len(runs) - len(new) - len(left_out)
    yield f"Imported {counted(len(new), 'run')}; {n_known:,} already there, {len(left_out):,} left out."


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


def tags_page(tags: Rows[Tag]) -> Page:
    if tags:
        yield Grid([f"tag of {label_of(tags[0].model, tags[0].version)}", "value"], tags.tuples(["name", "value"]))


def configuration_page(found: Configuration) -> Page:
    rows = [
        (name.replace("_", "-"), f"{value:g}" if isinstance(value, float) else cell_text(value))
        for name, value in found.to_dict().items()
        if name != "n_rescored"
    ]
    yield Grid(["", ""], rows)
    if found.n_rescored:
        yield f"Re-scored {counted(found.n_rescored, 'version')}."


def outcome_page(outcome: Outcome) -> Page:
    yield f"{outcome.subject} {outcome.outcome}."


def verify_page(faults: Rows[Fault]) -> Page:
    if not faults:
        yield "Every snapshot and ranking agrees with the stored rows."
        return
    yield Grid(faults.names, faults.tuples())
    yield (
        f"{counted(len(faults), 'difference')}. `gof verify --rebuild` makes caches and rankings again from the rows."
        " A snapshot that differs means that rows were changed outside gof: restore a backup."
    )

"""`add-samples`, `record` and `configure`, from top to bottom: read, locate, store, score."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from gof_tracker import clock, limits
from gof_tracker.evaluation.arrays import Predictions, current_predictions
from gof_tracker.ingest import settings as configuration
from gof_tracker.ingest.attributes import keep_attributes
from gof_tracker.ingest.fitting import fitted
from gof_tracker.ingest.joining import Run
from gof_tracker.ingest.keys import locate
from gof_tracker.ingest.located import Located
from gof_tracker.ingest.naming import model_names, param_texts, stored_text, version_name
from gof_tracker.ingest.provenance import asking_git, provenance
from gof_tracker.ingest.receipt import receipt
from gof_tracker.ingest.repeats import one_per_key, usable_rows
from gof_tracker.ingest.runs import store_run
from gof_tracker.ingest.samples import require_same_times, require_same_unit, store_samples
from gof_tracker.ingest.writer import Writer, write_or_create, writing
from gof_tracker.notices import log, progress
from gof_tracker.options import Assignments, Configuring, Predicting, Sampling
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.steps import read
from gof_tracker.records import Recorded, SamplesAdded
from gof_tracker.storage.database import Database
from gof_tracker.storage.state import State
from gof_tracker.workers import Workers


def add_samples(
    database: Database,
    workers: Workers,
    dataset: str,
    data: Any,
    replace_stored: bool,
    at: clock.When | None,
    options: Sampling,
) -> SamplesAdded:
    dataset = limits.checked_name(dataset, "dataset")
    delivery = read(data, cast(Predicting, options), "samples")
    return write_or_create(
        database, workers, dataset, at, lambda writer: _store_samples(writer, delivery, replace_stored, options)
    )


def _store_samples(writer: Writer, delivery: Delivery, replace_stored: bool, options: Configuring) -> SamplesAdded:
    settings = configuration.changed_settings(writer.state.revision, options)
    delivery = fitted(delivery, replace(writer.state.revision, settings=settings))
    assert delivery.observed is not None
    if writer.state.revision.n_samples:  # --unit labels these samples; `configure` relabels stored ones
        require_same_unit(replace(delivery, unit=settings.unit), writer.state.revision)
    rescored = 0
    if configuration.declares_zone(writer.state.revision, settings):
        rescored = configuration.configure(writer, settings)
    state = replace(writer.state, revision=replace(writer.state.revision, settings=settings))
    require_same_unit(delivery, state.revision)
    located = locate(writer.session, state, delivery, None)
    if not writer.state.event:
        usable_rows(delivery, delivery.roles.observed[0], located.has_key, delivery.observed)
    counts = store_samples(writer, delivery, located, None, replace_stored)
    if writer.state.event == state.event:
        rescored += configuration.configure(writer, settings)
    counts.n_rescored = max(counts.n_rescored, rescored)
    revision = writer.state.revision
    return SamplesAdded(
        state.name, revision.number, n_samples=revision.n_samples, n_censored=revision.n_censored, **vars(counts)
    )


def record(
    database: Database,
    workers: Workers,
    dataset: str,
    data: Any,
    model: str | None,
    version: object,
    params: Assignments | None,
    note: str | None,
    replace_stored: bool,
    at: clock.When | None,
    options: Predicting,
) -> list[Recorded]:
    """Without a model, each predicted column is one."""
    dataset = limits.checked_name(dataset, "dataset")
    tz = None if (zone := options.get("tz")) is None else clock.zone_name(zone)
    with asking_git() as checkout:
        delivery = read(data, options, "run")
    details = provenance(delivery.table, checkout.result())
    details["note"] = None if note is None else stored_text(note, "note")
    models, named, texts = model_names(delivery, model, options), version_name(version), param_texts(params)
    runs = {
        column: Run(name, named, texts, delivery.equation, details, replace_stored) for column, name in models.items()
    }
    results = write_or_create(database, workers, dataset, at, lambda writer: _store_runs(writer, delivery, runs, tz))
    for line in dict.fromkeys(line for result in results for line in result.notes):
        log.info(line)
    return results


def _store_runs(writer: Writer, delivery: Delivery, runs: dict[str, Run], tz: str | None) -> list[Recorded]:
    delivery = fitted(delivery, writer.state.revision)
    require_same_unit(delivery, writer.state.revision)
    located = locate(writer.session, writer.state, delivery, tz)
    if delivery.observed is not None:
        store_samples(writer, delivery, located, tz, replace_stored=False)
    else:
        require_same_times(writer, delivery, located, tz)
    keep_attributes(writer, delivery, located)
    if not writer.state.event:
        writer.state = replace(writer.state, revision=located.revision)
    results = []
    for column, run in progress(runs.items(), "Recording", len(runs)):
        predictions = _predictions(delivery, located, column, run)
        stored = store_run(writer, run, predictions)
        results.append(receipt(writer, delivery, located, column, predictions, stored))
    return results


def configure(
    database: Database, workers: Workers, dataset: str, at: clock.When | None, given: Configuring
) -> tuple[State, int]:
    with writing(database, workers, dataset, at) as writer:
        rescored = configuration.configure(writer, configuration.changed_settings(writer.state.revision, given))
    return writer.state, rescored


def _predictions(delivery: Delivery, located: Located, column: str, run: Run) -> Predictions:
    keys, values = located.keys, delivery.predicted[column]
    withdraws = run.corrects
    usable = (
        located.has_key & ~np.isnan(values) if withdraws else usable_rows(delivery, column, located.has_key, values)
    )
    rows, means = one_per_key(delivery, keys, usable, values)
    predictions = Predictions(keys.series[rows], keys.slot[rows], means)
    if not withdraws or usable.all():
        return predictions
    # Infinity marks the empty rows while they are merged in key order behind the filled ones.
    empty = keys[located.has_key & ~usable]
    both = current_predictions([Predictions(empty.series, empty.slot, np.full(len(empty), np.inf)), predictions])
    return replace(both, value=np.where(np.isinf(both.value), np.nan, both.value))

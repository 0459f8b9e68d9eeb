"""`record`, from top to bottom: read, find the keys, store the samples, then store and score each run."""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from gof_tracker.common import clock, limits
from gof_tracker.common.notices import logger, progress
from gof_tracker.common.options import Assignments, Predicting
from gof_tracker.evaluation.arrays import Predictions, current_predictions
from gof_tracker.ingest.attributes import keep_attributes
from gof_tracker.ingest.fitting import fitted
from gof_tracker.ingest.joining import NewRun
from gof_tracker.ingest.keyed_rows import KeyedRows
from gof_tracker.ingest.keys import key_rows
from gof_tracker.ingest.naming import model_names, param_texts, stored_text, version_name
from gof_tracker.ingest.provenance import asking_git, origin_of
from gof_tracker.ingest.receipt import receipt
from gof_tracker.ingest.repeats import one_per_key, usable_rows
from gof_tracker.ingest.runs import store_run
from gof_tracker.ingest.samples import require_same_times, require_same_unit, store_samples
from gof_tracker.ingest.writer import Writer, write_or_create
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.steps import read
from gof_tracker.results.records import Recorded
from gof_tracker.storage.database import Database
from gof_tracker.storage.workers import Workers


@dataclass(frozen=True)
class RunOptions:
    """Without a model, each predicted column is one."""

    model: str | None
    version: str | int | None
    params: Assignments | None
    note: str | None
    replace: bool
    at: clock.When | None
    trained_until: clock.When | None


def record(
    database: Database, workers: Workers, dataset: str, data: Any, given: RunOptions, reading: Predicting
) -> list[Recorded]:
    dataset = limits.checked_name(dataset, "dataset")
    tz = None if (zone := reading.get("tz")) is None else clock.zone_name(zone)
    version, params = version_name(given.version), param_texts(given.params)
    note = None if given.note is None else stored_text(given.note, "note")
    with asking_git() as checkout:
        delivery = read(data, reading, "run")
        origin = cache(lambda: origin_of(delivery.table, checkout(), note))
        runs = {
            column: NewRun(model, version, params, delivery.equation, origin, given.replace, given.trained_until)
            for column, model in model_names(delivery, given.model, reading).items()
        }
        results = write_or_create(database, workers, dataset, given.at, partial(_store_runs, delivery, runs, tz))
    for line in dict.fromkeys(line for result in results for line in result.notes):
        logger.info(line)
    return results


def _store_runs(delivery: Delivery, runs: dict[str, NewRun], tz: str | None, writer: Writer) -> list[Recorded]:
    delivery = fitted(delivery, writer.state.revision)
    require_same_unit(delivery, writer.state.revision)
    keyed = key_rows(writer.session, writer.state, delivery, tz)
    if delivery.observed is not None:
        store_samples(writer, delivery, keyed, tz, replace_stored=False)
    else:
        require_same_times(writer, delivery, keyed, tz)
    keep_attributes(writer, delivery, keyed)
    if not writer.state.event:
        writer.state = replace(writer.state, revision=keyed.revision)
    results = []
    for column, run in progress(runs.items(), "Recording", len(runs)):
        predictions = _predictions(delivery, keyed, column, run)
        stored = store_run(writer, run, predictions)
        results.append(receipt(writer, delivery, keyed, column, predictions, stored))
    return results


def _predictions(delivery: Delivery, keyed: KeyedRows, column: str, run: NewRun) -> Predictions:
    keys, values = keyed.keys, delivery.predicted[column]
    withdraws = run.corrects
    usable = keyed.has_key & ~np.isnan(values) if withdraws else usable_rows(delivery, column, keyed.has_key, values)
    rows, means = one_per_key(delivery, keys, usable, values)
    predictions = Predictions(keys.key_site[rows], keys.time_or_id[rows], means)
    if not withdraws or usable.all():
        return predictions
    # Infinity marks the empty rows while they are merged in key order behind the filled ones.
    empty = keys[keyed.has_key & ~usable]
    both = current_predictions(
        [Predictions(empty.key_site, empty.time_or_id, np.full(len(empty), np.inf)), predictions]
    )
    return replace(both, value=np.where(np.isinf(both.value), np.nan, both.value))

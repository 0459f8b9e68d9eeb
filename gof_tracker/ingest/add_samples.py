"""`add-samples`, from top to bottom: read, find the keys, store, re-score."""

from dataclasses import replace
from typing import Any, cast

from gof_tracker.common import clock, limits
from gof_tracker.common.options import Configuring, Predicting, Sampling
from gof_tracker.ingest import settings as configuration
from gof_tracker.ingest.keying.fitting import fitted
from gof_tracker.ingest.keying.keys import key_rows
from gof_tracker.ingest.keying.repeats import usable_rows
from gof_tracker.ingest.samples.storing import require_same_unit, store_samples
from gof_tracker.ingest.writer import Writer, write_or_create
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.steps import read
from gof_tracker.results.records import SamplesAdded
from gof_tracker.storage.database import Database
from gof_tracker.storage.workers import Workers


def add_samples(
    database: Database,
    workers: Workers,
    dataset: str,
    data: Any,
    *,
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
    keyed = key_rows(writer.session, state, delivery, None)
    if not writer.state.event:
        usable_rows(delivery, delivery.roles.observed[0], keyed.has_key, delivery.observed)
    counts = store_samples(writer, delivery, keyed, None, replace_stored)
    if writer.state.event == state.event:
        rescored += configuration.configure(writer, settings)
    counts.n_rescored = max(counts.n_rescored, rescored)
    revision = writer.state.revision
    return SamplesAdded(
        state.name, revision.number, n_samples=revision.n_samples, n_censored=revision.n_censored, **vars(counts)
    )

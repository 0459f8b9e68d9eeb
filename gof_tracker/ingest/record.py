"""`record`, from top to bottom: read, find the keys, store the samples, then store and score each run."""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from gof_tracker.common import clock, limits
from gof_tracker.common.notices import logger, progress
from gof_tracker.common.options import Assignments, Predicting
from gof_tracker.ingest.keying.axis import along_the_axis, axis_is_fixed, fix_axis, require_same_axis, with_axis
from gof_tracker.ingest.keying.fitting import fitted
from gof_tracker.ingest.keying.keys import key_rows
from gof_tracker.ingest.keying.matching import require_chosen_match
from gof_tracker.ingest.keying.zones import zone_of
from gof_tracker.ingest.mlflow.tags import tags_of_active_run
from gof_tracker.ingest.runs.delivered import delivered
from gof_tracker.ingest.runs.joining import NewRun
from gof_tracker.ingest.runs.naming import model_names, param_texts, stored_text, tag_texts, version_name
from gof_tracker.ingest.runs.provenance import asking_git, origin_of
from gof_tracker.ingest.runs.receipt import receipt
from gof_tracker.ingest.runs.storing import store_run
from gof_tracker.ingest.samples.attributes import keep_attributes
from gof_tracker.ingest.samples.storing import require_same_times, require_same_unit, store_samples
from gof_tracker.ingest.writer import Writer, write_or_create
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.steps import read
from gof_tracker.results.records import Recorded
from gof_tracker.storage.database import Database
from gof_tracker.storage.workers import Workers


@dataclass(frozen=True)
class RunOptions:
    """Without a model, each predicted column is one, or a column names them."""

    model: str | None
    version: str | int | None
    params: Assignments | None
    note: str | None
    replace: bool
    at: clock.When | None
    trained_until: clock.When | None
    tags: Assignments | None


def record(
    database: Database, workers: Workers, dataset: str, data: Any, given: RunOptions, reading: Predicting
) -> list[Recorded]:
    dataset = limits.checked_name(dataset, "dataset")
    tz = zone_of(reading)
    version, params = version_name(given.version), param_texts(given.params)
    note = None if given.note is None else stored_text(given.note, "note")
    tags = tag_texts(tags_of_active_run(), "--tag") | tag_texts(given.tags, "--tag")
    with asking_git() as checkout:
        delivery = read(data, reading, "run", model_given=given.model is not None)
        origin = cache(lambda: origin_of(delivery.table, checkout(), note))
        runs = {
            column: NewRun(
                model, version, params, delivery.equation, origin, given.replace, given.trained_until, note, tags
            )
            for column, model in model_names(delivery, given.model, reading).items()
        }
        results = write_or_create(database, workers, dataset, given.at, partial(store_runs, delivery, runs, tz))
    for line in dict.fromkeys(line for result in results for line in result.notes):
        logger.info(line)
    return results


def store_runs(delivery: Delivery, runs: dict[str, NewRun], tz: str | None, writer: Writer) -> list[Recorded]:
    if is_fixed := axis_is_fixed(writer, delivery):
        delivery = along_the_axis(delivery, writer.state.revision)
    delivery = fitted(delivery, writer.state.revision)
    if is_fixed:
        require_same_axis(delivery, writer.state)
    require_same_unit(delivery, writer.state.revision)
    keyed = with_axis(writer, delivery, key_rows(writer.session, writer.state, delivery, tz), tz, is_fixed)
    if delivery.observed is not None:
        store_samples(writer, delivery, keyed, tz, replace_stored=False)
    else:
        require_same_times(writer, delivery, keyed, tz)
    keep_attributes(writer, delivery, keyed)
    if not writer.state.event:
        writer.state = replace(writer.state, revision=keyed.revision)
    elif not is_fixed:
        fix_axis(writer, keyed)
    results, changed = [], []
    for column, run in progress(runs.items(), "Recording", len(runs)):
        # With a model column, a row that is empty for one model is there for another.
        of_model = delivered(delivery, keyed, column, withdraws=run.corrects and not delivery.names_models)
        stored = store_run(writer, run, of_model.predictions)
        results.append(receipt(writer, delivery, keyed, of_model, stored))
        changed += [] if stored.outcome == "unchanged" else [stored.entrant.id]
    require_chosen_match(writer, keyed.keys[keyed.has_key], changed)
    return results

"""Samples. The SQL rows are the truth, and chunks of the same values are quick to read."""

from dataclasses import fields
from typing import Any

import numpy as np
from sqlalchemy import func, literal_column, select

from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.arrays import Samples, current_samples
from gof_tracker.evaluation.span import EVERYTHING, Span
from gof_tracker.storage import schema
from gof_tracker.storage.columns.chunks import Chunks, Written
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

DAMAGED_CACHE = "A cache in the database is damaged. Run `gof verify --rebuild`."
SAMPLES = Chunks(Samples, schema.sample_chunk, "dataset_id", DAMAGED_CACHE)


def add_samples(session: Session, state: State, samples: Samples) -> None:
    if len(samples):
        columns = {name: _for_sql(column) for name, column in vars(samples).items()}
        session.load(schema.sample, dataset_id=state.dataset_id, event=state.event, **columns)
        SAMPLES.add(session, state.dataset_id, state.event, samples)


def _for_sql(column: Any) -> Any:
    if column.dtype.kind == "f":
        return column
    low, high = int(column.min()), int(column.max())
    if low == NO_TIME:
        return np.ma.masked_equal(column, NO_TIME)
    return low if low == high else column


def written_samples(session: Session, state: State, span: Span = EVERYTHING) -> Samples:
    """Also those that were later corrected or withdrawn, and the withdrawals."""
    return SAMPLES.read(session, state.dataset_id, state, span).until(state, span)


def samples_at(session: Session, state: State, span: Span = EVERYTHING) -> Samples:
    return current_samples([written_samples(session, state, span)])


def latest_samples(session: Session, state: State) -> Samples:
    """Some of the samples that were written last, at a cost that does not grow with the dataset."""
    return current_samples([SAMPLES.newest(session, state.dataset_id).until(state)])


def samples_from_rows(session: Session, state: State) -> Written[Samples]:
    names, columns = [field.name for field in fields(Samples)], dict(schema.sample.c.items())
    time = func.coalesce(columns["time"], literal_column(f"{NO_TIME + 1} - 1"))  # SQL has no literal that low
    query = select(columns["event"], *(time if name == "time" else columns[name] for name in names))
    layout = np.dtype([("event", np.int32), *zip(names, Samples.types(), strict=True)])
    with session.unload(query.where(columns["dataset_id"] == state.dataset_id).order_by(columns["number"])) as batches:
        rows = np.concatenate([np.empty(0, layout), *(np.array(batch, layout) for batch in batches)])
    order = np.argsort(rows["event"], kind="stable")
    return Written(Samples(*(rows[name][order] for name in names)), rows["event"][order])

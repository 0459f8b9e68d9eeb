"""Predictions. Each is stored once, in a chunk."""

from sqlalchemy import bindparam, exists, func, select

from gof_tracker.evaluation.arrays import Keys, Predictions, current_predictions
from gof_tracker.evaluation.pairing.pair import reach
from gof_tracker.evaluation.ranking.entrant import Members
from gof_tracker.evaluation.span import EVERYTHING, Span
from gof_tracker.storage import schema
from gof_tracker.storage.columns.chunks import Written
from gof_tracker.storage.columns.quantile_chunks import PredictionChunks
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

PREDICTIONS = PredictionChunks(
    Predictions,
    schema.prediction_chunk,
    "version_id",
    "Some stored predictions are damaged. `gof verify` names their version: restore a backup, or delete it.",
)

_versions, _chunks = schema.version.c, schema.prediction_chunk.c
_WITHIN = select(_versions.id).where(
    _versions.dataset_id == bindparam("dataset"),
    exists().where(
        _chunks.version_id == _versions.id,
        _chunks.last_key >= bindparam("first"),
        _chunks.first_key <= bindparam("last"),
    ),
)
_SPANS = (
    select(_chunks.version_id, func.min(_chunks.first_key).label("first"), func.max(_chunks.last_key).label("last"))
    .join_from(schema.version, schema.prediction_chunk)
    .where(_versions.dataset_id == bindparam("dataset"))
    .group_by(_chunks.version_id)
)


def add_predictions(session: Session, state: State, version: int, predictions: Predictions) -> None:
    PREDICTIONS.add(session, version, state.event, predictions)


def predictions_at(session: Session, state: State, version: int, span: Span = EVERYTHING) -> Predictions:
    return _current(PREDICTIONS.read(session, version, state, span), state, span)


def predictions_for(session: Session, state: State, version: int, samples: Keys, margin: int = 0) -> Predictions:
    """Those that may pair with the samples, or lie within the margin. At other sites it may give only some."""
    span = samples.span().widened(max(margin, reach(state.settings)))
    return _current(PREDICTIONS.read(session, version, state, span, samples.span_of_sites()), state, span)


def _current(written: Written[Predictions], state: State, span: Span) -> Predictions:
    rows = written.until(state, span)
    is_one_run = len(rows) and written.events[0] == written.events[-1]  # in key order already
    return rows.where_given(rows.value) if is_one_run else current_predictions([rows])


def joined_predictions(session: Session, state: State, members: Members, span: Span = EVERYTHING) -> Predictions:
    return current_predictions([predictions_at(session, state, version, span) for version in members])


def versions_within(session: Session, state: State, span: Span) -> list[int]:
    """The versions that may have a prediction in the span."""
    return sorted(session.column(_WITHIN, dataset=state.dataset_id, first=span.first, last=span.last))


def spans_of_versions(session: Session, state: State) -> dict[int, Span]:
    """Of all the predictions that each was ever given."""
    return {row.version_id: Span(row.first, row.last) for row in session.rows(_SPANS, dataset=state.dataset_id)}

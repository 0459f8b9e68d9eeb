"""Make the derived tables again from the rows: after an upgrade, or for `verify --rebuild`."""

import shlex

from gof_tracker.ingest.matching import unchosen_match
from gof_tracker.ingest.rescore import scored
from gof_tracker.notices import log
from gof_tracker.standings.replay import rebuild_standings
from gof_tracker.storage import series
from gof_tracker.storage.labels import ATTRIBUTES, IDS, SITES
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State, current_state, dataset_names
from gof_tracker.storage.versions import definitions, index_params, versions_at


def rebuild(session: Session, caches: bool) -> None:
    """The rankings of every dataset, and with `caches` first the packed copies that they are read from."""
    for name in dataset_names(session):
        state = current_state(session, name)
        if caches:
            _rebuild_caches(session, state)
        for version, definition in definitions(session, state, None).items():
            index_params(session, version, definition.params)
        rebuild_standings(session, state)
        if unchosen_match(session, state, series.EVERYTHING) == "monthly":  # earlier releases let this pass
            log.warning(
                f"In {name!r}, monthly samples are paired with one day's prediction. Run"
                f" `gof configure {shlex.quote(name)} --match monthly`, or confirm the pairs with --match exact."
            )


def _rebuild_caches(session: Session, state: State) -> None:
    for labels in (IDS, SITES, ATTRIBUTES):
        labels.rebuild_blocks(session, state.dataset_id)
    series.SAMPLES.rebuild_blocks(session, state.dataset_id)
    samples = series.samples_at(session, state)
    for version in versions_at(session, state):
        series.PREDICTIONS.rebuild_blocks(session, version)
        pairs = scored(samples, series.predictions_at(session, state, version), state.revision)
        pairs = pairs[:0] if state.settings.exact else pairs
        series.store_matches(session, version, pairs.number, pairs.predicted, replace=True)

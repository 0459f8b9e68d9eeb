"""Make derived tables again: after an upgrade or a copy, or for `verify --rebuild`."""

import shlex

from gof_tracker.common.notices import logger, progress
from gof_tracker.evaluation.pairing import numbered_pairs
from gof_tracker.evaluation.span import EVERYTHING
from gof_tracker.ingest.matching import unchosen_match
from gof_tracker.standings.replay import rebuild_standings
from gof_tracker.storage.labels import ATTRIBUTES, IDS, SITES
from gof_tracker.storage.pair_arrays import add_pairs, remove_pairs
from gof_tracker.storage.predictions import predictions_at
from gof_tracker.storage.runs import definitions, index_params
from gof_tracker.storage.samples import SAMPLES, samples_at, samples_from_rows
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State, all_datasets
from gof_tracker.storage.training import Trainings
from gof_tracker.storage.versions import versions_at


def rebuild(session: Session) -> None:
    for state in all_datasets(session):
        for labels in (IDS, SITES, ATTRIBUTES):
            labels.rebuild_blocks(session, state.dataset_id)
        SAMPLES.replace(session, state.dataset_id, samples_from_rows(session, state))
        for version, definition in definitions(session, state, None).items():
            index_params(session, version, definition.params)
        rebuild_pair_arrays(session, state)
        rebuild_standings(session, state)
        if unchosen_match(session, state, EVERYTHING) == "monthly":  # earlier releases let this pass
            logger.warning(
                f"In {state.name!r}, monthly samples are paired with one day's prediction. Run"
                f" `gof configure {shlex.quote(state.name)} --match monthly`, or confirm the pairs with --match exact."
            )


def rebuild_pair_arrays(session: Session, state: State) -> None:
    samples, versions = samples_at(session, state), versions_at(session, state)
    trainings = Trainings(session, state.dataset_id)
    for version in progress(versions, f"Pairing {state.name}", len(versions)):
        remove_pairs(session, version)
        predictions, until = predictions_at(session, state, version), trainings.until(state, version)
        add_pairs(session, [(version, numbered_pairs(samples, predictions, state.settings, until))])
